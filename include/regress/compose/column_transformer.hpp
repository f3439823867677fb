#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "regress/compose/detail/concatenation.hpp"
#include "regress/estimator/affine.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/preprocessing/detail/table_transformer.hpp"

namespace regress {

/// The treatment of the columns that no part selects.
enum class Remainder { drop, passthrough };

struct ColumnTransformerOptions {
  Remainder remainder = Remainder::drop;
};

namespace detail {

template <class... Steps>
struct ColumnTransformerState {
  Features features;
  std::tuple<Steps..., Passthrough> transformers;  ///< The last is for the remainder.
  std::vector<PartColumns> columns;                ///< For each of them.
};

/// `float` if a step has that `Scalar` and all others have it too or are `Passthrough`.
template <class... Steps>
using ConcatenatedScalar = std::conditional_t<
    (std::is_same_v<typename ScalarOf<Steps>::type, float> || ...) &&
        ((passes_through<Steps> || std::is_same_v<typename ScalarOf<Steps>::type, float>) && ...),
    float, double>;

}  // namespace detail

/// Gives each transformer its own columns, and concatenates their outputs.
/// A later table needs only the columns that are used; a single row has all columns of `fit`, in order.
template <class... Steps>
class ColumnTransformer
    : public detail::TableTransformer<"ColumnTransformer", detail::ConcatenatedScalar<Steps...>,
                                      ColumnTransformerOptions, detail::ColumnTransformerState<Steps...>> {
  using State = detail::ColumnTransformerState<Steps...>;
  using Base = detail::TableTransformer<"ColumnTransformer", detail::ConcatenatedScalar<Steps...>,
                                        ColumnTransformerOptions, State>;
  friend Base;
  friend typename Base::TransformerBase;

 public:
  using Parts = std::tuple<ColumnPart<Steps>...>;
  static constexpr std::size_t transformer_count = sizeof...(Steps);

  ColumnTransformer() = default;
  explicit ColumnTransformer(ColumnPart<Steps>... parts) : parts_(std::move(parts)...) {}
  explicit ColumnTransformer(ColumnTransformerOptions options, ColumnPart<Steps>... parts)
      : Base(options), parts_(std::move(parts)...) {}

  /// The parts as they were given, for the next `fit`.
  template <class Self>
  detail::MutableMemberResult<Self, Parts> parts(this Self&& self) {
    return self.parts_;
  }

  /// The fitted transformer of a part.
  template <std::size_t index, class Self>
  detail::MemberResult<Self, std::tuple_element_t<index, decltype(State::transformers)>> transformer(
      this Self&& self) {
    return std::get<index>(self.state("transformer").transformers);
  }

  Index n_features_out() const { return this->state("n_features_out").columns.back().outputs.end(); }

  // The remaining public members are internal.

  template <class Data, class Visitor>
  auto visit_output(const detail::PipelinePass& pass, const Data& X, const Visitor& visitor) const {
    const detail::Features& features = this->state(pass.context.method).features;
    const Table table = detail::make_prediction_table(pass.context, X, features);
    detail::Concatenation<> outputs(pass.context, table.rows());
    visit_part_outputs(pass.context, table, detail::resolve_input_names(pass.context, features),
                       [&](const auto&... part) { outputs.append(part...); });
    return visitor(*outputs.release_source([this] { return this->get_feature_names_out(); }));
  }

  Index workspace_size() const {
    Index size = n_features_out();
    for_each_part([&](const auto& step, const detail::PartColumns& columns) {
      size +=
          std::ssize(columns.inputs) + detail::get_transform_workspace_size(step, std::ssize(columns.inputs));
      // A step may return cells, or a matrix of its own, to be converted.
      size += columns.outputs.size;
    });
    return size;
  }

  std::span<const double> transform_one(std::span<const Cell> row, Workspace& workspace) const {
    const detail::ErrorContext context = this->get_context("transform_one");
    const detail::Features& features = this->state(context.method).features;
    detail::require_row_length(context, std::ssize(row), features.count);
    const std::span<double> out = workspace.numbers(n_features_out());
    for_each_part([&](const auto& step, const detail::PartColumns& columns) {
      const std::span<const double> values =
          detail::transform_part_row(context, step, features, columns, row, workspace);
      std::copy(values.begin(), values.end(), out.begin() + columns.outputs.first);
    });
    return out;
  }

  detail::Affines get_output_affines(detail::ErrorContext context, const detail::Affines& in) const {
    detail::Affines out;
    for_each_part([&](const auto& step, const detail::PartColumns& columns) {
      detail::Affines part = columns.select_inputs(in);
      if constexpr (!detail::passes_through<decltype(step)>)
        part = detail::get_step_affines(context, step, part);
      out.insert(out.end(), part.begin(), part.end());
    });
    return out;
  }

 private:
  template <class FittedState, class Visit>
  static void for_each_part(FittedState& fitted, const Visit& visit) {
    auto columns = fitted.columns.begin();
    const auto visit_next = [&](auto& step) {
      if (!columns->inputs.empty()) visit(step, *columns);
      ++columns;
    };
    std::apply([&](auto&... steps) { (visit_next(steps), ...); }, fitted.transformers);
  }

  template <class Visit>
  void for_each_part(const Visit& visit) const {
    for_each_part(this->state(), visit);
  }

  State train(detail::ErrorContext context, const Table& X, detail::Weights weights) const {
    State fitted = std::apply(
        [&](const auto&... part) {
          return State{{},
                       {part.transformer..., Passthrough{}},
                       {detail::PartColumns{detail::resolve_column_indices(context, X, part)}...}};
        },
        parts_);
    const bool keeps_remainder = this->options().remainder == Remainder::passthrough;
    fitted.columns.push_back(
        {keeps_remainder ? detail::find_unused_columns(fitted.columns, X.cols()) : Indices{}});
    for_each_part(fitted, [&](auto& step, detail::PartColumns& columns) {
      columns.outputs.size =
          detail::fit_part(context, step, X.select(context, columns.select_inputs(X.names())), weights);
    });
    for (std::size_t k = 1; k < fitted.columns.size(); ++k)
      fitted.columns[k].outputs.first = fitted.columns[k - 1].outputs.end();
    return fitted;
  }

  /// Calls `visit(output, columns, allows_missing)` for each part.
  void visit_part_outputs(
      detail::ErrorContext context, const Table& X, const Names& names_in,
      detail::FunctionRef<void(const detail::RowSource&, const detail::PartColumns&, bool)> visit) const {
    for_each_part([&](const auto& step, const detail::PartColumns& columns) {
      detail::visit_part_output(context, step, X.select(context, columns.select_inputs(names_in)),
                                [&](const detail::RowSource& output) {
                                  visit(output, columns, detail::passes_through<decltype(step)>);
                                });
    });
  }

  template <class Dense>
  void write_output(detail::ErrorContext context, const Table& X, const Names& names_in, Dense& out) const {
    visit_part_outputs(context, X, names_in,
                       [&](const auto&... part) { detail::copy_part_output(context, part..., out); });
  }

  Names get_output_names(const Names& names_in) const {
    detail::NameIndex index;
    for_each_part([&](const auto& step, const detail::PartColumns& columns) {
      for (const std::string& base_name : detail::get_part_names(step, columns, names_in)) {
        for (int occurrence = 1;
             !index.add(occurrence == 1 ? base_name : detail::concat(base_name, '#', occurrence));)
          ++occurrence;
      }
    });
    return index.names();
  }

  Parts parts_;
};

/// `make_column_transformer(on({"age"}, StandardScaler{}), on({"town"}, OneHotEncoder{}))`
template <class... Steps>
ColumnTransformer<Steps...> make_column_transformer(ColumnPart<Steps>... parts) {
  return ColumnTransformer<Steps...>(std::move(parts)...);
}

template <class... Steps>
ColumnTransformer<Steps...> make_column_transformer(ColumnTransformerOptions options,
                                                    ColumnPart<Steps>... parts) {
  return ColumnTransformer<Steps...>(options, std::move(parts)...);
}

}  // namespace regress
