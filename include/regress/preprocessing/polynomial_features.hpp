#pragma once

#include <cmath>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/estimator/affine.hpp"
#include "regress/estimator/transformer_base.hpp"
#include "regress/preprocessing/detail/dependent_columns.hpp"
#include "regress/preprocessing/detail/float32_rounding.hpp"
#include "regress/preprocessing/detail/monomials.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress {

struct PolynomialFeaturesOptions {
  Index degree = 2;               ///< The maximum number of factors in a product.
  bool interaction_only = false;  ///< Omit the products that contain a feature twice.
  bool include_bias = true;       ///< Start with a column of ones.
};

namespace detail {

struct PolynomialFeaturesState {
  Features features;
  bool include_bias = true;
  Monomials terms;
  Vec root_mean_square;                        ///< Of each input column.
  std::vector<double> dependency_errors = {};  ///< From `compute_dependency_errors`; not serialized.
  Float32Rounding float32 = {};

  /// Term `k` of row `i`, rounded as `float32` specifies, in scikit-learn's order: a (b c).
  double evaluate_rounded(const ConstTile& in, Index i, Index k) const {
    double product = 1;
    for (; k != Monomials::none; k = terms.parent.data()[k]) {
      const Index j = terms.factor.data()[k];
      product = float32.round_result(product * float32.round_input(j, in(i, j)));
    }
    return product;
  }
};

}  // namespace detail

