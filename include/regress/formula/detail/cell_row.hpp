#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "regress/core/workspace.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/formula/detail/levels.hpp"
#include "regress/formula/detail/term_writer.hpp"

namespace regress::detail::formula {

/// One row with a cell for each column of the training table.
template <class Real = double>
class CellRowBlock final : public RowBlock {
 public:
  /// `stack` is for the arguments of categorical variables.
  CellRowBlock(ErrorContext context, const Model<Real>& model, std::span<const Cell> cells,
               TileOf<Real> stack)
      : RowBlock(1), context_(context), model_(model), cells_(cells), stack_(stack) {}

  bool read_input(const Instruction& input, double* out) const override {
    const Cell& cell = cells_[input.column];
    if (input.operation == Operation::match_text) {
      SpellingBuffer buffer;
      *out = compare_spelling(CellValue::from_cell(cell, buffer).spelling, input.text);
    } else if (const auto* const text = std::get_if<std::string_view>(&cell)) {
      fail(context_, "row(", input.column, ") is the text ", format_quoted(*text), " but must be a number");
    } else {
      *out = std::get<double>(cell);
    }
    return is_finite(*out);
  }

  const std::int32_t* read_codes(Index index) const override {
    const Variable<Real>& variable = model_.variables[index];
    Real value = 0;
    if (!variable.reads_cells()) variable.write_argument(index, *this, &value, stack_);
    SpellingBuffer buffer;
    const CellValue cell = CellValue::from_cell(
        variable.reads_cells() ? cells_[variable.argument.get_bare_column()] : Cell(value), buffer);
    const Categories& levels = variable.levels.value();
    code_ = static_cast<std::int32_t>(levels.find(cell, false));
    if (code_ < 0) fail_unknown_level<Real>(context_, model_.get_name(index), levels, cell, 0);
    return &code_;
  }

  [[noreturn]] void fail_non_finite(Index variable, Index /*i*/, double value) const override {
    fail(context_, model_.get_name(variable), " is ", non_finite_name(value),
         " in the row; every term must be finite");
  }

 private:
  ErrorContext context_;
  const Model<Real>& model_;
  SignedSpan<const Cell> cells_;
  TileOf<Real> stack_;
  mutable std::int32_t code_ = 0;
};

/// The number of values that `transform_row` takes from the workspace.
template <class Real>
Index get_row_workspace_size(const Model<Real>& model) {
  return model.count_columns() + 2 * get_work_size(model);
}

template <class Real = double>
std::span<const double> transform_row(ErrorContext context, const Model<Real>& model,
                                      std::span<const Cell> cells, Workspace& workspace) {
  const auto take_tile = [&](Index cols) {
    return TileOf<Real>(workspace.numbers(cols).data(), 1, cols, Eigen::OuterStride<>(1));
  };
  TileOf<Real> out = take_tile(model.count_columns());
  const TileOf<Real> work = take_tile(get_work_size(model));
  const CellRowBlock<Real> row(context, model, cells, take_tile(work.cols()));
  for (const Term& term : model.terms) write_term(model, term, row, writable_cols(out, term.columns), work);
  const std::span<const double> values(out.data(), static_cast<std::size_t>(out.cols()));
  require_finite_output<Real>(context, {}, values);
  return values;
}

#ifdef REGRESS_COMPILED
extern template std::span<const double> transform_row(ErrorContext, const Model<>&, std::span<const Cell>,
                                                      Workspace&);
#endif

}  // namespace regress::detail::formula
