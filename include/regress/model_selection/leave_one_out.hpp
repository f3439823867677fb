#pragma once

#include "regress/model_selection/k_fold.hpp"

namespace regress {

struct LeaveOneOutOptions {};

/// Tests on each row in turn, and trains on all the others.
class LeaveOneOut : public detail::SplitterBase<LeaveOneOutOptions> {
 public:
  static constexpr std::string_view name = "LeaveOneOut";

  LeaveOneOut() = default;
  explicit LeaveOneOut(LeaveOneOutOptions options) : SplitterBase(options) {}

  static Index get_n_splits(Index n) { return n; }

  template <class Real = double>
  static detail::Folds make_folds(detail::ErrorContext context, Index rows) {
    if (rows < 2)
      detail::fail(context, "the number of rows is ", rows, " but leaving one out needs at least 2");
    return KFold(rows).make_folds(context, rows);
  }
};

}  // namespace regress
