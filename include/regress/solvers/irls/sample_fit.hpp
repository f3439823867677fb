#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "regress/data/subset.hpp"
#include "regress/solvers/irls/dense_design.hpp"
#include "regress/solvers/irls/gram_step_solver.hpp"
#include "regress/solvers/irls/newton.hpp"
#include "regress/solvers/irls/null_point.hpp"

namespace regress::detail::irls {

/// The reciprocal of the fraction of the rows of X to fit first, or 1 if a sample would not save time.
inline Index choose_sampling_stride(const RowSource& X) {
  const Index min_size = std::max<Index>(4096, 24 * X.cols());
  if (X.sparse() != nullptr || X.cols() == 0 || X.rows() < 4 * min_size) return 1;
  return std::clamp<Index>(X.rows() / std::max<Index>(32768, 64 * X.cols()),
                           std::min<Index>(8, X.rows() / min_size), 1024);
}

/// A weighted copy of some rows whose loss estimates that of all rows. It has one run of consecutive rows out
/// of every `stride`, and every row whose target is far from the mean, such as those of a rare class.
template <class Real = double>
struct RowSample {
  Matrix<Real> X;
  std::vector<Real> y;
  std::vector<Real> weights;
  std::vector<Real> offset;

  RowSample(const RowSource& source, const Loss<Real>& loss, double mean, Index stride) {
    constexpr Index run_length = 64;
    const Index n = source.rows();
    const auto get_influence = [&](Index i) { return loss.weights[i] * std::abs(loss.y[i] - mean); };
    const auto is_in_run = [&](Index i) { return i / run_length % stride == 0; };
    double total_influence = 0;
    for (Index first = 0; first < n; first += run_length * stride) {
      for (Index i = first; i < std::min(first + run_length, n); ++i) total_influence += get_influence(i);
    }
    // By Markov's inequality, about n / stride rows at most exceed it.
    const double threshold = total_influence * static_cast<double>(stride * stride) / static_cast<double>(n);
    RowSet rows;
    for (Index first = 0; first < n && rows.size() < 3 * n / stride; first += run_length) {
      const bool is_run = is_in_run(first);
      for (Index i = first; i < std::min(first + run_length, n); ++i) {
        const bool is_influential = get_influence(i) > threshold;
        if (!is_run && !is_influential) continue;
        rows.append({i, 1});
        y.push_back(loss.y[i]);
        weights.push_back(loss.weights[i] * (is_influential ? 1 : static_cast<double>(stride)));
        offset.push_back(loss.get_offset(i));
      }
    }
    X = make_uninitialized(rows.size(), source.cols());
    const RowSubset subset(source, rows);
    parallel_tiles(
        subset, static_cast<double>(8 * source.cols()),
        [&](Range part, Scratch& scratch) {
          copy_tile(writable(X, part, {0, X.cols()}), subset.tile(part, scratch));
        },
        run_length);
  }
};

/// An approximate minimizer from a sample of the rows, or nothing if that fit fails. On success, `solver`
/// holds the sample's estimate of the Hessian.
template <class Real>
std::optional<Vec> fit_sample(const Design<Real>& design, const Loss<Real>& loss,
                              const TargetSummary& targets, Penalty penalty, const Vector<Real>& null_point,
                              GramStepSolver<Real>& solver) {
  const Index stride = choose_sampling_stride(design.X);
  if (stride == 1) return std::nullopt;
  const RowSample<Real> sample(design.X, loss, targets.mean, stride);
  if (!all_finite(sample.X.data(), sample.X.size())) return std::nullopt;
  const TileSource X(view(sample.X));
  const DenseDesign<Real> sample_design(design.context, X, design.frame, design.fit_intercept);
  const Loss<Real> sample_loss{loss.distribution,    loss.link,     sample.y.data(), sample.weights.data(),
                               sample.offset.data(), loss.eta_scale};
  const GlmSolverOptions options{.tolerance = 0.2, .max_iterations = 20};
  NewtonSolver<Real> newton(sample_design, sample_loss, options, &solver, nullptr);
  Evaluator<Real>& evaluator = newton.get_evaluator();
  Iterate<Real> iterate{penalty, evaluator.evaluate_point(null_point, Evaluator<Real>::far_damping)};
  if (!iterate.current.is_feasible()) return std::nullopt;

  // One average pseudo-row at the extreme of each column keeps the fit finite if the sample is separated or
  // misses a rare category.
  const Vector<Real>& curvatures = evaluator.get_rows_at(null_point, 0).weights;
  const double mean_curvature = Eigen::Map<const Vector<Real>>(curvatures.data(), curvatures.size()).mean();
  Vector<Real> prior(X.cols());
  for (Index j = 0; j < X.cols(); ++j)
    prior[j] = mean_curvature * design.frame.ranges[j] * design.frame.ranges[j];
  iterate.penalty.prior = prior.data();
  newton.run({&iterate, 1});
  if (iterate.termination == Termination::no_descent) return std::nullopt;
  // A last step from a new Hessian, which the first step on all rows then reuses.
  iterate.current = evaluator.evaluate_point(iterate.solution);
  if (!iterate.current.is_feasible()) return std::nullopt;
  solver.update(sample_design, evaluator.get_rows_at(iterate.solution, 0), iterate.penalty);
  std::optional<Vector<Real>> step = solver.compute_step(iterate.current, iterate.penalty);
  if (!step) return std::nullopt;
  iterate.step = std::move(*step);
  solver.add_to_diagonal(prior);
  return iterate.advance(1);
}

}  // namespace regress::detail::irls
