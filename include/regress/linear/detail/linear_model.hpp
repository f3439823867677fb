#pragma once

#include "regress/estimator/linear_predictor.hpp"
#include "regress/solvers/solution.hpp"

namespace regress::detail {

/// The fitted state for the column `target` of `solution`.
template <class Scalar>
LinearState<Scalar> make_linear_state(const Solution& solution, Index target) {
  return {{},
          Rounded<Scalar>(make_copy<Vec>(view_cols(solution.coefs, {target, 1}))),
          solution.intercepts[target]};
}

}  // namespace regress::detail
