#include "regress/serialize/fields/formula.hpp"
#include "regress/formula/formula_transformer.hpp"
#include "regress/preprocessing/spline_transformer.hpp"

namespace regress {

template class FormulaTransformer<double>;
template class SplineTransformer<double>;

namespace detail::formula {

template Model<> compile_model(const SourceText&, const Names&, ModelUse);
template std::shared_ptr<const Frame<>> fit_model(ErrorContext, Model<>&, const ColumnStore&, Weights,
                                                  MissingRows);
template std::shared_ptr<const Frame<>> apply_model(ErrorContext, const Model<>&, const ColumnStore&,
                                                    Response, MissingRows);
template std::shared_ptr<const RowSource> make_design_source(const std::shared_ptr<const Frame<>>&);
template std::span<const double> transform_row(ErrorContext, const Model<>&, std::span<const Cell>,
                                               Workspace&);
template class FittedTerms<>;

}  // namespace detail::formula

template void detail::files::describe_terms(Archive&, std::shared_ptr<const ModelTerms>&, Index,
                                            const Indices&);

}  // namespace regress
