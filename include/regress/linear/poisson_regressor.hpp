#pragma once

#include <utility>

#include "regress/linear/detail/fixed_family_model.hpp"

namespace regress {

using PoissonRegressorOptions = detail::FixedFamilyOptions<Family::poisson>;

/// A `GeneralizedLinearRegressor` for counts and rates: the Poisson family, the log link and an L2 penalty.
template <class Scalar = double>
class PoissonRegressor : public detail::FixedFamilyModel<"PoissonRegressor", Scalar, Family::poisson> {
 public:
  PoissonRegressor() = default;
  explicit PoissonRegressor(PoissonRegressorOptions options)
      : PoissonRegressor::FixedFamilyModel(std::move(options)) {}
};

}  // namespace regress
