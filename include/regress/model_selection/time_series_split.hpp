#pragma once

#include <optional>

#include "regress/model_selection/detail/splitter_base.hpp"

namespace regress {

struct TimeSeriesSplitOptions {
  Index n_splits = 5;
  std::optional<Index> max_train_size = {};  ///< Train on the latest rows only.
  std::optional<Index> test_size = {};       ///< By default, rows / (n_splits + 1).
  Index gap = 0;  ///< The number of rows excluded between the training and the test rows.
};

/// Tests on consecutive ranges at the end of the data, and trains only on the rows before each.
class TimeSeriesSplit : public detail::SplitterBase<TimeSeriesSplitOptions> {
 public:
  static constexpr std::string_view name = "TimeSeriesSplit";

  using SplitterBase::SplitterBase;

  Index get_n_splits() const { return options().n_splits; }

  template <class Real = double>
  detail::Folds make_folds(detail::ErrorContext context, Index rows) const {
    const auto& [count, max_train_size, test_size, gap] = options();
    detail::require_folds(context, count, rows, "rows");
    detail::require_non_negative(context, "gap", gap);
    if (max_train_size) detail::require_positive(context, "max_train_size", *max_train_size);
    if (test_size) detail::require_positive(context, "test_size", *test_size);
    const Index test_row_count = test_size.value_or(std::max<Index>(rows / (count + 1), 1));
    if (gap >= rows || test_row_count > (rows - gap - 1) / count) {
      detail::fail(context, "n_splits is ", count, ", test_size is ", test_row_count, " and gap is ", gap,
                   ", which leaves none of the ", rows, " rows to train on");
    }
    detail::Folds result{rows};
    for (Index first = rows - count * test_row_count; first < rows; first += test_row_count) {
      const Index size = std::min(first - gap, max_train_size.value_or(rows));
      result.trains.emplace_back(detail::Range{first - gap - size, size});
      result.tests.emplace_back(detail::Range{first, test_row_count});
    }
    return result;
  }
};

}  // namespace regress
