#pragma once

#include <algorithm>
#include <cmath>

#include "regress/data/sparse/compressed_matrix.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/solvers/irls/design.hpp"

namespace regress::detail::irls {

/// The design of a sparse X. Only columns that store every row are shifted, so the pattern is unchanged. Each
/// product costs O(entries + rows + columns).
template <class Real = double>
class SparseDesign final : public Design<Real> {
  using Base = Design<Real>;
  using Base::frame;
  using Base::X;

 public:
  SparseDesign(ErrorContext error_context, const SparseSource& source, Weights weights, bool has_intercept)
      : Base(error_context, source, has_intercept), entries_(source.get_entries()) {
    require_finite(error_context, "X", source);
    const Vector<Real> counts = entries_.count_column_entries();
    const auto row_count = static_cast<double>(X.rows());
    if (has_intercept && find_max_magnitude(counts.data(), counts.size()) == row_count) {
      frame.shifts = estimate_medians(X, weights);
      for (Index j = 0; j < X.cols(); ++j) frame.shifts[j] *= counts[j] == row_count ? 1 : 0;
      entries_ = entries_.transform([&](Index, Index j, double x) { return x - frame.shifts[j]; });
    }
    for (Index k = 0; k < entries_.outer_size(); ++k) {
      for (Index e = entries_.start(k); e < entries_.start(k + 1); ++e) {
        const Index inner = entries_.indices[e];
        double& range = frame.ranges[entries_.is_row_major ? inner : k];
        if (weights[entries_.is_row_major ? k : inner] > 0)
          range = std::max(range, std::abs(entries_.values[e]));
      }
    }
  }

  Mat visit_products(const Mat& points, bool is_transpose_needed,
                     typename Base::RowVisitor visit) const override {
    constexpr Index tile_size = 1024;
    constexpr double cost_per_row = 16;
    const Index p = X.cols();
    Matrix<Real> sums = make_zeros<Mat>(p + loss_total_count, points.cols());
    for (Index k = 0; k < points.cols(); ++k) {
      Vector<Real> values = entries_.multiply(column(points, k));
      const auto add_tile = [&](Mat& totals, Range rows, Scratch& /*scratch*/) {
        for (Index i = rows.first; i < rows.end(); ++i) values[i] += points(p, k);
        visit(rows, k, &values[rows.first], totals.data());
      };
      const Matrix<Real> totals = reduce_tiles(
          X, cost_per_row, make_zeros<Mat>(loss_total_count, 1), add_tile,
          [](Mat& total, const Mat& part) { add_multiple(total.data(), 1, part.data(), part.size()); },
          tile_size);
      std::copy_n(totals.data(), totals.size(), column(sums, k) + p);
      if (is_transpose_needed)
        std::copy_n(entries_.multiply_transposed(values.data()).data(), p, column(sums, k));
    }
    return sums;
  }

 private:
  sparse::CompressedMatrix<Real> entries_;
};

}  // namespace regress::detail::irls
