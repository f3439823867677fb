#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "regress/formula/detail/distinct_cells.hpp"
#include "regress/formula/detail/frame.hpp"

// The factors after `|`, from the codes of their variables.
namespace regress::detail::formula {

/// The combinations of the levels of several variables, as mixed-radix numbers.
template <class Real>
DistinctCells find_combinations(const Frame<Real>& frame, const AbsorbedTerm& term) {
  auto keys = make_zeros<Vector<Real>>(frame.rows.size());
  Real combination_count = 1;
  for (const Index variable : term.variables) {
    const Factor& factor = frame.codes[variable];
    for (Index i = 0; i < keys.size(); ++i) keys[i] += combination_count * factor.codes[i];
    combination_count *= static_cast<Real>(factor.level_count);
  }
  if (combination_count > 0x1p53) {
    fail(frame.context, format_quoted(frame.model.get_name(term)), " has ", combination_count,
         " possible combinations of levels; the limit is 2^53");
  }
  return find_distinct_numbers(std::move(keys));
}

template <class Real>
void fit_combinations(const Frame<Real>& frame, AbsorbedTerm& term) {
  if (term.variables.size() == 1) return;
  const Vec keys = find_combinations(frame, term).cells.numbers;
  term.combinations.assign(keys.data(), keys.data() + keys.size());
  std::sort(term.combinations.begin(), term.combinations.end());
}

template <class Real>
Index count_levels(const Model<Real>& model, const AbsorbedTerm& term) {
  return term.variables.size() == 1 ? model.variables[term.variables.front()].size()
                                    : std::ssize(term.combinations);
}

template <class Real>
[[noreturn]] REGRESS_COLD void fail_unknown_combination(const Frame<Real>& frame, const AbsorbedTerm& term,
                                                        Index position) {
  std::string level;
  for (const Index variable : term.variables) {
    level += concat(level.empty() ? "" : ":",
                    frame.model.variables[variable].get_suffix(frame.codes[variable].codes[position]));
  }
  fail(frame.context, format_quoted(frame.model.get_name(term)), " has the level ", format_quoted(level),
       " in row ", frame.get_table_row(position), ", which the fit did not see");
}

template <class Real>
Factor encode_absorbed_term(const Frame<Real>& frame, const AbsorbedTerm& term) {
  if (term.variables.size() == 1) return frame.codes[term.variables.front()];
  const DistinctCells distinct = find_combinations(frame, term);
  const std::vector<double>& known = term.combinations;
  SignedVector<std::int32_t> levels(distinct.cells.row_count);
  for (Index k = 0; k < levels.size(); ++k) {
    const auto found = std::lower_bound(known.begin(), known.end(), distinct.cells.numbers[k]);
    if (found == known.end() || *found != distinct.cells.numbers[k])
      fail_unknown_combination(frame, term, IndexSpan(distinct.first_rows)[k]);
    levels[k] = static_cast<std::int32_t>(found - known.begin());
  }
  const Factor factor{distinct.indices.codes, std::ssize(known)};
  for (Index i = 0; i < frame.rows.size(); ++i) factor.codes[i] = levels[factor.codes[i]];
  return factor;
}

}  // namespace regress::detail::formula
