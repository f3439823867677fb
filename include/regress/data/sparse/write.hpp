#pragma once

#include <type_traits>
#include <utility>

#include "regress/core/error.hpp"
#include "regress/core/finite.hpp"
#include "regress/data/sparse/evaluate.hpp"

// New sparse Eigen matrices, in the storage order of their source. Their types are derived from its type,
// since the Sparse module need not be included.
namespace regress::detail::sparse {

/// `X` with the values `map(col, value)`. Throws if one overflows.
template <class Scalar, class Sparse, class Map>
auto transform_values(ErrorContext context, const Sparse& X, const Map& map) {
  typename std::decay_t<decltype(X.template cast<double>())>::PlainObject values =
      evaluate_sparse(X).template cast<double>();
  for (Index k = 0; k < values.outerSize(); ++k) {
    for (typename decltype(values)::InnerIterator entry(values, k); entry; ++entry) {
      entry.valueRef() = map(entry.col(), entry.value());
      if (is_finite(static_cast<double>(static_cast<Scalar>(entry.value())))) continue;
      fail(context, "the result for X(", entry.row(), ", ", entry.col(),
           ") overflows; scale the features first");
    }
  }
  if constexpr (std::is_same_v<Scalar, double>) {
    return values;
  } else {
    return values.template cast<Scalar>().eval();
  }
}

/// Copies subsets of the rows of a matrix. A column-major matrix is converted once.
template <class Sparse>
class RowCopier {
  using Plain = typename Sparse::PlainObject;
  using Transposed = std::decay_t<decltype(std::declval<const Sparse&>().transpose())>;
  using RowMajor = std::conditional_t<Plain::IsRowMajor, Plain, typename Transposed::PlainObject>;

 public:
  explicit RowCopier(const Sparse& X) : matrix_(evaluate_sparse(X)) {}

  Plain take(const Indices& rows) const {
    RowMajor result(std::ssize(rows), matrix_.cols());
    Index size = 0;
    for (const Index row : rows) size += matrix_.innerVector(row).nonZeros();
    result.reserve(size);
    for (Index i = 0; i < result.rows(); ++i) {
      result.startVec(i);
      for (typename RowMajor::InnerIterator entry(matrix_, rows.data()[i]); entry; ++entry) {
        result.insertBack(i, entry.col()) = entry.value();
      }
    }
    result.finalize();
    return result;
  }

 private:
  std::conditional_t<std::is_same_v<Sparse, RowMajor>, const RowMajor&, const RowMajor> matrix_;
};

}  // namespace regress::detail::sparse
