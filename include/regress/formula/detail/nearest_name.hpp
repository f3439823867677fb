#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>

#include "regress/core/signed_index.hpp"
#include "regress/table/detail/text.hpp"

namespace regress::detail::formula {

/// The Levenshtein distance.
template <class Real = double>
Index compute_edit_distance(std::string_view a, std::string_view b) {
  Indices distances = make_iota(std::ssize(b) + 1);
  for (const char character : a) {
    Index diagonal = distances[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const Index substitution = diagonal + (character == b[j] ? 0 : 1);
      diagonal = distances[j + 1];
      distances[j + 1] = std::min({substitution, diagonal + 1, distances[j] + 1});
    }
  }
  return distances.back();
}

/// `; the nearest name is "size"`, for an error message. It compares prefixes, and ignores letter case.
template <class Real = double>
std::string suggest_name(std::string_view name, const Names& candidates) {
  constexpr std::size_t prefix_size = 64;
  const auto normalize = [](std::string_view text) { return fold_case(text.substr(0, prefix_size)); };
  const std::string normalized = normalize(name);
  const std::string* nearest = nullptr;
  Index min_distance = std::numeric_limits<Index>::max();
  for (const std::string& candidate : candidates) {
    const Index distance = compute_edit_distance<Real>(normalized, normalize(candidate));
    if (distance >= min_distance) continue;
    min_distance = distance;
    nearest = &candidate;
  }
  return nearest == nullptr ? "" : concat("; the nearest name is ", format_quoted(*nearest));
}

}  // namespace regress::detail::formula
