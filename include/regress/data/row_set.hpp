#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/data/row_source.hpp"

namespace regress::detail {

/// A run-length encoded list of row indices.
class RowSet {
 public:
  RowSet() = default;
  explicit RowSet(Range rows) { append(rows); }
  explicit RowSet(const Indices& rows) {
    for (const Index row : rows) append({row, 1});
  }

  void append(Range rows) {
    if (rows.size == 0) return;
    if (runs_.empty() || runs_.back().row + (size_ - runs_.back().position) != rows.first) {
      runs_.push_back({size_, rows.first});
    }
    size_ += rows.size;
  }

  Index size() const { return size_; }
  bool is_contiguous() const { return runs_.size() <= 1; }

  /// The rows at `positions` in the list, if they are consecutive.
  std::optional<Range> get_contiguous_range(Range positions) const {
    if (positions.size == 0) return Range{};
    const Run* const next = find_next_run(positions.first);
    if (positions.end() > get_start_position(next)) return std::nullopt;
    return Range{next[-1].row + positions.first - next[-1].position, positions.size};
  }

  /// Calls `visit(position, rows)` on each run of consecutive rows within `positions`.
  template <class Visit>
  void for_each_run(Range positions, const Visit& visit) const {
    if (positions.size == 0) return;
    const Run* next = find_next_run(positions.first);
    for (Index position = positions.first; position < positions.end(); ++next) {
      const Run& run = *(next - 1);
      const Index end = std::min(positions.end(), get_start_position(next));
      visit(position, Range{run.row + position - run.position, end - position});
      if (end == positions.end()) return;
      position = end;
    }
  }

  /// Calls `visit(position, row)` on each element.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_run({0, size_}, [&](Index position, Range rows) {
      for (Index i = 0; i < rows.size; ++i) visit(position + i, rows.first + i);
    });
  }

  Indices indices() const {
    Indices rows(static_cast<std::size_t>(size_));
    for_each([output = SignedSpan(rows)](Index position, Index row) { output[position] = row; });
    return rows;
  }

  /// The rows in [0, row_count) that are not in this list, which must be ascending.
  RowSet complement(Index row_count) const {
    RowSet result;
    result.runs_.reserve(runs_.size() + 1);
    Index first = 0;
    for_each_run({0, size_}, [&](Index, Range rows) {
      result.append({first, rows.first - first});
      first = rows.end();
    });
    result.append({first, row_count - first});
    return result;
  }

 private:
  struct Run {
    Index position;
    Index row;
  };

  /// The first run that starts after `position`.
  const Run* find_next_run(Index position) const {
    return std::partition_point(runs_.data(), runs_.data() + runs_.size(),
                                [&](const Run& run) { return run.position <= position; });
  }

  Index get_start_position(const Run* next) const {
    return next == runs_.data() + runs_.size() ? size_ : next->position;
  }

  std::vector<Run> runs_;
  Index size_ = 0;
};

}  // namespace regress::detail
