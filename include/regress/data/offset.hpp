#pragma once

#include <initializer_list>
#include <span>

#include "regress/data/owned_vector.hpp"

namespace regress {

/// Marks a vector as a known term of the linear predictor, such as the logarithm of an exposure:
/// `model.fit(X, y, Offset(log_exposure))`. It owns a copy of the values, which the function that receives
/// them validates.
class Offset : public detail::OwnedVector {
 public:
  /// Accepts every input form of a vector.
  template <class Data>
  explicit Offset(const Data& offset) : OwnedVector({"Offset"}, "offset", offset) {}

  explicit Offset(std::initializer_list<detail::BracedNumber> offset) : OwnedVector(offset) {}
};

namespace detail {

/// A view of the values of `offset`. Throws unless there is one finite value per row of `X`.
template <class Real = double>
std::span<const double> validate_offset(ErrorContext context, const Offset& offset, const RowSource& X) {
  const TileSource source(view(offset.values()));
  require_same_rows(context, "X", X, "offset", source);
  require_finite(context, "offset", source);
  return {offset.values().data(), static_cast<std::size_t>(X.rows())};
}

}  // namespace detail
}  // namespace regress
