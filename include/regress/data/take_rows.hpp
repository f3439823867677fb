#pragma once

#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/core/parallel.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/input_forms.hpp"
#include "regress/data/sparse/write.hpp"

// Copies of selected rows, in the same form as the input. The values are not validated.
namespace regress::detail {

template <class T>
concept TakesRows = requires(const T& table, const Indices& rows) { table.take(rows); };

template <class Range>
using IteratorOf = decltype(std::begin(std::declval<const Range&>()));

/// A type with one row per sample: an Eigen matrix or vector, a `Table`, or a random-access range.
template <class T>
concept HasRows =
    EigenDense<T> || EigenSparse<T> || TakesRows<T> || std::random_access_iterator<IteratorOf<T>>;

template <HasRows Data>
Index count_rows(const Data& data) {
  if constexpr (EigenDense<Data>) {
    return Data::IsVectorAtCompileTime ? data.size() : data.rows();
  } else if constexpr (TakesRows<Data> || EigenSparse<Data>) {
    return data.rows();
  } else {
    return std::ssize(data);
  }
}

/// "3 x 2", for error messages.
template <HasRows Data>
std::string format_data_shape(const Data& data) {
  if constexpr (requires { data.cols(); }) {
    return concat(data.rows(), " x ", data.cols());
  } else if constexpr (RangeOfRows<Data> && !std::is_same_v<Data, Names>) {
    return concat(std::size(data), " x ", std::empty(data) ? 0 : std::ssize(*std::data(data)));
  } else {
    return concat(count_rows(data), " x 1");
  }
}

/// `data` in a form that `take_rows` can read repeatedly: an Eigen expression is evaluated, and a sparse
/// matrix is put in row-major order.
template <HasRows Data>
decltype(auto) prepare_row_access(const Data& data) {
  if constexpr (EigenSparse<Data>) {
    return sparse::RowCopier<Data>(data);
  } else if constexpr (EigenDense<Data> && !has_strided_storage<Data>()) {
    return evaluate_expression<typename Data::PlainObject>(data);
  } else {
    return (data);
  }
}

/// A copy of the rows `row_indices`, which must exist, as a matrix or vector, a `Table` or a `std::vector`.
/// `data` is stored in memory, or is a result of `prepare_row_access`.
template <HasRows Data, class RowIndices>
auto take_rows(const Data& data, const RowIndices& row_indices) {
  const IndexSpan rows(row_indices);
  if constexpr (TakesRows<Data>) {
    return data.take(row_indices);
  } else if constexpr (!EigenDense<Data>) {
    std::vector<std::iter_value_t<IteratorOf<Data>>> copy;
    copy.reserve(row_indices.size());
    for (const Index row : rows) copy.push_back(std::begin(data)[row]);
    return copy;
  } else if constexpr (Data::IsVectorAtCompileTime) {
    Vector<typename Data::Scalar> copy(rows.size());
    for (auto* out = copy.data(); const Index row : rows) *out++ = data.coeff(row);
    return copy;
  } else {
    constexpr int order = Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
    using Result = Eigen::Matrix<typename Data::Scalar, Eigen::Dynamic, Eigen::Dynamic, order>;
    auto copy = make_uninitialized<Result>(rows.size(), data.cols());
    const Index chunk_size = Data::IsRowMajor ? 1024 : 1;
    const Range outer{0, copy.outerSize()};
    parallel_for(outer.chunk_count(chunk_size), should_parallelize(static_cast<double>(copy.size())),
                 [&](Index k) {
                   const Range chunk = outer.chunk(k, chunk_size);
                   if constexpr (Data::IsRowMajor) {
                     for (Index i = chunk.first; i < chunk.end(); ++i) copy.row(i) = data.row(rows[i]);
                   } else {
                     for (auto* out = column(copy, k); const Index row : rows) *out++ = data.coeff(row, k);
                   }
                 });
    return copy;
  }
}

}  // namespace regress::detail
