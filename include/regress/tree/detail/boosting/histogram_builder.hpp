#pragma once

#include <algorithm>
#include <array>
#include <new>
#include <utility>
#include <vector>

#include "regress/tree/detail/boosting/binned_data.hpp"
#include "regress/tree/detail/boosting/cumulative_bins.hpp"
#include "regress/tree/detail/boosting/row_partition.hpp"

namespace regress::detail::boosting {

/// Takes the index of a chunk of features, and a feature in it.
using FeatureVisitor = FunctionRef<void(Index, Index)>;

/// Computes the histograms of nodes, and owns their memory. A histogram has the bins of all features.
template <class Real = double>
class HistogramBuilder {
 public:
  HistogramBuilder(const BinnedData<Real>& data, const RowPartition<Real>& partition, Derivatives derivatives)
      : data_(data),
        partition_(partition),
        derivatives_(derivatives),
        bin_width_(derivatives.hessians != nullptr ? 4 : 2),
        size_(get_offset(data.get_feature_count())),
        chunk_size_(choose_features_per_chunk()),
        partial_sums_(1) {}

  /// An uninitialized histogram.
  Real* acquire() {
    ++used_count_;
    if (free_histograms_.empty()) {
      free_histograms_.push_back(memory_.take<Real>(size_, 1).data());
      populate_pages(free_histograms_.back(), static_cast<std::size_t>(size_) * sizeof(Real));
    }
    Real* const histogram = free_histograms_.back();
    free_histograms_.pop_back();
    return histogram;
  }

  /// Makes `histogram`, unless it is null, available for reuse, and sets it to null.
  void release(Real*& histogram) {
    if (histogram == nullptr) return;
    --used_count_;
    free_histograms_.push_back(std::exchange(histogram, nullptr));
  }

  /// Whether further leaves should discard their histograms, and so forgo subtraction.
  bool exceeds_memory_limit() const { return used_count_ > 64 && used_count_ * size_ > (Index{1} << 25); }

  CumulativeBins get_bins(const Real* histogram, Index feature) const {
    return {histogram + get_offset(feature), bin_width_};
  }

  Index get_chunk_count() const { return get_all_features().chunk_count(chunk_size_); }

  /// Computes the `histogram` of `node`, which has `row_count` rows, and subtracts it from `sibling` unless
  /// that is null. It visits each feature as soon as its bins are complete, while they are in the cache.
  void compute(Index node, Index row_count, Real* histogram, Real* sibling, FeatureVisitor visit) {
    const Index panel_count = data_.get_panel_count();
    allocate_partial_sums(row_count, histogram);
    const auto complete = [&](Index chunk, Index feature) {
      complete_feature(feature, sibling);
      visit(chunk, feature);
    };
    const bool is_fused = partial_count_ == 1 && has_chunk_per_panel();
    const Index operation_count = row_count * data_.get_feature_count() + (is_fused ? 4 * size_ : 0);
    parallel_for_with<Scratch>(partial_count_ * panel_count,
                               should_parallelize(static_cast<double>(operation_count)),
                               [&](Index task, Scratch& scratch) {
                                 if (bin_width_ == 2) {
                                   accumulate_panel<2>(node, task / panel_count, task % panel_count, scratch);
                                 } else {
                                   accumulate_panel<4>(node, task / panel_count, task % panel_count, scratch);
                                 }
                                 if (is_fused) visit_chunk(task, complete);
                               });
    if (!is_fused) for_each_feature(complete);
  }

  /// Visits the chunks in parallel, and the features of each in order.
  void for_each_feature(FeatureVisitor visit) const {
    parallel_for(get_chunk_count(), true, [&](Index chunk) { visit_chunk(chunk, visit); });
  }

  Real* make_copy(const Real* histogram) {
    Real* const copy = acquire();
    std::copy_n(histogram, size_, copy);
    return copy;
  }

