#include "regress/inference/detail/fit_frame.hpp"

namespace regress::detail {

template void solve_with_inference(OlsFit&, const Sample&);
template OlsResult fit_ols_frame(ErrorContext, std::shared_ptr<const ModelTerms>, const ModelFrame&, Weights,
                                 const OlsOptions&);

}  // namespace regress::detail
