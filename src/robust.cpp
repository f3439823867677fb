#include "regress/solvers/huber/huber.hpp"
#include "regress/solvers/quantile/quantile.hpp"

namespace regress::detail {

template HuberSolution solve_huber(const HuberProblem&, const SolverOptions&);
template Solution solve_quantile(const Dataset&, double, double, bool);

}  // namespace regress::detail
