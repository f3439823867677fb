#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "regress/numeric/columns.hpp"
#include "regress/preprocessing/detail/b_spline.hpp"
#include "regress/statistics/sample_quantiles.hpp"

namespace regress::detail::formula {

/// R's `bs` and `ns`. Both repeat the boundary knots. `bs` continues its outermost polynomials. `ns` is
/// linear outside the boundary: it is the cubic basis, projected on the null space of its second derivatives
/// at both ends by two Householder reflections with LINPACK's signs, which give R's coefficients.
template <class Real = double>
struct SplineBasis {
  static constexpr Index max_size = 10'000;

  bool is_natural = false;
  bool has_intercept = false;
  Index degree = 3;
  Index interior_knot_count = 0;
  std::optional<std::vector<Real>> given_knots = {};
  std::optional<std::vector<Real>> given_boundary = {};

  BSplineBasis<Real> splines = {};
  std::array<std::vector<Real>, 2> reflectors = {};  ///< For `ns`. Each has the squared norm 2.

  Index count_splines() const { return interior_knot_count + degree + (has_intercept ? 1 : 0); }
  Index size() const { return count_splines() - (is_natural ? 2 : 0); }
  Index get_work_size() const { return is_natural ? count_splines() + 1 : 0; }

  /// The complete knot vector for `sample`, which is not empty.
  std::vector<Real> compute_knots(const ColumnSample<Real>& sample) const {
    const Real lower = given_boundary ? given_boundary->front() : sample.get_range().min;
    const Real upper = given_boundary ? given_boundary->back() : sample.get_range().max;
    std::vector<Real> knots = given_knots ? *given_knots : compute_interior_knots(sample, lower, upper);
    knots.insert(knots.begin(), static_cast<std::size_t>(degree + 1), lower);
    knots.insert(knots.end(), static_cast<std::size_t>(degree + 1), upper);
    return knots;
  }

  /// Returns false unless `knots` is a valid knot vector for these settings.
  bool set_knots(std::vector<Real> knots) {
    if (std::ssize(knots) != interior_knot_count + 2 * (degree + 1) || !are_valid_knots(knots)) return false;
    splines = {std::move(knots), degree};
    if (splines.get_lower_bound() == splines.get_upper_bound()) return false;
    return !is_natural || compute_reflectors();
  }

  void write(const Real* x, TileOf<Real> out, TileOf<Real> work) const {
    if (!is_natural) return splines.write(x, Extrapolation::continue_, get_first_spline(), out);
    const Index count = count_splines();
    splines.write(x, Extrapolation::linear, get_first_spline(), writable_cols(work, {0, count}));
    Real* const projection = column(work, count);
    for (const std::vector<Real>& reflector : reflectors) {
      const SignedSpan v(reflector);
      std::fill_n(projection, out.rows(), 0);
      for (Index j = 0; j < count; ++j) {
        if (v[j] != 0) add_multiple<Real>(projection, v[j], column(work, j), out.rows());
      }
      for (Index j = 0; j < count; ++j) {
        if (v[j] != 0) add_multiple<Real>(column(work, j), -v[j], projection, out.rows());
      }
    }
    copy_tile(out, view_cols(work, {2, out.cols()}));
  }

 private:
  Index get_first_spline() const { return has_intercept ? 0 : 1; }

  std::vector<Real> compute_interior_knots(const ColumnSample<Real>& sample, Real lower, Real upper) const {
    if (interior_knot_count == 0) return {};
    if (sample.get_range().min < lower || sample.get_range().max > upper) {
      std::vector<Real> values(sample.data(), sample.data() + sample.size());
      for (Real& value : values) {
        if (value < lower || value > upper) value = std::numeric_limits<Real>::quiet_NaN();
      }
      const ColumnSample<Real> inside(values.data(), sample.size(), sample.get_weights());
      return inside.size() > 0 ? compute_interior_knots(inside, lower, upper) : std::vector<Real>();
    }
    std::vector<Real> knots = compute_interior_quantiles(sample, interior_knot_count + 1);
    move_off_boundary(knots.begin(), knots.end(), lower);
    move_off_boundary(knots.rbegin(), knots.rend(), upper);
    return knots;
  }

  /// As in R, knots on the boundary move an eighth of the distance to the next knot.
  static void move_off_boundary(const auto& first, const auto& last, Real boundary) {
    const auto next = std::find_if(first, last, [&](Real knot) { return knot != boundary; });
    if (next != last) std::fill(first, next, boundary + (*next - boundary) / 8);
  }

  bool compute_reflectors() {
    const Index count = count_splines();
    for (Index k = 0; k < 2; ++k) {
      std::vector<Real>& reflector = SignedSpan(reflectors)[k];
      reflector.assign(static_cast<std::size_t>(count), 0);
      Real* const v = reflector.data();
      typename BSplineBasis<Real>::Values values;
      const Real boundary = k == 0 ? splines.get_lower_bound() : splines.get_upper_bound();
      const Index first = splines.evaluate(boundary, 2, values) - get_first_spline();
      const Real magnitude = find_max_magnitude(values.data(), degree + 1);
      for (Index j = std::max<Index>(-first, 0); j <= degree; ++j)
        v[first + j] = values.data()[j] / magnitude;
      if (k == 1) {
        add_multiple<Real>(v, -dot<Real>(reflectors[0].data(), v, count), reflectors[0].data(), count);
        v[0] = 0;
      }
      const Real norm = compute_norm<Real>(v, count);
      if (!is_finite(norm) || norm == 0) return false;
      const Real divisor = std::sqrt(norm * (norm + std::abs(v[k])));
      v[k] += v[k] < 0 ? -norm : norm;
      for (Real& entry : reflector) entry /= divisor;
    }
    return true;
  }
};

}  // namespace regress::detail::formula
