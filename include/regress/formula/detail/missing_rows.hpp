#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "regress/formula/detail/levels.hpp"

namespace regress::detail::formula {

/// The treatment of the rows with a missing value in a column that is read.
enum class MissingRows {
  reject,
  drop,
  /// Drop them, but search a numeric column only if its first `missing_probe_size` rows have a missing value.
  /// Any other is rejected when it is read. It saves a pass over the complete columns.
  probe,
};

inline constexpr Index missing_probe_size = 8192;

/// The instructions that read a column for a numeric variable, without repeats.
template <class Real>
std::vector<const Instruction*> list_numeric_inputs(const Frame<Real>& frame) {
  std::vector<const Instruction*> inputs;
  SignedVector<char> is_listed(frame.inputs.size());
  for (const Index index : frame.variables) {
    const Variable<Real>& variable = frame.model.variables[index];
    for (const Instruction& step : variable.argument.program) {
      if (variable.levels || !step.reads_column() || is_listed[step.column] != 0) continue;
      is_listed[step.column] = static_cast<char>(step.operation == Operation::read_number);
      inputs.push_back(&step);
    }
  }
  return inputs;
}

/// Sets the flags of those of `rows` in which `input` is missing. Returns whether there is one.
template <class Real>
bool mark_missing_input(const Frame<Real>& frame, const Instruction& input, Range rows, Scratch& scratch,
                        SignedVector<char>& is_missing) {
  Real* const buffer =
      input.operation == Operation::read_number ? nullptr : scratch.take(rows.size, 1).data();
  if (buffer != nullptr) frame.read_input(input, rows, buffer);
  const Real* const values =
      buffer != nullptr ? buffer : frame.inputs[input.column]->numbers.data() + rows.first;
  char* const flags = &is_missing[rows.first];
  bool is_found = false;
  for (Index i = find_non_finite(values, rows.size); i < rows.size; ++i) {
    flags[i] |= static_cast<char>(is_nan(values[i]));
    is_found |= is_nan(values[i]);
  }
  return is_found;
}

/// The rows to keep. `frame` must still have all rows.
template <class Real>
RowSet find_complete_rows(const Frame<Real>& frame, const std::vector<FactorCells<Real>>& factors,
                          MissingRows policy) {
  if (policy == MissingRows::reject) return frame.rows;
  const Index row_count = frame.rows.size();
  SignedVector<char> is_missing(row_count);
  const auto find_missing_row = [&](Index first) -> Index {
    if (first >= row_count) return row_count;
    const void* const found = std::memchr(&is_missing[first], 1, static_cast<std::size_t>(row_count - first));
    return found == nullptr ? row_count : static_cast<const char*>(found) - is_missing.data();
  };
  for (const FactorCells<Real>& cells : factors)
    cells.mark_missing_rows(frame.model.variables[cells.get_variable()].levels.value(), is_missing);
  std::vector<const Instruction*> inputs = list_numeric_inputs(frame);
  if (policy == MissingRows::probe) {
    std::erase_if(inputs, [&](const Instruction* input) {
      Scratch scratch;
      return !mark_missing_input(frame, *input, {0, std::min(row_count, missing_probe_size)}, scratch,
                                 is_missing);
    });
  }
  for_each_block(inputs.empty() ? 0 : row_count, [&](Range rows, Scratch& scratch) {
    for (const Instruction* input : inputs) mark_missing_input(frame, *input, rows, scratch, is_missing);
  });
  RowSet rows;
  for (Index first = 0; first < row_count;) {
    const Index end = find_missing_row(first);
    rows.append({first, end - first});
    first = end + 1;
  }
  return rows;
}

template <class Real>
[[noreturn]] REGRESS_COLD void fail_no_complete_row(const Frame<Real>& frame) {
  std::string advice;
  for (Index j = 0, max_count = 0; j < frame.inputs.size(); ++j) {
    const Index count = frame.inputs[j] != nullptr ? frame.inputs[j]->count_missing() : 0;
    if (count <= max_count) continue;
    max_count = count;
    advice = concat("; column ", format_quoted(SignedSpan(frame.model.columns)[j]), " has the most, ", count);
  }
  fail(frame.context, "each of the ", frame.table.rows(), " rows has a missing value in a used column",
       advice);
}

}  // namespace regress::detail::formula
