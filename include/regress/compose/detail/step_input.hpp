#pragma once

#include <string_view>

#include "regress/core/concepts.hpp"
#include "regress/data/input.hpp"
#include "regress/table/detail/zero_source.hpp"

namespace regress::detail {

/// A user's `X` in the form that `Step` accepts: a `RowSource`, or a `Table` that may hold text. It must not
/// outlive `X`.
template <class Step, class Data>
class StepInput : public Input {
 public:
  using Input::Input;

  /// A source with the shape and the column names of `X`.
  const RowSource& schema() const { return **this; }
};

template <ReadsTables Step, NamedColumns Data>
class StepInput<Step, Data> {
 public:
  StepInput(ErrorContext context, std::string_view name, const Data& table)
      : table_(table), schema_(table.rows(), std::ssize(table.names()), table.names()) {
    [[maybe_unused]] const Input validated_schema(context, name, schema_);
  }

  /// The step itself finds the columns that it was fitted on.
  StepInput(ErrorContext context, const Data& table, const Features& /*fitted*/)
      : StepInput(context, "X", table) {}

  const Data& operator*() const { return table_; }
  const RowSource& schema() const { return schema_; }

 private:
  const Data& table_;
  ZeroSource schema_;
};

/// The columns of `X` that `step` was fitted on.
template <class Step>
Features get_used_features([[maybe_unused]] const Step& step, [[maybe_unused]] const RowSource& X) {
  if constexpr (ReadsRowSources<Step>) {
    return step.state().features;
  } else {
    return get_features(X);
  }
}

}  // namespace regress::detail
