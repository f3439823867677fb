#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "regress/core/language.hpp"

namespace regress::detail {

/// Heap memory that is reused for successive results, each of which co-owns it. A result is never overwritten
/// while it exists, and may outlive this object.
class ResultBuffer {
 public:
  using Pointer = std::shared_ptr<std::byte[]>;

  ResultBuffer() = default;
  ResultBuffer(ResultBuffer&&) noexcept = default;
  ResultBuffer& operator=(ResultBuffer&&) noexcept = default;
  ~ResultBuffer() = default;

  // A copy has its own memory of the same size, because it is typically used by another thread.
  ResultBuffer(const ResultBuffer& other) {
    if (other.bytes_) acquire(other.size_);
  }
  ResultBuffer& operator=(const ResultBuffer& other) { return *this = ResultBuffer(other); }

  /// At least `size` bytes. It allocates only if the memory is too small, or an earlier result still exists.
  Pointer acquire(std::size_t size) {
    if (bytes_.use_count() != 1 || size > size_) {
      bytes_.reset(new std::byte[size]);
      size_ = size;
    }
    // `use_count` is a relaxed load, and the previous result may have been destroyed by another thread.
    std::atomic_thread_fence(std::memory_order_acquire);
    return bytes_;
  }

 private:
  Pointer bytes_;
  std::size_t size_ = 0;
};

}  // namespace regress::detail
