#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "regress/core/signed_index.hpp"
#include "regress/model_selection/detail/interleaved_folds.hpp"
#include "regress/statistics/moments.hpp"

namespace regress::detail {

/// The moments of every training set of a partition, from one pass over the data. They are merged from the
/// other folds, not subtracted from the total, so an outlier in the test rows causes no cancellation.
///
/// With many folds, consecutive folds share one stored group, and a fold rereads the other folds of its
/// group.
template <class Real = double>
class PartitionMoments {
 public:
  PartitionMoments(const Dataset& data, const Folds& folds, bool centered)
      : data_(data),
        folds_(folds),
        centered_(centered),
        folds_per_group_(Range{0, folds.size()}.chunk_count(get_max_group_count(data))) {
    if (folds_per_group_ == 1 && !folds.test(0).is_contiguous() && can_interleave(data.X, folds)) {
      groups_ = compute_interleaved();
      return;
    }
    for (Index group = 0; group < Range{0, folds.size()}.chunk_count(folds_per_group_); ++group)
      groups_.push_back(compute_group(group, -1));
  }

  CrossMoments train(Index fold) const {
    return merge_groups(folds_per_group_ > 1 ? compute_group(fold / folds_per_group_, fold) : make_empty(),
                        fold / folds_per_group_);
  }
  CrossMoments test(Index fold) const {
    return folds_per_group_ > 1 ? compute_moments(*Subset(data_, folds_.test(fold)), centered_)
                                : groups_[fold];
  }
  CrossMoments all() const { return merge_groups(make_empty(), -1); }

 private:
  static Index get_max_group_count(const Dataset& data) {
    constexpr Index max_element_count = Index{1} << 27;
    return std::clamp<Index>(max_element_count / data.X.cols() / data.X.cols(), 2, 32);
  }

  CrossMoments make_empty() const { return make_empty_moments(data_.X.cols(), data_.Y.cols()); }

  CrossMoments compute_group(Index group, Index skipped_fold) const {
    const Range members = Range{0, folds_.size()}.chunk(group, folds_per_group_);
    RowSet rows;
    for (Index fold = members.first; fold < members.end(); ++fold) {
      const RowSet& test = folds_.test(fold);
      if (fold != skipped_fold)
        test.for_each_run({0, test.size()}, [&](Index, Range run) { rows.append(run); });
    }
    return rows.size() == 0 ? make_empty() : compute_moments(*Subset(data_, std::move(rows)), centered_);
  }

  SignedVector<CrossMoments> compute_interleaved() const {
    using Groups = SignedVector<CrossMoments>;
    const InterleavedFolds<> pass(data_, folds_);
    const auto compute_chunk = [&](Index chunk, Scratch& scratch) {
      Groups groups(folds_.tests.size(), make_empty());
      pass.for_each_tile(chunk, scratch, [&](Index fold, Range rows) {
        add_tile(groups[fold], *pass.test(fold), rows, centered_, scratch, false);
      });
      return groups;
    };
    return parallel_reduce(pass.chunk_count(), true, compute_chunk, [](Groups& total, const Groups& next) {
      for (Index fold = 0; fold < total.size(); ++fold) merge(total[fold], next[fold]);
    });
  }

  CrossMoments merge_groups(CrossMoments sum, Index skipped_group) const {
    for (Index group = 0; group < groups_.size(); ++group) {
      if (group != skipped_group) merge(sum, groups_[group]);
    }
    return sum;
  }

  Dataset data_;
  const Folds& folds_;
  bool centered_;
  Index folds_per_group_;
  SignedVector<CrossMoments> groups_;
};

}  // namespace regress::detail
