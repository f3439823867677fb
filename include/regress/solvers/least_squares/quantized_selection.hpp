#pragma once

#include "regress/numeric/simd/dispatch.hpp"
#include "regress/solvers/problem.hpp"

// The cost model that decides between a Gram matrix in `double` and a quantized one with refinement.
namespace regress::detail {

/// With fewer columns, the Gram matrix is never quantized.
inline constexpr Index min_quantized_columns = 128;

/// Whether a sample of the rows can predict the conditioning at a small fraction of the cost of the fit.
inline bool is_pilot_affordable(const RowSource& X) { return X.rows() >= 12 * X.cols(); }

/// The number of refinement passes over X that take as long as quantization saves.
inline double compute_pass_budget(const Dataset& data) {
  constexpr double columns_per_pass = 40;
  const auto cols = static_cast<double>(data.X.cols());
  const double pilot_fraction =
      is_pilot_affordable(data.X) ? 3 * cols / static_cast<double>(data.X.rows()) : 0;
  // Further targets share the reading of X. A source that computes its values does so again in each pass.
  const double pass_cost = (data.X.is_strided_array() ? 0.5 : 1.5) + 0.5 * static_cast<double>(data.Y.cols());
  return cols / columns_per_pass * (1 - pilot_fraction) / pass_cost;
}

/// Whether a quantized Gram matrix is expected to be faster. It reads no value.
inline bool should_quantize_gram([[maybe_unused]] const Problem& problem) {
#ifdef REGRESS_SIMD
  const Dataset& data = problem.data;
  const RowSource& X = data.X;
  if (X.cols() < min_quantized_columns || problem.needs_singular_values || data.moments_provider != nullptr ||
      X.sparse() != nullptr)
    return false;
  if (is_pilot_affordable(X)) return compute_pass_budget(data) >= 3;
  return X.rows() >= 2 * X.cols() && compute_pass_budget(data) >= 9;
#else
  return false;
#endif
}

}  // namespace regress::detail
