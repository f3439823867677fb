#pragma once

#include <cmath>

#include "regress/data/dataset.hpp"
#include "regress/solvers/irls/loss_kernel.hpp"

namespace regress::detail::irls {

/// Half the weighted deviance, up to a constant, as a function of the linear predictors. It owns no data.
template <class Real = double>
struct Loss {
  Distribution distribution;
  LinkFunction link;
  const Real* y;
  Weights weights;
  const Real* offset;  ///< Null for zeros.
  /// A change of the linear predictor that changes the mean substantially. Tolerances are relative to it.
  Real eta_scale = 1;

  Real get_offset(Index row) const { return offset != nullptr ? offset[row] : 0; }

  bool is_quadratic() const { return is_least_squares(distribution, link); }

  /// Whether `evaluate` gives second derivatives, as opposed to positive upper bounds.
  bool has_exact_curvature() const {
    return link.is_sigmoid() || is_quadratic() ||
           (link.link == Link::log && distribution.power >= 1 && distribution.power <= 2);
  }

  /// 1 or -1 if the loss of `row` decreases monotonically as its linear predictor tends to plus or minus
  /// infinity; 0 if it has a finite minimizer.
  int get_unbounded_sign(Index row) const {
    if (link.is_sigmoid() && y[row] == 1) return 1;
    if (link.link == Link::identity || y[row] > 0) return 0;
    if (link.link != Link::inverse) return -1;
    return y[row] == 0 ? 1 : 0;
  }

  /// See `LossOperands`. `values` and `curvatures` start at the first of `rows`.
  void evaluate(Range rows, double damping, double* values, double* curvatures, double* totals) const {
    const LossOperands args{rows.size,
                            y + rows.first,
                            weights.slice_from(rows.first).data,
                            offset != nullptr ? offset + rows.first : nullptr,
                            is_quadratic() ? 0 : damping / eta_scale,
                            values,
                            curvatures,
                            totals};
    if (is_quadratic()) return dispatch(SquaredErrorTerms{}, args);
    if (link.link == Link::logit) return dispatch(LogisticTerms{0, 1, -1}, args);
    if (link.is_sigmoid()) return run_scalar(BinomialTailTerms{link.link}, args);
    if (link.link != Link::log || distribution.family == Family::binomial)
      return run_scalar(GeneralTerms{distribution, link}, args);
    if (const Real inverse_theta = distribution.inverse_theta; inverse_theta > 0)
      return dispatch(LogisticTerms{-std::log(inverse_theta), 1 / inverse_theta, 0}, args);
    if (distribution.power == 1) return dispatch(PoissonLogTerms{}, args);
    dispatch(TweedieLogTerms{distribution.power}, args);
  }

 private:
  template <class Terms>
  static void dispatch(const Terms& terms, const LossOperands& args) {
    LossKernel<Terms>::dispatch(terms, args);
  }

  template <class Terms>
  static void run_scalar(const Terms& terms, const LossOperands& args) {
    LossKernel<Terms>::template run<double>(terms, args);
  }
};

}  // namespace regress::detail::irls
