#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <type_traits>

#include "regress/core/random.hpp"
#include "regress/neighbors/detail/tree_search.hpp"
#include "regress/numeric/products.hpp"

namespace regress::detail {

/// Search for many queries at once, where there are too many dimensions for a tree to prune.
///
/// All pairs are compared in `Coarse` precision; for Euclidean distance, a matrix product gives |p|^2 - 2
/// p'q. That only screens: less its largest possible error it is a lower bound, and the few points that it
/// cannot rule out are measured exactly.
template <class Metric, class Coarse = float>
class Screen {
 public:
  explicit Screen(const KdTree& tree)
      : tree_(tree),
        dimensions_(tree.points.rows()),
        order_(Random(0).permutation(Range{0, tree.size()}.chunk_count(block_size))),
        center_(dimensions_),
        blocks_(Matrix<Coarse>::Zero(block_size, std::ssize(order_) * (dimensions_ + 1))) {
    choose_units();
    Vector<Coarse> point(dimensions_ + 1);
    for (Index k = 0; k < tree.size(); ++k) {
      point[dimensions_] = static_cast<Coarse>(convert(&tree.points(0, k), point.data()));
      blocks_.row(k % block_size).segment(k / block_size * point.size(), point.size()) = point;
    }
  }

  /// Offers `nearest[i]` every point that could enter it, for the query in column i of `queries`.
  void search(const Mat& queries, std::span<Nearest> nearest) const {
    Matrix<Coarse> coarse(dimensions_ + 1, queries.cols());
    Vec own_parts(queries.cols());
    for (Index i = 0; i < queries.cols(); ++i) own_parts[i] = convert(&queries(0, i), &coarse(0, i));
    if (by_product) coarse.topRows(dimensions_) *= Coarse{-2};
    coarse.row(dimensions_).setOnes();

    Matrix<Coarse> bounds(block_size, queries.cols());
    const double unit = 1 / Metric::term(scale_);
    const Range all{0, tree_.size()};
    for (const Index b : order_) {
      bound_block(b, coarse, bounds);
      const Range points = all.chunk(b, block_size);
      for (Index i = 0; i < queries.cols(); ++i) {
        Nearest& found = nearest.data()[i];
        const Coarse* const column = &bounds(0, i);
        const auto may_enter = [&](Coarse bound) {
          return (static_cast<double>(bound) + own_parts[i]) * unit <= found.farthest().sum;
        };
        if (!may_enter(Block::Map(column).minCoeff())) continue;
        std::array<Index, block_size> passed;
        Index count = 0;
        for (Index k = 0; k < points.size;
             ++k) {  // Listing them first avoids a mispredicted branch for each.
          passed.data()[count] = k;
          count += may_enter(column[k]);
        }
        for (const Index k : std::span(passed.begin(), passed.begin() + count)) {
          if (may_enter(column[k]))
            found.offer(neighbor_at<Metric>(tree_, query_at(&queries(0, i)), points.first + k));
        }
      }
    }
  }

 private:
  static constexpr bool by_product = std::is_same_v<Metric, Euclidean>;
  static constexpr Index block_size = 64;
  using Block = Eigen::Array<Coarse, block_size, 1>;

  /// The bound for each point of block `b` and each query, without the query's own part.
  void bound_block(Index b, const Matrix<Coarse>& queries, Matrix<Coarse>& bounds) const {
    const auto points = blocks_.middleCols(b * queries.rows(), queries.rows());
    if constexpr (by_product) {
      using Out = Eigen::Map<Matrix<Coarse>, Eigen::Unaligned, Eigen::OuterStride<>>;
      multiply(Out(bounds.data(), block_size, bounds.cols(), block_size), points, queries);
    } else {
      using Strip = Eigen::Array<Coarse, 16, 1>;  // What the registers hold.
      for (Index i = 0; i < queries.cols(); ++i) {
        for (Index k = 0; k < block_size; k += Strip::SizeAtCompileTime) {
          const auto strip = [&](Index j) { return Strip::Map(points.data() + j * block_size + k); };
          Strip sums = strip(dimensions_);
          for (Index j = 0; j < dimensions_; ++j) sums += (strip(j) - queries(j, i)).abs();
          Strip::Map(&bounds(k, i)) = sums;
        }
      }
    }
  }

  /// Centers on the medians of a sample, which outliers do not move, and scales the sample to about 1.
  void choose_units() {
    Vec sample(std::min<Index>(tree_.size(), 63));
    double spread = 0x1p-400;
    for (Index j = 0; j < dimensions_; ++j) {
      for (Index k = 0; k < sample.size(); ++k) sample[k] = tree_.points(j, k * tree_.size() / sample.size());
      std::sort(sample.begin(), sample.end());
      center_[j] = sample[sample.size() / 2];
      spread = std::max(spread, sample[sample.size() - 1] - sample[0]);
    }
    scale_ = compute_scale_factor(spread);
  }

  /// Writes `point` in those units, and returns its own part of a bound: its squared norm if a product is
  /// to give the rest, less its share of any error. The clamp prevents overflow, and can only bring two
  /// points closer.
  double convert(const double* point, Coarse* out) const {
    constexpr double underflow = 0x1p-70;
    const double rounding = 2 * static_cast<double>(dimensions_ + 4) * std::numeric_limits<Coarse>::epsilon();
    double norm = 0;
    for (Index j = 0; j < dimensions_; ++j) {
      const double value = std::clamp((point[j] - center_[j]) * scale_, -0x1p30, 0x1p30);
      out[j] = static_cast<Coarse>(value);
      norm += Metric::term(value);
    }
    return norm * ((by_product ? 1 : 0) - rounding) - underflow;
  }

  const KdTree& tree_;
  Index dimensions_;
  Indices order_;  ///< Of the blocks: a random one soon brings near points, which rule out the rest.
  Vec center_;
  double scale_ = 1;
  Matrix<Coarse> blocks_;  ///< Side by side, with a row per point: its coordinates, then its own part.
};

}  // namespace regress::detail
