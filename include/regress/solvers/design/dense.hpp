#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "regress/solvers/design/column_cache.hpp"
#include "regress/solvers/design/design_matrix.hpp"

namespace regress::detail {

/// A dense design matrix that is read in place. Only the columns of the working set are copied.
template <class Real = double>
class DenseDesignMatrix final : public DesignMatrix {
 public:
  /// `min_norm` and `penalty_factors` are as for `ScaledData`.
  DenseDesignMatrix(const Dataset& data, bool centered, double min_norm,
                    std::span<const double> penalty_factors = {})
      : DesignMatrix(data, centered), min_norm_(min_norm), penalty_factors_(penalty_factors) {}

  void select_target(Index target) override {
    X_.reset();
    ColumnStatistics result = compute_statistics(target);
    if (!is_in_range(result, target)) {
      const Dataset& original = data();
      const Weights weights = original.weights;
      require_finite(original);
      X_.emplace(original.X,
                 compute_scale_factors(original.X, weights, result.weight, min_norm_, penalty_factors_),
                 weights);
      Y_.emplace(original.Y, compute_scale_factors(original.Y, weights, result.weight), weights);
      result = compute_statistics(target);
      result.scaling = {make_copy<Vec>(view(X_->factors())), make_copy<Vec>(view(Y_->factors()))};
    }
    set_statistics(target, std::move(result), scaled_data().X);
    Z_.emplace(scaled_data().X, data().weights, is_centered());
  }

  void set_working_set(const Indices& columns) override { Z_->load(columns); }

  Mat compute_gram(const Indices& left, const Indices& right) const override {
    Matrix<Real> block = make_zeros<Matrix<Real>>(std::ssize(left), std::ssize(right));
    if (block.cols() == 1) {  // Gathering the columns would cost more than the products.
      for (Index i = 0; i < block.rows(); ++i)
        block(i, 0) = dot((*Z_)[left.data()[i]], (*Z_)[right[0]], row_count());
    } else {
      scratch_.release();
      add_cross_product(writable(block), gather_columns(left), gather_columns(right));
    }
    return block;
  }

  void update_gradient(const SparseCoefficients& coef, Vec& gradient) const override {
    const Indices& working_set = Z_->cached_columns();
    Vector<Real> products = make_zeros(std::ssize(working_set));
    add_cross_product(writable(products), Z_->cached_values(), view(Z_->compute_residual(y_, coef)));
    for (Index k = 0; k < products.size(); ++k) gradient[working_set.data()[k]] = products[k];
  }

  /// The residuals are centered, so the columns need not be.
  Mat compute_gradients(std::span<const SparseCoefficients> coefs) const override {
    const Dataset scaled = scaled_data();
    const Range rows{0, row_count()};
    Matrix<Real> residuals(rows.size, std::ssize(coefs));
    for (Index k = 0; k < residuals.cols(); ++k) {
      const Vector<Real> r = Z_->compute_residual(y_, coefs.data()[k]);
      for (Index i = 0; i < rows.size; ++i) residuals(i, k) = r[i] * std::sqrt(scaled.weights[i]);
    }
    Matrix<Real> gradients = make_zeros<Matrix<Real>>(feature_count(), residuals.cols());
    const std::optional<ConstTile> transposed = scaled.X.transposed();
    const Range features{0, feature_count()};
    const Index width = transposed ? 1024 : choose_tile_rows(rows.size);
    const bool is_parallel = should_parallelize(static_cast<double>(rows.size * features.size) / 4);
    parallel_for_with<Scratch>(features.chunk_count(width), is_parallel, [&](Index k, Scratch& scratch) {
      scratch.release();
      const Range cols = features.chunk(k, width);
      const Tile out = writable(gradients, cols, {0, gradients.cols()});
      if (transposed) return multiply(out, view(*transposed, cols, rows), residuals);
      add_cross_product(out, scaled.X.block(rows, cols, scratch), view(residuals));
    });
    return gradients;
  }

  ResidualSums compute_residual_sums(const PreciseFit& fit) const override {
    return detail::compute_residual_sums(scaled_data(), {fit.coef, fit.intercept, target()});
  }

  /// The data scaled, but neither centered nor weighted.
  Dataset scaled_data() const { return X_ ? Dataset{data().context, *X_, *Y_, data().weights} : data(); }

  ColumnCache<Real>& columns() { return *Z_; }
  const Vector<Real>& y() const { return y_; }

 private:
  ConstTile gather_columns(const Indices& indices) const {
    Tile out = scratch_.take(row_count(), std::ssize(indices));
    for (Index k = 0; k < out.cols(); ++k) std::copy_n((*Z_)[indices.data()[k]], row_count(), column(out, k));
    return view(out);
  }

  /// Takes one pass, and sets `y_`. A NaN or an overflow propagates to the result.
  ColumnStatistics compute_statistics(Index target) {
    const Dataset scaled = scaled_data();
    const Index n = row_count();
    const Index p = feature_count();
    const CenteredColumns<> Z(scaled.X, scaled.weights, is_centered());
    ColumnStatistics result{Z.total_weight(), PreciseVec(p + 1, 2), Vec(p), Vec(p), Vec(p)};
    y_.resize(n);
    scratch_.release();
    const Tile y_mean = scratch_.take(1, 2);
    CenteredColumns<>(scaled.Y, scaled.weights, is_centered())
        .read({target, 1}, writable(y_), y_mean, scratch_);
    set_entry(result.mean, p, get_entry(y_mean, 0));
    result.target_norm = std::sqrt(dot(y_.data(), y_.data(), n));
    const PreciseVec mean = Z.for_each_group([&](Range cols, const ConstTile& values, Scratch&) {
      for (Index k = 0; k < cols.size; ++k) {
        result.norms[cols.first + k] = std::sqrt(dot(column(values, k), column(values, k), n));
        result.correlations[cols.first + k] = dot(column(values, k), y_.data(), n);
      }
    });
    for (Index j = 0; j < p; ++j) {
      set_entry(result.mean, j, get_entry(mean, j));
      result.error_norms[j] = result.norms[j] + std::abs(mean(j, 0)) * std::sqrt(result.weight);
    }
    return result;
  }

  /// Whether the statistics of the unscaled data neither overflowed nor underflowed.
  bool is_in_range(const ColumnStatistics& unscaled, Index target) const {
    Scratch scratch;
    const auto is_safe = [&](const RowSource& source, Index j, double column_norm, double mean) {
      if (!is_finite(column_norm) || !is_finite(mean)) return false;
      if (column_norm > 0 || mean != 0)
        return is_safe_magnitude(column_norm > 0 ? column_norm : std::abs(mean));
      scratch.release();  // Only the values distinguish a zero column from an underflow.
      const ConstTile values = source.block({0, row_count()}, {j, 1}, scratch);
      Index i = 0;
      while (i < row_count() && (values(i, 0) == 0 || data().weights[i] == 0)) ++i;
      return i == row_count();
    };
    Index j = 0;
    while (j < feature_count() && is_safe(data().X, j, unscaled.norms[j], unscaled.mean(j, 0))) ++j;
    return j == feature_count() && is_safe_magnitude(unscaled.weight) &&
           is_safe(data().Y, target, unscaled.target_norm, unscaled.mean(j, 0));
  }

  double min_norm_;
  std::span<const double> penalty_factors_;
  std::optional<ScaledSource<>> X_;
  std::optional<ScaledSource<>> Y_;
  Vector<Real> y_;
  std::optional<ColumnCache<Real>> Z_;
  mutable Scratch scratch_;
};

}  // namespace regress::detail