/// All products of up to `degree` features: (a, b) becomes (1, a, b, a^2, a b, b^2). Each value costs one
/// multiplication. In a pipeline the products are computed one tile at a time, and never materialized.
template <class Scalar = double>
class PolynomialFeatures
    : public detail::TransformerBase<"PolynomialFeatures", Scalar, PolynomialFeaturesOptions,
                                     detail::PolynomialFeaturesState> {
  using Base = typename PolynomialFeatures::TransformerBase;
  friend Base;

 public:
  using typename Base::State;

  /// `fit` throws if the output would have more columns.
  static constexpr Index max_features_out = 10'000'000;

  PolynomialFeatures() = default;
  explicit PolynomialFeatures(PolynomialFeaturesOptions options) : Base(options) {}

  Index n_features_out() const { return bias_column_count() + this->state("n_features_out").terms.size(); }
  Index n_output_features() const { return n_features_out(); }

  /// The exponent of each input (a column) in each output (a row).
  template <class Exponent = int>
  Matrix<Exponent> powers() const {
    const State& fitted = this->state("powers");
    detail::check_allocation_size(this->get_context("powers"), "the result", n_features_out(),
                                  fitted.features.count);
    Matrix<Exponent> exponents = Matrix<Exponent>::Zero(n_features_out(), fitted.features.count);
    for (Index k = 0; k < fitted.terms.size(); ++k) {
      for (const Index j : fitted.terms.get_factors(k)) ++exponents(bias_column_count() + k, j);
    }
    return exponents;
  }

  void transform_rows(const ConstTile& in, Tile out) const {
    out.leftCols(bias_column_count()).setOnes();
    const State& fitted = this->state("transform");
    const auto& terms = fitted.terms;
    if (!fitted.float32.is_enabled())
      return terms.evaluate(in, detail::writable(out.rightCols(terms.size())));
    const Index first_term = bias_column_count();
    for (Index k = 0; k < terms.size(); ++k) {
      for (Index i = 0; i < in.rows(); ++i) out(i, first_term + k) = fitted.evaluate_rounded(in, i, k);
    }
  }

  /// Products are exact functions of the stored values, so even from `float` the expansion is as exact as
  /// `double`. The offset that earlier steps subtracted from a factor propagates by the product rule. A
  /// factor that is linearly dependent on other columns up to rounding adds that rounding error to the
  /// product.
  detail::Rounding get_output_rounding(const detail::RowSource& X, Index col) const {
    if (col < bias_column_count()) return {};
    if (!has_products()) return X.rounding(col - bias_column_count());
    const State& fitted = this->state();
    double magnitude = 1;
    double offset = 0;
    double unit = detail::Rounding{}.unit;
    for (const Index j : fitted.terms.get_factors(col - bias_column_count())) {
      offset = offset * fitted.root_mean_square[j] + magnitude * X.rounding(j).offset;
      magnitude *= fitted.root_mean_square[j];
      if (!fitted.dependency_errors.empty()) unit += fitted.dependency_errors.data()[j];
    }
    // A dependency error is absolute: it does not vanish in the rows where the product is small.
    const double double_fraction = detail::Rounding{}.unit / unit;
    offset = offset * double_fraction + magnitude * (1 - double_fraction);
    return {unit, detail::is_finite(offset) ? offset : 0, unit > detail::machine_epsilon};
  }

  detail::Affines get_output_affines(detail::ErrorContext context, detail::Affines in) const {
    if (has_products()) return make_derived_affines(context, Base::name, in, n_features_out());
    in.insert(in.begin(), static_cast<std::size_t>(bias_column_count()), detail::Affine{});
    in.resize(static_cast<std::size_t>(n_features_out()));
    return in;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("degree", options.degree);
    archive.field("interaction_only", options.interaction_only);
    archive.field("include_bias", options.include_bias);
  }

  static void describe_state(auto& archive, auto& state) {
    const Index count = state.features.count;
    const Index term_count = state.terms.size();
    Index degree = term_count > 0 ? std::ssize(state.terms.get_factors(term_count - 1)) : 0;
    bool interaction_only =
        term_count > count && state.terms.factor.data()[count] > 0;  // The first product is not a square.
    archive.integer_field("degree", degree);
    archive.field("interaction_only", interaction_only);
    archive.field("include_bias", state.include_bias);

    const Index bias = state.include_bias ? 1 : 0;
    Index outputs = term_count + bias;
    archive.integer_field("n_output_features", outputs, 1);
    const double implied =
        detail::count_monomials(count, degree, interaction_only) + static_cast<double>(bias);
    archive.require(implied == static_cast<double>(outputs), "n_output_features", " is ", outputs,
                    " but degree ", degree, " gives ", implied);
    archive.reserve_values("n_output_features", implied);
    archive.statistic_field("root_mean_square", state.root_mean_square, count);
    state.float32.describe_fields(archive, count);
    if (archive.is_loading()) state.terms = detail::list_monomials(count, degree, interaction_only);
  }

 private:
  Index bias_column_count() const { return this->state("n_features_out").include_bias ? 1 : 0; }
  bool has_products() const { return this->state().terms.size() > this->n_features_in(); }

  REGRESS_NOINLINE State train(detail::ErrorContext context, const detail::RowSource& X,
                               detail::Weights weights) const {
    const auto [degree, interaction_only, include_bias] = this->options();
    detail::require_non_negative(context, "degree", degree);
    detail::require_option(context, "degree", degree, degree > 0 || include_bias,
                           "at least 1 without include_bias");
    const double count = detail::count_monomials(X.cols(), degree, interaction_only) + (include_bias ? 1 : 0);
    if (count > max_features_out) {
      detail::fail(context, X.cols(), " features at degree ", degree, " give ",
                   count < detail::max_monomial_count ? "" : "over ",
                   std::min(count, detail::max_monomial_count), " output features; the limit is ",
                   max_features_out);
    }
    State fitted{{}, include_bias, detail::list_monomials(X.cols(), degree, interaction_only), Vec(X.cols())};
    Index j = 0;
    for (const detail::MeanVariance& column :
         detail::compute_column_mean_variances(context, "X", X, weights)) {
      fitted.root_mean_square[j++] = std::hypot(column.mean(), column.variance().sqrt());
    }
    if (fitted.terms.size() > X.cols())
      fitted.dependency_errors = detail::compute_dependency_errors(context, X, weights);
    return fitted;
  }

  REGRESS_NOINLINE Names get_output_names(const Names& names_in) const {
    const detail::Monomials& terms = this->state().terms;
    Names names(static_cast<std::size_t>(bias_column_count()), "1");
    for (Index k = 0; k < terms.size(); ++k) names.push_back(terms.format_name(k, names_in));
    return names;
  }
};

#ifdef REGRESS_COMPILED
extern template class PolynomialFeatures<double>;
#endif

}  // namespace regress
