#pragma once

// Nodes that hold other nodes. Each does the arithmetic of its class in compose/, and so gives the same bits.
// Their options serve only `fit`, and are skipped.

#include <algorithm>
#include <vector>

#include "regress/compose/detail/concatenation.hpp"
#include "regress/serialize/detail/any_node.hpp"
#include "regress/table/detail/as_table.hpp"

namespace regress::detail::files {

template <class Part>
class PipelineNode final : public Node {
 public:
  static constexpr std::string_view name = "Pipeline";

  explicit PipelineNode(Archive& archive) {
    constexpr Index max_depth = 200;
    is_float = describe_scalar(archive, false);
    Indices column_counts;
    schema = describe_steps(archive, steps_, column_counts);
    for (const Part& step : steps_) {
      workspace_size += step->workspace_size;
      depth += step->depth;
    }
    archive.require(depth <= max_depth, "steps", " chains ", depth, " models; the limit is ", max_depth);
  }

  void transform(ErrorContext context, AnyData X, RowsVisitor visitor) const override {
    transform_to_last_step(context, 0, X,
                           [&](AnyData last) { steps_.back()->transform(context, last, visitor); });
  }

  Mat predict(ErrorContext context, AnyData X) const override {
    Mat prediction;
    transform_to_last_step(context, 0, X,
                           [&](AnyData last) { prediction = steps_.back()->predict(context, last); });
    return prediction;
  }

  std::span<const double> transform_one(ErrorContext context, AnyRowView row,
                                        Workspace& workspace) const override {
    return steps_.back()->transform_one(context, transform_row_to_last_step(context, row, workspace),
                                        workspace);
  }

  double predict_one(ErrorContext context, AnyRowView row, Workspace& workspace) const override {
    return steps_.back()->predict_one(context, transform_row_to_last_step(context, row, workspace),
                                      workspace);
  }

 private:
  /// Calls `visitor` on the input of the last step.
  void transform_to_last_step(ErrorContext context, std::size_t first, AnyData X,
                              FunctionRef<void(AnyData)> visitor) const {
    if (first + 1 == steps_.size()) return visitor(X);
    steps_[first]->transform(context, X, [&](const RowSource& output) {
      transform_to_last_step(context, first + 1, {.numbers = &output}, visitor);
    });
  }

  AnyRowView transform_row_to_last_step(ErrorContext context, AnyRowView row, Workspace& workspace) const {
    for (std::size_t k = 0; k + 1 < steps_.size(); ++k)
      row = {.numbers = steps_[k]->transform_one(context, row, workspace)};
    return row;
  }

  std::vector<Part> steps_;
};

/// What the other composites share: children that run one after the other.
struct WrapperNode : Node {
  explicit WrapperNode(Archive& archive) {
    is_float = describe_scalar(archive, false);
    archive.ignore("options");
  }

  void add_child(const AnyPart& part) {
    if (!part.node) return;
    workspace_size += part->workspace_size;
    depth = std::max(depth, part->depth + 1);
  }
};

template <class Part>
class ColumnsNode final : public WrapperNode {
 public:
  static constexpr std::string_view name = "ColumnTransformer";

  explicit ColumnsNode(Archive& archive) : WrapperNode(archive) {
    Features features;
    describe_fitted_object(archive,
                           [&] { schema = describe_transformers(archive, features, steps_, columns_); });
    workspace_size = features.count + schema.outputs;
    for (const Part& step : steps_) add_child(step);
    for (const PartColumns& part : columns_) workspace_size += std::ssize(part.inputs);
  }

  void transform(ErrorContext context, AnyData X, RowsVisitor visitor) const override {
    const Table table =
        X.visit([&](const auto& data) { return make_prediction_table(context, data, schema.features); });
    const Names names = resolve_input_names(context, schema.features);
    Concatenation<> outputs(context, table.rows());
    for_each_part([&](const Part& step, const PartColumns& columns) {
      const Table part_input = table.select(context, columns.select_inputs(names));
      const auto copy_output = [&](const RowSource& output) { outputs.append(output, columns, !step.node); };
      step.node ? step->transform(context, {.table = &part_input}, copy_output)
                : copy_output(*Input(context, "X", part_input));
    });
    visitor(*outputs.release_source());
  }

