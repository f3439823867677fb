#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "regress/core/finite.hpp"
#include "regress/core/tiles.hpp"
#include "regress/table/detail/number_format.hpp"

namespace regress::detail::formula {

enum class Operation {
  // These push a value.
  constant,
  read_number,
  match_text,
  // These replace the top value.
  function,
  integer_power,
  standardize,
  // These replace the top two values.
  add,
  subtract,
  multiply,
  divide,
  binary_function,
};

/// One step of a stack machine whose values are columns.
struct Instruction {
  Operation operation = Operation::constant;
  double number = 0;                     ///< A constant, an exponent, or the center of `standardize`.
  Index column = -1;                     ///< The input of `read_number` and `match_text`.
  std::string text = {};                 ///< The spelling for which `match_text` is 1.
  double (*function)(double) = nullptr;  ///< For `function`.
  double (*binary_function)(double, double) = nullptr;  ///< It is not called on NaN.

  // For `standardize`.
  double scale = 1;
  bool fits_center = false;
  bool fits_scale = false;
  std::size_t operand_start = 0;  ///< The first of the instructions that compute its operand.

  bool reads_column() const { return column >= 0; }
};

/// An arithmetic expression in postfix order.
struct Expression {
  std::vector<Instruction> program = {};
  Index stack_size = 0;  ///< The number of columns that `evaluate` needs besides its output.
  bool is_logical = false;

  /// The index of the column, if the expression is nothing else; otherwise -1.
  Index get_bare_column() const {
    return program.size() == 1 && program.front().operation == Operation::read_number ? program.front().column
                                                                                      : -1;
  }
};

/// A few rows of a table, or one row of cells, as terms read them.
class RowBlock {
 public:
  static constexpr Index max_size = 512;

  explicit RowBlock(Index size) : size_(size) {}
  RowBlock(const RowBlock&) = delete;
  RowBlock& operator=(const RowBlock&) = delete;
  virtual ~RowBlock() = default;

  Index size() const { return size_; }

  /// Writes the values that `input` pushes. A missing value is NaN. Returns true only if all are finite.
  virtual bool read_input(const Instruction& input, double* out) const = 0;

  /// The level index of the categorical `variable` in each row. It is valid until the next call.
  virtual const std::int32_t* read_codes(Index variable) const = 0;

  /// Throws for the non-finite `value` that `variable` has in row `i`.
  [[noreturn]] virtual void fail_non_finite(Index variable, Index i, double value) const = 0;

 private:
  Index size_;
};

/// out[i] = function(out[i], other[i]).
template <class Function>
REGRESS_NOINLINE void combine_columns(double* __restrict out, const double* __restrict other, Index size,
                                      const Function& function) {
  for (Index i = 0; i < size; ++i) out[i] = function(out[i], other[i]);
}

template <class Real>
void multiply_columns(Real* out, const Real* other, Index size) {
  combine_columns(out, other, size, [](Real a, Real b) { return a * b; });
}

template <class Real = double>
void apply_unary(const Instruction& step, Real* values, Index size) {
  const Real number = step.number;
  if (step.operation == Operation::function) {
    for (Index i = 0; i < size; ++i) values[i] = step.function(values[i]);
  } else if (step.operation == Operation::standardize) {
    const Real factor = 1 / step.scale;
    for (Index i = 0; i < size; ++i) values[i] = (values[i] - number) * factor;
  } else if (number == 2) {
    for (Index i = 0; i < size; ++i) values[i] *= values[i];
  } else {
    for (Index i = 0; i < size; ++i) {
      const Real base = values[i];
      for (int k = 1; k < static_cast<int>(number); ++k) values[i] *= base;
    }
  }
}

template <class Real = double>
void apply_binary(const Instruction& step, Real* left, const Real* right, Index size) {
  switch (step.operation) {
    case Operation::add:
      return combine_columns(left, right, size, [](Real a, Real b) { return a + b; });
    case Operation::subtract:
      return combine_columns(left, right, size, [](Real a, Real b) { return a - b; });
    case Operation::multiply:
      return multiply_columns(left, right, size);
    case Operation::divide:
      return combine_columns(left, right, size, [](Real a, Real b) { return a / b; });
    default:
      return combine_columns(left, right, size, [&](Real a, Real b) {
        return is_nan(a) || is_nan(b) ? missing_number : step.binary_function(a, b);
      });
  }
}

/// Runs `program` on `rows`. `out` is the bottom of the stack, and `stack` has the other columns. NaN in an
/// input propagates to the result.
template <class Real = double>
void evaluate(std::span<const Instruction> program, const RowBlock& rows, Real* out, TileOf<Real> stack) {
  Index top = -1;
  const auto get_slot = [&](Index k) { return k == 0 ? out : column(stack, k - 1); };
  for (const Instruction& step : program) {
    if (step.operation == Operation::constant) {
      std::fill_n(get_slot(++top), rows.size(), step.number);
    } else if (step.reads_column()) {
      rows.read_input(step, get_slot(++top));
    } else if (step.operation < Operation::add) {
      apply_unary(step, get_slot(top), rows.size());
    } else {
      --top;
      apply_binary(step, get_slot(top), get_slot(top + 1), rows.size());
    }
  }
}

}  // namespace regress::detail::formula
