#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <numeric>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/table/detail/column_store.hpp"
#include "regress/table/detail/column_values.hpp"
#include "regress/table/detail/date_column.hpp"
#include "regress/table/detail/print_table.hpp"
#include "regress/table/detail/row_order.hpp"
#include "regress/table/detail/summary.hpp"
#include "regress/table/missing_counts.hpp"

namespace regress {

/// Named columns of one length, each of numbers (missing is NaN) or of text (missing is empty).
///
/// A name matches exactly, or else uniquely when letter case and outer spaces are ignored. Columns are
/// replaced, never edited, so copies of a table and the results of `select` and `drop` share them.
class Table : public detail::ColumnStore {
 public:
  Table() = default;

  /// `Table{{"x", {1.5, 2.5}}, {"town", {"Ely", "Wells"}}}`
  Table(std::initializer_list<std::pair<std::string, detail::ColumnValues>> columns) {
    for (const auto& [name, values] : columns) append({"Table"}, name, values.column);
  }

  /// The columns of a matrix.
  template <detail::EigenDense Dense>
  Table(const Names& names, const Dense& values) {
    if (std::ssize(names) != values.cols()) {
      detail::fail({"Table"}, "there are ", names.size(), " names for ", values.cols(), " columns");
    }
    const auto& evaluated = values.eval();
    std::vector<detail::Column> columns(names.size());
    detail::for_each_column(values.rows(), names.size(), [&](std::size_t j) {
      columns[j] = detail::ColumnValues(evaluated.col(static_cast<Index>(j))).column;
    });
    for (std::size_t j = 0; j < names.size(); ++j) append({"Table"}, names[j], std::move(columns[j]));
  }

  Names numeric_names() const { return filter_names_by_type(true); }
  Names text_names() const { return filter_names_by_type(false); }

  /// A numeric column. The reference is valid until `set` replaces that column.
  template <class Self>
  detail::MemberResult<Self, Vec> vector(this Self&& self, std::string_view name) {
    return self.numbers(make_context("vector"), name);
  }

  /// Numeric columns side by side: those named, or all.
  template <class Real = double>
  Matrix<Real> matrix(const Names& names) const {
    auto result = detail::make_uninitialized<Matrix<Real>>(rows(), std::ssize(names));
    detail::for_each_column(rows(), names.size(), [&](std::size_t j) {
      std::copy_n(numbers(make_context("matrix"), names[j]).data(), rows(),
                  result.data() + static_cast<Index>(j) * rows());
    });
    return result;
  }
  template <class Real = double>
  Matrix<Real> matrix() const {
    return matrix<Real>(names());
  }

  /// A text column, or any column of a file as it was spelled. A missing value is empty. The strings are
  /// created by the first call.
  template <class Self>
  detail::MemberResult<Self, Names> text(this Self&& self, std::string_view name) {
    const detail::StoredColumn& found = self.column(make_context("text"), name);
    if (!found.has_spellings()) {
      detail::fail(make_context("text"), "column ", detail::format_quoted(name),
                   " holds numbers; use vector()");
    }
    return found.get_strings();
  }

  /// Replaces the column that `name` matches, or adds one at the end.
  Table& set(std::string_view name, detail::ColumnValues values) & {
    replace_or_append(make_context("set"), name, std::move(values.column));
    return *this;
  }
  Table set(std::string_view name, detail::ColumnValues values) && {
    return std::move(set(name, std::move(values)));
  }

  /// The named columns, in the order given.
  Table select(const Names& names) const { return select(make_context("select"), names); }

  template <std::convertible_to<std::string_view> Name>
  Table select(const Name& name) const {
    return select(Names{std::string(name)});
  }

  /// All columns but the named ones.
  Table drop(const Names& names) const {
    std::vector<char> dropped(this->names().size());
    for (const auto& name : names) dropped.data()[get_column_index(make_context("drop"), name)] = 1;
    Table result;
    for (std::size_t j = 0; j < dropped.size(); ++j) {
      if (dropped[j] == 0) result.append_shared(make_context("drop"), *this, j);
    }
    return result;
  }

  template <std::convertible_to<std::string_view> Name>
  Table drop(const Name& name) const {
    return drop(Names{std::string(name)});
  }

  /// The given rows, in that order. They may repeat.
  Table take(const Indices& row_indices) const {
    for (const Index i : row_indices) {
      if (i < 0 || i >= rows())
        detail::fail(make_context("take"), "there is no row ", i, " in a table of ", rows(), " rows");
    }
    Table result = *this;
    result.keep_rows(row_indices);
    return result;
  }

  template <detail::NumberRange RowIndices>
  Table take(const RowIndices& row_indices) const {
    static_assert(std::integral<std::remove_cvref_t<decltype(*std::data(row_indices))>>);
    return take(Indices(std::begin(row_indices), std::end(row_indices)));
  }

  /// The first `count` rows, or all if there are fewer.
  Table head(Index count = 5) const { return take(make_row_range(std::clamp<Index>(count, 0, rows()))); }

