#pragma once

#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

#include "regress/core/member_result.hpp"
#include "regress/data/take_rows.hpp"
#include "regress/model_selection/detail/folds.hpp"

namespace regress::detail {

/// The common interface of the splitters. The derived class has `name` and `Folds folds(ErrorContext, Index
/// rows) const`.
template <class OptionsType>
class SplitterBase {
 public:
  using Options = OptionsType;

  SplitterBase() = default;
  explicit SplitterBase(Options options) : options_(std::move(options)) {}

  /// From the number of folds. The default template argument disambiguates `KFold({5})`, which GCC could also
  /// parse as a copy; the deleted overload keeps `KFold({})` from meaning 0 folds.
  template <std::integral Count = Index>
  explicit SplitterBase(Count n_splits) : options_{.n_splits = static_cast<Index>(n_splits)} {}
  SplitterBase(std::nullptr_t) = delete;

  template <class Self>
  MemberResult<Self, Options> options(this Self&& self) {
    return self.options_;
  }

  /// The training and test rows of each fold of `n` rows.
  std::vector<Split> split(this const auto& self, Index n) {
    const ErrorContext context{self.name, "split"};
    return self.make_folds(context, n).to_splits(context);
  }

  /// The same for the rows of a matrix, a `Table` or a range.
  template <HasRows Data>
  std::vector<Split> split(this const auto& self, const Data& X) {
    return self.split(count_rows(X));
  }

 private:
  Options options_ = {};
};

}  // namespace regress::detail
