#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "regress/data/sparse/write.hpp"
#include "regress/estimator/affine.hpp"
#include "regress/estimator/rounded.hpp"
#include "regress/estimator/transformer_base.hpp"
#include "regress/preprocessing/detail/float32_rounding.hpp"
#include "regress/solvers/sparse/source.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress {

struct StandardScalerOptions {
  bool with_mean = true;  ///< Subtract each column's mean.
  bool with_std = true;   ///< Divide by its standard deviation.
};

namespace detail {

template <class Scalar>
struct StandardScalerState {
  Features features;
  Rounded<Scalar> mean;
  Rounded<Scalar> var;
  Rounded<Scalar> scale;
  Vec shift;  ///< The mean, or zeros without `with_mean`.
  double n_samples_seen = 0;
  Float32Rounding float32;

  /// Standardizes a value of column `col` with the rounding that `float32` specifies.
  double standardize_rounded(Index col, double value) const {
    const double centered =
        float32.round_result(float32.round_input(col, value) - float32.round_result(shift[col]));
    return float32.round_result(centered / float32.round_result(scale.exact()[col]));
  }
};

}  // namespace detail

/// Gives each column a weighted mean of 0 and a variance of 1: z = (x - mean) / scale. A constant column
/// becomes zeros. `fit` is one threaded pass, and is accurate for columns of any magnitude and offset.
template <class Scalar = double>
class StandardScaler : public detail::TransformerBase<"StandardScaler", Scalar, StandardScalerOptions,
                                                      detail::StandardScalerState<Scalar>> {
  using Base = typename StandardScaler::TransformerBase;
  friend Base;

 public:
  using typename Base::State;

  StandardScaler() = default;
  explicit StandardScaler(StandardScalerOptions options) : Base(options) {}

  template <class Self>
  detail::MemberResult<Self, Vector<Scalar>> mean(this Self&& self) {
    return self.state("mean").mean.rounded();
  }

  /// The population variance: the sum of squares over the total weight.
  template <class Self>
  detail::MemberResult<Self, Vector<Scalar>> var(this Self&& self) {
    return self.state("var").var.rounded();
  }

  /// The standard deviation. It is 1 for a constant column, and without `with_std`.
  template <class Self>
  detail::MemberResult<Self, Vector<Scalar>> scale(this Self&& self) {
    return self.state("scale").scale.rounded();
  }

  /// The number of rows in `fit`, or their total weight.
  double n_samples_seen() const { return this->state("n_samples_seen").n_samples_seen; }

  Index n_features_out() const { return this->state("n_features_out").features.count; }

  using Base::fit_transform;
  using Base::transform;

  /// A sparse X, which needs `with_mean` to be false, gives a sparse matrix in the same order.
  template <detail::EigenSparse XData, class Self>
  auto transform(this const Self& self, const XData& X) {
    const State& fitted = self.state("transform");
    return self.map_entries(Base::get_context("transform"), X, [&](Index j, double x) {
      return fitted.float32.round_input(j, x) / fitted.scale.exact()[j];
    });
  }

  template <detail::EigenSparse XData>
  auto inverse_transform(const XData& X) const {
    const Vec& scale = this->state("inverse_transform").scale.exact();
    return map_entries(this->get_context("inverse_transform"), X,
                       [&](Index j, double x) { return x * scale[j]; });
  }

  template <detail::EigenSparse XData, class Self>
  auto fit_transform(this Self&& self, const XData& X, const detail::TransformerWeights& sample_weight = {}) {
    return Base::fit_then_transform(self, X, sample_weight);
  }

  /// For pipelines: the output for `X`, or null if centering makes it dense or its inputs are rounded.
  std::unique_ptr<const detail::SparseSource> make_sparse_output(const detail::SparseSource& X) const {
    const State& fitted = this->state();
    return fitted.shift.isZero(0) && !fitted.float32.is_enabled() ? X.divide_columns(fitted.scale.exact())
                                                                  : nullptr;
  }

  template <class XData = detail::BracedRows>
  Matrix<Scalar> inverse_transform(const XData& X) const {
    const detail::ErrorContext context = this->get_context("inverse_transform");
    const State& fitted = this->state(context.method);
    const detail::Input input(context, X, fitted.features);
    return detail::transform_tiles<Scalar>(
        context, *input, input->cols(), [&](const ConstTile& in, Tile out) {
          for (Index j = 0; j < in.cols(); ++j) {
            out.col(j) = detail::map_column(in, j) * fitted.scale.exact()[j] + fitted.shift[j];
          }
        });
  }

  void transform_rows(const ConstTile& in, Tile out) const {
    const State& fitted = this->state("transform");
    const Vec& scale = fitted.scale.exact();
    if (fitted.float32.is_enabled()) {
      for (Index j = 0; j < in.cols(); ++j) {
        for (Index i = 0; i < in.rows(); ++i) out(i, j) = fitted.standardize_rounded(j, in(i, j));
      }
    } else if (in.rows() == 1) {
      for (Index j = 0; j < in.cols(); ++j) out(0, j) = (in(0, j) - fitted.shift[j]) / scale[j];
    } else {
      for (Index j = 0; j < in.cols(); ++j)
        out.col(j) = (detail::map_column(in, j) - fitted.shift[j]) / scale[j];
    }
  }

  /// Centering removes the magnitude of the values, but not their rounding error.
  detail::Rounding get_output_rounding(const detail::RowSource& X, Index col) const {
    const State& fitted = this->state();
    const detail::Rounding in = X.rounding(col);
    return {in.unit, (in.offset + std::abs(fitted.shift[col])) / fitted.scale.exact()[col], in.is_redundant};
  }

  detail::Affines get_output_affines(detail::ErrorContext /*context*/, detail::Affines columns) const {
    const State& fitted = this->state();
    for (Index j = 0; j < fitted.features.count; ++j) {
      detail::Affine& column = columns.data()[j];
      column = {column.shift + column.scale * fitted.shift[j], column.scale * fitted.scale.exact()[j]};
    }
    return columns;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("with_mean", options.with_mean);
    archive.field("with_std", options.with_std);
  }

  static void describe_state(auto& archive, auto& state) {
    const Index count = state.features.count;
    bool with_mean = std::equal(state.shift.begin(), state.shift.end(), state.mean.exact().begin());
    archive.field("with_mean", with_mean);
    archive.rounded_field("mean", state.mean, count);
    archive.rounded_field("scale", state.scale, count);
    archive.require_positive("scale", state.scale.exact());
    archive.allow_non_finite([&] { archive.rounded_field("var", state.var, count); });
    archive.statistic_field("n_samples_seen", state.n_samples_seen);
    state.float32.describe_fields(archive, count);
    state.shift = state.mean.exact();
    if (!with_mean) state.shift.setZero();
  }

 private:
  static void fail_sparse_centering(detail::ErrorContext context) {
    detail::fail(context,
                 "with_mean is true, but centering would make the sparse X dense; use {.with_mean = false}");
  }

  template <class XData, class Operation>
  auto map_entries(detail::ErrorContext context, const XData& X, Operation operation) const {
    const State& fitted = this->state(context.method);
    if (!fitted.shift.isZero(0)) fail_sparse_centering(context);
    detail::require_finite(context, "X", *detail::Input(context, X, fitted.features));
    return detail::sparse::transform_values<Scalar>(context, X, operation);
  }

  REGRESS_NOINLINE State train(detail::ErrorContext context, const detail::RowSource& X,
                               detail::Weights weights) const {
    if (this->options().with_mean && X.sparse() != nullptr && X.blocks() == nullptr)
      fail_sparse_centering(context);
    const std::vector<detail::MeanVariance> statistics =
        detail::compute_column_mean_variances(context, "X", X, weights);
    const auto map_statistics = [&](const auto& statistic) {
      Vec values(X.cols());
      for (Index j = 0; j < X.cols(); ++j) values[j] = statistic(statistics.data()[j]);
      return detail::Rounded<Scalar>(std::move(values));
    };
    const StandardScalerOptions& options = this->options();
    State fitted;
    fitted.mean = map_statistics([](const detail::MeanVariance& column) { return column.mean(); });
    fitted.var = map_statistics([](const detail::MeanVariance& column) { return column.variance().value(); });
    fitted.scale = map_statistics(
        [&](const detail::MeanVariance& column) { return options.with_std ? column.scale() : 1; });
    fitted.shift = options.with_mean ? fitted.mean.exact() : Vec::Zero(X.cols());
    fitted.n_samples_seen = statistics.front().weight;
    return fitted;
  }

  Names get_output_names(const Names& names_in) const { return names_in; }
};

#ifdef REGRESS_COMPILED
extern template class StandardScaler<double>;
#endif

}  // namespace regress
