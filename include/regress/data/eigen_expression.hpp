#pragma once

#include <type_traits>
#include <utility>

#include "regress/core/openmp.hpp"
#include "regress/core/types.hpp"

// Classifies a user's Eigen expression: read from memory, read by coefficient, or evaluated once.
namespace regress::detail {

template <class Derived>
void as_eigen_dense(const Eigen::DenseBase<Derived>& dense);

template <class T>
concept EigenDense = requires(const T& dense) { detail::as_eigen_dense(dense); };

/// Recognized without Eigen's Sparse module, which only its users include.
template <class T>
concept EigenSparse = !EigenDense<T> && requires(const T& sparse) {
  typename T::StorageIndex;
  sparse.pruned();
};

/// A triangular, self-adjoint, diagonal or permutation matrix.
template <class T>
concept EigenStructured =
    !EigenDense<T> && !EigenSparse<T> && requires(const T& matrix) { matrix.toDenseMatrix(); };

template <class Expression>
using NestedExpression = std::remove_cvref_t<decltype(std::declval<const Expression&>().nestedExpression())>;

template <class Expression>
using LeftOperand = std::remove_cvref_t<decltype(std::declval<const Expression&>().lhs())>;

template <class Expression>
using RightOperand = std::remove_cvref_t<decltype(std::declval<const Expression&>().rhs())>;

/// Eigen 3.4 omits the inner stride from the outer stride of a reshaped view, so only a linear traversal of a
/// strided one is correct.
template <class Expression>
inline constexpr bool is_strided_reshape = false;

template <class Nested, int rows, int cols, int order>
inline constexpr bool is_strided_reshape<Eigen::Reshaped<Nested, rows, cols, order>> =
    (Nested::Flags & Eigen::DirectAccessBit) != 0 && Nested::InnerStrideAtCompileTime != 1;

/// Whether `data()` and the strides describe the coefficients. `DirectAccessBit` is not sufficient: Eigen 3.4
/// sets it on indexed views, which have no `data()`.
template <class Expression>
consteval bool has_strided_storage() {
  if constexpr (!EigenDense<Expression>) {
    return false;
  } else if constexpr ((Expression::Flags & Eigen::DirectAccessBit) == 0 || is_strided_reshape<Expression> ||
                       requires(const Expression& view) { view.rowIndices(); }) {
    return false;
  } else if constexpr (requires { typename NestedExpression<Expression>; }) {
    return has_strided_storage<NestedExpression<Expression>>();
  } else {
    return true;
  }
}

/// Whether `Expression` applies a functor without Eigen's traits, such as a lambda, which may have state.
template <class Expression>
consteval bool has_user_functor() {
  if constexpr (requires(const Expression& expression) { expression.functor(); }) {
    using Functor = std::remove_cvref_t<decltype(std::declval<const Expression&>().functor())>;
    using Traits = Eigen::internal::functor_traits<Functor>;
    return int{Traits::Cost} == int{Eigen::internal::functor_traits<void>::Cost} && !Traits::PacketAccess;
  } else {
    return false;
  }
}

/// Eigen's flag on products and random numbers, which are costly or different when evaluated again.
template <class Expression>
inline constexpr bool requires_evaluation =
    (Eigen::internal::evaluator<Expression>::Flags & Eigen::EvalBeforeNestingBit) != 0;

/// Whether coefficients can be read repeatedly and concurrently, at low cost and with the same result.
template <class Expression>
consteval bool can_read_lazily() {
  if constexpr (has_strided_storage<Expression>() || !EigenDense<Expression>) {
    return EigenDense<Expression>;
  } else if constexpr (requires_evaluation<Expression> || has_user_functor<Expression>() ||
                       is_strided_reshape<Expression>) {
    return false;
  } else if constexpr (requires { typename NestedExpression<Expression>; }) {
    return can_read_lazily<NestedExpression<Expression>>();
  } else if constexpr (requires(const Expression& binary) { binary.functor(), binary.lhs(); }) {
    return can_read_lazily<LeftOperand<Expression>>() && can_read_lazily<RightOperand<Expression>>();
  } else {
    return requires(const Expression& nullary) { nullary.functor(); } &&
           !requires(const Expression& ternary) { ternary.arg1(); };
  }
}

/// The value of `expression` as a `Plain` matrix, independent of the thread count.
template <class Plain, class Expression>
Plain evaluate_expression(const Expression& expression) {
  Plain values;
  run_with_serial_eigen([&] { values = expression; });
  return values;
}

}  // namespace regress::detail
