#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "regress/compose/detail/step_input.hpp"
#include "regress/compose/detail/step_sources.hpp"
#include "regress/estimator/estimator_calls.hpp"
#include "regress/estimator/pipeline_pass.hpp"

// Runs the steps of a pipeline. A step's output lives on the stack while the later steps run, so each
// function takes the continuation `visitor(output)` and returns its result.
namespace regress::detail {

inline Index count_columns(const RowSource& X) { return X.cols(); }
Index count_columns(const NamedColumns auto& table) { return std::ssize(table.names()); }

/// Throws if the `output` of a row-wise step for `X` is not finite.
template <class Real = double>
REGRESS_COLD void require_finite_step_output(ErrorContext context, const RowSource& X,
                                             const RowSource& output) {
  if (output.sparse() != nullptr) return require_finite(context, "X", X);
  for_each_tile(output, [&](Range rows, const ConstTile& tile) {
    require_finite_output(context, X, rows.first, tile);
  });
}

#ifdef REGRESS_COMPILED
extern template void require_finite_step_output(ErrorContext, const RowSource&, const RowSource&);
#endif

template <class Step, class Visitor>
auto visit_rowwise_output(const PipelinePass& pass, const Step& step, const RowSource& X,
                          const Visitor& visitor) {
  if constexpr (ReadsRowSources<Step>) {
    [[maybe_unused]] const Input validated_input(pass.context, X, step.state(pass.context.method).features);
  }
  TransformedSource<Step> output(step, X);
  // Solvers read wide data by columns, and each column would recompute the complete output.
  if (pass.is_fitting && output.cols() > output.rows() && output.sparse() == nullptr)
    output.materialize(pass.context);
  try {
    return visitor(static_cast<const RowSource&>(output));
  } catch (const InvalidArgument&) {
    // A later step's error refers to transformed columns, so report a non-finite value in terms of `X`.
    require_finite_step_output(pass.context, X, output);
    throw;
  }
}

template <class Step, class Data, class Visitor>
auto visit_materialized_output(const PipelinePass& pass, const Step& step, const Data& X,
                               const Visitor& visitor) {
  const auto require_same_row_count = [&](Index rows) {
    if (rows != X.rows()) {
      fail(pass.context, "a step turned ", X.rows(), " rows into ", rows, "; transform must keep every row");
    }
  };
  const auto& argument = adapt_input<Step>(pass.context, X);
  const auto& result = step.transform(argument);
  if constexpr (NamedColumns<std::decay_t<decltype(result)>>) {
    require_same_row_count(result.rows());
    return visitor(result);
  } else {
    const Input values(pass.context, "the transformed X", result);
    require_same_row_count(values->rows());
    const NamedSource output(*values, [&] { return find_output_names(step, X, values->cols()); });
    return visitor(static_cast<const RowSource&>(output));
  }
}

/// Calls `visitor` on the output of the fitted `step` for `X`.
template <class Step, class Data, class Visitor>
auto visit_output(const PipelinePass& pass, const Step& step, const Data& X, const Visitor& visitor) {
  if constexpr (requires { step.visit_output(pass, X, visitor); }) {
    return step.visit_output(pass, X, visitor);
  } else if constexpr (NamedColumns<Data>) {
    return visit_materialized_output(pass, step, X, visitor);
  } else if constexpr (RowwiseTransformer<Step>) {
    return visit_rowwise_output(pass, step, X, visitor);
  } else {
    return visit_materialized_output(pass, step, X, visitor);
  }
}

/// Calls `visitor` on the output of steps [`first`, `end`) for `X`. If `Steps` is not const, each step is
/// fitted first.
template <std::size_t first, std::size_t end, class Steps, class Data, class Visitor>
auto run_steps(const PipelinePass& pass, Steps& steps, const Data& X, const Visitor& visitor) {
  if constexpr (first == end) {
    return visitor(X);
  } else if constexpr (NamedColumns<Data> && !ReadsTables<std::tuple_element_t<first, Steps>>) {
    return run_steps<first, end>(pass, steps, *Input(pass.context, "X", X), visitor);
  } else {
    auto& step = std::get<first>(steps);
    if constexpr (!std::is_const_v<Steps>) fit_transformer(pass.context, step, X, pass.weights);
    return visit_output(pass, step, X, [&](const auto& output) {
      if constexpr (!std::is_const_v<Steps>) pass.column_counts->push_back(count_columns(output));
      return run_steps<first + 1, end>(pass, steps, output, visitor);
    });
  }
}

/// `function(step, value)` for steps [`first`, `end`), each applied to the previous result.
template <std::size_t first, std::size_t end, class Steps, class Value, class Function>
auto fold_steps(const Steps& steps, const Value& value, const Function& function) {
  if constexpr (first + 1 < end) {
    return fold_steps<first + 1, end>(steps, function(std::get<first>(steps), value), function);
  } else if constexpr (first < end) {
    return function(std::get<first>(steps), value);
  } else {
    return value;
  }
}

}  // namespace regress::detail
