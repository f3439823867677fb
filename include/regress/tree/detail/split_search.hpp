#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "regress/tree/detail/ranked_data.hpp"

namespace regress::detail {

/// The minimum size of each side of a split.
struct LeafMinimum {
  Index rows = 1;
  double weight = 0;
};

/// The best split of one node, among the columns passed to `search_column`.
///
/// Targets are centered and scaled per node, so that no offset or unit causes cancellation.
/// With L the weighted sum of the centered targets on the left, a split lowers the squared error by
/// L^2 W / (W_left W_right).
template <class Real = double>
class SplitSearch {
 public:
  /// The relative difference of gains that is attributed to summation order.
  static constexpr double tie_tolerance = 1e-12;

  /// Starts on a node with these `rows`.
  void start_node(std::span<const RankedRow> rows, const Vec& y, const Vec& weights) {
    terms_.resize(static_cast<std::size_t>(y.size()));
    gains_.resize(terms_.size());
    best_gains_.resize(terms_.size());
    column_ = -1;

    const double first = y[rows[0].row];
    double low = first;
    double high = first;
    weight_ = 0;
    for (const RankedRow entry : rows) {
      low = std::min(low, y[entry.row]);
      high = std::max(high, y[entry.row]);
      weight_ += weights[entry.row];
    }
    mean_ = first;
    is_pure_ = low == high;
    if (is_pure_) return;

    scale_ = compute_scale_factor(std::max(-low, high));
    const double origin = std::clamp(0.0, low, high) * scale_;
    const double weight_scale = compute_scale_factor(weight_);
    double offset = 0;
    for (const RankedRow entry : rows) {
      Term& term = terms_[entry.row];
      term = {y[entry.row] * scale_ - origin, weights[entry.row] * weight_scale};
      offset += term.weight * term.residual;
    }
    total_ = weight_ * weight_scale;
    offset /= total_;
    for (const RankedRow entry : rows) {
      Term& term = terms_[entry.row];
      term.residual = term.weight * (term.residual - offset);
    }
    mean_ = std::clamp((origin + offset) / scale_, low, high);
  }

  double get_mean() const { return mean_; }
  bool is_pure() const { return is_pure_; }

  /// Tries every split of the node's rows, `sorted` by `column`. Of equal splits, the first is kept.
  void search_column(Index column, std::span<const RankedRow> sorted, LeafMinimum minimum) {
    const RankedRow* const rows = sorted.data();
    const Index first = count_min_leaf_rows(sorted.begin(), sorted.end(), minimum);
    const Index last = std::ssize(sorted) - count_min_leaf_rows(sorted.rbegin(), sorted.rend(), minimum);
    if (first > last || rows[first - 1].rank == rows[last].rank) return;

    const Term* const terms = terms_.data();
    double* const gains = gains_.data();
    // Both weights have a floor, because rounding can reduce a very small weight to zero.
    const double total = total_;
    constexpr double min_weight = std::numeric_limits<double>::epsilon();
    Term left{0, std::numeric_limits<double>::min()};
    for (Index i = 1; i < first; ++i) left += terms[rows[i - 1].row];
    double best = 0;
    for (Index i = first; i <= last; ++i) {
      left += terms[rows[i - 1].row];
      const double sum = left.residual * (rows[i].rank - rows[i - 1].rank > 0);
      gains[i] = sum * sum / (left.weight * std::max(total - left.weight, min_weight));
      best = std::max(best, gains[i]);
    }
    if (column_ >= 0 && best <= gain_ * (1 + tie_tolerance)) return;
    column_ = column;
    gain_ = best;
    first_ = first;
    gains_.swap(best_gains_);
  }

  /// The column of the best split, or -1 if no split is allowed.
  Index get_best_column() const { return column_; }

  /// The number of rows, `sorted` by that column, that go left.
  Index find_left_size(std::span<const RankedRow> sorted) const {
    auto i = static_cast<std::size_t>(first_);
    while (sorted[i].rank == sorted[i - 1].rank || best_gains_[i] < gain_ * (1 - tie_tolerance)) ++i;
    return static_cast<Index>(i);
  }

  /// Its decrease in the weighted sum of squared errors of the targets times `scale`.
  double compute_decrease(double scale) const {
    return gain_ * weight_ * (scale / scale_) * (scale / scale_);
  }

 private:
  struct Term {
    double residual;
    double weight;

    void operator+=(const Term& other) {
      residual += other.residual;
      weight += other.weight;
    }
  };

  /// The minimum number of rows from one end that satisfy `minimum`.
  template <class Iterator>
  Index count_min_leaf_rows(Iterator row, const Iterator& end, LeafMinimum minimum) const {
    if (minimum.weight == 0) return minimum.rows;
    const double required_weight = minimum.weight * (total_ / weight_);
    Index count = 0;
    for (double accumulated_weight = 0; row != end && accumulated_weight < required_weight; ++row, ++count)
      accumulated_weight += terms_[row->row].weight;
    return std::max(count, minimum.rows);
  }

  std::vector<Term> terms_;  ///< By row, in the node's own units.
  std::vector<double> gains_;
  std::vector<double> best_gains_;
  double weight_ = 0;  ///< Of the node.
  double total_ = 0;   ///< The same in the node's own units.
  double mean_ = 0;
  double scale_ = 1;
  bool is_pure_ = false;
  Index column_ = -1;
  Index first_ = 0;
  double gain_ = 0;
};

}  // namespace regress::detail
