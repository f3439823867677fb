#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "regress/data/column_subset.hpp"
#include "regress/solvers/design/design_matrix.hpp"

namespace regress::detail {

/// Some columns of the original data of a design matrix, and its target, as input for the least-squares
/// solvers. It must not outlive the design matrix.
template <class Real = double>
class ColumnSubproblem {
 public:
  /// `penalty_factors` is as in `Problem`, for all columns.
  REGRESS_COLD ColumnSubproblem(const DesignMatrix& design, const Indices& columns,
                                std::span<const double> penalty_factors)
      : design_(design),
        X_(design.data().X, columns),
        y_(design.data().Y, {design.target()}),
        penalty_factors_(penalty_factors.empty() ? 0 : X_.cols()) {
    for (Index k = 0; k < penalty_factors_.size(); ++k)
      penalty_factors_[k] = penalty_factors.data()[columns.data()[k]];
  }

  Dataset data() const { return {design_.data().context, X_, y_, design_.data().weights}; }

  std::span<const double> penalty_factors() const {
    return {penalty_factors_.data(), static_cast<std::size_t>(penalty_factors_.size())};
  }

  /// Takes one pass. The result has its own scaling, and must not outlive this object.
  ScaledData<Real> make_scaled_data(double l2) const {
    return {data(), design_.is_centered(), std::sqrt(l2), penalty_factors()};
  }

 private:
  const DesignMatrix& design_;
  PenalizedColumnSubset X_;
  ColumnSubset y_;
  Vector<Real> penalty_factors_;
};

}  // namespace regress::detail
