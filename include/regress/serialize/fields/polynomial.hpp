#pragma once

#include <array>

#include "regress/linear/polynomial.hpp"
#include "regress/serialize/fields/estimator.hpp"

namespace regress::detail::files {

inline constexpr std::string_view polynomial_type = "Polynomial";

template <std::same_as<Polynomial::State> State>
void describe_fields(Archive& archive, State& state) {
  archive.field("scaled_coefficients", state.scaled_coefficients);
  const Index count = state.scaled_coefficients.size();
  archive.require(count > 0, "scaled_coefficients", " is empty; it needs at least one entry");
  archive.field("center", state.center);
  archive.field("scale", state.scale);
  archive.require_positive("scale", std::array{state.scale});
  archive.statistic_field("coefficients", state.coefficients, count);
  archive.integer_field("rank", state.rank, 0, count);
}

template <std::same_as<Polynomial> Model>
void describe_fields(Archive& archive, Model& polynomial) {
  describe_type(archive, polynomial_type);
  auto state = polynomial.state();
  archive.field("fitted", state);
  polynomial = Model(std::move(state));
}

}  // namespace regress::detail::files
