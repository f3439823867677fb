#pragma once

#include <algorithm>
#include <string>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// Products of features, by degree and then in lexicographic order: a, b, aa, ab, bb, aaa and so on. Term k
/// is the earlier term `parent[k]` times the feature `factor[k]`. The features themselves have no parent.
struct Monomials {
  static constexpr Index none = -1;

  Indices parent;
  Indices factor;

  Index size() const { return std::ssize(factor); }

  /// Writes each term of the rows of the tile `in` to a column of the tile `out`.
  template <class In, class Out>
  void evaluate(const In& in, Out out) const {
    const Index linear_count = std::min(in.cols(), size());
    out.leftCols(linear_count) = in.leftCols(linear_count);
    if (in.rows() == 1) {
      for (Index k = linear_count; k < size(); ++k)
        out(0, k) = out(0, parent.data()[k]) * in(0, factor.data()[k]);
    } else {
      for (Index k = linear_count; k < size(); ++k) {
        out.col(k) = out.col(parent.data()[k]).cwiseProduct(in.col(factor.data()[k]));
      }
    }
  }

  /// The features in term `k`, in ascending order and with repeats.
  Indices get_factors(Index k) const {
    Indices factors;
    for (; k != none; k = parent.data()[k]) factors.push_back(factor.data()[k]);
    std::reverse(factors.begin(), factors.end());
    return factors;
  }

  /// Such as "a^2 b".
  template <class Real = double>
  std::string format_name(Index k, const Names& features) const {
    const Indices factors = get_factors(k);
    std::string name;
    for (auto run = factors.begin(); run != factors.end();) {
      const auto next = std::upper_bound(run, factors.end(), *run);
      name += concat(run == factors.begin() ? "" : " ", features.data()[*run]);
      if (next - run > 1) name += concat("^", next - run);
      run = next;
    }
    return name;
  }
};

/// The value at which `count_monomials` saturates.
inline constexpr double max_monomial_count = 1e280;

/// The number of terms of degree 1 to `degree`. With `distinct`, no term contains a feature twice.
inline double count_monomials(Index feature_count, Index degree, bool distinct) {
  const auto larger = static_cast<double>(std::max(feature_count, degree));
  double binomial = 1;
  double count = 0;
  for (Index step = 1; step <= std::min(feature_count, degree) && count < max_monomial_count; ++step) {
    const auto k = static_cast<double>(step);
    binomial = binomial * (distinct ? static_cast<double>(feature_count) - k + 1 : larger + k) / k;
    count = distinct ? count + binomial : binomial - 1;
  }
  return count;
}

inline Monomials list_monomials(Index feature_count, Index degree, bool distinct) {
  const auto count = static_cast<Index>(count_monomials(feature_count, degree, distinct));
  Monomials terms;
  for (Index parent = Monomials::none; terms.size() < count; ++parent) {
    const Index first = parent == Monomials::none ? 0 : terms.factor.data()[parent] + (distinct ? 1 : 0);
    for (Index factor = first; factor < feature_count; ++factor) {
      terms.parent.push_back(parent);
      terms.factor.push_back(factor);
    }
  }
  return terms;
}

}  // namespace regress::detail
