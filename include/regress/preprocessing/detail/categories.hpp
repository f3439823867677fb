#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/table/detail/cell_value.hpp"
#include "regress/table/detail/formula_escape.hpp"

namespace regress::detail {

/// How a cell is compared with the categories. A fit uses `cell`; the others come from model files.
enum class CategoryMatching {
  cell,     ///< By spelling, with one category for all missing values; in a numeric column then by value.
  text,     ///< By spelling alone, as pandas compares text.
  text_v1,  ///< The same, and in a numeric column then by the number's shortest form, as format 1 specifies.
  number,   ///< By value alone.
};

/// The categories of one column, and the rule that maps a cell to one of them.
class Categories {
 public:
  static constexpr Index not_found = -1;
  static constexpr Index ambiguous = -2;  ///< The cell is a `double` that stands for several spellings.

  CategoryMatching matching = CategoryMatching::cell;
  Names spellings = {};             ///< The missing value is "".
  std::vector<double> values = {};  ///< For a numeric column, the value of each category; otherwise empty.
  bool is_float32 = false;          ///< For `number`: a cell is rounded to `float` before it is compared.
  Names aliases = {};               ///< For `text`: further spellings, and the category of each.
  Indices alias_categories = {};

  Index size() const { return std::ssize(spellings); }
  bool is_numeric() const { return !values.empty(); }

  std::string get_name(Index k) const {
    const std::string& spelling = spellings.data()[k];
    return spelling.empty() && is_numeric() ? "nan" : spelling;
  }

  /// Must be called after the members above are set, and before `find`.
  void build_index() {
    by_spelling_ = {};
    by_value_ = {};
    for (Index k = 0; k < size(); ++k) {
      const std::string& spelling = spellings.data()[k];
      by_spelling_.add(spelling, k);
      const auto value = is_numeric() ? values.data()[k] : CellValue::from_text(spelling, {}, false).number;
      if (!value) continue;
      if (Index& category = by_value_.add(make_value_key(*value), k); category != k) category = ambiguous;
    }
    for (std::size_t k = 0; k < aliases.size(); ++k) by_spelling_.add(aliases[k], alias_categories[k]);
    // Only `read_csv` removes the escape, so categories from elsewhere may have it.
    for (Index k = 0; matching != CategoryMatching::cell && k < size(); ++k)
      by_spelling_.add(remove_formula_escape(spellings.data()[k], true), k);
  }

  /// Returns the index of the category of `cell`, `not_found` or `ambiguous`. It allocates nothing.
  Index find(const CellValue& cell, bool is_in_numeric_column) const {
    if (matching == CategoryMatching::number) return cell.number ? find_number(*cell.number) : not_found;
    if (!cell.has_source_spelling && is_ambiguous_integer(*cell.number)) return ambiguous;

    const bool merges_missing = matching == CategoryMatching::cell || !cell.has_source_spelling;
    Index category = cell.is_missing && merges_missing ? by_spelling_.find("") : not_found;
    if (category == not_found) category = by_spelling_.find(cell.spelling);
    if (category != not_found || !cell.number) return category;

    if (matching == CategoryMatching::text_v1 && is_in_numeric_column && cell.has_source_spelling)
      return by_spelling_.find(is_nan(*cell.number) ? "nan" : Spelling(*cell.number).view());
    if (matching == CategoryMatching::cell && is_nan(*cell.number) &&
        (is_numeric() || is_missing_text_marker(cell.spelling)))
      category = by_spelling_.find("");
    return category == not_found ? find_equal_value(cell) : category;
  }

 private:
  template <class Key>
  struct CategoryMap {
    KeyIndex<Key> keys;
    Indices categories;

    /// Returns the category of `key`, which is `category` only if the key is new.
    Index& add(const auto& key, Index category) {
      const std::size_t index = keys.add(key);
      if (index == categories.size()) categories.push_back(category);
      return categories[index];
    }

    Index find(const auto& key) const {
      const auto index = keys.find(key);
      return index ? categories[*index] : not_found;
    }
  };

  /// Equal for 0 and -0, and for all NaNs.
  static std::uint64_t make_value_key(const double& value) {
    return is_nan(value)                ? infinity_bits + 1
           : magnitude_bits(value) == 0 ? 0
                                        : std::bit_cast<std::uint64_t>(value);
  }

  Index find_number(double value) const {
    return by_value_.find(make_value_key(is_float32 ? static_cast<float>(value) : value));
  }

  /// In a numeric column `1.0` is the category `1`, unless several categories have that value. A `double` has
  /// no spelling, so it is compared by value with text too.
  Index find_equal_value(const CellValue& cell) const {
    if (!cell.has_source_spelling)
      return is_nan(*cell.number) && !is_numeric() ? not_found : find_number(*cell.number);
    return is_numeric() && !is_ambiguous_integer(*cell.number)
               ? std::max(find_number(*cell.number), not_found)
               : not_found;
  }

  CategoryMap<std::string> by_spelling_;
  CategoryMap<std::uint64_t> by_value_;
};

}  // namespace regress::detail
