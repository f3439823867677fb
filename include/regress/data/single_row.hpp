#pragma once

#include <iterator>
#include <utility>

#include "regress/core/finite.hpp"
#include "regress/data/input_forms.hpp"

namespace regress::detail {

/// One sample: a contiguous range of numbers, or an Eigen vector.
template <class T>
concept NumericRow = NumberRange<T> || ((EigenDense<T> || EigenSparse<T>) && T::IsVectorAtCompileTime != 0);

/// Whether `Row` is an Eigen expression that must be evaluated before its elements are read.
template <class Row>
concept UnevaluatedRow = (EigenDense<Row> && requires_evaluation<Row>) ||
                         (EigenSparse<Row> && !requires(const Row& row) { row.innerIndexPtr(); });

/// `row` itself, or the value of an `UnevaluatedRow`.
template <class Row>
decltype(auto) evaluate_row(const Row& row) {
  if constexpr (UnevaluatedRow<Row>) {
    using Plain = Eigen::Matrix<typename Row::Scalar, Row::RowsAtCompileTime, Row::ColsAtCompileTime>;
    return evaluate_expression<Plain>(row);
  } else {
    return (row);
  }
}

/// Element `j` of a result of `evaluate_row`.
template <NumericRow Row>
auto get_element(const Row& row, Index j) {
  if constexpr (NumberRange<Row>) {
    return std::data(row)[j];
  } else {
    return Row::RowsAtCompileTime == 1 ? row.coeff(0, j) : row.coeff(j, 0);
  }
}

[[noreturn]] REGRESS_COLD inline void fail_non_finite_element(ErrorContext context, Index j,
                                                              const double& value) {
  fail(context, "row(", j, ") is ", non_finite_name(value), "; every value must be finite");
}

/// Whether `value`, element `j` of a row, is NaN. Throws if it is infinite.
inline bool detect_missing_value(ErrorContext context, Index j, const double& value) {
  if (magnitude_bits(value) == infinity_bits) fail_non_finite_element(context, j, value);
  return is_nan(value);
}

/// A view of one sample's values as `double`.
template <NumericRow Row>
class RowView {
 public:
  /// Throws unless `row` has `feature_count` values.
  RowView(ErrorContext context, const Row& row, Index feature_count) : row_(evaluate_row(row)) {
    if (size() != feature_count) {
      fail(context, "the row has ", size(), " values but the estimator was fitted on ", feature_count,
           " columns");
    }
  }

  void require_finite(ErrorContext context) const {
    for (Index j = 0; j < size(); ++j) {
      if (!is_finite((*this)[j])) fail_non_finite_element(context, j, (*this)[j]);
    }
  }

  /// Whether any value is NaN. Throws at an infinity.
  bool detect_missing_values(ErrorContext context) const {
    bool has_missing_values = false;
    for (Index j = 0; j < size(); ++j) has_missing_values |= detect_missing_value(context, j, (*this)[j]);
    return has_missing_values;
  }

  Index size() const { return std::ssize(row_); }

  double operator[](Index j) const { return static_cast<double>(get_element(row_, j)); }

  Rounding rounding() const { return get_rounding<decltype(get_element(row_, 0))>(); }

 private:
  decltype(evaluate_row(std::declval<const Row&>())) row_;
};

}  // namespace regress::detail
