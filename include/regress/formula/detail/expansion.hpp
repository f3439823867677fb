#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include "regress/formula/detail/syntax.hpp"

namespace regress::detail::formula {

/// The variables of one term, in ascending order.
using VariableSet = Indices;

/// Expands the operators of a formula into a list of terms, as R's `terms` does (Wilkinson and Rogers 1973;
/// Chambers and Hastie 1992, chapter 2). Its cost is bounded by `max_expansion_steps`.
template <class Real = double>
class TermExpander {
 public:
  /// Returns the variables that a name, a call or a dot stands for.
  using VariableResolver = std::function<Indices(const Node&)>;

  TermExpander(const SourceText& formula, VariableResolver resolve_variables)
      : formula_(formula), resolve_variables_(std::move(resolve_variables)) {}

  /// The terms in ascending order of their variable count, and otherwise in order of appearance.
  std::vector<VariableSet> expand_terms(const Node& node) {
    TermList list = expand(node);
    std::vector<VariableSet> sorted;
    for (std::size_t order = 1; sorted.size() < list.terms.size(); ++order) {
      for (const VariableSet& term : list.terms) {
        if (term.size() == order) sorted.push_back(term);
      }
    }
    return sorted;
  }

  bool has_intercept() const { return has_intercept_; }

 private:
  struct TermList {
    std::vector<VariableSet> terms;
    std::set<VariableSet> members;
  };

  TermList expand(const Node& node) {
    TermList result;
    switch (node.kind) {
      case NodeKind::number:
        if (node.number != 0 && node.number != 1) break;
        has_intercept_ = (node.number == 1) != is_removing_;
        return result;
      case NodeKind::name:
      case NodeKind::call:
      case NodeKind::dot:
        for (const Index variable : resolve_variables_(node)) add(result, {variable}, node.offset);
        return result;
      case NodeKind::parentheses:
        return expand(node.children.front());
      case NodeKind::unary:
        if (node.text == "!") break;
        if (node.text == "+") return expand(node.children.front());
        remove(result, node.children.front());
        return result;
      case NodeKind::chain:
        result = expand(node.children.front());
        for (std::size_t k = 1; k < node.children.size(); ++k) apply_operator(result, node.children[k]);
        return result;
      default:
        break;
    }
    formula_.fail(node.offset,
                  "this is not a term; enclose arithmetic in I(), and a column name in backticks");
  }

  /// left = left (the label of `operand`) operand.
  void apply_operator(TermList& left, const Node& operand) {
    const std::string& symbol = operand.label;
    const std::size_t offset = operand.label_offset;
    if (symbol == "-") return remove(left, operand);
    if (symbol == "^") return raise_to_power(left, operand);
    if (symbol != "+" && symbol != ":" && symbol != "*" && symbol != "/" && symbol != "%in%")
      formula_.fail(offset, "the operator ", symbol, " is valid only inside a function such as I()");

    const TermList right = expand(operand);
    if (symbol == "+") return append(left, right, offset);
    if (left.terms.empty() || right.terms.empty())
      formula_.fail(offset, "the operator ", symbol, " needs a variable on each side");
    if (symbol == ":") {
      left = interact(left, right, offset);
    } else if (symbol == "%in%") {
      left = interact(left, merge_terms(right, offset), offset);
    } else if (symbol == "/") {
      append(left, interact(merge_terms(left, offset), right, offset), offset);
    } else {
      const TermList products = interact(left, right, offset);
      append(left, right, offset);
      append(left, products, offset);
    }
  }

  void remove(TermList& list, const Node& operand) {
    is_removing_ = !is_removing_;
    const TermList removed = expand(operand);
    is_removing_ = !is_removing_;
    count_steps(std::ssize(list.terms), operand.offset);
    std::erase_if(list.terms, [&](const VariableSet& term) { return removed.members.contains(term); });
    for (const VariableSet& term : removed.terms) list.members.erase(term);
  }

  void raise_to_power(TermList& list, const Node& exponent) {
    if (exponent.kind != NodeKind::number || exponent.number < 1 ||
        exponent.number != std::floor(exponent.number))
      formula_.fail(exponent.offset,
                    "the exponent of terms must be a positive integer; write I(x^p) for a power");
    const TermList base = list;
    const auto count = static_cast<Index>(std::min(exponent.number, static_cast<double>(base.terms.size())));
    for (Index k = 1; k < count; ++k) list = interact(base, list, exponent.label_offset);
  }

  TermList interact(const TermList& left, const TermList& right, std::size_t offset) {
    TermList products;
    for (const VariableSet& a : left.terms) {
      for (const VariableSet& b : right.terms) add(products, unite(a, b, offset), offset);
    }
    return products;
  }

  /// The one term that has all variables of `list`.
  TermList merge_terms(const TermList& list, std::size_t offset) {
    count_steps(std::ssize(list.terms), offset);
    VariableSet variables;
    for (const VariableSet& term : list.terms) variables = unite(variables, term, offset);
    return {{variables}, {variables}};
  }

  VariableSet unite(const VariableSet& a, const VariableSet& b, std::size_t offset) const {
    VariableSet result;
    result.reserve(a.size() + b.size());
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(result));
    if (std::ssize(result) > max_interaction_order)
      formula_.fail(offset, "an interaction exceeds the limit of ", max_interaction_order, " variables");
    return result;
  }

  void append(TermList& list, const TermList& other, std::size_t offset) {
    for (const VariableSet& term : other.terms) add(list, term, offset);
  }

  void add(TermList& list, const VariableSet& term, std::size_t offset) {
    count_steps(1, offset);
    if (list.members.insert(term).second) list.terms.push_back(term);
    if (std::ssize(list.terms) > max_term_count)
      formula_.fail(offset, "the expansion exceeds the limit of ", max_term_count, " terms");
  }

  void count_steps(Index count, std::size_t offset) {
    step_count_ += count;
    if (step_count_ > max_expansion_steps)
      formula_.fail(offset, "the expansion exceeds the limit of ", max_expansion_steps,
                    " intermediate terms");
  }

  SourceText formula_;
  VariableResolver resolve_variables_;
  bool has_intercept_ = true;
  bool is_removing_ = false;
  Index step_count_ = 0;
};

}  // namespace regress::detail::formula
