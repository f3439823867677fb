#pragma once

#include <utility>

#include "regress/solvers/design/centered_features.hpp"
#include "regress/solvers/design/design_matrix.hpp"

namespace regress::detail {

/// A sparse design matrix, centered implicitly. Each product costs O(entries + rows + columns).
template <class Real = double>
class SparseDesignMatrix final : public DesignMatrix {
 public:
  /// `X` holds the entries of `data.X`, which must be finite. `min_norm` is as for `ScaledData`.
  SparseDesignMatrix(sparse::CompressedMatrix<Real> X, const Dataset& data, bool centered, double min_norm)
      : DesignMatrix(data, centered), X_(std::move(X)), features_(X_, data.weights, centered, min_norm) {}

  void select_target(Index target) override {
    ColumnStatistics result = load_target(target);
    result.error_norms = 4 * result.norms;  // Centering after a product increases its error this much.
    result.correlations = get_matrix().multiply_transposed(y_);
    set_statistics(target, std::move(result), data().X);
  }

  void set_working_set(const Indices& columns) override { working_set_ = columns; }

  Mat compute_gram(const Indices& left, const Indices& right) const override {
    const sparse::ShiftedMatrix<Real>& Z = get_column_major();
    Matrix<Real> block(std::ssize(left), std::ssize(right));
    Vector<Real> dense_column = Vector<Real>::Zero(row_count());
    for (Index b = 0; b < block.cols(); ++b) {
      const Index k = right.data()[b];
      Z.A.inner_vector(k).add_to(dense_column.data(), 1);
      for (Index a = 0; a < block.rows(); ++a) {
        const Index j = left.data()[a];
        block(a, b) = Z.A.inner_vector(j).dot(dense_column.data()) - Z.weight * Z.shift[j] * Z.shift[k];
      }
      Z.A.inner_vector(k).add_to(dense_column.data(), -1);
    }
    return block;
  }

  void update_gradient(const SparseCoefficients& coef, Vec& gradient) const override {
    const sparse::ShiftedMatrix<Real>& Z = get_column_major();
    const Vector<Real> r = Z.compute_uncentered_residual(y_, to_dense(coef));
    const double total = Z.sqrt_weights.dot(r);
    for (const Index j : working_set_) gradient[j] = Z.A.inner_vector(j).dot(r.data()) - Z.shift[j] * total;
  }

  Mat compute_gradients(std::span<const SparseCoefficients> coefs) const override {
    Matrix<Real> gradients(feature_count(), std::ssize(coefs));
    for (Index k = 0; k < gradients.cols(); ++k)
      gradients.col(k) = compute_gradient(to_dense(coefs.data()[k]));
    return gradients;
  }

  ResidualSums compute_residual_sums(const PreciseFit& fit) const override {
    const Weights weights = data().weights;
    const auto for_each_entry = [&](const auto& visit) {
      for (Index k = 0; k < X_.outer_size(); ++k) {
        for (Index e = X_.start(k); e < X_.start(k + 1); ++e) {
          const auto [i, j] = X_.is_row_major ? std::pair<Index, Index>(k, X_.indices[e])
                                              : std::pair<Index, Index>(X_.indices[e], k);
          if (weights[i] > 0) visit(i, j, X_.values[e] * features_.scaling.x_factor(j));
        }
      }
    };
    PreciseVec r(row_count(), 2);
    for (Index i = 0; i < r.rows(); ++i) set_entry(r, i, DoubleDouble{scaled_y_[i]} - fit.intercept);
    for_each_entry([&](Index i, Index j, double x) {
      accumulate_product(r(i, 0), r(i, 1), -x, fit.coef(j, 0), fit.coef(j, 1));
    });
    ResidualSums sums{make_zeros<PreciseVec>(feature_count() + 1)};
    PreciseVec& products = sums.products;
    for (Index i = 0; i < r.rows(); ++i) {
      const DoubleDouble unweighted = get_entry(r, i);
      set_entry(r, i, unweighted * DoubleDouble{weights[i]});
      sums.squares += unweighted.high * r(i, 0);
      set_entry(products, feature_count(), sums.total() + get_entry(r, i));
    }
    for_each_entry([&](Index i, Index j, double x) {
      accumulate_product(products(j, 0), products(j, 1), x, r(i, 0), r(i, 1));
    });
    return sums;
  }

  /// The part of `select_target` that needs no pass over X: it sets `y()`, and returns the statistics without
  /// `correlations`, `error_norms` and `rank_tolerances`.
  ColumnStatistics load_target(Index target) {
    const Weights weights = data().weights;
    const Index p = feature_count();
    ColumnStatistics result{.weight = get_matrix().weight,
                            .mean = PreciseVec(p + 1, 2),
                            .norms = features_.squares.cwiseSqrt(),
                            .scaling = features_.scaling};
    const double magnitude = compute_max_magnitudes(data().Y, weights)[target];
    const double sqrt_weight = std::sqrt(result.weight);
    if (magnitude != 0 && !is_safe_magnitude(magnitude * sqrt_weight)) {
      result.scaling.y_factors = Vector<Real>::Ones(data().Y.cols());
      result.scaling.y_factors[target] = compute_scale_factor(magnitude, sqrt_weight);
    }
    const double y_factor = result.scaling.y_factor(target);
    Scratch scratch;
    scaled_y_ = data().Y.block({0, row_count()}, {target, 1}, scratch);
    for (Index i = 0; i < row_count(); ++i) scaled_y_[i] = weights[i] > 0 ? scaled_y_[i] * y_factor : 0;
    const auto centered = make_centered_matrix(TileSource(view(scaled_y_)), weights, is_centered());
    for (Index j = 0; j < p; ++j) set_entry(result.mean, j, get_entry(features_.mean, j));
    set_entry(result.mean, p, get_entry(centered.mean, 0));
    y_ = centered.values;
    result.target_norm = y_.norm();
    return result;
  }

  /// In either storage order.
  const sparse::ShiftedMatrix<Real>& get_matrix() const { return features_.Z; }
  const Vector<Real>& y() const { return y_; }

  /// Converts Z on first use. Ridge accepts either order, so it seldom pays for the conversion.
  const sparse::ShiftedMatrix<Real>& get_column_major() const {
    if (features_.Z.A.is_row_major) features_.Z.A = features_.Z.A.switch_storage_order();
    return features_.Z;
  }

  Vector<Real> compute_gradient(const Vector<Real>& coef) const {
    return get_matrix().multiply_transposed(
        coef.isZero(0) ? y_ : get_column_major().compute_uncentered_residual(y_, coef));
  }

  Vector<Real> to_dense(const SparseCoefficients& coef) const {
    Vector<Real> dense = Vector<Real>::Zero(feature_count());
    coef.scatter(dense.data());
    return dense;
  }

 private:
  sparse::CompressedMatrix<Real> X_;
  mutable sparse::CenteredFeatures<Real> features_;
  Vector<Real> scaled_y_;  // Neither centered nor weighted.
  Vector<Real> y_;
  Indices working_set_;
};

}  // namespace regress::detail
