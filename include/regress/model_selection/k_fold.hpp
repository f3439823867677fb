#pragma once

#include "regress/core/random.hpp"
#include "regress/core/seed.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/model_selection/detail/splitter_base.hpp"

namespace regress {

struct KFoldOptions {
  Index n_splits = 5;
  bool shuffle = false;
  Seed random_state = 0;
};

namespace detail {

/// The fold index of each of `count` items, for folds of nearly equal size, consecutive or shuffled.
template <class Real = double>
Indices assign_folds(Index count, const KFoldOptions& options) {
  const Indices order = options.shuffle ? Random(options.random_state).permutation(count) : Indices();
  SignedVector<Index> fold_indices(count);
  for (Index k = 0; k < options.n_splits; ++k) {
    const Range items = get_balanced_chunk(count, options.n_splits, k);
    for (Index i = items.first; i < items.end(); ++i)
      fold_indices[options.shuffle ? IndexSpan(order)[i] : i] = k;
  }
  return fold_indices;
}

}  // namespace detail

/// Partitions the rows into `n_splits` folds of nearly equal size, and tests on each in turn. For the same
/// seed, the folds equal scikit-learn's.
class KFold : public detail::SplitterBase<KFoldOptions> {
 public:
  static constexpr std::string_view name = "KFold";

  using SplitterBase::SplitterBase;

  Index get_n_splits() const { return options().n_splits; }

  template <class Real = double>
  detail::Folds make_folds(detail::ErrorContext context, Index rows) const {
    const Index count = options().n_splits;
    detail::require_folds(context, count, rows, "rows");
    if (options().shuffle) return detail::make_partition(detail::assign_folds(rows, options()), count);
    detail::Folds consecutive{rows};
    for (Index k = 0; k < count; ++k)
      consecutive.tests.emplace_back(detail::get_balanced_chunk(rows, count, k));
    return consecutive;
  }
};

}  // namespace regress
