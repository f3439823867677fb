#pragma once

#include "regress/solvers/design/sparse_coefficients.hpp"
#include "regress/solvers/elastic_net/penalty.hpp"

// The solvers in this directory minimize |y - Z b|^2 / 2 plus a `Penalty`, for the Z and y of a
// `DesignMatrix`. As there, "gradient" means Z'(y - Z b).
namespace regress::detail::elastic_net {

struct StoppingRule {
  static constexpr double default_tolerance = 1e-10;

  double tolerance = default_tolerance;  ///< The largest accepted duality gap, relative to the objective.
  Index max_iterations = 1000;

  /// Coefficients from the Gram matrix lose this factor in accuracy. Above it, they are refined on the rows.
  double max_condition_estimate = 1e6;
};

/// The state of a solver at one penalty, in scaled units.
struct Iterate {
  SparseCoefficients coef = {};
  double gap = 0;
  double objective = 0;
  Index iterations = 0;
  bool converged = false;
};

/// A solver for supports that are too large for `ActiveSet`, which factors their Gram matrix.
class LargeSupportSolver {
 public:
  LargeSupportSolver() = default;
  LargeSupportSolver(const LargeSupportSolver&) = delete;
  LargeSupportSolver& operator=(const LargeSupportSolver&) = delete;
  virtual ~LargeSupportSolver() = default;

  /// The largest support that is left to `ActiveSet`.
  virtual Index get_max_active_count(const Penalty& penalty) const = 0;

  /// Whether `solve` is faster than `ExtendedPrecisionActiveSet` on an ill-conditioned problem.
  virtual bool tolerates_ill_conditioning(const Penalty& /*penalty*/) const { return false; }

  /// Improves `iterate`. It may instead return the problem to `ActiveSet`, by raising `get_max_active_count`.
  virtual void solve(const Penalty& penalty, const StoppingRule& rule, Iterate& iterate) = 0;
};

}  // namespace regress::detail::elastic_net
