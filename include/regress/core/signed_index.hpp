#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <vector>

#include "regress/core/types.hpp"

// Containers that take Eigen's signed `Index` without a conversion warning, and assert its bounds as Eigen
// does.
namespace regress::detail {

/// A non-owning view of a contiguous range.
template <class Value>
class SignedSpan {
 public:
  template <class Values>
    requires requires(Values& values) { static_cast<Value*>(std::data(values)); }
  SignedSpan(Values&& values) : data_(std::data(values)), size_(std::ssize(values)) {}

  Value& operator[](Index i) const {
    eigen_assert(i >= 0 && i < size_);
    return data_[i];
  }

  Index size() const { return size_; }
  Value* begin() const { return data_; }
  Value* end() const { return data_ + size_; }

 private:
  Value* data_;
  Index size_;
};

template <class Values>
SignedSpan(Values&& values) -> SignedSpan<std::remove_pointer_t<decltype(std::data(values))>>;

using IndexSpan = SignedSpan<const Index>;

template <class Value>
struct SignedVector : std::vector<Value> {
  SignedVector() = default;
  explicit SignedVector(Index count) : std::vector<Value>(static_cast<std::size_t>(count)) {}
  SignedVector(Index count, const Value& value)
      : std::vector<Value>(static_cast<std::size_t>(count), value) {}

  auto& operator[](this auto& self, Index i) {
    eigen_assert(i >= 0 && i < self.size());
    return self.data()[i];
  }

  Index size() const { return static_cast<Index>(std::vector<Value>::size()); }
};

/// 0, 1, ..., `count` - 1.
inline Indices make_iota(Index count) {
  Indices indices(static_cast<std::size_t>(count));
  for (Index next = 0; Index& index : indices) index = next++;
  return indices;
}

}  // namespace regress::detail
