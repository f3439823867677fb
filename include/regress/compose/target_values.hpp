#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

#include "regress/core/workspace.hpp"

namespace regress {

namespace detail {

/// Storage for up to `capacity` numbers inline, and for more on the heap.
template <class Scalar>
class SmallStorage {
 public:
  static constexpr std::size_t capacity = 64;

 protected:
  /// Storage for `count` numbers. New heap memory comes from `buffer`.
  Scalar* reserve(Index count, ResultBuffer& buffer) {
    const auto size = static_cast<std::size_t>(count);
    if (size <= capacity) return inline_values_.data();
    if (size > heap_capacity_) {
      heap_values_ = buffer.acquire(size * sizeof(Scalar));
      heap_capacity_ = size;
    }
    return static_cast<Scalar*>(static_cast<void*>(heap_values_.get()));
  }

  Scalar* reserve(Index count) {
    ResultBuffer buffer;
    return reserve(count, buffer);
  }

  void take_heap_memory(SmallStorage& other) {
    heap_values_ = std::move(other.heap_values_);
    heap_capacity_ = std::exchange(other.heap_capacity_, 0);
  }

 private:
  std::array<Scalar, capacity> inline_values_;
  ResultBuffer::Pointer heap_values_;
  std::size_t heap_capacity_ = 0;
};

}  // namespace detail

/// The prediction of several targets for one row: an Eigen vector that owns its values. Up to `capacity` of
/// them are stored inline. More use the memory of the `Workspace`, which is replaced by a new allocation only
/// if the previous prediction still exists.
template <class Scalar = double>
class TargetValues : public detail::SmallStorage<Scalar>, public Eigen::Map<Vector<Scalar>> {
  using View = Eigen::Map<Vector<Scalar>>;

 public:
  TargetValues() : TargetValues(0) {}
  explicit TargetValues(Index count) : View(this->reserve(count), count) {}
  TargetValues(Index count, Workspace& workspace)
      : View(this->reserve(count, workspace.result_buffer()), count) {}
  TargetValues(const TargetValues& other) : TargetValues(other.size()) { View::operator=(other); }
  ~TargetValues() = default;

  TargetValues(TargetValues&& other) noexcept : TargetValues(0) {
    this->take_heap_memory(other);
    *this = other;
    other.resize_view(0);
  }

  using View::operator=;

  TargetValues& operator=(const TargetValues& other) {
    if (this == &other) return *this;
    resize_view(other.size());
    View::operator=(other);
    return *this;
  }

 private:
  // Placement new is Eigen's documented way to rebind a map.
  void resize_view(Index count) { ::new (static_cast<View*>(this)) View(this->reserve(count), count); }
};

}  // namespace regress
