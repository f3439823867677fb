#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/inference/detail/factors.hpp"

namespace regress::detail::fixed_effects {

/// The number of right-hand sides that share a pass over the cells.
inline constexpr int lane_count = 4;

/// One value per right-hand side, and a column of those per effect.
template <class Real>
using Lanes = Eigen::Array<Real, lane_count, 1>;
template <class Real>
using LaneVectors = Eigen::Array<Real, lane_count, Eigen::Dynamic>;

/// The matrix S of the normal equations of the effects b of the `others` factors, after the effects of
/// `largest` are eliminated. `first_column` of each of `others` is its first index in b.
///
/// Rows with the same levels are merged into cells, and a group (a level of `largest`) with one cell
/// contributes nothing to the Schur complement S. So a product with S takes time linear in the cells that
/// link levels, which are few when the graph is weakly connected and many iterations are needed.
template <class Real = double>
class ReducedSystem {
 public:
  /// `others` must not be empty.
  ReducedSystem(const Factor& largest, const std::vector<Factor>& others, Index row_count)
      : row_count_(row_count),
        factor_count_(std::ssize(others)),
        size_(others.back().first_column + others.back().level_count) {
    Interaction interaction = interact_factors(largest, others.front(), row_count);
    Codes first_cells = std::move(interaction.first_cells);
    codes_ = std::move(interaction.minor_codes);
    for (Index k = 1; k < factor_count_; ++k) {
      const Factor& factor = SignedSpan(others)[k];
      interaction = interact_factors(interaction.cells, factor, row_count);
      for (std::int32_t& cell : first_cells) cell = interaction.first_cells[cell];
      append_codes(interaction, k, factor.first_column);
    }
    cells_ = interaction.cells;
    for (Index g = 0, end = 0; g < largest.level_count; ++g) {
      const Range group{first_cells[g], first_cells[g + 1] - first_cells[g]};
      if (group.size < 2) continue;
      groups_.push_back(group);
      for (Index k = group.first * factor_count_; k < group.end() * factor_count_; ++k)
        codes_[end++] = codes_[k];
    }
  }

  Index size() const { return size_; }

  /// The inverse of the diagonal of S, or 0 for a level that is a union of groups.
  const Vector<Real>& get_inverse_diagonal() const { return inverse_diagonal_; }

  void set_weights(Weights weights) {
    cell_weights_ = make_zeros<Vector<Real>>(cells_.level_count);
    for (Index i = 0; i < row_count_; ++i) cell_weights_[cells_.codes[i]] += weights[i];
    inverse_group_weights_.resize(std::ssize(groups_));
    inverse_diagonal_ = make_zeros<Vector<Real>>(size_);
    Vector<Real> level_weights = inverse_diagonal_;
    const std::int32_t* codes = codes_.data();
    for (Index g = 0, end = 0; const Range& group : groups_) {
      double total = 0;
      for (Index c = 0; c < group.size; ++c) {
        const double weight = cell_weights_[end++] = cell_weights_[group.first + c];
        total += weight;
        for (Index k = 0; k < factor_count_; ++k) level_weights[codes[c * factor_count_ + k]] += weight;
      }
      const double inverse_total = inverse_group_weights_[g++] = 1 / total;
      for (Index k = 0; k < group.size * factor_count_; ++k, ++codes) {
        const double weight = std::exchange(level_weights[*codes], 0);
        inverse_diagonal_[*codes] += weight * ((total - weight) * inverse_total);
      }
    }
    for (double& entry : inverse_diagonal_) entry = entry > 0 ? 1 / entry : 0;
  }

  /// out = S b.
  void multiply_by(const LaneVectors<Real>& b, LaneVectors<Real>& out) const {
    out.setZero(lane_count, size_);
    if (factor_count_ == 1) return add_product(b.data(), out.data(), std::integral_constant<Index, 1>{});
    add_product(b.data(), out.data(), factor_count_);
  }

 private:
  /// Splits the cells, which have `code_count` codes each, as in `interaction`, and appends a code to each.
  void append_codes(const Interaction& interaction, Index code_count, Index first_column) {
    Codes codes(interaction.cells.level_count * (code_count + 1));
    for (Index parent = 0, end = 0; parent + 1 < interaction.first_cells.size(); ++parent) {
      for (Index cell = interaction.first_cells[parent]; cell < interaction.first_cells[parent + 1]; ++cell) {
        for (Index k = 0; k < code_count; ++k) codes[end++] = codes_[parent * code_count + k];
        codes[end++] = static_cast<std::int32_t>(first_column) + interaction.minor_codes[cell];
      }
    }
    codes_ = std::move(codes);
  }

  void add_product(const double* b, double* out, auto factor_count) const {
    const std::int32_t* codes = codes_.data();
    const double* weights = cell_weights_.data();
    const auto get_offset = [&](Index c, Index k) { return Index{codes[c * factor_count + k]} * lane_count; };
    const auto sum_effects = [&](Index c) {
      Lanes<Real> sum = Lanes<Real>::Map(b + get_offset(c, 0));
      for (Index k = 1; k < factor_count; ++k) sum += Lanes<Real>::Map(b + get_offset(c, k));
      return sum;
    };
    for (Index g = 0; const Range group : groups_) {
      Lanes<Real> mean = Lanes<Real>::Zero();
      for (Index c = 0; c < group.size; ++c) mean += weights[c] * sum_effects(c);
      mean *= inverse_group_weights_[g++];
      for (Index c = 0; c < group.size; ++c) {
        const Lanes<Real> deviation = weights[c] * (sum_effects(c) - mean);
        for (Index k = 0; k < factor_count; ++k) Lanes<Real>::Map(out + get_offset(c, k)) += deviation;
      }
      codes += group.size * factor_count;
      weights += group.size;
    }
  }

  Index row_count_;
  Index factor_count_;
  Index size_;
  Factor cells_;
  std::vector<Range> groups_;  // The cells of each group that has several.
  Codes codes_;                // For each of those cells, its `factor_count_` indices in b.
  Vector<Real> cell_weights_;  // Of those cells.
  Vector<Real> inverse_group_weights_;
  Vector<Real> inverse_diagonal_;
};

}  // namespace regress::detail::fixed_effects