  /// The rows without a missing value in the named columns, or in any.
  Table dropna(const Names& names) const {
    Indices kept = make_row_range(rows());
    for (const auto& name : names) {
      const detail::Column& values = column(make_context("dropna"), name);
      std::size_t count = 0;
      for (const Index i : kept) {
        kept[count] = i;
        count += values.is_missing(i) ? 0U : 1U;
      }
      kept.resize(count);
    }
    if (std::ssize(kept) == rows()) return *this;
    return take(kept);
  }
  Table dropna() const { return dropna(names()); }

  /// The rows at which `mask` is true. It is an Eigen vector or array, a range, or a braced list of `bool`.
  template <class Mask = std::initializer_list<bool>>
  Table filter_rows(const Mask& mask) const {
    return take(detail::find_true_indices(make_context("filter_rows"), mask, rows()));
  }

  /// The rows in ascending order of the first named column, then of the next; equal rows keep their order.
  /// Numbers compare by value and text by bytes. Missing values come last.
  template <class Real = double>
  Table sort_rows(const Names& names) const {
    const detail::ErrorContext context = make_context("sort_rows");
    Indices order = make_row_range(rows());
    for (std::size_t k = names.size(); k-- > 0;) {
      const detail::Column& values = column(context, names[k]);
      if (values.is_numeric() && !values.has_numbers()) values.fail_not_numbers(context, names[k]);
      detail::sort_by_keys<Real>(order, detail::compute_order_keys<Real>(values, values.has_numbers()));
    }
    return take(order);
  }

  template <std::convertible_to<std::string_view> Name>
  Table sort_rows(const Name& name) const {
    return sort_rows(Names{std::string(name)});
  }

  /// For each row, the value of a numeric column `periods` rows earlier, or later if `periods` is negative.
  /// It is NaN where there is no such row.
  template <class Real = double>
  Vector<Real> shift_column(std::string_view name, Index periods) const {
    return detail::shift_values<Real>(numbers(make_context("shift_column"), name), periods, nullptr);
  }

  /// The same among the rows with the same category in `group_name`. It is NaN where that is missing.
  template <class Real = double>
  Vector<Real> shift_column(std::string_view name, Index periods, std::string_view group_name) const {
    const detail::ErrorContext context = make_context("shift_column");
    return detail::shift_values<Real>(numbers(context, name), periods, &column(context, group_name));
  }

  /// The dates of a column as days since 1970-01-01, with the time of day as a fraction, and NaN for a
  /// missing value. `format` has the flags of `std::chrono::parse`, and is needed if the order of day and
  /// month is open.
  template <class Real = double>
  Vector<Real> parse_dates(std::string_view name, std::string_view format = {}) const {
    const detail::ErrorContext context = make_context("parse_dates");
    return detail::parse_date_column<Real>(context, name, column(context, name), format);
  }

  template <class Real = double>
  MissingCounts missing_counts() const {
    std::vector<MissingCounts::value_type> counts(names().size());
    detail::for_each_column(rows(), counts.size(), [&](std::size_t j) {
      counts[j] = {names()[j], column(make_context("missing_counts"), names()[j]).count_missing()};
    });
    return MissingCounts(std::move(counts));
  }

  /// A row per numeric column: its name ("column"), count, mean, std (over n - 1), min, quartiles and max.
  template <class Real = double>
  REGRESS_NOINLINE Table describe() const {
    const Names numeric_columns = numeric_names();
    std::array<std::vector<double>, detail::summary_names.size()> statistics;
    statistics.fill(std::vector<double>(numeric_columns.size()));
    detail::for_each_column(10 * rows(), numeric_columns.size(), [&](std::size_t j) {
      const auto summary =
          detail::compute_summary<Real>(numbers(make_context("describe"), numeric_columns[j]));
      for (std::size_t k = 0; k < summary.size(); ++k) statistics[k][j] = summary[k];
    });
    Table result{{"column", numeric_columns}};
    for (std::size_t k = 0; k < statistics.size(); ++k) result.set(detail::summary_names[k], statistics[k]);
    return result;
  }

  friend std::ostream& operator<<(std::ostream& out, const Table& table) {
    detail::print_table(out, table);
    return out;
  }

  /// For the library's transformers.
  Table select(detail::ErrorContext context, const Names& names) const {
    Table result;
    for (const auto& name : names)
      result.append_shared(context, *this, static_cast<std::size_t>(get_column_index(context, name)));
    return result;
  }

 private:
  static constexpr detail::ErrorContext make_context(std::string_view method) { return {"Table", method}; }

  static Indices make_row_range(Index count) {
    Indices row_indices(static_cast<std::size_t>(count));
    std::iota(row_indices.begin(), row_indices.end(), 0);
    return row_indices;
  }

  Names filter_names_by_type(bool is_numeric) const {
    Names result;
    for (std::size_t j = 0; j < names().size(); ++j) {
      if (get_column(j).is_numeric() == is_numeric) result.push_back(names()[j]);
    }
    return result;
  }
};

#ifdef REGRESS_COMPILED
extern template Table Table::describe<double>() const;
#endif

}  // namespace regress
