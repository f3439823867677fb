#pragma once

#include <cstdint>
#include <vector>

#include "regress/data/dataset.hpp"
#include "regress/inference/detail/factors.hpp"

namespace regress::detail::fixed_effects {

/// A row that the effect of its level of factor `factor_index` fits exactly.
struct Singleton {
  Index row;
  Index factor_index;
};

/// Finds the rows that carry no information on the slopes: the only observation of a level, and in a Poisson
/// model all rows of a level whose counts are 0. Removing one row can create another singleton, so a work
/// list runs until none is left (Correia, 2015), in time linear in the rows. Rows of weight 0 are ignored.
template <class Real = double>
class SingletonFinder {
 public:
  /// `counts` is the y of a Poisson model, or null.
  SingletonFinder(const std::vector<Factor>& factors, Index row_count, Weights weights, bool are_frequencies,
                  const double* counts)
      : factors_(factors),
        row_count_(row_count),
        weights_(weights),
        are_frequencies_(are_frequencies && weights),
        counts_(counts),
        totals_(factors_.size()) {
    parallel_for(factors_.size(), should_parallelize(static_cast<double>(row_count)), [&](Index k) {
      totals_[k].resize(static_cast<std::size_t>(factors_[k].level_count));
      for (Index row = 0; row < row_count_; ++row) add_row(k, row, 1);
    });
  }

  /// The singletons, in the order of their removal.
  std::vector<Singleton> find_all() {
    std::vector<Level> pending;
    for (Index k = 0; k < factors_.size(); ++k) {
      for (Index code = 0; code < factors_[k].level_count; ++code) {
        if (is_removable({k, code})) pending.push_back({k, code});
      }
    }
    if (pending.empty()) return {};

    SignedVector<LevelLists<std::int32_t>> sorted(factors_.size());
    SignedVector<char> is_removed(row_count_);
    std::vector<Singleton> singletons;
    while (!pending.empty()) {
      const Level level = pending.back();
      pending.pop_back();
      if (!is_removable(level)) continue;
      LevelLists<std::int32_t>& groups = sorted[level.factor_index];
      if (groups.starts.empty())
        groups =
            sort_by_level(factors_[level.factor_index], row_count_, [](std::int32_t row) { return row; });
      for (Index i = groups.starts[level.code]; i < groups.starts[level.code + 1]; ++i) {
        const Index row = groups.values[i];
        if (is_removed[row] != 0 || weights_[row] == 0) continue;
        is_removed[row] = 1;
        singletons.push_back({row, level.factor_index});
        for (Index k = 0; k < factors_.size(); ++k) {
          add_row(k, row, -1);
          if (const Level other{k, factors_[k].codes[row]}; is_removable(other)) pending.push_back(other);
        }
      }
    }
    return singletons;
  }

 private:
  struct Level {
    Index factor_index;
    Index code;
  };

  struct Totals {
    std::uint32_t observations = 0;  ///< A repeated row counts as 2.
    std::uint32_t nonzero_rows = 0;
  };

  /// `sign` is 1 or -1.
  void add_row(Index factor_index, Index row, int sign) {
    if (weights_[row] == 0) return;
    Totals& totals = totals_[factor_index][factors_[factor_index].codes[row]];
    totals.observations +=
        static_cast<std::uint32_t>(are_frequencies_ && weights_[row] > 1 ? 2 * sign : sign);
    totals.nonzero_rows += static_cast<std::uint32_t>(counts_ == nullptr || counts_[row] != 0 ? sign : 0);
  }

  bool is_removable(Level level) const {
    const Totals& totals = totals_[level.factor_index][level.code];
    return totals.observations == 1 || (totals.observations > 0 && totals.nonzero_rows == 0);
  }

  SignedSpan<const Factor> factors_;
  Index row_count_;
  Weights weights_;
  bool are_frequencies_;
  const double* counts_;
  SignedVector<SignedVector<Totals>> totals_;
};

}  // namespace regress::detail::fixed_effects
