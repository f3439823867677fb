#pragma once

#include "regress/data/dataset.hpp"
#include "regress/numeric/columns.hpp"
#include "regress/numeric/precise_vector.hpp"
#include "regress/numeric/simd/center.hpp"
#include "regress/numeric/simd/centered_product.hpp"

namespace regress::detail {

/// A tile in the storage order of its source.
struct StoredTile {
  ConstTile values;  ///< Transposed, if `by_rows`.
  bool by_rows = false;

  StoredTile(const ConstTile& tile, bool transposed = false) : values(tile), by_rows(transposed) {}

  Index cols() const { return by_rows ? values.rows() : values.cols(); }

  StoredTile columns(Range cols) const {
    if (by_rows) return {view(values, cols, {0, values.cols()}), true};
    return view_cols(values, cols);
  }
};

inline StoredTile read_stored_tile(const RowSource& source, Range rows, Scratch& scratch) {
  const std::optional<ConstTile> transposed = source.transposed();
  if (!transposed || source.cols() < 4) return source.tile(rows, scratch);
  return {view_cols(*transposed, rows), true};
}

/// Centers the columns of a tile, and multiplies each row by the square root of its weight.
///
/// Each mean has a high and a low part. The high part is the value in the row of largest weight (the pivot),
/// so a constant column becomes exactly zero, and a row of weight 0 has no effect.
template <class Real = double>
class Centering {
 public:
  /// `weights` has one value for each of the `rows` rows.
  Centering(Weights weights, Index rows, Scratch& scratch)
      : weights_(weights), rows_(rows), total_(static_cast<double>(rows)) {
    if (!weights) return;
    const Eigen::Map<const Vector<Real>> values(weights.data, rows);
    double* const sqrt_weights = scratch.take(rows, 1).data();
    Eigen::Map<Vector<Real>>(sqrt_weights, rows) = values.cwiseSqrt();
    sqrt_weights_ = sqrt_weights;
    total_ = compute_sum(weights.data, rows);
    pivot_ = std::find(weights.data, weights.data + rows - 1, values.maxCoeff()) - weights.data;
  }

  double total_weight() const { return total_; }

  /// Subtracts the weighted mean of the tile, and writes it to `mean`, which has one row per column of `X`.
  void center(Tile out, const StoredTile& X, Tile mean) const { center_if(true, out, X, mean); }

  /// As `center` if `centered` is true. Otherwise it only applies the weights, and `mean` is zero.
  void center_if(bool centered, Tile out, const StoredTile& X, Tile mean) const {
    run_kernel(out, X, prepare_pivot(centered, mean), mean.data(), column(mean, 1));
  }

  void subtract_mean(const ConstTile& mean, Tile out, const StoredTile& X) const {
    auto* const high = const_cast<double*>(mean.data());  // Without a pivot it is only read.
    run_kernel(out, X, no_pivot, high, high + mean.outerStride());
  }

 private:
  static constexpr Index no_pivot = -1;

  /// Returns the pivot row if `centered`; otherwise zeroes `mean` and returns `no_pivot`.
  Index prepare_pivot(bool centered, Tile mean) const {
    if (centered) return pivot_;
    for (Index j = 0; j < mean.rows(); ++j) set_entry(mean, j, {});
    return no_pivot;
  }

  /// See `simd::Center`.
  void run_kernel(Tile out, const StoredTile& X, Index pivot, double* high, double* low) const {
    const double total = total_ > 0 ? total_ : 1;
#ifdef REGRESS_SIMD
    if (rows_ >= 8 && (!X.by_rows || X.cols() >= 4)) {
      return simd::dispatch<simd::Center>(simd::Center::Operands{
          X.values.data(), X.values.outerStride(), X.by_rows, out.data(), out.outerStride(), rows_, X.cols(),
          weights_.data, sqrt_weights_, total, pivot, high, low});
    }
#endif
    for (Index j = 0; j < X.cols(); ++j) {
      double* const values = column(out, j);
      const double* const x = X.values.data() + (X.by_rows ? j : j * X.values.outerStride());
      const Index stride = X.by_rows ? X.values.outerStride() : 1;
      if (pivot >= 0) high[j] = x[pivot * stride];
      for (Index i = 0; i < rows_; ++i) values[i] = x[i * stride] - high[j];
      if (pivot >= 0)
        low[j] = (weights_ ? dot(values, weights_.data, rows_) : compute_sum(values, rows_)) / total;
      const double shift = low[j];
      for (Index i = 0; i < rows_; ++i) values[i] = (values[i] - shift) * (weights_ ? sqrt_weights_[i] : 1);
    }
  }

  static double compute_sum(const double* values, Index size) {
    return Eigen::Map<const Vector<Real>>(values, size).sum();
  }

  Weights weights_;
  const double* sqrt_weights_ = nullptr;
  Index rows_;
  Index pivot_ = 0;
  double total_;
};

/// Updates `mean`, of total weight `weight`, to include `other`. Writes to `correction`, with `stride`, the
/// vector whose outer product corrects the pooled cross-products (Chan, Golub and LeVeque 1979).
template <class Real = double>
REGRESS_NOINLINE void merge_means(Tile mean, double weight, const ConstTile& other, double other_weight,
                                  double* correction, Index stride = 1) {
  const double total = weight + other_weight;
  const double weight_fraction = total > 0 ? std::min(weight, other_weight) / total : 0;
  const double correction_scale = std::sqrt(std::max(weight, other_weight) * weight_fraction);
  for (Index j = 0; j < mean.rows(); ++j) {
    // Updating the mean of larger weight preserves its precision when the other mean is distant.
    DoubleDouble base{mean(j, 0), mean(j, 1)};
    DoubleDouble target{other(j, 0), other(j, 1)};
    if (other_weight > weight) std::swap(base, target);
    double difference = target.high - base.high;
    opaque(difference);
    difference += target.low - base.low;
    correction[j * stride] = difference * correction_scale;
    set_entry(mean, j, DoubleDouble::sum(base.high, base.low + difference * weight_fraction));
  }
}

/// out += (X - mean) in, or (X - mean)' in if `transposed`.
template <class Real = double>
REGRESS_NOINLINE void add_centered_product(double* out, const StoredTile& X, const double* mean,
                                           const double* in, bool transposed) {
  const ConstTile& x = X.values;
  const simd::CenteredProduct::Operands operands{
      x.data(), x.outerStride(), x.rows(), x.cols(), X.by_rows, transposed, mean, in, out};
#ifdef REGRESS_SIMD
  simd::dispatch<simd::CenteredProduct>(operands);
#else
  simd::CenteredProduct::run<double>(operands);
#endif
}

}  // namespace regress::detail
