#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "regress/core/key_index.hpp"
#include "regress/table/detail/text.hpp"

namespace regress::detail {

/// Distinct names, in order. A name matches exactly, or else uniquely when case and outer spaces are ignored.
class NameIndex {
 public:
  const Names& names() const { return exact_.keys(); }

  /// Appends `name`, unless it is there already.
  bool add(std::string_view name) {
    const std::size_t index = names().size();
    if (exact_.add(name) < index) return false;
    if (const std::size_t k = folded_.add(fold_case(name)); k < folded_indices_.size()) {
      folded_indices_[k] = std::nullopt;
    } else {
      folded_indices_.emplace_back(index);
    }
    return true;
  }

  std::optional<std::size_t> find_exactly(std::string_view name) const { return exact_.find(name); }

  std::optional<std::size_t> find(std::string_view name) const {
    if (const auto index = find_exactly(name)) return index;
    const auto k = folded_.find(fold_case(name));
    return k ? folded_indices_[*k] : std::nullopt;
  }

  std::size_t get_index(ErrorContext context, std::string_view name) const {
    if (const auto found = find(name)) return *found;
    if (folded_.find(fold_case(name))) {
      fail(context, format_quoted(name),
           " matches several columns that differ only in case or spaces; spell one exactly");
    }
    fail(context, "there is no column ", format_quoted(name), "; the columns are ",
         format_name_list(names()));
  }

 private:
  KeyIndex<std::string> exact_;
  KeyIndex<std::string> folded_;
  std::vector<std::optional<std::size_t>>
      folded_indices_;  // The name that each folded name stands for; empty if there are several.
};

}  // namespace regress::detail
