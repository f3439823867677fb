#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regress/data/input.hpp"
#include "regress/neighbors/detail/screen.hpp"

namespace regress {

/// How a batch of queries is searched. The choice changes the speed, never the result.
enum class NeighborAlgorithm { automatic, kd_tree, brute };

namespace detail {

/// Rows of `X`, checked and in the tree's units, as columns.
template <class Real = double>
Mat read_queries(ErrorContext context, const KdTree& tree, const RowSource& X, Range rows, Scratch& scratch) {
  scratch.release();
  const ConstTileOf<Real> tile = X.tile(rows, scratch);
  require_finite(context, "X", X, rows.first, tile);
  return tile.transpose().unaryExpr([&](double value) { return tree.coordinate(value); });
}

/// Whether screening all points beats the tree, going by how little it prunes for a few rows of `X`.
template <class Metric, class Real = double>
bool screening_pays(const KdTree& tree, const RowSource& X, Index count) {
  constexpr Index probes = 8;
  constexpr Index screened_per_offer = 24;
  if (X.rows() < 4 * probes) return false;
  std::vector<Neighbor> heap(static_cast<std::size_t>(count));
  Scratch scratch;
  Index budget = probes * (tree.size() / screened_per_offer + 8 * count);
  for (Index k = 0; k < probes && budget > 0; ++k) {
    const ConstTileOf<Real> row = X.tile({k * (X.rows() / probes), 1}, scratch);
    const Vec query = row.row(0).unaryExpr([&](double value) { return tree.coordinate(value); });
    Nearest nearest(heap);
    budget -= search_tree<Metric>(tree, query_at(query.data()), nearest);
  }
  return budget <= 0;
}

/// Calls `visit(i, query, neighbors)` with the `count` nearest points to each row i of `X`, nearest first,
/// from many threads.
template <class Metric, class Visit>
void search_rows(ErrorContext context, const KdTree& tree, NeighborAlgorithm algorithm, const RowSource& X,
                 Index count, const Visit& visit) {
  constexpr Index batch_size = 96;
  std::optional<Screen<Metric>> screen;
  if (algorithm == NeighborAlgorithm::brute ||
      (algorithm == NeighborAlgorithm::automatic && screening_pays<Metric>(tree, X, count))) {
    screen.emplace(tree);
  }
  const Range all{0, X.rows()};
  const bool threaded = should_parallelize(static_cast<double>(all.size) * static_cast<double>(tree.size()));
  parallel_for_with<Scratch>(all.chunk_count(batch_size), threaded, [&](Index b, Scratch& scratch) {
    const Range rows = all.chunk(b, batch_size);
    const Mat queries = read_queries(context, tree, X, rows, scratch);
    std::vector<Neighbor> heaps(static_cast<std::size_t>(rows.size * count));
    std::vector<Nearest> nearest;
    for (auto heap = heaps.begin(); heap != heaps.end(); heap += count)
      nearest.emplace_back(std::span(heap, heap + count));
    if (screen) screen->search(queries, nearest);
    for (Index i = 0; i < rows.size; ++i) {
      const auto query = query_at(&queries(0, i));
      if (!screen) search_tree<Metric>(tree, query, nearest.data()[i]);
      visit(rows.first + i, query, nearest.data()[i].sorted());
    }
  });
}

}  // namespace detail
}  // namespace regress
