#pragma once

#include <algorithm>
#include <utility>

#include "regress/data/sparse/compressed_matrix.hpp"

namespace regress::detail::sgd {

/// Updates coefficients with sparse steps. The penalties, which change every coefficient, are deferred: L2
/// as a common factor, and L1 until a coefficient is next read. The arguments are those of `Descent`, and are
/// valid again after `flush`.
template <class Real = double>
class LazyCoefficients {
 public:
  LazyCoefficients(Vector<Real>& coef, Vector<Real>& applied_l1, double& cumulative_l1)
      : coef_(coef), applied_l1_(applied_l1), cumulative_l1_(cumulative_l1) {}

  double dot(const sparse::InnerVector& x) {
    for (Index e = 0; cumulative_l1_ > 0 && e < x.size; ++e) apply_pending_l1(x.indices[e]);
    return scale_ * x.dot(coef_.data());
  }

  void add(const sparse::InnerVector& x, double factor) { x.add_to(coef_.data(), factor / scale_); }

  /// Multiplies every coefficient by `l2_factor`, and moves it toward 0 by `l1_amount`.
  void apply_penalties(double l2_factor, double l1_amount) {
    scale_ *= l2_factor;
    if (scale_ < 1e-9) flush();
    cumulative_l1_ += l1_amount;
  }

  void flush() {
    coef_ *= std::exchange(scale_, 1);
    for (Index j = 0; cumulative_l1_ > 0 && j < coef_.size(); ++j) apply_pending_l1(j);
  }

 private:
  void apply_pending_l1(Index j) {
    const double unpenalized = scale_ * coef_[j] + applied_l1_[j];
    applied_l1_[j] = std::clamp(unpenalized, -cumulative_l1_, cumulative_l1_);
    coef_[j] = (unpenalized - applied_l1_[j]) / scale_;
  }

  Vector<Real>& coef_;
  Vector<Real>& applied_l1_;
  double& cumulative_l1_;
  double scale_ = 1;
};

}  // namespace regress::detail::sgd
