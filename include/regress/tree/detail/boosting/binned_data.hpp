#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/core/random.hpp"
#include "regress/data/missing_values.hpp"
#include "regress/data/tile_loops.hpp"
#include "regress/tree/detail/boosting/bin_thresholds.hpp"
#include "regress/tree/detail/boosting/feature_encoding.hpp"
#include "regress/tree/detail/boosting/histogram_kernel.hpp"
#include "regress/tree/detail/boosting/threshold_index.hpp"

namespace regress::detail::boosting {

/// The bins of one feature. The last one is for missing values.
struct FeatureBins {
  std::vector<double> thresholds = {};  ///< For a categorical feature, they separate the category indices.
  bool is_categorical = false;

  Index get_missing_bin() const { return std::ssize(thresholds) + 1; }
};

/// X as one-byte bin codes, in two layouts: by column for partitioning, and by row for histograms. The rows
/// are cut into panels of columns, so that each task reads only its own codes.
template <class Real = double>
class BinnedData {
 public:
  /// The bins are found from `training_rows`, which are ascending. Throws if `X` has an infinity.
  BinnedData(ErrorContext context, const RowSource& X, const FeatureEncodings& encodings,
             std::span<const RowIndex> training_rows, Weights weights, Index max_bins, Random& random)
      : features_(X.cols()) {
    for (const FeatureEncoding& encoding : encodings) {
      FeatureBins& bins = features_[encoding.feature];
      bins.is_categorical = true;
      for (Index k = 1; k < encoding.get_category_count(); ++k)
        bins.thresholds.push_back(static_cast<double>(k) - 0.5);
    }
    find_numeric_bins(X, draw_sample(training_rows, random), weights, max_bins);
    bin_offsets_.push_back(0);
    for (const FeatureBins& bins : features_)
      bin_offsets_.push_back(bin_offsets_.back() + bins.get_missing_bin() + 1);
    write_codes(context, X);
  }

  Index get_feature_count() const { return features_.size(); }
  const FeatureBins& get_bins(Index feature) const { return features_[feature]; }

  /// The index of the first bin of `feature` in a histogram. The feature count gives the total.
  Index get_bin_offset(Index feature) const { return bin_offsets_[feature]; }

  const std::uint8_t* get_column_codes(Index feature) const { return column(column_codes_, feature); }

  Index get_panel_count() const { return panel_codes_.cols(); }
  Range get_panel_features(Index panel) const {
    return Range{0, features_.size()}.chunk(panel, panel_width_);
  }

  CodePanel get_panel(Index panel) const {
    const Range features = get_panel_features(panel);
    return {column(panel_codes_, panel), panel_width_, features.size, bin_offsets_.data() + features.first};
  }

 private:
  static constexpr Index max_sample_size = 200'000;
  static constexpr Index max_buffered_values = Index{1} << 23;

  /// One random row from each of at most `max_sample_size` equal ranges.
  static std::vector<RowIndex> draw_sample(std::span<const RowIndex> rows, Random& random) {
    const Index row_count = std::ssize(rows);
    if (row_count <= max_sample_size) return {rows.begin(), rows.end()};
    std::vector<RowIndex> sample;
    for (Index k = 0; k < max_sample_size; ++k) {
      const Index first = k * row_count / max_sample_size;
      const Index end = (k + 1) * row_count / max_sample_size;
      sample.push_back(rows.data()[first + random.draw_index(end - first)]);
    }
    return sample;
  }

  /// Copies the rows `sample` of the columns `features` to `out`.
  static void copy_sample(const RowSource& X, std::span<const RowIndex> sample, Range features,
                          Matrix<Real>& out) {
    parallel_tiles(
        X, static_cast<double>(features.size),
        [&](Range rows, Scratch& scratch) {
          const Index first = std::ranges::lower_bound(sample, rows.first) - sample.begin();
          const Index end = std::ranges::lower_bound(sample, rows.end()) - sample.begin();
          const ConstTile block = X.block(rows, features, scratch);
          for (Index j = 0; j < features.size; ++j) {
            const double* const source = column(block, j);
            Real* const destination = column(out, j);
            for (Index k = first; k < end; ++k) destination[k] = source[sample.data()[k] - rows.first];
          }
        },
        choose_tile_rows(features.size));
  }

  void find_numeric_bins(const RowSource& X, const std::vector<RowIndex>& sample, Weights weights,
                         Index max_bins) {
    std::vector<Real> sample_weights;
    for (const RowIndex row : sample) sample_weights.push_back(weights[row]);
    const Range all{0, X.cols()};
    const Index batch_size = std::min(max_buffered_values / std::ssize(sample), all.size);
    auto values = make_uninitialized<Matrix<Real>>(std::ssize(sample), batch_size);
    for (Index k = 0; k < all.chunk_count(batch_size); ++k) {
      const Range batch = all.chunk(k, batch_size);
      copy_sample(X, sample, batch, values);
      parallel_for_with<ThresholdFinder<Real>>(
          batch.size, should_parallelize(20 * static_cast<double>(values.size())),
          [&](Index j, ThresholdFinder<Real>& finder) {
            FeatureBins& bins = features_[batch.first + j];
            if (!bins.is_categorical)
              bins.thresholds = finder.find_thresholds(column(values, j), sample_weights, max_bins);
          });
    }
  }

  void write_codes(ErrorContext context, const RowSource& X) {
    const Range all{0, X.cols()};
    const Index panel_count = all.chunk_count(CodePanel::max_width);
    panel_width_ = all.chunk_count(panel_count * CodePanel::word_size) * CodePanel::word_size;
    column_codes_ = make_uninitialized<Matrix<std::uint8_t>>(X.rows(), X.cols());
    panel_codes_ = make_uninitialized<Matrix<std::uint8_t>>(X.rows() * panel_width_, panel_count);
    SignedVector<ThresholdIndex<Real>> indices;
    for (const FeatureBins& bins : features_) indices.emplace_back(bins.thresholds);

    const auto write_tile = [&](Range rows, Scratch& scratch) {
      const ConstTile tile = X.tile(rows, scratch);
      const bool has_missing_values = detect_missing_values(context, "X", X, rows.first, tile);
      const Index width = panel_width_;
      for (Index j = 0; j < X.cols(); ++j) {
        std::uint8_t* const codes = column(column_codes_, j) + rows.first;
        indices[j].find_bins(column(tile, j), rows.size, has_missing_values,
                             static_cast<std::uint8_t>(features_[j].get_missing_bin()), codes);
        std::uint8_t* const panel = column(panel_codes_, j / width) + rows.first * width;
        if (j % width == 0) std::fill_n(panel, rows.size * width, 0);
        std::uint8_t* const destination = panel + j % width;
        for (Index i = 0; i < rows.size; ++i) destination[i * width] = codes[i];
      }
    };
    parallel_tiles(X, 10 * static_cast<double>(X.cols()), write_tile,
                   std::max<Index>(choose_tile_rows(X.cols()), 256));
  }

  SignedVector<FeatureBins> features_;
  SignedVector<Index> bin_offsets_;
  Matrix<std::uint8_t> column_codes_;
  Matrix<std::uint8_t> panel_codes_;  ///< A column per panel, which stores `panel_width_` codes per row.
  Index panel_width_ = 0;
};

}  // namespace regress::detail::boosting
