#include "regress/inference/detail/fit_glm_frame.hpp"

namespace regress::detail {

template GlmFit fit_glm_sample(const Sample&, const GlmOptions&);
template GlmResult fit_glm_frame(ErrorContext, std::shared_ptr<const ModelTerms>, const ModelFrame&, Weights,
                                 const GlmOptions&);

}  // namespace regress::detail
