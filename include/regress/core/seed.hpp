#pragma once

#include <concepts>
#include <cstdint>
#include <utility>

#include "regress/core/error.hpp"

namespace regress {

/// The type of every `random_state`: an integer from 0 to 2^32 - 1. It accepts any integer type, whereas
/// `std::uint32_t` would cause a narrowing error in a braced initializer.
class Seed {
 public:
  constexpr Seed(std::integral auto value) : value_(static_cast<std::uint32_t>(value)) {
    if (!std::in_range<std::uint32_t>(+value)) {
      detail::fail({"Seed"}, "random_state is ", +value, " but must be between 0 and 4294967295");
    }
  }

  constexpr operator std::uint32_t() const { return value_; }

 private:
  std::uint32_t value_;
};

}  // namespace regress
