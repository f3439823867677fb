#pragma once

#include <string>
#include <utility>

#include "regress/formula/detail/expression_compiler.hpp"
#include "regress/formula/detail/variable.hpp"

// From the syntax of a variable to its settings.
namespace regress::detail::formula {

/// Each of these three reads the arguments of a call into `variable`, and returns the operand.
template <class Real>
Node& read_factor_call(const SourceText& formula, Variable<Real>& variable) {
  const Arguments<Real> arguments(formula, variable.syntax, {"x", "ref"});
  variable.levels.emplace();
  if (const Node* const reference = arguments.find("ref")) {
    const bool is_text = reference->kind == NodeKind::string || reference->kind == NodeKind::logical;
    if (reference->kind == NodeKind::name) formula.fail(reference->offset, "ref must be a level in quotes");
    variable.reference = is_text ? reference->text : Spelling(arguments.get_number("ref").value_or(0)).view();
  }
  return arguments.get_operand();
}

template <class Real>
Node& read_polynomial_call(const SourceText& formula, Variable<Real>& variable) {
  const Arguments<Real> arguments(formula, variable.syntax, {"x", "degree", "raw"});
  variable.polynomial = {arguments.get_integer("degree", 1, PolynomialBasis<Real>::max_degree).value_or(1),
                         arguments.get_flag("raw").value_or(false)};
  return arguments.get_operand();
}

template <class Real>
Node& read_spline_call(const SourceText& formula, Variable<Real>& variable) {
  SplineBasis<Real>& spline = variable.spline.emplace();
  spline.is_natural = variable.syntax.text == "ns";
  Names parameters{"x", "df", "knots", "degree", "intercept", "Boundary.knots"};
  if (spline.is_natural) std::erase(parameters, "degree");
  const Arguments<Real> arguments(formula, variable.syntax, std::move(parameters));
  if (!spline.is_natural) spline.degree = arguments.get_integer("degree", 1, max_spline_degree).value_or(3);
  spline.has_intercept = arguments.get_flag("intercept").value_or(false);
  spline.given_knots = arguments.get_sorted_numbers("knots");
  spline.given_boundary = arguments.get_sorted_numbers("Boundary.knots");
  if (spline.given_boundary && spline.given_boundary->size() != 2)
    formula.fail(arguments.find("Boundary.knots")->offset, "Boundary.knots must be two numbers");

  const Index min_size = spline.size();
  const Index size = arguments.get_integer("df", min_size, SplineBasis<Real>::max_size).value_or(min_size);
  spline.interior_knot_count = spline.given_knots ? std::ssize(*spline.given_knots) : size - min_size;
  if (spline.size() > SplineBasis<Real>::max_size)
    formula.fail(variable.syntax.offset, "the spline exceeds the limit of ", SplineBasis<Real>::max_size,
                 " columns");
  return arguments.get_operand();
}

/// A variable that is one column of numbers, such as the response.
template <class Real = double>
Variable<Real> compile_numeric_variable(const SourceText& formula, const NameIndex& columns, Node syntax) {
  Variable<Real> variable{std::move(syntax)};
  variable.argument = ExpressionCompiler<Real>::compile(formula, columns, variable.syntax);
  return variable;
}

/// A variable on the right of `~`. As in R, a logical one is categorical.
template <class Real = double>
Variable<Real> compile_variable(const SourceText& formula, const NameIndex& columns, Node syntax) {
  Variable<Real> variable{std::move(syntax)};
  Node& call = variable.syntax;
  Node* operand = &call;
  if (call.is_call("C") || call.is_call("factor")) operand = &read_factor_call(formula, variable);
  if (call.is_call("poly")) operand = &read_polynomial_call(formula, variable);
  if (call.is_call("bs") || call.is_call("ns")) operand = &read_spline_call(formula, variable);
  if (call.is_call("offset")) operand = &Arguments<Real>(formula, call, {"x"}).get_operand();
  variable.argument = ExpressionCompiler<Real>::compile(formula, columns, *operand);
  if (operand == &call && variable.argument.is_logical) variable.levels.emplace();
  return variable;
}

}  // namespace regress::detail::formula
