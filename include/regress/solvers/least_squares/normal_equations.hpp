#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/centered_residuals.hpp"
#include "regress/solvers/least_squares/minimum_norm.hpp"
#include "regress/solvers/least_squares/refinement_rule.hpp"

namespace regress::detail {

/// Minimizes |y - X b - intercept|^2 + alpha sum_j f_j b_j^2 + 2 linear_term'b over the span of `basis`, in
/// the units of `scaled`, which holds the penalty factors f. The moments give an initial solution. If its
/// error estimate is too large, it is refined at one pass per step, until the error reaches a few epsilons or
/// stops decreasing (corrected seminormal equations; Bjorck 1987). The passes are in `double` where that is
/// accurate enough, and otherwise in double-double.
template <class Real = double>
struct NormalEquations {
  const ScaledData<>& scaled;
  const Basis& basis;
  const MinimumNormProjection<>* projection = nullptr;  ///< Without it, dropped columns get 0.
  double alpha = 0;
  Vec linear_term = {};       ///< Empty for none.
  bool is_quantized = false;  ///< The products in the moments are approximate, so every fit is refined.

  /// One fit per target. With `always_refine`, each is refined in double-double.
  std::vector<PreciseFit> solve(bool always_refine = false) const {
    std::vector<PreciseFit> fits;
    std::vector<PreciseFit*> in_double;
    std::vector<PreciseFit*> in_double_double;
    fits.reserve(static_cast<std::size_t>(moments().target_count()));
    for (Index k = 0; k < moments().target_count(); ++k) {
      Vec gradient = moments().correlations(k);
      add_multiple(gradient.data(), -1, linear_term.data(), linear_term.size());
      PreciseFit& fit = fits.emplace_back(PreciseFit{make_zeros<PreciseVec>(gradient.size()), {}, k});
      std::copy_n(compute_step(gradient).coefs.data(), gradient.size(), fit.coef.data());
      if (scaled.centered()) fit.intercept = compute_intercept(moments(), fit);
      if (!always_refine && !is_quantized && is_well_conditioned(moments(), basis, fit)) continue;
      const bool starts_in_double = (is_quantized && basis.condition_estimate <= max_quantized_condition) ||
                                    (!always_refine && can_refine_in_double(scaled, basis, alpha, fit));
      (starts_in_double ? in_double : in_double_double).push_back(&fit);
    }
    if (!in_double.empty()) refine(in_double, Precision::working);
    for (PreciseFit* const fit : in_double) {
      const bool needs_more_precision =
          is_quantized ? fit->converged && !can_refine_in_double(scaled, basis, alpha, *fit)
                       : !fit->converged;
      if (needs_more_precision) in_double_double.push_back(fit);
    }
    if (!in_double_double.empty()) refine(in_double_double, Precision::extended);
    return fits;
  }

 private:
  enum class Precision { working, extended };

  static constexpr int max_steps = 20;

  const CrossMoments& moments() const { return scaled.moments(); }
  double penalty(Index j) const { return scaled.penalty(alpha, j); }

  GramSolution compute_step(const Vec& gradient) const {
    GramSolution step = solve_factored_gram(basis.T, gradient);
    if (projection != nullptr) projection->apply(writable(step.coefs));
    return step;
  }

  REGRESS_NOINLINE void refine(std::vector<PreciseFit*> fits, Precision precision) const {
    Vec previous_errors(moments().target_count());
    std::fill_n(previous_errors.data(), previous_errors.size(), std::numeric_limits<double>::max());
    for (int step = 0; step < max_steps && !fits.empty(); ++step) {
      const std::vector<ResidualSums> sums = compute_sums(fits, precision);
      std::vector<PreciseFit*> unconverged;
      for (std::size_t k = 0; k < fits.size(); ++k) {
        if (apply_correction(*fits[k], sums[k], previous_errors[fits[k]->target]))
          unconverged.push_back(fits[k]);
      }
      fits.swap(unconverged);
    }
  }

  /// Rounds the coefficients to `precision`, and returns their residual sums.
  std::vector<ResidualSums> compute_sums(const std::vector<PreciseFit*>& fits, Precision precision) const {
    if (precision == Precision::extended)
      return compute_residual_sums(scaled.data(), fits.data(), fits.size());
    for (PreciseFit* const fit : fits) std::fill_n(column(fit->coef, 1), fit->coef.rows(), 0.0);
    return compute_centered_residual_sums(scaled.data(), moments().mean, fits);
  }

  /// X'r for centered column j. For a constant column this is only the rounding error of its mean, which a
  /// small penalty would magnify.
  DoubleDouble compute_correlation(const ResidualSums& sums, Index j) const {
    const DoubleDouble product = sums.centered(moments(), j);
    if (moments().squares(j) > 0) return product;
    const double term_sum = std::abs(moments().mean(j, 0)) * std::sqrt(moments().weight * sums.squares);
    return std::abs(product.high) > 1e-24 * term_sum ? product : DoubleDouble{};
  }

  /// Takes one refinement step, and returns whether another is needed.
  bool apply_correction(PreciseFit& fit, const ResidualSums& sums, double& previous_error) const {
    const Index p = moments().feature_count();
    Vec gradient(p);
    for (Index j = 0; j < p; ++j) {
      const DoubleDouble penalty_gradient = DoubleDouble{penalty(j)} * get_entry(fit.coef, j) +
                                            DoubleDouble{linear_term.size() > 0 ? linear_term[j] : 0};
      gradient[j] = (compute_correlation(sums, j) - penalty_gradient).high;
    }
    // `error` is measured in the fitted values, where it decreases monotonically, unlike in the coefficients.
    const auto [step, error] = compute_step(gradient);
    if (!is_finite(error) || error >= previous_error) return false;
    add_precisely(fit.coef, step);
    if (scaled.centered()) {
      fit.intercept = fit.intercept + DoubleDouble{sums.total().high / moments().weight};
      for (Index j = 0; j < p; ++j)
        fit.intercept = fit.intercept - get_entry(moments().mean, j) * DoubleDouble{step[j]};
    }
    const double error_ratio = error / std::exchange(previous_error, error);
    const double remaining_error =
        error * std::max(basis.orthogonality_error, error_ratio) * std::sqrt(basis.condition_estimate);
    const double tolerance =
        is_quantized ? choose_quantized_tolerance(scaled, basis, fit) : refined_tolerance;
    fit.converged = remaining_error <= tolerance * compute_scaled_norm(scaled, alpha, fit.coef.data());
    const double max_error_ratio = is_quantized ? 0.1 : 0.5;  // Exact moments are cheaper than slow steps.
    return error_ratio <= max_error_ratio && !fit.converged;
  }
};

}  // namespace regress::detail
