#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/data/row_source.hpp"
#include "regress/table/csv/layout.hpp"
#include "regress/table/detail/dictionary.hpp"

namespace regress::detail::csv {

/// Builds the dictionary block for one column of one segment. A repeated field is stored once if a small hash
/// table finds it within a few probes, so no input can make a lookup slow.
class DictionaryBuilder {
 public:
  /// The entries get indices within `rows`. Their text is part of `byte_count` bytes.
  DictionaryBuilder(const Layout& layout, Range rows, std::size_t byte_count)
      : layout_(&layout),
        max_entry_count_(static_cast<std::size_t>(rows.size)),
        max_byte_count_(byte_count),
        block_(static_cast<std::size_t>(rows.first)),
        slots_(4 * std::bit_ceil(std::min(max_entry_count_, max_indexed_count))) {}

  /// Whether every value has quotes that it does not need.
  bool is_all_quoted() const { return is_all_quoted_; }
  DictionaryBlock release_block() { return std::move(block_); }

  /// `end` is the end of `field` or of a copy, before which 8 bytes are readable.
  EIGEN_ALWAYS_INLINE CellCode add(const Field& field, const char* end) {
    if (!is_indexed_) return append(field);
    ++add_count_;
    const std::size_t size = field.raw.size();
    const std::size_t half_shift = 32 - 4 * std::min<std::size_t>(size, 8);  // A shift by 64 is undefined.
    const Signature signature{load_word(end - std::max<std::size_t>(size, 8)) >> half_shift >> half_shift,
                              load_word(end - 8) >> half_shift >> half_shift,
                              2 * size + (field.is_quoted ? 1 : 0)};
    const std::uint64_t mixed =
        (signature.head + signature.size_and_quote) * 0x9E37'79B9'7F4A'7C15 + signature.tail;
    const std::uint64_t hash = (mixed ^ mixed >> 32U) * 0xD6E8'FEB8'6659'FD93 >> 48U;
    for (std::size_t probe = 0; probe < max_probe_count; ++probe) {
      std::uint16_t& slot = slots_[(hash + probe) & (slots_.size() - 1)];
      if (slot == 0) return append_and_index(field, signature, slot);
      const IndexedField& candidate = indexed_[slot - 1U];
      if (candidate.signature == signature &&
          (size <= 16 || std::string_view(candidate.data, size) == field.raw))
        return candidate.code;
    }
    return append(field);
  }

 private:
  static constexpr std::size_t max_indexed_count = 4096;
  static constexpr std::size_t max_probe_count = 4;

  /// It determines a field of up to 16 bytes.
  struct Signature {
    std::uint64_t head;
    std::uint64_t tail;
    std::uint64_t size_and_quote;

    bool operator==(const Signature&) const = default;
  };

  struct IndexedField {
    Signature signature;
    const char* data;
    CellCode code;
  };

  REGRESS_NOINLINE CellCode append(const Field& field) {
    const std::string_view text = field.get_text(buffer_);
    const bool is_missing = layout_->format.is_missing(text, field.is_quoted);
    is_all_quoted_ =
        is_all_quoted_ && (is_missing || (field.is_quoted && !text.contains(layout_->delimiter)));
    return block_.append(text, is_missing);
  }

  REGRESS_NOINLINE CellCode append_and_index(const Field& field, const Signature& signature,
                                             std::uint16_t& slot) {
    const CellCode code = append(field);
    if (indexed_.size() < max_indexed_count) {
      indexed_.push_back({signature, field.raw.data(), code});
      slot = static_cast<std::uint16_t>(indexed_.size());
    } else if (16 * (add_count_ - block_.size()) < block_.size()) {
      is_indexed_ = false;  // Nearly all fields are unique.
      block_.reserve(max_entry_count_, max_byte_count_);
    }
    return code;
  }

  const Layout* layout_;
  std::size_t max_entry_count_;
  std::size_t max_byte_count_;
  DictionaryBlock block_;
  std::vector<std::uint16_t> slots_;  ///< 1 more than an index into `indexed_`, or 0.
  std::vector<IndexedField> indexed_;
  std::size_t add_count_ = 0;
  std::string buffer_;
  bool is_indexed_ = true;
  bool is_all_quoted_ = true;
};

}  // namespace regress::detail::csv
