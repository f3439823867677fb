#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "regress/core/attributes.hpp"
#include "regress/core/types.hpp"

namespace regress::detail {

/// A per-thread arena for tiles.
class Scratch {
 public:
  /// Allocates an uninitialized tile, valid until `release`. Each column is aligned to a cache line.
  template <class Element = double>
  REGRESS_NOINLINE TileOf<Element> take(Index rows, Index cols) {
    constexpr Index line_size = line_bytes / sizeof(Element);
    Index stride = (rows + line_size - 1) / line_size * line_size;
    if (stride % (8 * line_size) == 0)
      stride += line_size;  // A power-of-two stride would cause cache set conflicts.
    if (used_count_ == buffers_.size()) buffers_.emplace_back();
    Buffer& buffer = buffers_[used_count_++];
    const auto size = static_cast<std::size_t>(stride * cols + line_size) * sizeof(Element);
    if (buffer.size < size) buffer = {std::make_unique_for_overwrite<std::byte[]>(size), size};
    void* start = buffer.data.get();
    std::size_t space = size;
    std::align(line_bytes, sizeof(Element), start, space);
    return {static_cast<Element*>(start), rows, cols, Eigen::OuterStride<>(stride)};
  }

  /// Invalidates all tiles, and keeps their memory for reuse.
  void release() { used_count_ = 0; }

 private:
  static constexpr std::size_t line_bytes = 64;

  struct Buffer {
    std::unique_ptr<std::byte[]> data;
    std::size_t size = 0;
  };

  std::vector<Buffer> buffers_;
  std::size_t used_count_ = 0;
};

}  // namespace regress::detail
