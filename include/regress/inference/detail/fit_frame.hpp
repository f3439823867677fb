#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "regress/inference/detail/fixed_effects/absorb.hpp"
#include "regress/inference/detail/frame_sample.hpp"
#include "regress/inference/ols_result.hpp"
#include "regress/solvers/offset_source.hpp"

namespace regress::detail {

/// `ols` on the `frame` of `terms`. `weights` and `options.clusters` cover all rows of the table.
template <class Real = double>
BasicOlsResult<OlsFit, Real> fit_ols_frame(ErrorContext context, std::shared_ptr<const ModelTerms> terms,
                                           const ModelFrame& frame, Weights weights,
                                           const OlsOptions& options) {
  const FrameSample<Real> rows(context, frame, weights, options);
  std::optional<OffsetSource<Real>> shifted_y;
  if (!rows->offset.empty()) shifted_y.emplace(rows->data.Y, rows->offset);
  const Sample sample{{context, rows->data.X, shifted_y ? *shifted_y : rows->data.Y, rows->data.weights},
                      {},
                      rows->clusters,
                      rows->absorbed};
  OlsFit fit = initialize_fit(sample, options);
  if (sample.absorbed.empty()) {
    solve_with_inference(fit, sample);
  } else {
    fixed_effects::WithinData<Real> within(sample);
    fixed_effects::solve_absorbed(fit, sample, within);
  }
  rows.complete_fit(fit, std::move(terms));
  return BasicOlsResult<OlsFit, Real>(std::move(fit));
}

#ifdef REGRESS_COMPILED
extern template OlsResult fit_ols_frame(ErrorContext, std::shared_ptr<const ModelTerms>, const ModelFrame&,
                                        Weights, const OlsOptions&);
#endif

}  // namespace regress::detail
