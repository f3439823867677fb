#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "regress/formula/detail/expression.hpp"
#include "regress/formula/detail/polynomial_basis.hpp"
#include "regress/formula/detail/spline_basis.hpp"
#include "regress/formula/detail/syntax.hpp"
#include "regress/preprocessing/detail/categories.hpp"

namespace regress::detail::formula {

/// An operand of the operators of a formula, with its training state: `size`, `log(x)`, `C(g)`, `bs(x, 5)`.
/// At most one of `levels`, `polynomial` and `spline` is set.
template <class Real = double>
struct Variable {
  Node syntax = {};
  Expression argument = {};
  std::optional<Categories> levels = {};  ///< The reference level is the first.
  std::optional<std::string> reference = {};
  std::optional<PolynomialBasis<Real>> polynomial = {};
  std::optional<SplineBasis<Real>> spline = {};
  bool is_in_term = false;

  bool has_basis() const { return polynomial || spline; }

  /// Whether the type of a column decides between numbers and categories.
  bool takes_column_type() const { return is_in_term && syntax.column >= 0; }

  /// Whether it uses the spellings of a column, and not its numbers.
  bool reads_cells() const { return levels && argument.get_bare_column() >= 0; }

  /// The number of its levels or columns.
  Index size() const {
    if (levels) return levels->size();
    return polynomial ? polynomial->degree : spline ? spline->size() : 1;
  }

  /// What follows the variable's name in the name of column or level `k`.
  std::string get_suffix(Index k) const {
    return levels ? levels->get_name(k) : has_basis() && size() > 1 ? concat(k + 1) : "";
  }

  /// The number of work columns for `write`.
  Index get_work_size() const {
    return std::max(argument.stack_size, spline ? spline->get_work_size() : 0) + (has_basis() ? 1 : 0);
  }

  /// Writes the values of `argument`, and throws if one is not finite. `index` identifies the variable.
  void write_argument(Index index, const RowBlock& rows, Real* x, TileOf<Real> stack) const {
    if (argument.get_bare_column() >= 0 && rows.read_input(argument.program.front(), x)) return;
    evaluate<Real>(argument.program, rows, x, stack);
    if (const Index i = find_non_finite(x, rows.size()); i < rows.size())
      rows.fail_non_finite(index, i, x[i]);
  }

  /// Writes the columns of a numeric variable.
  void write(Index index, const RowBlock& rows, TileOf<Real> out, TileOf<Real> work) const {
    Real* const x = has_basis() ? column(work, work.cols() - 1) : out.data();
    write_argument(index, rows, x, work);
    if (polynomial) polynomial->write(x, out);
    if (spline) spline->write(x, out, work);
  }

  /// The representation error of the operand remains after centering, and is an absolute error after a
  /// logarithm.
  Rounding get_rounding() const {
    const Instruction& last = argument.program.back();
    if (polynomial && !polynomial->is_raw)
      return {.offset = std::abs(polynomial->center) / polynomial->scale / polynomial->norms.front()};
    if (last.operation == Operation::standardize) return {.offset = std::abs(last.number) / last.scale};
    return {.offset = syntax.is_call("log") || syntax.is_call("log2") || syntax.is_call("log10") ? 1.0 : 0.0};
  }
};

}  // namespace regress::detail::formula
