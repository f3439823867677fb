#pragma once

#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/solvers/least_squares/basis_finder.hpp"
#include "regress/solvers/residuals.hpp"

namespace regress::detail {

/// The null vectors of an unpenalized basis have errors of epsilon times the condition number. Each is the
/// regression of a dropped column on the kept ones, so one step of iterative refinement corrects it.
template <class Real = double>
REGRESS_COLD Mat refine_null_vectors(const Basis& basis, const ScaledData<>& scaled) {
  const CrossMoments& moments = scaled.moments();
  const Dataset data = scaled.data();
  Mat vectors = make_copy(view(basis.null_vectors));
  const Index p = vectors.rows();
  std::vector<PreciseFit> fits;
  std::vector<PreciseFit*> fit_pointers;
  fits.reserve(basis.dropped.size());
  for (Index i = 0; i < vectors.cols(); ++i) {
    PreciseFit& fit = fits.emplace_back(PreciseFit{make_zeros<PreciseVec>(p), {}, basis.dropped.data()[i]});
    for (const Index j : basis.kept) fit.coef(j, 0) = -vectors(j, i);
    fit.intercept = compute_intercept(get_entry(moments.mean, fit.target), moments.mean, fit.coef);
    fit_pointers.push_back(&fit);
  }
  const std::vector<ResidualSums> sums = compute_residual_sums({data.context, data.X, data.X, data.weights},
                                                               fit_pointers.data(), fit_pointers.size());
  Vec gradient(p);
  for (Index i = 0; i < vectors.cols(); ++i) {
    for (Index j = 0; j < p; ++j) gradient[j] = sums.data()[i].centered(moments, j).high;
    for (Index k = 0; k < basis.rank(); ++k) {
      if (basis.null_vectors(basis.kept.data()[k], i) == 0)
        continue;  // A step would only add rounding errors.
      add_multiple(column(vectors, i), -dot(column(basis.T, k), gradient.data(), p), column(basis.T, k), p);
    }
  }
  return vectors;
}

/// Projects coefficients onto the orthogonal complement of the null space, which minimizes their norm in the
/// original units. It must not outlive `scaled`.
template <class Real = double>
class MinimumNormProjection {
 public:
  MinimumNormProjection(const Basis& basis, const ScaledData<>& scaled) : scaling_(scaled.scaling()) {
    if (!basis.dropped.empty()) factor_null_space(basis, scaled);
  }

  /// `coefs` has a column per solution, in the units of the scaled data.
  void apply(Tile coefs) const {
    if (T_.size() == 0) return;
    const Mat coordinates = multiply_transposed(scaled_null_vectors_, make_copy(view(coefs)));
    const Mat step = product(null_vectors_, apply_factored_inverse(T_, coordinates));
    for (Index k = 0; k < coefs.cols(); ++k) {
      for (Index j = 0; j < coefs.rows(); ++j) coefs(j, k) -= step(j, k) / scaling_.x_factor(j);
    }
  }

 private:
  REGRESS_COLD void factor_null_space(const Basis& basis, const ScaledData<>& scaled) {
    const bool needs_refinement = basis.condition_estimate > 1e9;
    null_vectors_ =
        needs_refinement ? refine_null_vectors(basis, scaled) : make_copy(view(basis.null_vectors));
    scaled_null_vectors_ = make_copy(view(null_vectors_));
    for (Index i = 0; scaled.is_rescaled() && i < null_vectors_.cols(); ++i) {
      const int dropped_exponent = scaling_.x_exponent(basis.dropped.data()[i]);
      for (Index j = 0; j < null_vectors_.rows(); ++j) {
        null_vectors_(j, i) = std::ldexp(null_vectors_(j, i), scaling_.x_exponent(j) - dropped_exponent);
        scaled_null_vectors_(j, i) = null_vectors_(j, i) * scaling_.x_factor(j);
      }
    }
    const Mat gram = multiply_transposed(null_vectors_, null_vectors_);
    const InverseCholesky factor = inverse_cholesky(view(gram), 1 / machine_epsilon);
    T_ = copy_columns(factor.T, make_complement(factor.deferred, gram.cols()));
  }

  const ColumnScaling& scaling_;
  Mat null_vectors_;         // In the original units.
  Mat scaled_null_vectors_;  // For inner products with scaled coefficients.
  Mat T_;
};

}  // namespace regress::detail
