#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "regress/estimator/affine.hpp"
#include "regress/estimator/transformer_base.hpp"
#include "regress/preprocessing/detail/float32_rounding.hpp"
#include "regress/preprocessing/detail/spline_knots.hpp"

namespace regress {
namespace detail {

template <class Real>
struct SplineTransformerState {
  Features features = {};
  std::vector<BSplineBasis<Real>> bases = {};  ///< For each feature. They have the same degree and size.
  Extrapolation extrapolation = Extrapolation::constant;
  bool include_bias = true;
  HandleMissing handle_missing = HandleMissing::error;
  Float32Rounding float32 = {};

  Index count_outputs_per_feature() const {
    const BSplineBasis<Real>& basis = bases.front();
    return basis.size() - (extrapolation == Extrapolation::periodic ? basis.get_degree() : 0) -
           (include_bias ? 0 : 1);
  }
};

}  // namespace detail

/// Expands each feature into a B-spline basis of `n_knots + degree - 1` columns, or `n_knots - 1` if it is
/// periodic. In a pipeline the basis is computed one tile at a time, and never materialized.
template <class Scalar = double>
class SplineTransformer
    : public detail::TransformerBase<"SplineTransformer", Scalar, SplineTransformerOptions,
                                     detail::SplineTransformerState<double>> {
  using Base = typename SplineTransformer::TransformerBase;
  friend Base;

 public:
  using typename Base::State;

  /// `fit` throws if the output would have more columns.
  static constexpr Index max_features_out = 10'000'000;

  SplineTransformer() = default;
  explicit SplineTransformer(SplineTransformerOptions options) : Base(std::move(options)) {}

  Index n_features_out() const {
    const State& fitted = this->state("n_features_out");
    return fitted.features.count * fitted.count_outputs_per_feature();
  }

  /// The knots of each feature (a column), with the `degree` that are added at each end.
  template <class Real = double>
  Matrix<Real> knots() const {
    const State& fitted = this->state("knots");
    Matrix<Real> result(std::ssize(fitted.bases.front().get_knots()), fitted.features.count);
    Real* output = result.data();
    for (const auto& basis : fitted.bases) output = std::ranges::copy(basis.get_knots(), output).out;
    return result;
  }

  // The remaining public members are internal.

  REGRESS_NOINLINE void transform_rows(const ConstTile& in, Tile out) const {
    const State& fitted = this->state("transform");
    const Index width = fitted.count_outputs_per_feature();
    const detail::Range all{0, in.rows()};
    for (Index j = 0; j < in.cols(); ++j) {
      for (Index k = 0; k < all.chunk_count(chunk_size); ++k) {
        const detail::Range rows = all.chunk(k, chunk_size);
        transform_column(j, detail::column(in, j) + rows.first,
                         detail::writable(out, rows, {j * width, width}));
      }
    }
  }

  detail::Affines get_output_affines(detail::ErrorContext context, const detail::Affines& in) const {
    return detail::make_derived_affines(context, Base::name, in, n_features_out());
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("n_knots", options.n_knots);
    archive.field("degree", options.degree);
    archive.field("knots", options.knots.rule);
    archive.field("knot_positions", options.knots.positions);
    describe_settings(archive, options);
  }

  static void describe_state(auto& archive, auto& state) {
    Index degree = state.bases.empty() ? 0 : state.bases.front().get_degree();
    archive.integer_field("degree", degree, 0, detail::max_spline_degree);
    describe_settings(archive, state);
    const Index min_base_count = state.extrapolation == Extrapolation::periodic ? degree + 1 : 0;
    archive.custom_field("knots", [&] {
      archive.for_each_entry(state.bases, [&](auto& basis, Index j) {
        std::vector<double> positions = basis.get_knots();
        archive.describe_value(positions);
        const Index min_count = 2 * degree + std::max<Index>(min_base_count, 2);
        if (std::ssize(positions) < min_count || !detail::are_valid_knots(positions))
          archive.fail(" must have at least ", min_count, " ascending entries with finite differences");
        if (j > 0 && positions.size() != state.bases.front().get_knots().size())
          archive.fail(" must have as many entries as the first list");
        basis = {std::move(positions), degree};
      });
    });
    archive.require_size("knots", std::ssize(state.bases), state.features.count);
    archive.require(state.count_outputs_per_feature() > 0, "knots",
                    " has too few entries for an output column");
    state.float32.describe_fields(archive, state.features.count);
  }

 private:
  static constexpr Index chunk_size = 256;

  static void describe_settings(auto& archive, auto& settings) {
    archive.field("extrapolation", settings.extrapolation);
    archive.field("include_bias", settings.include_bias);
    archive.field("handle_missing", settings.handle_missing);
  }

  void transform_column(Index j, const double* x, Tile out) const {
    const State& fitted = this->state();
    const auto& basis = detail::SignedSpan(fitted.bases)[j];
    std::array<double, chunk_size> rounded;
    if (fitted.float32.is_enabled()) {
      for (Index i = 0; i < out.rows(); ++i) rounded.data()[i] = fitted.float32.round_input(j, x[i]);
      x = rounded.data();
    }
    for (Index i = 0; fitted.extrapolation == Extrapolation::error && i < out.rows(); ++i) {
      if (!detail::is_finite(x[i]) || (x[i] >= basis.get_lower_bound() && x[i] <= basis.get_upper_bound()))
        continue;
      detail::fail(this->get_context("transform"), "column ", j, " of X has the value ", x[i],
                   ", but with Extrapolation::error it must be within the knots, from ",
                   basis.get_lower_bound(), " to ", basis.get_upper_bound());
    }
    basis.write(x, fitted.extrapolation, 0, out);
    for (Index i = 0; fitted.handle_missing == HandleMissing::zeros && i < out.rows(); ++i) {
      if (detail::is_nan(x[i])) detail::set_zero(detail::writable(out, {i, 1}, {0, out.cols()}));
    }
    for (Index k = 0; fitted.float32.arithmetic && k < out.cols(); ++k) {
      for (Index i = 0; i < out.rows(); ++i) out(i, k) = detail::round_to_float(out(i, k));
    }
  }

  void check_options(detail::ErrorContext context, Index feature_count) const {
    const SplineTransformerOptions& options = this->options();
    const auto& positions = options.knots.positions;
    if (!positions.empty()) detail::check_given_knots(context, positions, feature_count);
    const Index degree = options.degree;
    const Index knot_count = positions.empty() ? options.n_knots : std::ssize(positions.front());
    const std::string_view count_name = positions.empty() ? "n_knots" : "the number of knots";
    detail::require_option(context, "degree", degree, degree >= 0 && degree <= detail::max_spline_degree,
                           detail::concat("from 0 to ", detail::max_spline_degree));
    detail::require_option(context, count_name, knot_count, knot_count >= 2, "at least 2");
    const bool is_periodic = options.extrapolation == Extrapolation::periodic;
    detail::require_option(context, count_name, knot_count, !is_periodic || knot_count > degree,
                           detail::concat("greater than the degree ", degree, " of a periodic spline"));
    const double width = static_cast<double>(knot_count) +
                         static_cast<double>((is_periodic ? 0 : degree) - (options.include_bias ? 1 : 2));
    detail::require_option(context, count_name, knot_count, width > 0, "at least 3 without include_bias");
    if (width * static_cast<double>(feature_count) > max_features_out) {
      detail::fail(context, feature_count, " features with ", knot_count, " knots give ",
                   width * static_cast<double>(feature_count), " output features; the limit is ",
                   max_features_out);
    }
  }

  REGRESS_NOINLINE State train(detail::ErrorContext context, const detail::RowSource& X,
                               detail::Weights weights) const {
    check_options(context, X.cols());
    const SplineTransformerOptions& options = this->options();
    State fitted{.extrapolation = options.extrapolation,
                 .include_bias = options.include_bias,
                 .handle_missing = options.handle_missing};
    for (const auto& base_knots : detail::compute_base_knots(context, X, weights, options)) {
      std::vector<double> positions =
          detail::extend_knots(base_knots, options.degree, options.extrapolation == Extrapolation::periodic);
      if (!detail::are_valid_knots(positions)) {
        detail::fail(context, "the distances between the knots of column ", fitted.bases.size(),
                     " of X overflow or underflow; scale the features first");
      }
      fitted.bases.emplace_back(std::move(positions), options.degree);
    }
    return fitted;
  }

  REGRESS_NOINLINE Names get_output_names(const Names& names_in) const {
    const Index width = this->state().count_outputs_per_feature();
    Names names;
    for (const std::string& name_in : names_in) {
      for (Index k = 0; k < width; ++k) names.push_back(detail::concat(name_in, "_sp_", k));
    }
    return names;
  }
};

#ifdef REGRESS_COMPILED
extern template class SplineTransformer<double>;
#endif

}  // namespace regress
