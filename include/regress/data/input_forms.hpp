#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/error.hpp"
#include "regress/data/adapters.hpp"
#include "regress/data/eigen_expression.hpp"

// The types that are accepted as data, and the row source that reads each.
namespace regress::detail {

template <class T>
concept Number = std::is_arithmetic_v<std::remove_cvref_t<T>>;

template <class T>
concept NumberRange = !EigenDense<T> && requires(const T& range) {
  std::size(range);
  requires Number<decltype(*std::data(range))>;
};

template <class T>
concept RangeOfRows = !EigenDense<T> && requires(const T& rows) {
  std::size(rows);
  requires Number<decltype(std::data(*std::data(rows))[0])>;
};

/// Columns that are accessed by name, as in a `Table`.
template <class T>
concept NamedColumns = requires(const T& table, const std::string& name) {
  { table.rows() } -> std::convertible_to<Index>;
  { table.names() } -> std::convertible_to<Names>;
  { table.vector(name) } -> std::same_as<const Vec&>;
};

template <class T>
concept DenseData = EigenDense<T> || EigenStructured<T> || NumberRange<T> || RangeOfRows<T> ||
                    NamedColumns<T> || std::derived_from<T, RowSource>;

using OwnedSource = std::unique_ptr<const RowSource>;

/// Unlike `std::make_unique`, it does not instantiate `std::unique_ptr` for each source type.
template <class Source, class... Args>
OwnedSource make_source(Args&&... args) {
  return OwnedSource(new Source(std::forward<Args>(args)...));
}

template <Order order, class Element>
OwnedSource make_element_source(Index rows, Index cols, Element element, Names names = {}) {
  return make_source<ElementSource<order, Element>>(rows, cols, std::move(element), std::move(names));
}

template <Order order, class Scalar>
OwnedSource make_memory_source(const Scalar* data, Index rows, Index cols, Index stride) {
  if constexpr (!std::is_same_v<Scalar, double>) {
    return make_element_source<order>(rows, cols, StridedElement<order, Scalar>{data, stride});
  } else if constexpr (order == Order::by_columns) {
    return make_source<TileSource>(ConstTile(data, rows, cols, Eigen::OuterStride<>(stride)));
  } else {
    return make_source<RowMajorSource>(ConstTile(data, cols, rows, Eigen::OuterStride<>(stride)));
  }
}

/// A source that owns the value of `expression`.
template <class Expression>
OwnedSource make_evaluated_source(const Expression& expression) {
  constexpr bool is_row_major = Expression::IsRowMajor != 0;
  using Plain = Eigen::Matrix<typename Expression::Scalar, Eigen::Dynamic, Eigen::Dynamic,
                              is_row_major ? Eigen::RowMajor : Eigen::ColMajor>;
  const auto values = std::make_shared<const Plain>(evaluate_expression<Plain>(expression));
  return make_element_source<is_row_major ? Order::by_rows : Order::by_columns>(
      values->rows(), values->cols(), [values](Index i, Index j) { return values->coeff(i, j); });
}

template <class Derived>
OwnedSource make_eigen_source(const Eigen::DenseBase<Derived>& dense) {
  const Derived& X = dense.derived();
  constexpr Order order = Derived::IsRowMajor ? Order::by_rows : Order::by_columns;
  if constexpr (has_strided_storage<Derived>() && Derived::InnerStrideAtCompileTime == 1) {
    return make_memory_source<order>(X.data(), X.rows(), X.cols(), X.outerStride());
  } else if constexpr (!can_read_lazily<Derived>()) {
    return make_evaluated_source(X);
  } else {
    const auto values = std::make_shared<const Eigen::internal::evaluator<Derived>>(X);
    return make_element_source<order>(X.rows(), X.cols(),
                                      [values](Index i, Index j) { return values->coeff(i, j); });
  }
}

/// An Eigen row vector as one column.
template <class Derived>
OwnedSource make_column_source(const Eigen::DenseBase<Derived>& row) {
  using Plain = Eigen::RowVectorX<typename Derived::Scalar>;
  const auto values = std::make_shared<const Plain>(evaluate_expression<Plain>(row.derived()));
  return make_element_source<Order::by_columns>(row.size(), 1,
                                                [values](Index i, Index) { return values->coeff(i); });
}

template <RangeOfRows Rows>
OwnedSource make_nested_range_source(ErrorContext context, std::string_view name, const Rows& rows) {
  const auto* const first = std::data(rows);
  const Index count = std::ssize(rows);
  const Index cols = count == 0 ? 0 : std::ssize(*first);
  for (Index i = 1; i < count; ++i) {
    if (std::ssize(first[i]) != cols) {
      fail(context, "row ", i, " of ", name, " has ", std::ssize(first[i]), " values but row 0 has ", cols,
           "; all rows must have the same length");
    }
  }
  return make_element_source<Order::by_rows>(
      count, cols, [first](Index i, Index j) -> const auto& { return std::data(first[i])[j]; });
}

template <NamedColumns Columns>
OwnedSource make_named_source(ErrorContext context, std::string_view name, const Columns& table,
                              const Names& names) {
  std::vector<const double*> columns;
  columns.reserve(names.size());
  try {
    for (const std::string& column : names) columns.push_back(table.vector(column).data());
  } catch (const InvalidArgument& error) {
    // The message names a `Table` method that the user did not call, so its prefix is replaced.
    const std::string_view message = error.what();
    const std::size_t colon = message.find(": ");
    fail(context, "in ", name, ", ", message.substr(colon == std::string_view::npos ? 0 : colon + 2));
  }
  const auto element = [columns](Index i, Index j) -> const double& { return columns.data()[j][i]; };
  return make_element_source<Order::by_columns>(table.rows(), std::ssize(names), element, names);
}

}  // namespace regress::detail
