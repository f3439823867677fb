#pragma once

#include <algorithm>
#include <cmath>

#include "regress/solvers/design/design_matrix.hpp"
#include "regress/solvers/elastic_net/penalty.hpp"

namespace regress::detail::bounded {

/// Coefficients within the bounds of a `Penalty`, in double-double, and the objective's gradient there. As
/// for `DesignMatrix`, "gradient" means the negative gradient.
template <class Real = double>
class FeasiblePoint {
 public:
  /// The projection of `initial` onto the bounds.
  REGRESS_COLD FeasiblePoint(const DesignMatrix& design, const elastic_net::Penalty& penalty,
                             const SparseCoefficients& initial)
      : design_(design),
        penalty_(penalty),
        fit_{make_zeros<PreciseVec>(design.feature_count())},
        gradient_(design.feature_count()) {
    initial.scatter(fit_.coef.data());
    for (Index j = 0; j < gradient_.size(); ++j) add(j, 0);
  }

  double value(Index j) const { return fit_.coef(j, 0); }

  /// Adds `change` to coefficient `j`, or as much of it as the bounds allow.
  REGRESS_NOINLINE void add(Index j, double change) {
    const DoubleDouble sum = get_entry(fit_.coef, j) + DoubleDouble{change};
    set_entry(fit_.coef, j,
              penalty_.is_interior(j, sum.high) ? sum : DoubleDouble{penalty_.clamp(j, sum.high)});
  }

  void set(Index j, double bound) { set_entry(fit_.coef, j, {bound}); }

  REGRESS_COLD SparseCoefficients get_coefficients() const {
    SparseCoefficients coef;
    for (Index j = 0; j < gradient_.size(); ++j) {
      if (value(j) != 0) coef.add(j, value(j));
    }
    return coef;
  }

  /// Updates all the values below. With `is_precise`, it sums over the rows in double-double.
  REGRESS_COLD void evaluate(bool is_precise) {
    const SparseCoefficients coef = get_coefficients();
    rounding_error_ = design_.estimate_gradient_error(coef);
    if (!is_finite(rounding_error_ / machine_epsilon * (rounding_error_ / machine_epsilon)))
      fail(design_.data().context, "the bounds make the residuals overflow; bring them closer to 0");
    const double squares = is_precise ? compute_precise_gradient() : compute_gradient(coef);
    residual_norm_ = std::sqrt(std::max(squares, 0.0));
    objective_ = residual_norm_ * residual_norm_ / 2;
    for (const Index j : coef.columns) {
      const double nearest = penalty_.clamp(j, 0);
      if (value(j) != nearest)
        objective_ += penalty_.get_l2(j) * (value(j) - nearest) * (value(j) + nearest) / 2;
    }
  }

  const Vector<Real>& gradient() const { return gradient_; }

  /// Without the part of the penalty that the bounds force, which could hide the rest in its rounding error.
  double objective() const { return objective_; }
  double residual_norm() const { return residual_norm_; }

  /// See `DesignMatrix::estimate_gradient_error`.
  double rounding_error() const { return rounding_error_; }

  /// Positive if moving coefficient `j` within its bounds lowers the objective.
  double compute_violation(Index j) const {
    return penalty_.compute_bound_violation(j, value(j), gradient_[j]);
  }

 private:
  /// Both return the sum of squared residuals.
  double compute_gradient(const SparseCoefficients& coef) {
    const ColumnStatistics& statistics = design_.statistics();
    const Matrix<Real> products =
        coef.size() > 0 ? design_.compute_gradients({&coef, 1}) : make_copy(view(statistics.correlations));
    double squares = statistics.target_norm * statistics.target_norm;
    for (Index j = 0; j < gradient_.size(); ++j) {
      gradient_[j] = products(j, 0) - penalty_.get_l2(j) * value(j);
      squares -= value(j) * (statistics.correlations[j] + products(j, 0));
    }
    return squares;
  }

  double compute_precise_gradient() {
    const PreciseVec& mean = design_.statistics().mean;
    fit_.intercept = compute_intercept(get_entry(mean, gradient_.size()), mean, fit_.coef);
    const ResidualSums sums = design_.compute_residual_sums(fit_);
    for (Index j = 0; j < gradient_.size(); ++j) {
      gradient_[j] = (get_entry(sums.products, j) - get_entry(mean, j) * sums.total() -
                      DoubleDouble{penalty_.get_l2(j)} * get_entry(fit_.coef, j))
                         .high;
    }
    return sums.squares;
  }

  const DesignMatrix& design_;
  const elastic_net::Penalty& penalty_;
  PreciseFit fit_;
  Vector<Real> gradient_;
  double objective_ = 0;
  double residual_norm_ = 0;
  double rounding_error_ = 0;
};

}  // namespace regress::detail::bounded
