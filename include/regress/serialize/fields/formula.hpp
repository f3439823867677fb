#pragma once

#include <memory>
#include <utility>

#include "regress/formula/detail/fitted_terms.hpp"
#include "regress/formula/detail/model_fields.hpp"
#include "regress/serialize/detail/values.hpp"

namespace regress::detail::files {

/// The terms of a formula fit, or null for a fit of matrices. They must have `column_count` columns without
/// the intercept, and absorbed factors with `absorbed_level_counts` levels.
template <class Real = double>
void describe_terms(Archive& archive, std::shared_ptr<const ModelTerms>& terms, Index column_count,
                    const Indices& absorbed_level_counts) {
  if (archive.null(!terms)) return terms.reset();
  formula::Model<Real> model;
  if (!archive.is_loading()) model = dynamic_cast<const formula::FittedTerms<Real>&>(*terms).get_model();
  archive.object([&] {
    Names columns = model.columns;
    archive.field("columns", columns);
    describe_model(archive, model, columns, formula::ModelUse::regression);
  });
  if (model.count_columns() != column_count)
    archive.fail(" has ", model.count_columns(), " columns but the fit has ", column_count);
  Indices level_counts;
  for (const formula::AbsorbedTerm& term : model.absorbed) level_counts.push_back(count_levels(model, term));
  if (level_counts != absorbed_level_counts)
    archive.fail(" has absorbed factors whose level counts differ from those of the fit");
  if (archive.is_loading()) terms = std::make_shared<formula::FittedTerms<Real>>(std::move(model));
}

#ifdef REGRESS_COMPILED
extern template void describe_terms(Archive&, std::shared_ptr<const ModelTerms>&, Index, const Indices&);
#endif

}  // namespace regress::detail::files
