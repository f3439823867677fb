#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "regress/core/seed.hpp"
#include "regress/core/signed_index.hpp"
#include "regress/model_selection/k_fold.hpp"
#include "regress/table/detail/cell_value.hpp"

namespace regress {

/// The group of each row, from a vector of numbers or strings.
class Groups {
 public:
  Groups() = default;

  template <class Label = double>
  Groups(std::initializer_list<double> labels) {
    encode<Label>(labels);
  }

  template <class Label = std::string_view>
  Groups(std::initializer_list<std::string_view> labels) {
    encode<Label>(labels);
  }

  template <class Labels>
    requires detail::EigenDense<Labels> || detail::NumberRange<Labels>
  Groups(const Labels& labels) {
    if constexpr (detail::EigenDense<Labels>) {
      if (labels.rows() != 1 && labels.cols() != 1) {
        detail::fail({"GroupKFold"}, "groups is ", labels.rows(), " x ", labels.cols(),
                     " but must be a vector");
      }
      encode<typename Labels::Scalar>(labels.eval().reshaped());
    } else {
      encode<std::remove_cvref_t<decltype(*std::data(labels))>>(labels);
    }
  }

  template <class Label = std::string_view>
  Groups(const Names& labels) {
    encode<Label>(labels);
  }

  /// For each row, the rank of its label among the distinct ones.
  const Indices& codes() const { return codes_; }

 private:
  template <class Label, class Labels>
  void encode(const Labels& labels) {
    std::vector<Label> distinct(std::begin(labels), std::end(labels));
    if constexpr (std::is_floating_point_v<Label>) {
      for (std::size_t i = 0; i < distinct.size(); ++i) {
        if (detail::is_nan(static_cast<double>(distinct[i]))) {
          detail::fail({"GroupKFold"}, "groups(", i, ") is NaN; every row needs a group");
        }
        if (detail::is_ambiguous_integer(static_cast<double>(distinct[i]))) {
          detail::fail({"GroupKFold"}, "groups(", i, ") is ", distinct[i],
                       ", and floating-point numbers of that magnitude merge distinct identifiers; pass "
                       "integers or text, such as Table::text(name)");
        }
      }
    }
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    for (const Label label : labels) {
      codes_.push_back(std::ranges::lower_bound(distinct, label) - distinct.begin());
    }
  }

  Indices codes_;
};

struct GroupKFoldOptions {
  Index n_splits = 5;
  bool shuffle = false;  ///< Assign the groups at random, instead of balancing the row counts.
  Seed random_state = 0;
  Groups groups = {};
};

/// Folds in which no group has both training and test rows. Groups are assigned in descending order of size,
/// each to the fold with the fewest rows.
class GroupKFold : public detail::SplitterBase<GroupKFoldOptions> {
 public:
  static constexpr std::string_view name = "GroupKFold";

  using SplitterBase::SplitterBase;
  GroupKFold() = default;

  template <std::convertible_to<Groups> Labels>
  explicit GroupKFold(const Labels& groups, const GroupKFoldOptions& options = {})
      : GroupKFold(options, Groups(groups)) {}

  GroupKFold(const GroupKFoldOptions& options, Groups groups)
      : SplitterBase(Options{options.n_splits, options.shuffle, options.random_state, std::move(groups)}) {}

  Index get_n_splits() const { return options().n_splits; }

  template <class Real = double>
  std::vector<Split> split(Index n) const {
    return SplitterBase::split(n);
  }

  /// The folds for `groups` instead of those in the options.
  template <class Real = double>
  std::vector<Split> split(const Groups& groups) const {
    return split(std::ssize(groups.codes()), groups);
  }

  template <class Real = double>
  std::vector<Split> split(Index n, const Groups& groups) const {
    return GroupKFold(options(), groups).split(n);
  }

  template <class Real = double>
  detail::Folds make_folds(detail::ErrorContext context, Index rows) const {
    const auto& [count, shuffle, random_state, groups] = options();
    if (std::ssize(groups.codes()) != rows) {
      detail::fail(context, "groups has ", groups.codes().size(), " labels but there are ", rows,
                   " rows; give each row a group, as in GroupKFold({.n_splits = 5}, groups)");
    }
    Indices sizes;
    for (const Index group : groups.codes()) {
      sizes.resize(std::max(sizes.size(), static_cast<std::size_t>(group + 1)));
      ++detail::SignedSpan(sizes)[group];
    }
    detail::require_folds(context, count, std::ssize(sizes), "groups");
    const Indices group_folds = shuffle
                                    ? detail::assign_folds(std::ssize(sizes), {count, shuffle, random_state})
                                    : assign_balanced_folds(sizes, count);
    Indices fold_indices = groups.codes();
    for (Index& value : fold_indices) value = detail::IndexSpan(group_folds)[value];
    return detail::make_partition(fold_indices, count);
  }

 private:
  template <class Size>
  static Indices assign_balanced_folds(const std::vector<Size>& sizes, Index count) {
    std::vector<std::pair<Size, std::size_t>> sorted_groups;
    for (std::size_t group = 0; group < sizes.size(); ++group)
      sorted_groups.emplace_back(sizes[group], group);
    std::sort(sorted_groups.rbegin(), sorted_groups.rend());
    Indices fold_sizes(static_cast<std::size_t>(count));
    Indices fold_indices(sizes.size());
    for (const auto& [size, group] : sorted_groups) {
      const auto smallest_fold = std::min_element(fold_sizes.begin(), fold_sizes.end());
      *smallest_fold += size;
      fold_indices[group] = smallest_fold - fold_sizes.begin();
    }
    return fold_indices;
  }
};

}  // namespace regress
