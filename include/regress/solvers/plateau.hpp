#pragma once

#include <algorithm>
#include <limits>

#include "regress/core/types.hpp"

namespace regress::detail {

/// Tracks a cost per epoch, for early stopping when it no longer decreases.
class Plateau {
 public:
  explicit Plateau(double tol) : tol_(tol) {}

  /// Records the cost of an epoch, and returns whether it is the lowest so far.
  bool record(double cost) {
    stalled_epoch_count_ = cost < best_cost_ - tol_ ? 0 : stalled_epoch_count_ + 1;
    const bool is_best = cost < best_cost_;
    best_cost_ = std::min(best_cost_, cost);
    return is_best;
  }

  /// The number of epochs since the cost last improved on its minimum by more than `tol`.
  Index length() const { return stalled_epoch_count_; }
  void restart() { stalled_epoch_count_ = 0; }

 private:
  double tol_;
  double best_cost_ = std::numeric_limits<double>::max();
  Index stalled_epoch_count_ = 0;
};

}  // namespace regress::detail
