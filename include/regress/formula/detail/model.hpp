#pragma once

#include <optional>
#include <string>
#include <vector>

#include "regress/formula/detail/variable.hpp"

namespace regress::detail::formula {

/// One variable in one term.
struct TermPart {
  Index variable = 0;
  Index first_level = 0;  ///< 1 if the reference level of a factor has no column.
  Index width = 1;        ///< The number of its levels or columns in the term.
  Index stride = 1;       ///< The product of the widths of the earlier parts.
};

/// The products of the columns of its parts. The first part varies fastest, as in R.
struct Term {
  std::vector<TermPart> parts = {};
  Range columns = {};
};

/// A factor after `|`: one categorical variable, or the combinations of several.
struct AbsorbedTerm {
  Indices variables = {};
  /// For several variables, those that occur in training, as ascending mixed-radix numbers.
  std::vector<double> combinations = {};
};

/// A formula that is resolved against the columns of a table. `compile_model` sets its structure, a fit or a
/// model file the state of its variables, and `assign_columns` the layout of its terms.
template <class Real = double>
struct Model {
  std::string formula = {};
  Names columns = {};  ///< Those of the training table.
  SignedVector<Variable<Real>> variables = {};
  std::vector<Term> terms = {};
  bool has_intercept = true;
  std::optional<Index> response = {};  ///< This and `offsets` index `variables`.
  Indices offsets = {};
  std::vector<AbsorbedTerm> absorbed = {};

  SourceText get_text(ErrorContext context) const { return {context, formula}; }
  Index count_columns() const { return terms.empty() ? 0 : terms.back().columns.end(); }
  std::string get_name(Index variable) const {
    return format_node<Real>(variables[variable].syntax, columns);
  }

  std::string get_name(const AbsorbedTerm& term) const {
    std::string name;
    for (const Index variable : term.variables) name += concat(name.empty() ? "" : ":", get_name(variable));
    return name;
  }

  /// R's names of the columns, for input columns that are called `input_names`.
  Names get_column_names(const Names& input_names) const {
    Names names(static_cast<std::size_t>(count_columns()));
    for (const Term& term : terms) {
      for (const TermPart& part : term.parts) {
        const Variable<Real>& variable = variables[part.variable];
        const std::string prefix =
            concat(&part == term.parts.data() ? "" : ":", format_node<Real>(variable.syntax, input_names));
        for (Index j = 0; j < term.columns.size; ++j) {
          SignedSpan(names)[term.columns.first + j] +=
              prefix + variable.get_suffix(part.first_level + j / part.stride % part.width);
        }
      }
    }
    return names;
  }
};

}  // namespace regress::detail::formula
