#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "regress/data/tile_loops.hpp"
#include "regress/solvers/irls/design.hpp"
#include "regress/solvers/irls/loss.hpp"
#include "regress/solvers/solve.hpp"

namespace regress::detail::irls {

/// Statistics of the rows of positive weight.
struct TargetSummary {
  double weight = 0;
  double mean = 0;
  double min = std::numeric_limits<double>::max();
  double max = std::numeric_limits<double>::lowest();
};

/// Throws if a target is outside the domain of the family.
template <class Real>
TargetSummary summarize_targets(const Dataset& data, const Loss<Real>& loss) {
  const auto add_tile = [&](TargetSummary& sums, Range rows, Scratch& /*scratch*/) {
    const Eigen::Map<const Eigen::ArrayX<Real>> y(loss.y + rows.first, rows.size);
    double min = y.minCoeff();
    double max = y.maxCoeff();
    double sum = y.sum();
    double weight = static_cast<double>(rows.size);
    if (!is_finite(sum) || !loss.distribution.is_valid_target(min) || !loss.distribution.is_valid_target(max))
      loss.distribution.check_targets(data.context, "y", y.data(), rows.size, rows.first);
    if (data.weights) {
      min = sums.min;
      max = sums.max;
      sum = weight = 0;
      for (Index i = rows.first; i < rows.end(); ++i) {
        if (data.weights[i] == 0) continue;
        min = std::min(min, loss.y[i]);
        max = std::max(max, loss.y[i]);
        sum += data.weights[i] * loss.y[i];
        weight += data.weights[i];
      }
    }
    sums = {sums.weight + weight, sums.mean + sum, std::min(sums.min, min), std::max(sums.max, max)};
  };
  const auto merge = [](TargetSummary& total, const TargetSummary& part) {
    total = {total.weight + part.weight, total.mean + part.mean, std::min(total.min, part.min),
             std::max(total.max, part.max)};
  };
  TargetSummary summary = reduce_tiles(data.Y, 2, TargetSummary{}, add_tile, merge);
  summary.mean /= summary.weight;
  if (!is_finite(summary.mean))
    fail(data.context, "the weighted sum of y overflows; scale y or sample_weight down");
  return summary;
}

/// A mean that is typical of the targets and valid for the family and the link. Throws if there is none
/// because the intercept would be infinite.
template <class Real>
double choose_initial_mean(ErrorContext context, const Loss<Real>& loss, const TargetSummary& targets,
                           bool fit_intercept) {
  const auto is_valid = [&](double mean) {
    return loss.distribution.is_valid_mean(mean) && is_finite(loss.link.apply(mean));
  };
  if (is_valid(targets.mean)) return targets.mean;
  if (is_valid(targets.max / 2) && targets.min < targets.max) return targets.max / 2;
  if (!fit_intercept) return 0.5;
  fail(context, "y is ", targets.min < targets.max ? "at most " : "", targets.max,
       " in every row with a positive weight, so the ", get_name(loss.distribution.family),
       " family with the ", get_name(loss.link.link),
       " link has no finite estimate; y must take another value too");
}

/// See `Loss::eta_scale`.
template <class Real>
double choose_eta_scale(const Loss<Real>& loss, const TargetSummary& targets, double initial_mean) {
  if (loss.link.link != Link::identity && loss.link.link != Link::inverse) return 1;
  const double scale =
      loss.is_quadratic() ? targets.max - targets.min : std::abs(loss.link.apply(initial_mean));
  return scale > 0 ? scale : std::max(std::abs(targets.mean), 1.0);
}

/// The point without slopes that about reproduces `initial_mean`.
template <class Real>
Vec make_null_point(const Design<Real>& design, const Loss<Real>& loss, const TargetSummary& targets,
                    double initial_mean) {
  Vector<Real> point = make_zeros(design.X.cols() + 1);
  if (!design.fit_intercept) return point;
  double mean_offset = 0;
  if (loss.offset != nullptr) {
    const Index n = design.X.rows();
    const bool is_multiplicative = loss.link.link == Link::log;
    double max_offset = std::numeric_limits<double>::lowest();
    for (Index i = 0; i < n; ++i)
      max_offset = loss.weights[i] > 0 ? std::max(max_offset, loss.offset[i]) : max_offset;
    for (Index i = 0; i < n; ++i) {
      if (loss.weights[i] == 0) continue;
      const double difference = loss.offset[i] - max_offset;
      mean_offset +=
          loss.weights[i] / targets.weight * (is_multiplicative ? std::exp(difference) : difference);
    }
    mean_offset = max_offset + (is_multiplicative ? std::log(mean_offset) : mean_offset);
  }
  point[design.X.cols()] = loss.link.apply(initial_mean) - mean_offset;
  return point;
}

/// For a null point at which some mean is invalid: the least-squares fit to the link of the targets, which
/// are first averaged with `initial_mean` to keep them inside the domain.
template <class Real>
Vec fit_linked_targets(const Design<Real>& design, const Loss<Real>& loss, double initial_mean) {
  Vector<Real> linked(design.X.rows());
  for (Index i = 0; i < linked.size(); ++i) {
    const double eta = loss.link.apply((loss.y[i] + initial_mean) / 2);
    linked[i] = (is_finite(eta) ? eta : loss.link.apply(initial_mean)) - loss.get_offset(i);
  }
  const TileSource response(view(linked));
  const Solution solution = solve<Real>(
      {.data = {design.context, design.X, response, loss.weights}, .fit_intercept = design.fit_intercept});
  return design.make_point(solution.coefs.data(), solution.intercepts[0]);
}

}  // namespace regress::detail::irls
