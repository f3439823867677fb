#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "regress/formula/detail/model.hpp"

// Computes the columns of a term on a block of rows, without allocating.
namespace regress::detail::formula {

template <class Real>
bool has_only_factors(const Model<Real>& model, const Term& term) {
  return std::all_of(term.parts.begin(), term.parts.end(),
                     [&](const TermPart& part) { return model.variables[part.variable].levels.has_value(); });
}

/// The number of work columns for `write_term` on any term, and for the argument of any factor in one.
template <class Real>
Index get_work_size(const Model<Real>& model) {
  Index size = 1;
  for (const Term& term : model.terms) {
    Index value_count = 0;
    Index variable_work_size = 0;
    for (const TermPart& part : term.parts) {
      const Variable<Real>& variable = model.variables[part.variable];
      value_count += variable.levels || term.parts.size() == 1 ? 0 : part.width;
      variable_work_size = std::max(variable_work_size, variable.get_work_size());
    }
    size = std::max(size, value_count + variable_work_size + 1);
  }
  return size;
}

/// Writes the column of the term that the levels of each row select, or -1 if one is an omitted reference
/// level. Returns whether the term has a factor.
template <class Real>
bool write_level_columns(const Model<Real>& model, const Term& term, const RowBlock& rows,
                         std::int32_t* __restrict out) {
  const Index size = rows.size();
  bool has_factor = false;
  for (const TermPart& part : term.parts) {
    if (!model.variables[part.variable].levels) continue;
    if (!has_factor) std::fill_n(out, size, 0);
    has_factor = true;
    const std::int32_t* const codes = rows.read_codes(part.variable);
    const auto first_level = static_cast<std::int32_t>(part.first_level);
    const auto stride = static_cast<std::int32_t>(part.stride);
    for (Index i = 0; i < size; ++i) {
      const std::int32_t level = codes[i] - first_level;
      out[i] = (out[i] + level * stride) | ((out[i] | level) >> 31);
    }
  }
  return has_factor;
}

/// Writes one product of the columns of the numeric parts, which are side by side in `values`. Returns its
/// column in the term, if all factors are at their first level.
template <class Real>
Index write_product(const Model<Real>& model, const Term& term, Index combination,
                    const ConstTileOf<Real>& values, Real* product) {
  Index term_column = 0;
  Index first_value = 0;
  for (const TermPart& part : term.parts) {
    if (model.variables[part.variable].levels) continue;
    const Index k = combination % part.width;
    const Real* const source = column(values, first_value + k);
    if (first_value == 0) {
      std::copy_n(source, values.rows(), product);
    } else {
      multiply_columns(product, source, values.rows());
    }
    combination /= part.width;
    term_column += k * part.stride;
    first_value += part.width;
  }
  if (first_value == 0) std::fill_n(product, values.rows(), 1);
  return term_column;
}

template <class Real>
void write_term(const Model<Real>& model, const Term& term, const RowBlock& rows, TileOf<Real> out,
                TileOf<Real> work) {
  const Index first_variable = term.parts.front().variable;
  if (term.parts.size() == 1 && !model.variables[first_variable].levels)
    return model.variables[first_variable].write(first_variable, rows, out, work);

  Index value_count = 0;
  Index combination_count = 1;
  for (const TermPart& part : term.parts) {
    const Variable<Real>& variable = model.variables[part.variable];
    if (variable.levels) continue;
    const Range values{value_count, part.width};
    variable.write(part.variable, rows, writable_cols(work, values),
                   writable_cols(work, {values.end(), work.cols() - values.end()}));
    value_count = values.end();
    combination_count *= part.width;
  }

  const ConstTileOf<Real> values = view_cols(work, {0, value_count});
  std::array<std::int32_t, RowBlock::max_size> level_columns;
  if (!write_level_columns(model, term, rows, level_columns.data())) {
    for (Index k = 0; k < combination_count; ++k) write_product(model, term, k, values, column(out, k));
    return;
  }
  set_zero(out);
  Real* const product = column(work, value_count);
  const Index stride = out.outerStride();
  for (Index k = 0; k < combination_count; ++k) {
    Real* const first = column(out, write_product(model, term, k, values, product));
    // A reference level adds 0 to the first column, since a branch would be unpredictable.
    for (Index i = 0; i < rows.size(); ++i) {
      const std::int32_t j = level_columns.data()[i];
      first[std::max(j, 0) * stride + i] += product[i] * static_cast<Real>(j >= 0);
    }
  }
}

}  // namespace regress::detail::formula
