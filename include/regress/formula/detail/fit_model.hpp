#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "regress/formula/detail/absorbed_terms.hpp"
#include "regress/formula/detail/contrasts.hpp"
#include "regress/formula/detail/missing_rows.hpp"
#include "regress/formula/detail/numeric_state.hpp"

// Fits a compiled model to a table, and applies a fitted one.
namespace regress::detail::formula {

/// Selects the rows of `frame` and sets its codes. `fit_levels` runs on each factor in between.
template <class Real>
void encode_frame(Frame<Real>& frame, MissingRows policy,
                  std::type_identity_t<FunctionRef<void(FactorCells<Real>&)>> fit_levels) {
  std::vector<FactorCells<Real>> factors;
  for (const Index index : frame.variables) {
    if (frame.model.variables[index].levels) factors.emplace_back(frame, index);
  }
  frame.rows = find_complete_rows(frame, factors, policy);
  for (FactorCells<Real>& cells : factors) {
    const Index index = cells.get_variable();
    fit_levels(cells);
    frame.codes[index] = std::move(cells).encode(frame.model.variables[index].levels.value());
  }
}

/// Sets the training state of `model`, and returns the frame of the training rows. `weights` act as repeated
/// rows in the numeric state; the levels do not depend on them.
template <class Real = double>
std::shared_ptr<const Frame<Real>> fit_model(ErrorContext context, Model<Real>& model,
                                             const ColumnStore& table, Weights weights, MissingRows policy) {
  for (Variable<Real>& variable : model.variables) {
    if (!variable.takes_column_type()) continue;
    if (!table.column(context, SignedSpan(model.columns)[variable.syntax.column]).is_numeric())
      variable.levels.emplace();
  }
  const auto frame = std::make_shared<Frame<Real>>(context, model, table, Response::included);
  for (const Index index : frame->variables)
    NumericStateFitter<Real>(*frame, index, weights).fit(model.variables[index]);
  const auto require_rows = [&] {
    if (frame->rows.size() == 0) fail_no_complete_row(*frame);
  };
  encode_frame(*frame, policy, [&](FactorCells<Real>& cells) {
    require_rows();
    model.variables[cells.get_variable()].levels = cells.fit_levels();
  });
  require_rows();
  for (AbsorbedTerm& term : model.absorbed) fit_combinations(*frame, term);
  assign_columns(context, model);
  return frame;
}

template <class Real = double>
std::shared_ptr<const Frame<Real>> apply_model(ErrorContext context, const Model<Real>& model,
                                               const ColumnStore& table, Response response,
                                               MissingRows policy) {
  const auto frame = std::make_shared<Frame<Real>>(context, model, table, response);
  encode_frame(*frame, policy, [](FactorCells<Real>&) {});
  return frame;
}

/// Throws at the first missing or infinite value of a numeric variable.
template <class Real = double>
void require_finite_variables(const Frame<Real>& frame) {
  for_each_block(frame.rows.size(), [&](Range positions, Scratch& scratch) {
    const FrameRows<Real> rows(frame, positions);
    for (const Index index : frame.variables) {
      const Variable<Real>& variable = frame.model.variables[index];
      if (variable.levels) continue;
      scratch.release();
      Real* const values = scratch.take(positions.size, 1).data();
      variable.write_argument(index, rows, values,
                              scratch.take(positions.size, variable.argument.stack_size));
    }
  });
}

#ifdef REGRESS_COMPILED
extern template std::shared_ptr<const Frame<>> fit_model(ErrorContext, Model<>&, const ColumnStore&, Weights,
                                                         MissingRows);
extern template std::shared_ptr<const Frame<>> apply_model(ErrorContext, const Model<>&, const ColumnStore&,
                                                           Response, MissingRows);
#endif

}  // namespace regress::detail::formula
