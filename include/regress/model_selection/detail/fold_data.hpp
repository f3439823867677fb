#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <utility>

#include "regress/model_selection/detail/partition_moments.hpp"

namespace regress::detail {

/// A data set with its folds. It must not outlive the data. All methods are thread-safe.
///
/// For a partition, `compute_moments` of a training set merges cached moments instead of reading the rows.
template <class Real = double>
class FoldData {
 public:
  FoldData(const Dataset& data, Folds folds, Scored scored = Scored::yes)
      : data_(data), folds_(std::move(folds)) {
    require_positive_fold_weights(data_, folds_, scored);
  }

  const Dataset& data() const { return data_; }
  const Folds& folds() const { return folds_; }
  Index size() const { return folds_.size(); }

  /// `*train(k)` and `*test(k)` are data sets, valid while the result lives.
  Subset train(Index fold) const {
    if (!folds_.is_partition()) return {data_, folds_.train(fold)};
    return {data_, folds_.train(fold), [this, fold](bool centered, CrossMoments& out) {
              out = get_partition_moments(centered).train(fold);
            }};
  }

  Subset test(Index fold) const { return {data_, folds_.test(fold)}; }

  /// All rows, for the final fit.
  Subset all() const {
    return {data_, RowSet(Range{0, folds_.rows}),
            [this](bool centered, CrossMoments& out) { out = moments(centered); }};
  }

  /// The moments of all rows. The first request for moments makes a parallel pass, so call it outside a
  /// parallel loop.
  CrossMoments moments(bool centered) const {
    return folds_.is_partition() ? get_partition_moments(centered).all() : compute_moments(data_, centered);
  }

  CrossMoments test_moments(Index fold, bool centered) const {
    return folds_.is_partition() ? get_partition_moments(centered).test(fold)
                                 : compute_moments(*test(fold), centered);
  }

 private:
  const PartitionMoments<Real>& get_partition_moments(bool centered) const {
    const std::scoped_lock lock(mutex_);
    std::optional<PartitionMoments<Real>>& cached = partition_moments_[centered ? 1 : 0];
    if (!cached) cached.emplace(data_, folds_, centered);
    return *cached;
  }

  Dataset data_;
  Folds folds_;
  mutable std::mutex mutex_;
  mutable std::array<std::optional<PartitionMoments<Real>>, 2> partition_moments_;
};

}  // namespace regress::detail
