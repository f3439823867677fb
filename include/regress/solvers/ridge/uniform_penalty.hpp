#pragma once

#include <optional>

#include "regress/solvers/least_squares/wide.hpp"

namespace regress::detail::ridge {

/// `problem` with the L2 penalty `alpha`. As in `solve`, a penalty of 0 has no factors.
inline Problem replace_alpha(Problem problem, double alpha) {
  problem.l2 = alpha;
  if (alpha == 0) problem.penalty_factors = {};
  return problem;
}

/// The data of a problem, with the columns scaled so that its penalty factors are all 1, as the algorithms
/// for wide data require. It serves every positive alpha up to `problem.l2`.
template <class Real = double>
class UniformPenaltyData {
 public:
  explicit UniformPenaltyData(const Problem& problem) : data_(problem.data) {
    if (problem.penalty_factors.empty()) return;
    require_finite(data_.context, "X", data_.X);
    X_.emplace(data_.X, compute_penalty_scaling<Real>(problem), data_.weights);
  }

  Dataset operator*() const { return X_ ? Dataset{data_.context, *X_, data_.Y, data_.weights} : data_; }

  /// Converts a `solution` for the scaled columns to that for the original ones.
  Solution unscale(Solution solution) const {
    if (X_) scale_coefs(solution, X_->factors());
    return solution;
  }

 private:
  Dataset data_;
  std::optional<ScaledSource<Real>> X_;
};

}  // namespace regress::detail::ridge
