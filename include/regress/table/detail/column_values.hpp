#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "regress/core/key_index.hpp"
#include "regress/data/input_forms.hpp"
#include "regress/table/detail/column.hpp"

namespace regress::detail {

template <class T>
concept TextRange = !EigenDense<T> && requires(const T& range) {
  { *std::begin(range) } -> std::convertible_to<std::string_view>;
};

/// Gives `column` the spelling `to_text(value)` for each of `values`. Empty text is a missing value.
template <class Values, class ToText>
void assign_spellings(Column& column, const Values& values, const ToText& to_text) {
  column.row_count = std::distance(std::begin(values), std::end(values));
  column.allocate_codes();
  DictionaryBlock block;
  KeyIndex<std::string> distinct;
  CellCode* code = column.codes.get();
  for (const auto& value : values) {
    const auto& text = to_text(value);
    const std::size_t index = distinct.add(text);
    if (index == block.size()) block.append(text, text.empty());
    *code++ = CellCode::for_entry(index);
  }
  ColumnSpellings spellings;
  spellings.dictionary.append(std::move(block));
  column.spellings = std::make_shared<const ColumnSpellings>(std::move(spellings));
}

template <class Values>
Column make_text_column(const Values& values) {
  Column column{.type = ColumnType::text};
  assign_spellings(column, values, [](const auto& value) { return std::string_view(value); });
  return column;
}

/// A column argument: an Eigen vector, a range of numbers or of text, or a braced list.
struct ColumnValues {
  Column column;

  ColumnValues(Column values) : column(std::move(values)) {}
  ColumnValues(std::initializer_list<double> values) { copy_numbers(values); }
  ColumnValues(std::initializer_list<std::string_view> values) : column(make_text_column(values)) {}

  template <NumberRange Values>
  ColumnValues(const Values& values) {
    copy_numbers(values);
  }

  template <TextRange Values>
  ColumnValues(const Values& values) : column(make_text_column(values)) {}

  template <EigenDense Values>
  ColumnValues(const Values& values) {
    if (values.rows() != 1 && values.cols() != 1) {
      fail({"Table", "set"}, "values is ", values.rows(), " x ", values.cols(), " but must be a vector");
    }
    if constexpr (Values::ColsAtCompileTime == 1 && !std::integral<typename Values::Scalar>) {
      column.numbers = values.template cast<double>().matrix();
      column.row_count = values.size();
    } else {
      copy_numbers(values.eval().reshaped());
    }
  }

 private:
  template <class Values>
  void copy_numbers(const Values& values) {
    column.row_count = std::ssize(values);
    column.allocate_numbers();
    double* const numbers = column.numbers.data();
    double* next = numbers;
    for (const auto value : values) *next++ = static_cast<double>(value);

    // Identifiers that a double cannot distinguish keep their digits.
    using Value = std::remove_cvref_t<decltype(*std::begin(values))>;
    if constexpr (std::integral<Value> && sizeof(Value) >= sizeof(double)) {
      if (std::any_of(numbers, next, is_ambiguous_integer))
        assign_spellings(column, values, [](Value value) { return concat(value); });
    }
  }
};

}  // namespace regress::detail
