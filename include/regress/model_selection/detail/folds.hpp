#pragma once

#include <utility>
#include <vector>

#include "regress/core/option_checks.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/data/dataset.hpp"
#include "regress/data/row_set.hpp"
#include "regress/model_selection/split.hpp"

namespace regress::detail {

/// The folds of one data set.
struct Folds {
  Index rows = 0;
  SignedVector<RowSet> tests = {};

  /// Empty for a partition: then each test set is ascending, each row is in exactly one, and a fold trains on
  /// the complement.
  SignedVector<RowSet> trains = {};

  Index size() const { return tests.size(); }
  bool is_partition() const { return trains.empty(); }
  const RowSet& test(Index fold) const { return tests[fold]; }
  RowSet train(Index fold) const { return is_partition() ? test(fold).complement(rows) : trains[fold]; }
  Index train_size(Index fold) const {
    return is_partition() ? rows - test(fold).size() : trains[fold].size();
  }

  template <class Real = double>
  std::vector<Split> to_splits(ErrorContext context) const {
    check_allocation_size(context, "the row indices of the splits", size(), rows);
    std::vector<Split> splits;

    for (Index k = 0; k < size(); ++k) splits.push_back({train(k).indices(), test(k).indices()});
    return splits;
  }
};

/// The partition into `count` folds in which row i is tested in fold `fold_indices[i]`.
template <class Real = double>
Folds make_partition(IndexSpan fold_indices, Index count) {
  Folds folds{fold_indices.size(), SignedVector<RowSet>(count)};
  for (Index i = 0; i < folds.rows; ++i) folds.tests[fold_indices[i]].append({i, 1});
  return folds;
}

/// The `k`th of `count` ranges that cover [0, total). Their sizes differ by at most 1, and the larger come
/// first.
inline Range get_balanced_chunk(Index total, Index count, Index k) {
  return {k * (total / count) + std::min(k, total % count), total / count + (k < total % count ? 1 : 0)};
}

/// Throws unless `n_splits` folds can be formed from `item_count` rows or groups.
inline void require_folds(ErrorContext context, Index n_splits, Index item_count,
                          std::string_view item_name) {
  require_option(context, "n_splits", n_splits, n_splits >= 2, "at least 2");
  if (n_splits > item_count)
    fail(context, "n_splits is ", n_splits, " but the number of ", item_name, " is ", item_count,
         "; every fold needs at least one");
}

/// Validates a user's list of splits, and converts it.
template <class Real = double>
Folds make_custom_folds(ErrorContext context, const std::vector<Split>& splits, Index rows) {
  if (splits.empty()) fail(context, "cv has no folds; it needs at least one");
  Folds folds{rows};
  const auto validate = [&](const Indices& indices, std::string_view role) {
    if (indices.empty())
      fail(context, "fold ", folds.size(), " of cv has no ", role, " rows; it needs at least one");
    for (const Index row : indices) {
      if (row < 0 || row >= rows) {
        fail(context, "fold ", folds.size(), " of cv has the ", role, " row ", row, " but X has ", rows,
             " rows");
      }
    }
    return RowSet(indices);
  };
  for (const Split& split : splits) {
    folds.trains.push_back(validate(split.train, "training"));
    folds.tests.push_back(validate(split.test, "test"));
  }
  return folds;
}

inline void require_disjoint_tests(ErrorContext context, const Folds& folds) {
  if (folds.is_partition()) return;
  SignedVector<Index> counts(folds.rows);
  for (const RowSet& test : folds.tests) test.for_each([&](Index, Index row) { ++counts[row]; });
  for (Index row = 0; row < folds.rows; ++row) {
    if (counts[row] > 1) {
      fail(context, "cv tests row ", row, " in ", counts[row],
           " folds, but must test each row in at most one");
    }
  }
}

enum class Scored { no, yes };

/// Throws if the training rows of a fold have zero total weight, or the test rows do and `scored` is `yes`.
template <class Real = double>
void require_positive_fold_weights(const Dataset& data, const Folds& folds, Scored scored = Scored::yes) {
  if (!data.weights) return;
  const auto count_positive_weights = [&](const RowSet& rows) {
    Index count = 0;
    rows.for_each([&](Index, Index row) { count += data.weights[row] > 0 ? 1 : 0; });
    return count;
  };
  const Index all = count_positive_weights(RowSet(Range{0, folds.rows}));
  for (Index k = 0; k < folds.size(); ++k) {
    const Index test = count_positive_weights(folds.test(k));
    const Index train = folds.is_partition() ? all - test : count_positive_weights(folds.train(k));
    if (train == 0 || (test == 0 && scored == Scored::yes)) {
      fail(data.context, "sample_weight is all zeros in the ", train == 0 ? "training" : "test",
           " rows of fold ", k, "; every fold needs a positive weight");
    }
  }
}

}  // namespace regress::detail
