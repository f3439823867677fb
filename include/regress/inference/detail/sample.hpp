#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "regress/data/tile_loops.hpp"
#include "regress/inference/detail/factors.hpp"
#include "regress/inference/detail/ols_fit.hpp"

namespace regress::detail {

/// The rows of a fit, with everything that is given per row.
struct Sample {
  Dataset data;
  std::span<const double> offset = {};  ///< Empty if there is none.
  std::vector<Factor> clusters = {};
  std::vector<Factor> absorbed = {};  ///< If there are any, every weight is positive.
};

/// Validates `clusters`, which must have `input_row_count` labels, and returns those of `rows`.
template <class Real = double>
std::vector<Factor> select_clusters(ErrorContext context, Cov type, const Clusters& clusters,
                                    const RowSet& rows, Index input_row_count) {
  if (type == Cov::cluster && clusters.get_dimensions().empty())
    fail(context, "cov_type is cluster but clusters is not set; add .clusters = Clusters(labels)");
  if (type != Cov::cluster && !clusters.get_dimensions().empty())
    fail(context, "clusters is set but cov_type is not cluster; add .cov_type = Cov::cluster");
  std::vector<Factor> selected;
  for (const ClusterLabels& labels : clusters.get_dimensions()) {
    if (labels.row_count != input_row_count)
      fail(context, "clusters has ", labels.row_count, " labels but there are ", input_row_count, " rows");
    rows.for_each([&, codes = labels.factor.codes.get()](Index, Index row) {
      if (codes[row] != Factor::no_level) return;
      fail(context, "the cluster label of row ", row, " is missing",
           labels.name.empty() ? "" : concat(" in column ", format_quoted(labels.name)),
           "; drop that row, or assign it a cluster");
    });
    selected.push_back(select_rows(labels.factor, rows));
  }
  return selected;
}

/// All rows of `data`, under the options of `ols` or `fit_glm`.
template <class Options>
Sample make_sample(const Dataset& data, const Options& options, std::span<const double> offset = {}) {
  if (options.cov_type != Cov::cluster && options.clusters.get_dimensions().empty()) return {data, offset};
  const Index row_count = data.X.rows();
  return {data, offset,
          select_clusters(data.context, options.cov_type, options.clusters, RowSet(Range{0, row_count}),
                          row_count)};
}

/// A term of an order-dependent hash, which is the sum of its terms.
inline std::uint64_t hash_entry(std::uint64_t bits, Index position) {
  return (bits ^ bits >> 32U) * (2 * static_cast<std::uint64_t>(position) + 1);
}

inline std::uint32_t finish_hash(std::uint64_t sum) {
  constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
  return static_cast<std::uint32_t>((sum ^ sum >> 29U) * golden_ratio >> 32U);
}

/// A hash of y and the weights, in which weights of 1 equal no weights.
template <class Real = double>
std::uint32_t hash_values(const Dataset& data) {
  const auto add_rows = [&](std::uint64_t& total, Range rows, Scratch& scratch) {
    const double* const y = data.Y.tile(rows, scratch).data();
    std::uint64_t sum = 0;
    for (Index i = 0; i < rows.size; ++i)
      sum += hash_entry(std::bit_cast<std::uint64_t>(y[i]), rows.first + i);
    for (Index row = rows.first; data.weights && row < rows.end(); ++row) {
      const auto bits =
          std::bit_cast<std::uint64_t>(data.weights.data[row]) ^ std::bit_cast<std::uint64_t>(1.0);
      sum += hash_entry(bits, data.Y.rows() + row);
    }
    total += sum;
  };
  const auto merge = [](std::uint64_t& total, std::uint64_t part) { total += part; };
  return finish_hash(reduce_tiles(data.Y, 1, std::uint64_t{0}, add_rows, merge));
}

}  // namespace regress::detail
