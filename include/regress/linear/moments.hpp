#pragma once

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/data/single_row.hpp"
#include "regress/solvers/least_squares/equivalent_rows.hpp"

namespace regress {

/// The sufficient statistics of a linear model, in memory that grows only with the square of the number of
/// columns. Add rows or batches, merge the moments of other threads or machines, and fit: `Ridge{}.fit(m)`.
///
/// It holds the means and centered cross-products of [X y] in double-double, so for any batching a fit is as
/// accurate as a QR factorization of all rows. A call that throws changes nothing.
class Moments {
 public:
  using State = detail::PreciseMoments;
  static constexpr std::string_view name = "Moments";

  Moments() = default;
  template <class Real = double>
  explicit Moments(State state) : state_(std::move(state)) {}

  /// Adds a batch, which may be empty or have a total weight of 0.
  template <class XData = std::vector<double>, class YData = std::vector<double>,
            class WData = detail::Weights>
    requires(!detail::Number<YData>)
  Moments& add(const XData& X, const YData& y, const WData& sample_weight = {}) {
    if (count_rows(X) == 0 && count_rows(y) == 0) return *this;
    const detail::ErrorContext context{name, "add"};
    const detail::Input features =
        n_features() > 0 ? detail::Input(context, X, state_.features) : detail::Input(context, "X", X);
    detail::check_allocation_size(context, "the moments", features->cols() + 2, 2 * features->cols() + 4);
    const detail::DatasetInput input(context, *features, y, detail::Weights{});
    const detail::WeightsInput weights(context, sample_weight, *features, "X", detail::AllZero::allowed);
    const detail::Dataset data{context, *features, (*input).Y, *weights};
    if (weights.is_all_zero()) detail::require_finite(data);
    merge_state(context, weights.is_all_zero() ? State{get_features(data.X), data.X.rows()}
                                               : detail::compute_precise_moments(data));
    return *this;
  }

  /// Adds one row. Single rows are buffered, and accumulated in batches.
  template <detail::NumericRow Row = std::initializer_list<double>, detail::Number Target>
  Moments& add(const Row& row, Target y, double weight = 1) {
    const detail::ErrorContext context{name, "add"};
    const detail::RowView values(context, row, n_features() > 0 ? n_features() : std::ssize(row));
    values.require_finite(context);
    if (values.size() == 0) detail::fail(context, "the row is empty; it needs at least one value");
    detail::check_allocation_size(context, "the moments", values.size() + 2, 2 * values.size() + 4);
    detail::require_option(context, "y", y, true, "a number");
    detail::require_non_negative(context, "the weight", weight);
    if (std::ssize(buffered_weights_) == buffer_capacity) {
      state_ = state();
      buffered_rows_.clear();
      buffered_weights_.clear();
      buffered_rounding_unit_ = 0;
    }
    state_.features.count = values.size();
    if (weight == 0) {
      ++state_.rows;
      return *this;
    }
    buffered_rows_.resize((buffered_weights_.size() + 1) * static_cast<std::size_t>(values.size() + 1));
    double* const out = &buffered_rows_.back() - values.size();
    for (Index j = 0; j < values.size(); ++j) out[j] = values[j];
    buffered_rows_.back() = static_cast<double>(y);
    buffered_weights_.push_back(weight);
    buffered_rounding_unit_ = std::max(buffered_rounding_unit_, values.rounding().unit);
    return *this;
  }

  /// Adds the rows of `other`, which must have the same columns in the same order.
  template <class Real = double>
  Moments& merge(const Moments& other) {
    merge_state({name, "merge"}, other.state());
    return *this;
  }

  Index rows() const { return state_.rows + std::ssize(buffered_weights_); }
  Index n_features() const { return state_.features.count; }
  Index n_features_in() const { return n_features(); }

  /// The names of the columns, if a batch had them. Later tables are matched by these.
  Names feature_names_in() const { return state_.features.names; }

  double total_weight() const {
    return std::accumulate(buffered_weights_.begin(), buffered_weights_.end(), state_.weight.high);
  }

  template <class Real = double>
  State state() const {
    State all = state_;
    if (buffered_weights_.empty()) return all;
    const Index p = n_features();
    const Index count = std::ssize(buffered_weights_);
    const detail::RowMajorSource X(ConstTile(buffered_rows_.data(), p, count, Eigen::OuterStride<>(p + 1)));
    const detail::RowMajorSource y(
        ConstTile(buffered_rows_.data() + p, 1, count, Eigen::OuterStride<>(p + 1)));
    State batch = detail::compute_precise_moments({{name, "add"}, X, y, {buffered_weights_.data()}});
    batch.features = all.features;
    std::fill_n(batch.rounding.data(), p, buffered_rounding_unit_);
    detail::merge(all, std::move(batch));
    return all;
  }

  /// The dataset that the `fit` of a linear model solves.
  template <class Real = double>
  detail::EquivalentRows<> make_equivalent_rows(detail::ErrorContext context, bool centered) const {
    if (total_weight() == 0)
      detail::fail(context, "the Moments are empty; add at least one row with a positive weight");
    if (!detail::is_finite(total_weight()))
      detail::fail(context, "the total weight overflows; scale the weights down");
    return {state(), centered};
  }

 private:
  static constexpr Index buffer_capacity = 1024;

  template <class Data>
  static Index count_rows(const Data& data) {
    if constexpr (requires { data.rows(); }) {
      return data.rows();
    } else {
      return std::ssize(data);
    }
  }

  template <class Real = double>
  void merge_state(detail::ErrorContext context, State part) {
    const detail::Features& current = state_.features;
    if (part.features.count == 0) return;
    if (current.count > 0 && current.count != part.features.count) {
      detail::fail(context, "these Moments have ", current.count, " columns but the others have ",
                   part.features.count);
    }
    for (std::size_t j = 0; j < std::min(current.names.size(), part.features.names.size()); ++j) {
      if (current.names[j] == part.features.names[j]) continue;
      detail::fail(context, "column ", j, " is \"", current.names[j], "\" here but \"",
                   part.features.names[j], "\" in the others");
    }
    if (!current.names.empty()) part.features = current;
    state_.features = part.features;
    detail::merge(state_, std::move(part));
  }

  State state_;
  std::vector<double> buffered_rows_;  // Single rows, each followed by its y.
  std::vector<double> buffered_weights_;
  double buffered_rounding_unit_ = 0;
};

}  // namespace regress
