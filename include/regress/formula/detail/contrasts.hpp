#pragma once

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "regress/formula/detail/model.hpp"

namespace regress::detail::formula {

/// The variables of the terms so far.
template <class Real = double>
class EarlierTerms {
 public:
  explicit EarlierTerms(Index variable_count) : terms_by_variable_(variable_count) {}

  /// `variables` is sorted.
  void add(const Indices& variables) {
    const Indices& stored = *terms_.insert(variables).first;
    for (const Index variable : variables) terms_by_variable_[variable].push_back(&stored);
  }

  /// Whether some term has all of `variables`, which is sorted and not empty.
  bool contain(const Indices& variables) const {
    if (terms_.contains(variables)) return true;
    const std::vector<const Indices*>* shortest = &terms_by_variable_[variables.front()];
    for (const Index variable : variables) {
      if (terms_by_variable_[variable].size() < shortest->size()) shortest = &terms_by_variable_[variable];
    }
    return std::any_of(shortest->begin(), shortest->end(), [&](const Indices* term) {
      return std::includes(term->begin(), term->end(), variables.begin(), variables.end());
    });
  }

 private:
  std::set<Indices> terms_;
  SignedVector<std::vector<const Indices*>> terms_by_variable_;
};

/// Sets the columns of each term, once the levels are known.
///
/// It follows R's rule (Chambers and Hastie, "Statistical Models in S", 1992, section 2.4.1). A factor loses
/// its reference level if the rest of its term is empty or is contained in an earlier term. Without an
/// intercept, the first factor of the formula keeps all levels.
template <class Real = double>
void assign_columns(ErrorContext context, Model<Real>& model) {
  EarlierTerms<Real> earlier_terms(model.variables.size());
  bool spans_constant = model.has_intercept;
  Index first_column = 0;
  for (Term& term : model.terms) {
    Indices variables;
    for (const TermPart& part : term.parts) variables.push_back(part.variable);
    std::sort(variables.begin(), variables.end());
    term.columns = {first_column, 1};
    for (TermPart& part : term.parts) {
      const Variable<Real>& variable = model.variables[part.variable];
      if (variable.levels) {
        if (variable.size() < 2) {
          model.get_text(context).fail(variable.syntax.offset, format_quoted(model.get_name(part.variable)),
                                       " has the single level ", format_quoted(variable.get_suffix(0)),
                                       " in the rows of the fit, but needs at least two");
        }
        Indices others = variables;
        std::erase(others, part.variable);
        const bool has_margin = others.empty() || earlier_terms.contain(others);
        part.first_level = std::exchange(spans_constant, true) && has_margin ? 1 : 0;
      }
      part.width = variable.size() - part.first_level;
      part.stride = std::exchange(term.columns.size, term.columns.size * part.width);
      if (term.columns.end() > max_column_count) {
        model.get_text(context).fail(variable.syntax.offset, "the terms exceed the limit of ",
                                     max_column_count, " columns");
      }
    }
    earlier_terms.add(variables);
    first_column = term.columns.end();
  }
}

}  // namespace regress::detail::formula
