#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/core/finite.hpp"

namespace regress::detail {

/// Maps distinct keys to indices in order of first occurrence. A key is a string, or a 64-bit number that is
/// compared bitwise. Open addressing avoids the division and the indirection of `std::unordered_map`.
template <class Key>
class KeyIndex {
  static constexpr bool is_number = std::is_arithmetic_v<Key>;
  using View = std::conditional_t<is_number, Key, std::string_view>;

 public:
  const std::vector<Key>& keys() const { return keys_; }

  std::optional<std::size_t> find(View key) const {
    const std::size_t slot = slots_.empty() ? empty_slot : slots_[find_slot_index(key)];
    return slot == empty_slot ? std::nullopt : std::optional(slot);
  }

  /// Returns the index of `key`. A new key gets the next index.
  std::size_t add(View key) {
    if (4 * keys_.size() >= slots_.size()) rehash();
    std::size_t& slot = slots_[find_slot_index(key)];
    if (slot == empty_slot) {
      keys_.emplace_back(key);
      slot = keys_.size() - 1;
    }
    return slot;
  }

 private:
  static constexpr std::size_t empty_slot = SIZE_MAX;

  static auto to_comparable(View key) {
    if constexpr (is_number) {
      return std::bit_cast<std::uint64_t>(key);
    } else {
      return key;
    }
  }

  /// The index of the slot that contains `key`, or of the empty slot where it would be inserted.
  std::size_t find_slot_index(View key) const {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    const std::uint64_t hash = std::hash<decltype(to_comparable(key))>()(to_comparable(key));
    const std::size_t mask = slots_.size() - 1;
    auto index = static_cast<std::size_t>((hash ^ hash >> 32U) * golden_ratio >> 32U) & mask;
    while (slots_[index] != empty_slot && to_comparable(keys_[slots_[index]]) != to_comparable(key))
      index = (index + 1) & mask;
    return index;
  }

  void rehash() {
    slots_.assign(std::max<std::size_t>(2 * slots_.size(), 64), empty_slot);
    for (std::size_t k = 0; k < keys_.size(); ++k) slots_[find_slot_index(keys_[k])] = k;
  }

  std::vector<Key> keys_;
  std::vector<std::size_t> slots_;  // The size is a power of two, and the load factor is at most 1/4.
};

/// The total weight of each distinct key.
template <class Key>
class WeightedCounter {
 public:
  void add(Key key, double weight) {
    if constexpr (std::is_same_v<Key, double>) {
      if (magnitude_bits(key) == 0) key = std::bit_cast<double>(magnitude_bits(key));  // -0 is 0.
    }
    const std::size_t k = index_.add(key);
    if (k == totals_.size()) totals_.push_back(0);
    totals_[k] += weight;
  }

  /// Each key with its total weight, in order of first occurrence.
  std::vector<std::pair<Key, double>> entries() const {
    std::vector<std::pair<Key, double>> result;
    result.reserve(totals_.size());
    for (std::size_t k = 0; k < totals_.size(); ++k) result.emplace_back(index_.keys()[k], totals_[k]);
    return result;
  }

 private:
  KeyIndex<Key> index_;
  std::vector<double> totals_;
};

}  // namespace regress::detail