  /// Updates `total` for an increase of `step` times the hessian in the gradient of each row of `histogram`.
  void shift_gradients(Real* total, const Real* histogram, double step, Index feature) const {
    const Index bin_width = bin_width_;
    const Index end = get_offset(feature + 1);
    for (Index k = get_offset(feature); k < end; k += bin_width)
      total[k] += step * histogram[k + bin_width / 2];
  }

 private:
  Index get_offset(Index feature) const { return data_.get_bin_offset(feature) * bin_width_; }
  Range get_all_features() const { return {0, data_.get_feature_count()}; }
  bool has_chunk_per_panel() const { return data_.get_panel_count() >= 8; }

  Index choose_features_per_chunk() const {
    if (has_chunk_per_panel()) return data_.get_panel_features(0).size;
    const Index feature_count = data_.get_feature_count();
    const bool is_parallel =
        should_parallelize(static_cast<double>(5 * size_ * partition_.get_shard_count()));
    return is_parallel ? choose_even_chunk_size(feature_count, 4) : feature_count;
  }

  void visit_chunk(Index chunk, FeatureVisitor visit) const {
    const Range features = get_all_features().chunk(chunk, chunk_size_);
    for (Index j = features.first; j < features.end(); ++j) visit(chunk, j);
  }

  void allocate_partial_sums(Index row_count, Real* histogram) {
    const Index panel_count = data_.get_panel_count();
    const Index min_rows_per_task = 2048 * panel_count;
    partial_count_ = partition_.get_shard_count();
    while (partial_count_ > 1 &&
           (row_count < partial_count_ * min_rows_per_task || partial_count_ * panel_count > 64))
      partial_count_ /= 2;
    while (partial_sums_.size() < partial_count_) partial_sums_.push_back(acquire());
    partial_sums_[0] = histogram;
  }

  void complete_feature(Index feature, Real* sibling) const {
    const Index offset = get_offset(feature);
    const Index size = get_offset(feature + 1) - offset;
    Real* const bins = partial_sums_[0] + offset;
    for (Index k = 1; k < partial_count_; ++k)
      Vector<Real>::Map(bins, size) += Vector<Real>::Map(partial_sums_[k] + offset, size);
    Real* const sibling_bins = sibling != nullptr ? sibling + offset : nullptr;
    if (bin_width_ == 2) return run_kernel<CumulativeSumKernel<2>>(bins, sibling_bins, size / 2);
    run_kernel<CumulativeSumKernel<4>>(bins, sibling_bins, size / 4);
  }

  template <int bin_width>
  void accumulate_panel(Index node, Index partial_index, Index panel, Scratch& scratch) const {
    using Kernel = HistogramKernel<bin_width>;
    scratch.release();
    using Blocks = std::array<typename Kernel::Block, 2>;
    auto& blocks = *new (scratch.take(sizeof(Blocks) / sizeof(double), 1).data()) Blocks;
    Real* const histogram = partial_sums_[partial_index];
    const Range features = data_.get_panel_features(panel);
    std::fill(histogram + get_offset(features.first), histogram + get_offset(features.end()), 0.0);
    const Index shard_count = partition_.get_shard_count() / partial_count_;
    for (Index k = 0; k < shard_count; ++k) {
      const auto rows = partition_.get_rows(node, partial_index * shard_count + k);
      run_kernel<Kernel>(data_.get_panel(panel), derivatives_, rows.data(), std::ssize(rows), blocks.data(),
                         histogram);
    }
  }

  const BinnedData<Real>& data_;
  const RowPartition<Real>& partition_;
  Derivatives derivatives_;
  Index bin_width_;
  Index size_;        ///< The number of values in a histogram.
  Index chunk_size_;  ///< The number of features per task of `for_each_feature`.
  Scratch memory_;
  std::vector<Real*> free_histograms_;
  Index used_count_ = 0;
  SignedVector<Real*> partial_sums_;  ///< One histogram per group of shards. The first receives the total.
  Index partial_count_ = 0;
};

}  // namespace regress::detail::boosting
