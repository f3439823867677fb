#pragma once

#include <cmath>

#include "regress/estimator/affine.hpp"
#include "regress/statistics/mean_variance.hpp"

namespace regress {

enum class TargetTransform {
  log,         ///< For y above 0.
  log1p,       ///< log(1 + y), for y above -1.
  standardize  ///< (y - mean) / standard deviation, both weighted.
};

namespace detail {

/// A fitted `TargetTransform`.
struct TargetMapping {
  TargetTransform transform = TargetTransform::log;
  Affines targets;  ///< The mean and the scale of each target, for `standardize`.

  double transform_value(double y, Index target) const {
    if (transform == TargetTransform::log) return std::log(y);
    if (transform == TargetTransform::log1p) return std::log1p(y);
    return (y - targets.data()[target].shift) / targets.data()[target].scale;
  }

  double invert_value(double z, Index target) const {
    if (transform == TargetTransform::log) return std::exp(z);
    if (transform == TargetTransform::log1p) return std::expm1(z);
    return z * targets.data()[target].scale + targets.data()[target].shift;
  }

  /// The inverse transform of the prediction `z`. Throws if it overflows.
  template <class Scalar>
  Scalar invert_prediction(ErrorContext context, Scalar z, Index target) const {
    const auto y = static_cast<Scalar>(invert_value(static_cast<double>(z), target));
    if (!is_finite(static_cast<double>(y))) {
      fail(context, "the prediction ", z,
           " overflows when it is transformed back; X is far from the training data");
    }
    return y;
  }

  /// The transformed targets.
  template <class Real = double>
  Matrix<Real> apply(ErrorContext context, std::string_view name, const RowSource& Y, Weights weights) const {
    const bool is_log = transform == TargetTransform::log;
    Matrix<Real> Z = materialize(context, name, Y);
    for (Index k = 0; k < Z.cols(); ++k) {
      for (Index i = 0; i < Z.rows(); ++i) {
        if (transform == TargetTransform::standardize || Z(i, k) > (is_log ? 0 : -1)) {
          Z(i, k) = transform_value(Z(i, k), k);
        } else if (weights[i] > 0) {
          fail(context, name, "(", i, Z.cols() == 1 ? "" : concat(", ", k), ") is ", Z(i, k),
               " but must be greater than ",
               is_log ? "0 for TargetTransform::log" : "-1 for TargetTransform::log1p");
        }
      }
    }
    return Z;
  }
};

template <class Real = double>
TargetMapping fit_target_mapping(ErrorContext context, TargetTransform transform, std::string_view name,
                                 const RowSource& Y, Weights weights) {
  if (transform != TargetTransform::standardize) return {transform, make_identity_affines(Y.cols())};
  TargetMapping mapping{transform, {}};
  for (const MeanVariance& column : compute_column_mean_variances(context, name, Y, weights)) {
    mapping.targets.push_back({column.mean(), column.scale()});
  }
  return mapping;
}

}  // namespace detail
}  // namespace regress
