#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/inference/detail/factors.hpp"

// The graph whose vertices are the levels of some factors, and in which each row connects its levels.
namespace regress::detail::fixed_effects {

/// The connected components, by union-find. Rows of weight 0 connect nothing.
template <class Real = double>
class LevelGraph {
 public:
  LevelGraph(const std::vector<Factor>& factors, Index row_count, Weights weights = {}) {
    for (const Factor& factor : factors) {
      first_vertices_.push_back(parents_.size());
      parents_.resize(static_cast<std::size_t>(parents_.size() + factor.level_count));
    }
    std::iota(parents_.begin(), parents_.end(), 0);
    for (std::size_t k = 1; k < factors.size(); ++k) {
      const std::int32_t* const first_codes = factors[0].codes.get();
      const std::int32_t* const codes = factors[k].codes.get();
      for (Index i = 0; i < row_count; ++i) {
        if (weights[i] > 0) connect(first_codes[i], first_vertices_[k] + codes[i]);
      }
    }
  }

  /// The number of edges of a spanning forest. For two factors, it is the rank of their one-hot columns.
  Index count_forest_edges() const { return forest_edge_count_; }

  std::int32_t find_component(std::size_t factor_index, Index code) {
    return find_root(first_vertices_[factor_index] + code);
  }

 private:
  std::int32_t find_root(Index vertex) {
    while (parents_[vertex] != vertex) vertex = parents_[vertex] = parents_[parents_[vertex]];
    return parents_[vertex];
  }

  void connect(Index first, Index second) {
    if (parents_[first] == parents_[second]) return;
    const std::int32_t first_root = find_root(first);
    const std::int32_t second_root = find_root(second);
    parents_[std::min(first_root, second_root)] = std::max(first_root, second_root);
    forest_edge_count_ += first_root != second_root ? 1 : 0;
  }

  Indices first_vertices_;
  Codes parents_;
  Index forest_edge_count_ = 0;
};

/// The rank of the one-hot columns of `factors`. It is exact for up to two factors. Each further factor adds
/// the least rank that it adds to any one larger factor, which gives an upper bound.
template <class Real = double>
Index count_parameters(const std::vector<Factor>& factors, const Indices& used_level_counts,
                       Index row_count) {
  Index total = 0;
  for (std::size_t k = 0; k < factors.size(); ++k) {
    Index added_rank = used_level_counts[k];
    for (std::size_t j = 0; j < factors.size(); ++j) {
      if (std::pair(used_level_counts[j], j) <= std::pair(used_level_counts[k], k)) continue;
      const Index pair_rank = LevelGraph<Real>({factors[j], factors[k]}, row_count).count_forest_edges();
      added_rank = std::min(added_rank, pair_rank - used_level_counts[j]);
    }
    total += added_rank;
  }
  return total;
}

}  // namespace regress::detail::fixed_effects
