#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <type_traits>

#include "regress/data/input.hpp"
#include "regress/data/sample_weight.hpp"

namespace regress::detail {

/// Validated sample weights: finite, non-negative and not all zero. If `data` is null, every weight is 1.
/// It is also the type of a `sample_weight` argument that is omitted, or that the library forwards.
struct Weights {
  const double* data = nullptr;
  std::optional<std::span<const double>>
      braced_values;  ///< A user's braced list, which `WeightsInput` validates.

  Weights() = default;
  Weights(const double* validated) : data(validated) {}
  Weights(std::initializer_list<double> list) : braced_values(std::in_place, list.begin(), list.size()) {}

  explicit operator bool() const { return data != nullptr; }
  double operator[](Index row) const { return data != nullptr ? data[row] : 1.0; }

  /// The weights of the rows starting at `first_row`.
  Weights slice_from(Index first_row) const { return {data != nullptr ? data + first_row : nullptr}; }
};

enum class AllZero { rejected, allowed };

/// Validates a user's `sample_weight` for the rows of `X`. It must not outlive the data.
class WeightsInput {
 public:
  template <class Real = double>
  WeightsInput(ErrorContext context, Weights weights, const RowSource& X, std::string_view X_name = "X",
               AllZero all_zero_policy = AllZero::rejected)
      : weights_(weights.data) {
    if (!weights.braced_values) return;
    input_.emplace(context, name, *weights.braced_values);
    validate(context, X, X_name, all_zero_policy);
  }

  template <class Data>
  WeightsInput(ErrorContext context, const Data& data, const RowSource& X, std::string_view X_name = "X",
               AllZero all_zero_policy = AllZero::rejected)
      : input_(std::in_place, context, name, data) {
    validate(context, X, X_name, all_zero_policy);
  }

  template <class Real = double>
  WeightsInput(ErrorContext context, const SampleWeight& sample_weight, const RowSource& X,
               std::string_view X_name = "X", AllZero all_zero_policy = AllZero::rejected)
      : WeightsInput(context, sample_weight.values(), X, X_name, all_zero_policy) {}

  Weights operator*() const { return weights_; }
  bool is_all_zero() const { return is_all_zero_; }

 private:
  static constexpr std::string_view name = "sample_weight";

  template <class Real = double>
  REGRESS_NOINLINE void validate(ErrorContext context, const RowSource& X, std::string_view X_name,
                                 AllZero all_zero_policy) {
    const RowSource& source = **input_;
    require_vector(context, name, source);
    require_same_rows(context, X_name, X, name, source);
    weights_.data = source.tile({0, source.rows()}, scratch_).data();
    if (!are_small_and_non_negative(weights_.data, source.rows())) validate_each_value(context, source);
    Index first = 0;
    while (first < source.rows() && weights_[first] == 0) ++first;
    is_all_zero_ = first == source.rows();
    if (is_all_zero_ && all_zero_policy == AllZero::rejected) {
      fail(context, "sample_weight is all zeros; at least one row needs a positive weight");
    }
  }

  template <class Real = double>
  REGRESS_COLD void validate_each_value(ErrorContext context, const RowSource& source) const {
    require_finite(context, name, source);
    double total = 0;
    for (Index i = 0; i < source.rows(); ++i) {
      if (weights_[i] < 0)
        fail(context, "sample_weight(", i, ") is ", weights_[i], "; weights must not be negative");
      total += weights_[i];
    }
    if (!is_finite(total)) fail(context, "the sum of sample_weight overflows; scale the weights down");
  }

  std::optional<Input> input_;
  Scratch scratch_;
  Weights weights_;
  bool is_all_zero_ = false;
};

struct CrossMoments;

/// Writes the moments of a data set, centered or not, without a pass over its rows.
using MomentsProvider = std::function<void(bool centered, CrossMoments&)>;

/// The training data of a regressor. Shapes and weights are validated; the values of `X` and `Y` are not.
struct Dataset {
  ErrorContext context;
  const RowSource& X;
  const RowSource& Y;  ///< One column per target.
  const Weights weights = {};
  /// Optional. `X`, `Y` and `weights` cannot be reassigned, so it always describes them.
  const MomentsProvider* moments_provider = nullptr;

  std::string_view target_name() const { return Y.cols() == 1 ? "y" : "Y"; }
};

template <class Real = double>
void require_finite(const Dataset& data) {
  require_finite(data.context, "X", data.X);
  require_finite(data.context, data.target_name(), data.Y);
}

enum class Targets { one, many };

/// Validates the arguments of `fit`. It must not outlive them.
class DatasetInput {
 public:
  template <class XData, class YData, class WData>
  DatasetInput(ErrorContext context, const XData& X, const YData& y, const WData& sample_weight,
               Targets targets = Targets::one)
      : context_(context),
        X_(context, "X", X),
        Y_(context, targets == Targets::one ? "y" : "Y", y),
        weights_(context, sample_weight, *X_) {
    require_same_rows(context, "X", *X_, targets == Targets::one ? "y" : "Y", *Y_);
    if (targets == Targets::one && Y_->cols() != 1) {
      fail(context, "y is ", format_shape(*Y_),
           " but must be a vector; MultiOutputRegressor fits several targets");
    }
  }

  Dataset operator*() const { return {context_, *X_, *Y_, *weights_}; }

 private:
  ErrorContext context_;
  Input X_;
  Input Y_;
  WeightsInput weights_;
};

}  // namespace regress::detail
