#pragma once

#include <utility>

#include "regress/linear/detail/fixed_family_model.hpp"

namespace regress {

using GammaRegressorOptions = detail::FixedFamilyOptions<Family::gamma>;

/// A `GeneralizedLinearRegressor` for positive, skewed targets: the gamma family, the log link and an L2
/// penalty.
template <class Scalar = double>
class GammaRegressor : public detail::FixedFamilyModel<"GammaRegressor", Scalar, Family::gamma> {
 public:
  GammaRegressor() = default;
  explicit GammaRegressor(GammaRegressorOptions options)
      : GammaRegressor::FixedFamilyModel(std::move(options)) {}
};

}  // namespace regress
