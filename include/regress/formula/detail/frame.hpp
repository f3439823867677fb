#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "regress/core/allocation.hpp"
#include "regress/data/categorical.hpp"
#include "regress/data/model_frame.hpp"
#include "regress/formula/detail/model.hpp"
#include "regress/numeric/simd/checked_copy.hpp"
#include "regress/table/detail/column_store.hpp"
#include "regress/table/detail/zero_source.hpp"

namespace regress::detail::formula {

/// The value that `match_text` pushes for a cell. Empty text is missing.
inline double compare_spelling(std::string_view spelling, std::string_view text) {
  return spelling.empty() ? missing_number : static_cast<double>(spelling == text);
}

/// The columns and rows of a table that a model reads. It must not outlive either.
template <class Real = double>
struct Frame {
  ErrorContext context;
  const Model<Real>& model;
  const ColumnStore& table;
  Indices variables;                   ///< Those that are evaluated.
  SignedVector<const Column*> inputs;  ///< For each of `model.columns`; null if it is not read.
  RowSet rows;                         ///< The rows of `table` that the frame has.
  SignedVector<Factor> codes;          ///< For each categorical variable.

  /// A frame of all rows, without codes. Throws if a column is absent, or has text instead of numbers.
  Frame(ErrorContext error_context, const Model<Real>& source_model, const ColumnStore& source_table,
        Response response)
      : context(error_context),
        model(source_model),
        table(source_table),
        inputs(std::ssize(model.columns)),
        rows(Range{0, table.rows()}),
        codes(model.variables.size()) {
    for (Index index = 0; index < model.variables.size(); ++index) {
      if (response == Response::omitted && model.response == index) continue;
      variables.push_back(index);
      for (const Instruction& step : model.variables[index].argument.program) {
        if (step.reads_column()) bind_input(model.variables[index], step);
      }
    }
  }

  Index get_table_row(Index position) const {
    return rows.get_contiguous_range({position, 1}).value_or(Range{}).first;
  }

  /// Writes what `input` pushes for the frame's rows at `positions`, like `RowBlock::read_input`.
  bool read_input(const Instruction& input, Range positions, Real* out) const {
    const Column& values = *inputs[input.column];
    bool is_checked = input.operation == Operation::read_number;
    rows.for_each_run(positions, [&](Index position, Range run) {
      Real* const destination = out + (position - positions.first);
      if (input.operation == Operation::read_number) {
        is_checked &= copy_and_check(values.numbers.data() + run.first, run.size, destination);
        return;
      }
      SpellingBuffer buffer;
      for (Index i = 0, row = run.first; i < run.size; ++i, ++row) {
        destination[i] = compare_spelling(
            values.has_spellings() ? values.get_text(row, buffer) : values.get_cell(row, buffer).spelling,
            input.text);
      }
    });
    return is_checked;
  }

  /// Throws for the non-finite `value` of `variable`, and names the input that causes it, if there is one.
  [[noreturn]] REGRESS_COLD void fail_non_finite(Index variable, Index position, double value) const {
    const Index row = get_table_row(position);
    for (const Instruction& step : model.variables[variable].argument.program) {
      if (!step.reads_column()) continue;
      Real input = value;
      if (!model.variables[variable].reads_cells()) read_input(step, {position, 1}, &input);
      if (is_finite(input)) continue;
      const std::string& name = SignedSpan(model.columns)[step.column];
      detail::fail_non_finite(context, "X", ZeroSource(table.rows(), table.cols(), table.names()), row,
                              table.get_column_index(context, name), input);
    }
    fail(context, model.get_name(variable), " is ", non_finite_name(value), " in row ", row,
         "; every term must be finite");
  }

 private:
  void bind_input(const Variable<Real>& variable, const Instruction& input) {
    const std::string& name = SignedSpan(model.columns)[input.column];
    const Column& values = table.column(context, name);
    inputs[input.column] = &values;
    if (input.operation != Operation::read_number || variable.reads_cells() || values.has_numbers()) return;
    const std::string& cell = values.spellings->invalid_cell;
    const std::string_view advice =
        values.is_numeric()
            ? "; correct that cell, list it in CsvOptions::na_values, or use C() for categories"
            : "";
    model.get_text(context).fail(variable.syntax.offset, "column ", format_quoted(name), " holds text",
                                 cell.empty() ? "" : concat(" (", cell, ")"), ", but is used as numbers",
                                 advice);
  }
};

/// At most `max_size` consecutive rows of a frame.
template <class Real = double>
class FrameRows final : public RowBlock {
 public:
  FrameRows(const Frame<Real>& frame, Range positions)
      : RowBlock(positions.size), frame_(frame), positions_(positions) {}

  bool read_input(const Instruction& input, double* out) const override {
    return frame_.read_input(input, positions_, out);
  }

  const std::int32_t* read_codes(Index variable) const override {
    return frame_.codes[variable].codes.get() + positions_.first;
  }

  [[noreturn]] void fail_non_finite(Index variable, Index i, double value) const override {
    frame_.fail_non_finite(variable, positions_.first + i, value);
  }

 private:
  const Frame<Real>& frame_;
  Range positions_;
};

/// Calls `visit(positions, scratch)` in parallel on blocks that cover `row_count` rows.
REGRESS_NOINLINE inline void for_each_block(Index row_count, FunctionRef<void(Range, Scratch&)> visit) {
  parallel_tiles(ZeroSource(row_count, 1), 4, visit, RowBlock::max_size);
}

/// The values of `program`, which is all or part of `expression`, on all rows of `frame`. They are not
/// validated.
template <class Real>
Vector<Real> evaluate_column(const Frame<Real>& frame, const Expression& expression,
                             std::span<const Instruction> program) {
  auto values = make_uninitialized<Vector<Real>>(frame.rows.size());
  for_each_block(values.size(), [&](Range positions, Scratch& scratch) {
    evaluate<Real>(program, FrameRows<Real>(frame, positions), values.data() + positions.first,
                   scratch.take(positions.size, expression.stack_size));
  });
  return values;
}

}  // namespace regress::detail::formula
