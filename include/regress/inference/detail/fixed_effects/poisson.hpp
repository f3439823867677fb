#pragma once

#include <algorithm>
#include <cmath>

#include "regress/data/feature_names.hpp"
#include "regress/inference/detail/fixed_effects/within_data.hpp"
#include "regress/inference/detail/glm_likelihood.hpp"
#include "regress/inference/detail/solve_ols.hpp"
#include "regress/inference/detail/working_data.hpp"

namespace regress::detail::fixed_effects {

/// Minimizes the Poisson deviance under the log link, with fixed effects, by Newton's method on the linear
/// predictor eta. Each step is the weighted regression of the working residuals on X and the factors, through
/// the within transformation (Correia, Guimaraes and Zylkin, 2020), so it costs about one fit of `ols`. It
/// stops when no eta changes by more than 1e-6, which leaves an error near 1e-12.
///
/// No level may have a y of all 0. The solver must not outlive its arguments.
template <class Real = double>
class PoissonSolver {
 public:
  PoissonSolver(const GlmFit& fit, const Sample& sample, WithinData<Real>& within)
      : fit_(fit),
        sample_(sample),
        within_(within),
        y_(materialize<Vector<Real>>(sample.data.context, "y", sample.data.Y)) {}

  /// Returns eta, which includes the offset.
  Vector<Real> solve() {
    constexpr int max_iterations = 200;
    Vector<Real> eta = compute_initial_eta();
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const Vector<Real> step = compute_newton_step(eta);
      add_multiple(eta.data(), search_step_size(eta, step), step.data(), step.size());
      if (find_max_magnitude(step.data(), step.size()) <= 1e-6) return eta;
    }
    fail<ConvergenceError>(sample_.data.context, "the Poisson fit with fixed effects did not converge in ",
                           max_iterations, " iterations");
  }

 private:
  /// One sweep of exact updates of each factor's effects, with slopes of 0.
  Vector<Real> compute_initial_eta() const {
    const Weights weights = sample_.data.weights;
    Vector<Real> eta = make_zeros<Vector<Real>>(y_.size());
    Vector<Real> means(y_.size());
    const double max_offset = sample_.offset.empty() ? 0 : std::ranges::max(sample_.offset);
    for (Index i = 0; i < y_.size(); ++i) {
      if (!sample_.offset.empty()) eta[i] = sample_.offset.data()[i] - max_offset;
      means[i] = weights[i] * (eta[i] == 0 ? 1 : std::exp(std::max(eta[i], -300.0)));
    }
    for (const Factor& factor : sample_.absorbed) {
      Vector<Real> ratios = make_zeros<Vector<Real>>(factor.level_count);
      Vector<Real> effects = ratios;
      for (Index i = 0; i < y_.size(); ++i) {
        ratios[factor.codes[i]] += weights[i] * y_[i];
        effects[factor.codes[i]] += means[i];
      }
      for (Index k = 0; k < factor.level_count; ++k) {
        if (effects[k] > 0) effects[k] = std::log(ratios[k] /= effects[k]);
      }
      for (Index i = 0; i < y_.size(); ++i) {
        eta[i] += effects[factor.codes[i]];
        means[i] *= ratios[factor.codes[i]];
      }
    }
    return eta;
  }

  Vector<Real> compute_newton_step(const Vector<Real>& eta) {
    WorkingData working = compute_working_data<Real>(fit_, sample_.data, eta.data());
    within_.set_target(TileSource(view(working.residuals)));
    const Dataset transformed = within_.remove_effects(working.weights.data());
    OlsFit regression;
    solve_ols<Real>(regression, transformed);

    Vector<Real> step = std::move(working.residuals);
    parallel_tiles(
        transformed.X, static_cast<double>(transformed.X.cols() + 1), [&](Range rows, Scratch& scratch) {
          const TileOf<Real> part = writable(step, rows, {0, 1});
          add_multiple(step.data() + rows.first, -1, transformed.Y.tile(rows, scratch).data(), rows.size);
          multiply(part, transformed.X.tile(rows, scratch), regression.coef, Update::add);
        });
    if (is_separating(step)) fail_separation(transformed.X, regression.coef);
    return step;
  }

  /// Since e^s - 1 - s < s^2 for s < 1.79, a Newton step that raises no eta by more than that is a descent.
  double search_step_size(const Vector<Real>& eta, const Vector<Real>& step) const {
    const double max_increase = step.maxCoeff();
    double size = std::min(1.0, 64 / std::max(max_increase, 1.0));
    const auto compute_change = [&](Index row, double y) {
      return std::exp(eta[row]) * std::expm1(size * step[row]) - y * size * step[row];
    };
    while (size * max_increase > 1.5 && sum_rows(sample_.data, compute_change) >= 0) size /= 2;
    return size;
  }

  /// Whether `step` lowers some means of rows whose y is 0 and changes no other, so the likelihood has no
  /// maximum.
  bool is_separating(const Vector<Real>& step) const {
    constexpr double tolerance = 1e-7;
    bool lowers_means = false;
    for (Index i = 0; i < step.size(); ++i) {
      if (step[i] > tolerance || (y_[i] > 0 && step[i] < -tolerance)) return false;
      lowers_means = lowers_means || step[i] < -0.5;
    }
    return lowers_means;
  }

  [[noreturn]] void fail_separation(const RowSource& transformed_X, const Vec& direction) const {
    const Names names = resolve_input_names(sample_.data.context, fit_.features);
    const Vec magnitudes = compute_max_magnitudes<Real>(transformed_X, {});
    Names terms;
    for (Index j = 0; j < direction.size(); ++j) {
      if (std::abs(direction[j]) * magnitudes[j] > 1e-4) terms.push_back(SignedSpan(names)[j]);
    }
    fail<ConvergenceError>(sample_.data.context, "separation: a combination of ",
                           terms.empty() ? "" : format_name_list(terms) + " and ",
                           "the fixed effects predicts some rows whose y is 0 exactly, so the estimates are "
                           "infinite; drop those rows or terms");
  }

  const GlmFit& fit_;
  const Sample& sample_;
  WithinData<Real>& within_;
  Vector<Real> y_;
};

}  // namespace regress::detail::fixed_effects