  std::span<const double> transform_one(ErrorContext context, AnyRowView row,
                                        Workspace& workspace) const override {
    const std::span<const Cell> all = row.visit([&](auto values) { return as_cells(values, workspace); });
    const std::span<double> out = workspace.numbers(schema.outputs);
    for_each_part([&](const Part& step, const PartColumns& columns) {
      const std::span<const double> values =
          step.node
              ? transform_part_row(context, RowStep{context, step}, schema.features, columns, all, workspace)
              : transform_part_row(context, Passthrough{}, schema.features, columns, all, workspace);
      std::copy(values.begin(), values.end(), out.begin() + columns.outputs.first);
    });
    return out;
  }

 private:
  struct RowStep {
    ErrorContext context;
    const Part& part;

    std::span<const double> transform_one(std::span<const Cell> row, Workspace& workspace) const {
      return part->transform_one(context, {.cells = row}, workspace);
    }
  };

  void for_each_part(FunctionRef<void(const Part&, const PartColumns&)> visit) const {
    for (std::size_t k = 0; k < steps_.size(); ++k) {
      if (!columns_[k].inputs.empty()) visit(steps_[k], columns_[k]);
    }
  }

  std::vector<Part> steps_;
  std::vector<PartColumns> columns_;
};

template <class Part>
class MultiOutputNode final : public WrapperNode {
 public:
  static constexpr std::string_view name = "MultiOutputRegressor";

  explicit MultiOutputNode(Archive& archive) : WrapperNode(archive) {
    describe_fitted_object(archive, [&] { schema = describe_estimators(archive, estimators_); });
    for (const Part& estimator : estimators_) add_child(estimator);
  }

  Mat predict(ErrorContext context, AnyData X) const override {
    check_allocation_size(context, "the prediction", X.rows(), schema.outputs);
    Mat prediction(X.rows(), schema.outputs);
    if (std::all_of(estimators_.begin(), estimators_.end(),
                    [](const Part& part) { return part->get_linear_state() != nullptr; })) {
      const auto get_state = [&](Index k) -> const auto& {
        return *estimators_.data()[k]->get_linear_state();
      };
      predict_linear_targets(context, *X.input(context, schema.features), get_state, writable(prediction));
      round(prediction);
    } else {
      double* column = prediction.data();
      for (const Part& part : estimators_)
        column = std::copy_n(part->predict(context, X).data(), X.rows(), column);
    }
    return prediction;
  }

  double predict_one(ErrorContext context, AnyRowView row, Workspace& workspace) const override {
    return estimators_.front()->predict_one(context, row, workspace);
  }

 private:
  std::vector<Part> estimators_;
};

template <class Part>
class TransformedTargetNode final : public WrapperNode {
 public:
  static constexpr std::string_view name = "TransformedTargetRegressor";

  explicit TransformedTargetNode(Archive& archive) : WrapperNode(archive) {
    describe_fitted_object(archive,
                           [&] { schema = describe_transformed_target(archive, regressor_, mapping_); });
    add_child(regressor_);
  }

  Mat predict(ErrorContext context, AnyData X) const override {
    Mat prediction = regressor_->predict(context, X);
    for (Index k = 0; k < prediction.cols(); ++k) {
      for (Index i = 0; i < prediction.rows(); ++i)
        prediction(i, k) = invert_prediction(context, prediction(i, k), k);
    }
    return prediction;
  }

  double predict_one(ErrorContext context, AnyRowView row, Workspace& workspace) const override {
    return invert_prediction(context, regressor_->predict_one(context, row, workspace), 0);
  }

 private:
  double invert_prediction(ErrorContext context, double value, Index target) const {
    if (is_float) return mapping_.invert_prediction(context, static_cast<float>(value), target);
    return mapping_.invert_prediction(context, value, target);
  }

  Part regressor_;
  TargetMapping mapping_;
};

}  // namespace regress::detail::files
