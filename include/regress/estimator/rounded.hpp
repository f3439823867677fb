#pragma once

#include <type_traits>
#include <utility>

#include "regress/core/types.hpp"

namespace regress::detail {

/// A fitted vector, stored in `double` for computation and exposed as `Scalar`.
template <class Scalar>
class Rounded {
 public:
  Rounded() = default;

  explicit Rounded(Vec exact) : exact_(std::move(exact)) {
    if constexpr (!std::is_same_v<Scalar, double>) rounded_ = exact_.template cast<Scalar>();
  }

  const Vec& exact() const { return exact_; }

  const Vector<Scalar>& rounded() const {
    if constexpr (std::is_same_v<Scalar, double>) {
      return exact_;
    } else {
      return rounded_;
    }
  }

 private:
  Vec exact_;
  Vector<Scalar> rounded_;
};

}  // namespace regress::detail
