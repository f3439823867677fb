#pragma once

#include <string>
#include <variant>

#include "regress/model_selection/cv.hpp"
#include "regress/serialize/detail/values.hpp"

namespace regress::detail::files {

inline void describe_fields(Archive& /*archive*/, LeaveOneOutOptions& /*options*/) {}

template <class Options>
void describe_shuffled_fold(Archive& archive, Options& options) {
  archive.field("n_splits", options.n_splits);
  archive.field("shuffle", options.shuffle);
  archive.field("random_state", options.random_state);
}

inline void describe_fields(Archive& archive, KFoldOptions& options) {
  describe_shuffled_fold(archive, options);
}

inline void describe_fields(Archive& archive, GroupKFoldOptions& options) {
  describe_shuffled_fold(archive, options);
  Indices groups = options.groups.codes();
  archive.field("groups", groups);
  options.groups = Groups(groups);
}

inline void describe_fields(Archive& archive, TimeSeriesSplitOptions& options) {
  archive.field("n_splits", options.n_splits);
  archive.field("max_train_size", options.max_train_size);
  archive.field("test_size", options.test_size);
  archive.field("gap", options.gap);
}

template <class Kind>
void describe_splitter(Archive& archive, Cv& cv) {
  const Kind* const saved = std::get_if<Kind>(&cv.choice());
  auto options = saved != nullptr ? saved->options() : typename Kind::Options{};
  describe_fields(archive, options);
  cv = Kind(std::move(options));
}

/// Replaces a user's splitter or list of splits, so that the next `fit` cannot silently use others.
struct UnsavedSplitter {
  [[noreturn]] static std::vector<Split> split(Index /*rows*/) {
    detail::fail({"Cv"}, "the model's file did not hold its custom splits; set the option cv before fitting");
  }
};

inline void describe_fields(Archive& archive, Cv& cv) {
  enum class Kind { k_fold, leave_one_out, time_series, groups, custom };  // As in `Cv::Choice`.
  static_assert(std::variant_size_v<Cv::Choice> == 5);
  auto kind = static_cast<Kind>(cv.choice().index());
  archive.custom_field("type", [&] {
    archive.enumeration(kind, {{Kind::k_fold, KFold::name},
                               {Kind::leave_one_out, LeaveOneOut::name},
                               {Kind::time_series, TimeSeriesSplit::name},
                               {Kind::groups, GroupKFold::name},
                               {Kind::custom, "custom"}});
  });
  if (kind == Kind::k_fold) describe_splitter<KFold>(archive, cv);
  if (kind == Kind::leave_one_out) describe_splitter<LeaveOneOut>(archive, cv);
  if (kind == Kind::time_series) describe_splitter<TimeSeriesSplit>(archive, cv);
  if (kind == Kind::groups) describe_splitter<GroupKFold>(archive, cv);
  if (kind == Kind::custom) cv = UnsavedSplitter{};
}

}  // namespace regress::detail::files
