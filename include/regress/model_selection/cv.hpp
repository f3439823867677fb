#pragma once

#include <concepts>
#include <functional>
#include <utility>
#include <variant>
#include <vector>

#include "regress/model_selection/group_k_fold.hpp"
#include "regress/model_selection/k_fold.hpp"
#include "regress/model_selection/leave_one_out.hpp"
#include "regress/model_selection/time_series_split.hpp"

namespace regress {

/// The type of a `cv` argument or option: a number of folds, any `Splitter`, or a list of splits.
class Cv {
 public:
  using Custom = std::function<std::vector<Split>(Index)>;
  using Choice = std::variant<KFold, LeaveOneOut, TimeSeriesSplit, GroupKFold, Custom>;

  /// Five consecutive folds.
  Cv() = default;

  Cv(std::integral auto n_splits) : choice_(KFold(n_splits)) {}

  template <class Real = double>
  Cv(std::vector<Split> splits) : choice_(Custom([splits = std::move(splits)](Index) { return splits; })) {}

  template <class SplitterType>
    requires(!std::same_as<SplitterType, Cv> && Splitter<SplitterType>)
  Cv(SplitterType splitter) {
    if constexpr (std::is_constructible_v<Choice, std::in_place_type_t<SplitterType>, SplitterType>) {
      choice_ = std::move(splitter);
    } else {
      choice_ = Custom([splitter = std::move(splitter)](Index n) {
        std::vector<Split> splits;
        for (const auto& split : splitter.split(n)) splits.push_back({split.train, split.test});
        return splits;
      });
    }
  }

  const Choice& choice() const { return choice_; }
  bool is_leave_one_out() const { return std::holds_alternative<LeaveOneOut>(choice_); }

  template <class Real = double>
  std::vector<Split> split(Index n) const {
    return make_folds({"Cv", "split"}, n).to_splits({"Cv", "split"});
  }

  template <class Real = double>
  detail::Folds make_folds(detail::ErrorContext context, Index rows) const {
    const auto make_for = [&]<class Alternative>(const Alternative& splitter) {
      if constexpr (std::same_as<Alternative, Custom>) {
        return detail::make_custom_folds(context, splitter(rows), rows);
      } else {
        return splitter.make_folds(context, rows);
      }
    };
    return std::visit<detail::Folds>(make_for, choice_);
  }

 private:
  Choice choice_;
};

}  // namespace regress
