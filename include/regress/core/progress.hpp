#pragma once

#include <functional>
#include <mutex>
#include <string_view>

#include "regress/core/error.hpp"
#include "regress/core/types.hpp"

namespace regress {

/// The progress of a fit: `done` of at most `total` steps (trees, folds, alphas or epochs).
struct Progress {
  std::string_view task = {};
  Index done = 0;
  Index total = 0;
};

/// Returns false to cancel: the fit then throws `Cancelled`. It may be called from any thread, but never
/// from two at once.
using ProgressCallback = std::function<bool(const Progress&)>;

namespace detail {

/// Counts the completed steps of one fit. It is thread-safe.
class ProgressReporter {
 public:
  ProgressReporter(ErrorContext context, const ProgressCallback& callback, Index total)
      : context_(context), callback_(callback), progress_{context.owner, 0, total} {}

  void advance(Index steps = 1) {
    if (!callback_) return;
    const std::scoped_lock lock(mutex_);
    if (!is_cancelled_) {
      progress_.done += steps;
      is_cancelled_ = !callback_(progress_);
    }
    if (is_cancelled_)
      fail<Cancelled>(context_, "cancelled after ", progress_.done, " of ", progress_.total, " steps");
  }

  /// Reports completion for a fit that needed fewer than `total` steps.
  void finish() {
    if (progress_.done < progress_.total) advance(progress_.total - progress_.done);
  }

 private:
  ErrorContext context_;
  const ProgressCallback& callback_;
  Progress progress_;
  bool is_cancelled_ = false;
  std::mutex mutex_;
};

}  // namespace detail
}  // namespace regress
