#pragma once

#include <concepts>
#include <type_traits>

#include "regress/data/eigen_expression.hpp"

// The evaluator of a permutation times a sparse matrix may have the opposite storage order from its
// expression. Eigen's assignment allows for that at the root of an expression, but not in an operand.
namespace regress::detail::sparse {

/// Whether `Expression` is sparse and not stored in memory.
template <class Expression>
concept Unevaluated = EigenSparse<Expression> && !requires(const Expression& X) { X.innerNonZeroPtr(); };

template <class Expression>
consteval bool has_order_mismatch();

template <class Expression>
consteval bool has_operand_order_mismatch() {
  if constexpr (requires { typename NestedExpression<Expression>; }) {
    return has_order_mismatch<NestedExpression<Expression>>();
  } else if constexpr (requires { typename LeftOperand<Expression>; }) {
    return has_order_mismatch<LeftOperand<Expression>>() || has_order_mismatch<RightOperand<Expression>>();
  } else {
    return false;
  }
}

/// Whether the storage orders of `Expression` and its evaluator differ, or those of a subexpression.
template <class Expression>
consteval bool has_order_mismatch() {
  if constexpr (Unevaluated<Expression>) {
    constexpr bool is_row_major = (Eigen::internal::evaluator<Expression>::Flags & Eigen::RowMajorBit) != 0;
    return is_row_major != (Expression::IsRowMajor != 0) || has_operand_order_mismatch<Expression>();
  } else {
    return false;
  }
}

/// The operation at the root of `X`, applied to `operand`.
template <class Expression, class Operand>
auto replace_operand([[maybe_unused]] const Expression& X, const Operand& operand) {
  using Nested = NestedExpression<Expression>;
  if constexpr (requires { X.functor(); }) {
    return operand.unaryExpr(X.functor());
  } else if constexpr (requires { X.startRow(); }) {
    return operand.block(X.startRow(), X.startCol(), X.rows(), X.cols());
  } else if constexpr (requires { X.epsilon(); }) {
    return operand.pruned(X.reference(), X.epsilon());
  } else {
    static_assert(std::same_as<Expression, Eigen::Transpose<Nested>> ||
                      std::same_as<Expression, Eigen::Transpose<const Nested>>,
                  "regress: Eigen evaluates this view of a permuted sparse matrix incorrectly; assign the "
                  "permuted matrix to an Eigen::SparseMatrix first");
    return operand.transpose();
  }
}

/// The value of an `Unevaluated` expression, and otherwise `X` itself.
template <class Expression>
auto evaluate_sparse(const Expression& X) -> const Expression& {
  return X;  // NOLINT(bugprone-return-const-ref-from-parameter): callers keep `X` alive.
}

template <Unevaluated Expression>
auto evaluate_sparse(const Expression& X) -> typename Expression::PlainObject {
  using Plain = typename Expression::PlainObject;
  if constexpr (!has_operand_order_mismatch<Expression>()) {
    return evaluate_expression<Plain>(X);
  } else if constexpr (requires { X.nestedExpression(); }) {
    return evaluate_expression<Plain>(replace_operand(X, evaluate_sparse(X.nestedExpression())));
  } else {
    const auto& left = evaluate_sparse(X.lhs());
    const auto& right = evaluate_sparse(X.rhs());
    if constexpr (requires { X.functor(); }) {
      using Operation = Eigen::CwiseBinaryOp<std::remove_cvref_t<decltype(X.functor())>,
                                             std::remove_reference_t<decltype(left)>,
                                             std::remove_reference_t<decltype(right)>>;
      return evaluate_expression<Plain>(Operation(left, right, X.functor()));
    } else {
      return evaluate_expression<Plain>(left * right);
    }
  }
}

}  // namespace regress::detail::sparse
