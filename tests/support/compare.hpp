#pragma once

#include <cstring>
#include <limits>

#include "regress/core/finite.hpp"
#include "regress/core/types.hpp"

namespace test {

/// The maximum absolute difference, divided by the maximum magnitude in `expected` (or by 1, if that is 0).
/// It is the largest double if the shapes differ or a value is not finite.
inline double relative_error(const regress::Mat& actual, const regress::Mat& expected) {
  constexpr double max_error = std::numeric_limits<double>::max();
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) return max_error;
  const regress::Mat difference = actual - expected;
  if (!regress::detail::all_finite(difference.data(), difference.size())) return max_error;
  const double scale = expected.lpNorm<Eigen::Infinity>();
  return difference.lpNorm<Eigen::Infinity>() / (scale > 0 ? scale : 1);
}

/// `relative_error` over the entries that are not NaN in both matrices.
inline double relative_error_with_nan(regress::Mat actual, regress::Mat expected) {
  for (regress::Index i = 0; actual.size() == expected.size() && i < actual.size(); ++i) {
    if (regress::detail::is_nan(actual(i)) && regress::detail::is_nan(expected(i)))
      actual(i) = expected(i) = 0;
  }
  return relative_error(actual, expected);
}

inline bool have_same_bits(const regress::Mat& a, const regress::Mat& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         std::memcmp(a.data(), b.data(), sizeof(double) * static_cast<std::size_t>(a.size())) == 0;
}

}  // namespace test
