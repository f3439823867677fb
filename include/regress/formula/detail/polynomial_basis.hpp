#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "regress/formula/detail/expression.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/statistics/column_sample.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress::detail::formula {

/// R's `poly`: the polynomials of degrees 1 to `degree` that are orthonormal on the training values, from
/// their three-term recurrence (Forsythe 1957). The fit makes one pass per degree.
template <class Real = double>
struct PolynomialBasis {
  static constexpr Index max_degree = 30;

  Index degree = 1;
  bool is_raw = false;  ///< The powers of x, without state.

  // With u = (x - center) / scale: p(0) = 1 / norms[0], and
  // norms[k + 1] p(k + 1) = (u - shifts[k]) p(k) - norms[k] p(k - 1).
  Real center = 0;
  Real scale = 1;
  std::vector<Real> shifts = {};
  std::vector<Real> norms = {};

  /// Whether `sample` has more than `degree` distinct values.
  bool is_determined_by(const ColumnSample<Real>& sample) const {
    std::vector<Real> distinct;
    for (Index i = 0; i < sample.size() && std::ssize(distinct) <= degree; ++i) {
      if (std::find(distinct.begin(), distinct.end(), sample.data()[i]) == distinct.end())
        distinct.push_back(sample.data()[i]);
    }
    return std::ssize(distinct) > degree;
  }

  void fit(const ColumnSample<Real>& sample, const MeanVariance& statistics) {
    center = statistics.mean();
    scale = statistics.scale();
    shifts = {((statistics.pivot - center) + statistics.offset) / scale};
    norms = {std::sqrt(sample.get_total_weight())};
    for (Index k = 1; k <= degree; ++k) {
      norms.push_back(1);
      const auto [squares, moment] = compute_moments(sample, k);
      norms.back() = std::sqrt(squares);
      if (k < degree) shifts.push_back(moment / squares);
    }
  }

  /// Writes the first `out.cols()` polynomials. Overwrites `x` with u.
  void write(Real* x, TileOf<Real> out) const {
    const Index size = out.rows();
    const Real origin = center;
    const Real inverse_scale = 1 / scale;
    for (Index i = 0; i < size; ++i) x[i] = (x[i] - origin) * inverse_scale;
    for (Index k = 0; k < out.cols(); ++k) {
      if (is_raw) {
        std::copy_n(x, size, column(out, k));
        if (k > 0) multiply_columns(column(out, k), column(out, k - 1), size);
      } else {
        write_next(k, x, out);
      }
    }
  }

 private:
  /// Writes p(k + 1), which is column `k`.
  void write_next(Index k, const Real* u, TileOf<Real>& out) const {
    const Real shift = SignedSpan(shifts)[k];
    const Real norm = SignedSpan(norms)[k];
    const Real factor = 1 / SignedSpan(norms)[k + 1];
    const Real constant = 1 / norms.front();
    Real* const next = column(out, k);
    const Index size = out.rows();
    if (k < 2) std::fill_n(next, size, constant);
    if (k >= 2) std::copy_n(column(out, k - 2), size, next);
    if (k == 0)
      return combine_columns(next, u, size, [=](Real, Real x) { return (x - shift) * constant * factor; });
    combine_recurrence(next, column(out, k - 1), u, size, shift, norm, factor);
  }

  REGRESS_NOINLINE static void combine_recurrence(Real* __restrict previous, const Real* __restrict current,
                                                  const Real* __restrict u, Index size, Real shift, Real norm,
                                                  Real factor) {
    for (Index i = 0; i < size; ++i)
      previous[i] = ((u[i] - shift) * current[i] - norm * previous[i]) * factor;
  }

  using Sums = std::array<Real, 2>;

  /// The weighted sums of p(k)^2 and of u p(k)^2.
  Sums compute_moments(const ColumnSample<Real>& sample, Index k) const {
    const auto add_rows = [&](Sums& sums, Range rows, Scratch& scratch) {
      const Index size = rows.size;
      Real* const u = scratch.take(size, 1).data();
      std::copy_n(sample.data() + rows.first, size, u);
      TileOf<Real> values = scratch.take(size, k + 1);
      write(u, writable_cols(values, {0, k}));
      const Real* const polynomial = column(values, k - 1);
      const Real* const weights = sample.get_weights().slice_from(rows.first).data;
      Real* const weighted = column(values, weights != nullptr ? k : k - 1);
      if (weights != nullptr) {
        std::copy_n(weights, size, weighted);
        multiply_columns(weighted, polynomial, size);
      }
      multiply_columns(u, polynomial, size);
      sums[0] += dot<Real>(weighted, polynomial, size);
      sums[1] += dot<Real>(weighted, u, size);
    };
    return reduce_tiles(
        sample.make_source(), 4 * static_cast<double>(k), Sums{}, add_rows,
        [](Sums& total, const Sums& sums) { total = {total[0] + sums[0], total[1] + sums[1]}; });
  }
};

}  // namespace regress::detail::formula
