#include "regress/linear/detail/ridge_search.hpp"
#include "regress/solvers/solve.hpp"

namespace regress::detail {

template Solution solve_quadratic(const Problem&, const SolverOptions&);
template Solution solve(const Problem&, const SolverOptions&);
template Solution solve_least_squares(const Problem&, const SolverOptions&, Algorithm);

namespace ridge {

template Solution solve_path(const Problem&, Alphas, ProgressReporter*, double);
template ValidationErrors validate_leave_one_out(const Problem&, Alphas, bool, const ProgressCallback&);
template ValidationErrors validate_folds(const FoldData<>&, bool, std::span<const double>, Alphas,
                                         const ProgressCallback&);

}  // namespace ridge
}  // namespace regress::detail
