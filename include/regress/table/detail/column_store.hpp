#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/table/detail/column.hpp"
#include "regress/table/detail/name_index.hpp"

namespace regress::detail {

/// A reference to a member, or a copy if the object is a temporary.
template <class Self, class Member>
using MemberResult = std::conditional_t<std::is_lvalue_reference_v<Self>, const Member&, Member>;

/// A column that caches its cells as strings, because `Table::text` returns a reference.
class StoredColumn : public Column {
 public:
  explicit StoredColumn(Column column) : Column(std::move(column)) {}

  const Names& get_strings() const {
    const std::scoped_lock lock(mutex_);
    strings_.reserve(static_cast<std::size_t>(row_count));
    SpellingBuffer buffer;
    for (Index i = std::ssize(strings_); i < row_count; ++i) strings_.emplace_back(get_text(i, buffer));
    return strings_;
  }

 private:
  mutable std::mutex mutex_;
  mutable Names strings_;
};

/// The storage of a `Table`: columns of one length under distinct names, which copies share. The members that
/// take an `ErrorContext` are for the library's readers and transformers, which report errors under their own
/// names.
class ColumnStore {
 public:
  Index rows() const { return columns_.empty() ? 0 : columns_.front()->row_count; }
  Index cols() const { return std::ssize(columns_); }

  template <class Self>
  MemberResult<Self, Names> names(this Self&& self) {
    return self.index_.names();
  }
  bool contains(std::string_view name) const { return index_.find(name).has_value(); }

  Index get_column_index(ErrorContext context, std::string_view name) const {
    return static_cast<Index>(index_.get_index(context, name));
  }

  const StoredColumn& column(ErrorContext context, std::string_view name) const {
    return *columns_[index_.get_index(context, name)];
  }

  const Vec& numbers(ErrorContext context, std::string_view name) const {
    const Column& found = column(context, name);
    if (!found.has_numbers()) found.fail_not_numbers(context, name);
    return found.numbers;
  }

  /// Adds a column under a new name, which may differ from another in case alone.
  void append(ErrorContext context, std::string_view name, Column values) {
    append_shared(context, name, std::make_shared<const StoredColumn>(std::move(values)));
  }

 protected:
  const Column& get_column(std::size_t j) const { return *columns_[j]; }

  /// Adds column `j` of `other`, without copying its values.
  void append_shared(ErrorContext context, const ColumnStore& other, std::size_t j) {
    append_shared(context, other.names()[j], other.columns_[j]);
  }

  void replace_or_append(ErrorContext context, std::string_view name, Column values) {
    const auto j = index_.find(name);
    if (!j) return append(context, name, std::move(values));
    check_length(context, name, values);
    columns_[*j] = std::make_shared<const StoredColumn>(std::move(values));
  }

  /// Replaces each column by the given rows, which must exist.
  void keep_rows(const Indices& row_indices) {
    for_each_column(std::ssize(row_indices), columns_.size(), [&](std::size_t j) {
      columns_[j] = std::make_shared<const StoredColumn>(columns_[j]->take(row_indices));
    });
  }

 private:
  void append_shared(ErrorContext context, std::string_view name,
                     std::shared_ptr<const StoredColumn> values) {
    check_length(context, name, *values);
    if (!index_.add(name)) fail(context, "column ", format_quoted(name), " is named twice");
    columns_.push_back(std::move(values));
  }

  void check_length(ErrorContext context, std::string_view name, const Column& values) const {
    if (!columns_.empty() && values.row_count != rows()) {
      fail(context, "column ", format_quoted(name), " has ", values.row_count, " values but the table has ",
           rows(), " rows");
    }
  }

  NameIndex index_;
  std::vector<std::shared_ptr<const StoredColumn>> columns_;
};

}  // namespace regress::detail
