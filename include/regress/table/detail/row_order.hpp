#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/input_forms.hpp"
#include "regress/table/detail/column.hpp"

// Selecting, sorting and shifting the rows of a table.
namespace regress::detail {

template <class Mask>
Indices find_true_indices(ErrorContext context, const Mask& mask, Index row_count) {
  if constexpr (EigenDense<Mask>) {
    static_assert(std::same_as<typename Mask::Scalar, bool>,
                  "regress: a mask holds bool; take() takes indices");
    if (mask.rows() != 1 && mask.cols() != 1)
      fail(context, "mask is ", mask.rows(), " x ", mask.cols(), " but must be a vector");
    const auto& values = mask.eval();
    return find_true_indices(
        context, std::span<const bool>(values.data(), static_cast<std::size_t>(values.size())), row_count);
  } else {
    static_assert(std::same_as<std::iter_value_t<decltype(std::begin(mask))>, bool>,
                  "regress: a mask holds bool; take() takes indices");
    Indices indices;
    Index count = 0;
    for (const bool is_kept : mask) {
      if (is_kept) indices.push_back(count);
      ++count;
    }
    if (count != row_count)
      fail(context, "mask has ", count, " values but the table has ", row_count, " rows");
    return indices;
  }
}

/// One integer per row, in the order of the cells. Equal cells have equal keys.
using OrderKeys = SignedVector<std::uint64_t>;

inline constexpr std::uint64_t missing_order_key = UINT64_MAX;

inline std::uint64_t make_cell_order_key(double value) {
  return is_nan(value) ? missing_order_key : make_sort_key(value);
}

/// A text whose byte order is that of the numbers. It also orders integers that round to one `double`.
inline std::string make_exact_order_text(double value, std::string_view spelling) {
  const std::uint64_t key = make_cell_order_key(value);
  std::string text;
  for (unsigned shift = 64; shift > 0; shift -= 8) text += static_cast<char>(key >> (shift - 8));
  if (!is_ambiguous_integer(value)) return text;
  constexpr std::size_t max_digit_count = 20;
  spelling = trim_spaces(spelling.substr(spelling.find_first_of("123456789")));
  text.append(max_digit_count - std::min(spelling.size(), max_digit_count), value < 0 ? '9' : '0');
  for (const char digit : spelling) text += value < 0 ? static_cast<char>('9' + '0' - digit) : digit;
  return text;
}

/// Cells compare by their numbers if `by_value`, which needs a column that has them, and otherwise as text.
template <class Real = double>
OrderKeys compute_order_keys(const Column& column, bool by_value) {
  OrderKeys keys(column.row_count);
  const Real* const numbers = column.numbers.data();
  if (by_value &&
      !(column.has_spellings() && std::any_of(numbers, numbers + keys.size(), is_ambiguous_integer))) {
    std::transform(numbers, numbers + keys.size(), keys.begin(), make_cell_order_key);
    return keys;
  }
  KeyIndex<std::string> distinct;
  SpellingBuffer buffer;
  for (Index i = 0; i < keys.size(); ++i) {
    if (by_value ? column.is_missing(i) : column.is_missing_text(i)) {
      keys[i] = missing_order_key;
    } else {
      const std::string_view spelling = column.get_spelling(i, buffer);
      keys[i] = by_value ? distinct.add(make_exact_order_text(numbers[i], spelling)) : distinct.add(spelling);
    }
  }
  const SignedSpan texts(distinct.keys());
  Indices order = make_iota(texts.size());
  std::sort(order.begin(), order.end(), [texts](Index a, Index b) { return texts[a] < texts[b]; });
  std::vector<std::uint64_t> ranks(order.size());
  for (std::uint64_t rank = 0; const Index k : order) ranks[static_cast<std::size_t>(k)] = rank++;
  for (std::uint64_t& key : keys) key = key == missing_order_key ? key : ranks[key];
  return keys;
}

/// A stable sort of `rows` by their `keys`.
template <class Real = double>
void sort_by_keys(Indices& rows, const OrderKeys& keys) {
  std::vector<std::pair<std::uint64_t, Index>> entries;
  entries.reserve(rows.size());
  for (const Index row : rows) entries.emplace_back(keys[row], row);
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = entries[k].second;
}

/// `values`, lagged by `periods` rows within each group. Like a category, a group is a spelling. If `groups`
/// is null, all rows are one group.
template <class Real = double>
Vector<Real> shift_values(const Vector<Real>& values, Index periods, const Column* groups) {
  const Index n = values.size();
  const OrderKeys keys =
      groups != nullptr ? compute_order_keys<Real>(*groups, !groups->has_spellings()) : OrderKeys(n);
  Indices order = make_iota(n);
  if (groups != nullptr) sort_by_keys<Real>(order, keys);
  const IndexSpan rows(order);
  Vector<Real> shifted(n);
  for (Index k = 0; k < n; ++k) {
    const Index source = k - std::clamp(periods, -n, n);
    const std::uint64_t key = keys[rows[k]];
    const bool exists = source >= 0 && source < n && keys[rows[source]] == key && key != missing_order_key;
    shifted[rows[k]] = exists ? values[rows[source]] : missing_number;
  }
  return shifted;
}

}  // namespace regress::detail
