#include "regress/linear/detail/glm_search.hpp"
#include "regress/solvers/irls/solve_glm.hpp"

namespace regress::detail {

template GlmSolution solve_glm(const GlmProblem&, const GlmSolverOptions&);
template Path fit_glm_path(const Dataset&, std::span<const double>, const GlmSettings&, double,
                           const AlphaGrid&, const ProgressCallback&);
template GlmSearchResult cross_validate_glm(const Dataset&, std::span<const double>, const GlmSettings&,
                                            const Folds&, std::span<const double>, const AlphaGrid&,
                                            const ProgressCallback&);

}  // namespace regress::detail
