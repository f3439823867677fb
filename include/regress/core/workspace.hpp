#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "regress/core/result_buffer.hpp"
#include "regress/core/types.hpp"

namespace regress {

/// Preallocated memory for transforming one row in a pipeline. Each thread needs its own, from
/// `make_workspace()`.
class Workspace {
 public:
  Workspace() = default;
  template <class Real = double>
  explicit Workspace(Index size) : numbers_(size), cells_(size) {}

  /// A buffer of `count` values, valid until `release`. It allocates only if the workspace is exhausted.
  template <class Real = double>
  std::span<double> numbers(Index count) {
    return numbers_.allocate(static_cast<std::size_t>(count));
  }

  template <class Real = double>
  std::span<Cell> cells(Index count) {
    return cells_.allocate(static_cast<std::size_t>(count));
  }

  template <class Real = double>
  void release() {
    numbers_.release();
    cells_.release();
  }

  /// The memory of a `TargetValues` that exceeds its inline capacity.
  detail::ResultBuffer& result_buffer() { return result_buffer_; }

 private:
  template <class Value>
  class Pool {
   public:
    Pool() = default;
    explicit Pool(Index size) : reserved_(static_cast<std::size_t>(size)) {}

    std::span<Value> allocate(std::size_t count) {
      if (count > reserved_.size() - used_count_) return overflow_.emplace_back(count);
      used_count_ += count;
      return {reserved_.data() + (used_count_ - count), count};
    }

    void release() {
      used_count_ = 0;
      overflow_.clear();
    }

   private:
    std::vector<Value> reserved_;
    std::vector<std::vector<Value>> overflow_;
    std::size_t used_count_ = 0;
  };

  Pool<double> numbers_;
  Pool<Cell> cells_;
  detail::ResultBuffer result_buffer_;
};

}  // namespace regress
