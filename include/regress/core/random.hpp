#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <span>
#include <utility>

#include "regress/core/signed_index.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// A seeded generator whose output does not depend on the standard library. `draw_index`, `uniform` and
/// `shuffle` match numpy's `RandomState` for the same seed.
class Random {
 public:
  explicit Random(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_()); }

  /// A uniform integer in [0, bound), by masked rejection sampling.
  Index draw_index(Index bound) {
    const auto max_value = static_cast<std::uint64_t>(bound - 1);
    if (max_value == 0) return 0;
    const std::uint64_t mask = ~std::uint64_t{0} >> std::countl_zero(max_value);
    while (true) {
      std::uint64_t draw = bits();
      if (max_value > UINT32_MAX) draw = (draw << 32) | bits();
      if ((draw & mask) <= max_value) return static_cast<Index>(draw & mask);
    }
  }

  /// A multiple of 2^-53 in [0, 1).
  double uniform() {
    const std::uint64_t high = bits() >> 5;
    return static_cast<double>((high << 26) | (bits() >> 6)) * 0x1p-53;
  }

  /// A standard normal variate, by the Box-Muller transform.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(SignedSpan<Index> values) {
    for (Index i = values.size() - 1; i > 0; --i) std::swap(values[i], values[draw_index(i + 1)]);
  }

  Indices permutation(Index size) {
    Indices order = make_iota(size);
    shuffle(order);
    return order;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace regress::detail
