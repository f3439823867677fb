#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/solvers/design/design_matrix.hpp"

namespace regress::detail {

/// A design matrix represented by its moments, which one pass computes for all targets. Only
/// `compute_residual_sums` reads the rows again.
template <class Real = double>
class GramDesignMatrix final : public DesignMatrix {
 public:
  /// `min_norm` and `penalty_factors` are as for `ScaledData`.
  GramDesignMatrix(const Dataset& data, bool centered, double min_norm,
                   std::span<const double> penalty_factors = {})
      : DesignMatrix(data, centered),
        scaled_(data, centered, min_norm, penalty_factors),
        gram_columns_(static_cast<std::size_t>(feature_count())) {}

  void select_target(Index target) override {
    const CrossMoments& moments = scaled_.moments();
    const Index p = feature_count();
    ColumnStatistics result{moments.weight, PreciseVec(p + 1, 2), Vec(p), Vec(p), Vec(p)};
    result.target_norm = std::sqrt(moments.squares(p + target));
    result.scaling = scaled_.scaling();
    set_entry(result.mean, p, get_entry(moments.mean, p + target));
    for (Index j = 0; j < p; ++j) {
      set_entry(result.mean, j, get_entry(moments.mean, j));
      result.norms[j] = result.error_norms[j] = std::sqrt(moments.squares(j));
      result.correlations[j] = moments.products(p + target, j);
    }
    set_statistics(target, std::move(result), scaled_.data().X);
  }

  /// Every column is always available.
  void set_working_set(const Indices& /*columns*/) override {}

  Mat compute_gram(const Indices& left, const Indices& right) const override {
    Matrix<Real> block(std::ssize(left), std::ssize(right));
    for (Index j = 0; j < block.cols(); ++j) {
      const Vector<Real>& products = get_gram_column(right.data()[j]);
      for (Index i = 0; i < block.rows(); ++i) block(i, j) = products[left.data()[i]];
    }
    return block;
  }

  void update_gradient(const SparseCoefficients& coef, Vec& gradient) const override {
    gradient = statistics().correlations;
    for (Index k = 0; k < coef.size(); ++k)
      add_multiple(gradient.data(), -coef.value(k), get_gram_column(coef.column(k)).data(), feature_count());
  }

  Mat compute_gradients(std::span<const SparseCoefficients> coefs) const override {
    Matrix<Real> gradients(feature_count(), std::ssize(coefs));
    Vector<Real> gradient;
    for (Index k = 0; k < gradients.cols(); ++k) {
      update_gradient(coefs.data()[k], gradient);
      std::copy_n(gradient.data(), feature_count(), &gradients(0, k));
    }
    return gradients;
  }

  ResidualSums compute_residual_sums(const PreciseFit& fit) const override {
    return detail::compute_residual_sums(scaled_.data(), {fit.coef, fit.intercept, target()});
  }

 private:
  /// The moments hold only the lower triangle, so each full column is assembled on first use.
  const Vector<Real>& get_gram_column(Index j) const {
    Vector<Real>& products = gram_columns_[static_cast<std::size_t>(j)];
    if (products.size() == 0) {
      const Matrix<Real>& lower = scaled_.moments().products;
      products.resize(feature_count());
      for (Index i = 0; i < feature_count(); ++i) products[i] = i < j ? lower(j, i) : lower(i, j);
    }
    return products;
  }

  ScaledData<Real> scaled_;
  mutable std::vector<Vector<Real>> gram_columns_;
};

}  // namespace regress::detail
