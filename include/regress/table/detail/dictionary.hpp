#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regress/core/attributes.hpp"
#include "regress/table/detail/cell_code.hpp"

namespace regress::detail {

struct DictionaryEntry {
  std::string_view spelling;
  bool is_missing;
};

/// Spellings with consecutive indices, in one buffer.
class DictionaryBlock {
 public:
  explicit DictionaryBlock(std::size_t first_index = 0) : first_index_(first_index) {}

  std::size_t get_first_index() const { return first_index_; }
  std::size_t size() const { return ends_.size() - 1; }

  DictionaryEntry get_entry(std::size_t index) const {
    const std::size_t* const end = &ends_[index - first_index_ + 1];
    return {{bytes_.data() + (end[-1] >> 1U), bytes_.data() + (*end >> 1U)}, (*end & 1U) != 0};
  }

  void add_padding(std::size_t byte_count) { bytes_.append(byte_count, '\0'); }

  /// Makes room for `entry_count` entries of about the mean size so far, but at most `max_byte_count` bytes.
  void reserve(std::size_t entry_count, std::size_t max_byte_count) {
    bytes_.reserve(std::min((bytes_.size() / ends_.size() + 2) * entry_count, max_byte_count));
    ends_.reserve(entry_count + 1);
  }

  EIGEN_ALWAYS_INLINE CellCode append(std::string_view spelling, bool is_missing_value) {
    const std::size_t index = first_index_ + size();
    if (index >= CellCode::entry_index_limit)
      fail({"Table"}, "a column has text beyond the limit of ", CellCode::entry_index_limit, " rows");
    bytes_ += spelling;
    ends_.push_back(bytes_.size() << 1U | (is_missing_value ? 1U : 0U));
    return CellCode::for_entry(index);
  }

 private:
  std::size_t first_index_;
  std::string bytes_;
  std::vector<std::size_t> ends_{
      0};  ///< Twice the end offset of each entry, plus 1 if it is a missing value.
};

/// The spellings that the codes of a column refer to. Each thread that reads a file fills a block of its own,
/// so a spelling may occur more than once, and the indices may have gaps.
class Dictionary {
 public:
  /// The number of readable bytes after each spelling.
  static constexpr std::size_t padding = 32;

  bool empty() const { return blocks_.empty(); }

  /// The indices of `block` must exceed those of the earlier blocks.
  void append(DictionaryBlock block) {
    block.add_padding(padding);
    blocks_.push_back(std::move(block));
  }

  DictionaryEntry get_entry(std::size_t index) const { return find_block(index).get_entry(index); }

 private:
  const DictionaryBlock& find_block(std::size_t index) const {
    const DictionaryBlock* block = blocks_.data();
    for (std::size_t count = blocks_.size(); count > 1; count -= count / 2) {
      if (block[count / 2].get_first_index() <= index) block += count / 2;
    }
    return *block;
  }

  std::vector<DictionaryBlock> blocks_;
};

}  // namespace regress::detail
