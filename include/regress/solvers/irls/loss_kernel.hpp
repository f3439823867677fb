#pragma once

#include "regress/solvers/irls/row_terms.hpp"

namespace regress::detail::irls {

/// The indices of the sums over rows that `LossKernel` accumulates.
enum LossTotal : Index { residual_total, loss_total, magnitude_total, loss_total_count };

struct LossOperands {
  Index row_count;
  const double* y;
  const double* weights;  ///< Null for ones.
  const double* offset;   ///< Null for zeros.
  double damping;         ///< The least curvature per unit of residual.
  double* values;         ///< The linear predictors without the offset, replaced by the weighted residuals.
  double* curvatures;     ///< Receives the weighted curvatures, unless it is null.
  double* totals;         ///< Incremented; see `LossTotal`.
};

/// Applies a class of row_terms.hpp to consecutive rows.
template <class Terms>
struct LossKernel {
  template <class V>
  REGRESS_KERNEL static void run(Terms terms, LossOperands args) {
    const Index vectorized_count = args.row_count / simd::width_of<V> * simd::width_of<V>;
    for (Index first = 0; first < vectorized_count; first += block_size)
      add_rows<V>(terms, args, first,
                  first + block_size < vectorized_count ? first + block_size : vectorized_count);
    if constexpr (simd::width_of<V> > 1) add_rows<double>(terms, args, vectorized_count, args.row_count);
  }

  /// Runs at the widest SIMD width.
  static void dispatch(Terms terms, const LossOperands& args) {
#ifdef REGRESS_SIMD
    simd::dispatch<LossKernel>(terms, args);
#else
    run<double>(terms, args);
#endif
  }

 private:
  static constexpr Index block_size = 256;
  static constexpr bool has_exponent = requires(const Terms& terms, double x) { terms.get_exponent(x, x); };

  template <class V>
  REGRESS_KERNEL static void load_eta(V& eta, const LossOperands& args, Index i) {
    V offset{};
    simd::load(eta, args.values + i);
    if (args.offset != nullptr) simd::load(offset, args.offset + i);
    eta += offset;
  }

  /// The exponentials have a loop of their own, because in one long dependency chain few rows would overlap.
  template <class V>
  REGRESS_KERNEL static void add_rows(const Terms& terms, const LossOperands& args, Index first, Index end) {
    [[maybe_unused]] double exponentials[block_size];
    if constexpr (has_exponent) {
      for (Index i = first; i < end; i += simd::width_of<V>) {
        V eta, exponent, exponential;
        load_eta(eta, args, i);
        simd::prefetch(args.y + i);
        terms.get_exponent(exponent, eta);
        simd::compute_exp(exponential, exponent);
        simd::store(exponentials + (i - first), exponential);
      }
    }
    V totals[loss_total_count] = {};
    for (Index i = first; i < end; i += simd::width_of<V>) {
      V y, eta, operand;
      simd::load(y, args.y + i);
      load_eta(eta, args, i);
      RowTerms<V> row;
      if constexpr (has_exponent) {
        simd::load(operand, exponentials + (i - first));
        terms.compute(row, y, eta, operand);
      } else {
        terms.compute(row, y, eta);
      }
      if (args.weights != nullptr) {
        simd::load(operand, args.weights + i);
        apply_weight(row.loss, operand);
        apply_weight(row.magnitude, operand);
        apply_weight(row.residual, operand);
        apply_weight(row.curvature, operand);
      }
      totals[residual_total] += row.residual;
      totals[loss_total] += row.loss;
      totals[magnitude_total] += row.magnitude;
      simd::store(args.values + i, row.residual);
      if (args.curvatures != nullptr) {
        const V minimum = args.damping * (row.residual < 0.0 ? -row.residual : row.residual);
        simd::store(args.curvatures + i, V(row.curvature > minimum ? row.curvature : minimum));
      }
    }
    for (Index k = 0; k < loss_total_count; ++k) {
      double lanes[simd::width_of<V>];
      simd::store(lanes, totals[k]);
      for (const double lane : lanes) args.totals[k] += lane;
    }
  }

  /// A row of weight 0 contributes nothing, even if its terms overflow.
  template <class V>
  REGRESS_KERNEL static void apply_weight(V& value, const V& weight) {
    value = weight > 0.0 ? value * weight : V{};
  }
};

}  // namespace regress::detail::irls
