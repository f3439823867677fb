#pragma once

#include <algorithm>
#include <cmath>

#include "regress/inference/detail/glm_fit.hpp"
#include "regress/inference/detail/sample.hpp"

namespace regress::detail {

/// The weighted least-squares problem whose solution is a step of Fisher scoring.
struct WorkingData {
  Vec weights;    ///< w mean'^2 / variance: the diagonal of the Fisher information of eta.
  Vec residuals;  ///< (y - mean) / mean'.
};

/// The working data at the linear predictor `eta`. Every row of positive weight keeps a positive weight.
template <class Real = double>
WorkingData compute_working_data(const GlmFit& fit, const Dataset& data, const double* eta) {
  constexpr double min_weight = 1e-300;
  constexpr double max_residual = 1e12;
  const Index row_count = data.Y.rows();
  WorkingData result{make_zeros<Vector<Real>>(row_count), make_zeros<Vector<Real>>(row_count)};
  const bool is_binomial = fit.distribution.family == Family::binomial;
  const bool has_unitless_eta = fit.link.is_sigmoid() || fit.link.link == Link::log;
  parallel_tiles(data.Y, 40, [&](Range rows, Scratch& scratch) {
    const double* const y = data.Y.tile(rows, scratch).data();
    for (Index i = 0, row = rows.first; i < rows.size; ++i, ++row) {
      if (data.weights[row] == 0) continue;
      const irls::InverseLinkValues values = fit.link.invert(eta[row]);
      const double variance = fit.distribution.compute_variance(values.mean);
      double weight = 0;
      double residual = 0;
      if (values.derivative != 0 && fit.distribution.is_valid_mean(values.mean)) {
        const double error = is_binomial && y[i] == 1 ? values.mean.complement : y[i] - values.mean.value;
        weight = data.weights[row] * values.derivative * (values.derivative / variance);
        residual = error / values.derivative;
        if (!is_finite(weight) || !is_finite(variance))
          fail(data.context, "the variance of the mean ", values.mean.value, " is out of range; rescale y");
      }
      // The Pearson residual of an extreme outlier would hide all other scores in its rounding error. This
      // keeps its score, and adds at most 1 / max_residual of that to the information.
      if (fit.has_unit_dispersion && has_unitless_eta && std::abs(residual) > max_residual) {
        weight *= std::abs(residual) / max_residual;
        residual = std::copysign(max_residual, residual);
      }
      result.weights[row] = std::max(weight, min_weight);
      result.residuals[row] = residual;
    }
  });
  return result;
}

}  // namespace regress::detail
