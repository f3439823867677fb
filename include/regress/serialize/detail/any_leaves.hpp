#pragma once

// Nodes that each hold one of the library's own classes.

#include "regress/serialize/detail/any_node.hpp"
#include "regress/serialize/fields/compose.hpp"
#include "regress/serialize/fields/polynomial.hpp"

namespace regress::detail::files {

/// What the nodes of the estimators share.
template <class Model>
class EstimatorNode : public Node {
 public:
  static constexpr std::string_view name = Model::name;

  explicit EstimatorNode(Archive& archive) {
    is_float = describe_scalar(archive, false);
    describe_estimator(archive, model_);
    schema = get_schema(model_);
    workspace_size = detail::get_transform_workspace_size(model_, schema.features.count);
  }

 protected:
  const Model& model() const { return model_; }

 private:
  Model model_;
};

template <class Model>
class RegressorNode final : public EstimatorNode<Model> {
 public:
  using EstimatorNode<Model>::EstimatorNode;

  Mat predict(ErrorContext context, AnyData X) const override {
    Mat prediction;
    if constexpr (ReadsTables<Model>) {
      prediction = X.visit([&](const auto& data) { return this->model().predict(data); });
    } else {
      prediction = this->model().predict(*X.input(context, this->schema.features));
    }
    this->round(prediction);
    return prediction;
  }

  double predict_one(ErrorContext context, AnyRowView row, Workspace& workspace) const override {
    if constexpr (ReadsTables<Model>) {
      return this->rounded(row.visit([&](auto values) { return this->model().predict_one(values); }));
    } else {
      return this->rounded(this->model().predict_one(
          row.visit([&](auto values) { return as_numbers(context, values, workspace); })));
    }
  }

  const LinearState<double>* get_linear_state() const override {
    if constexpr (PredictsLinearly<Model>) {
      return &this->model().state();
    } else {
      return nullptr;
    }
  }
};

template <class Model>
class TransformerNode final : public EstimatorNode<Model> {
 public:
  using EstimatorNode<Model>::EstimatorNode;

  void transform(ErrorContext context, AnyData X, RowsVisitor visitor) const override {
    if constexpr (ReadsTables<Model>) {
      X.visit([&](const auto& data) { visit_output({context}, this->model(), data, visitor); });
    } else {
      visit_output({context}, this->model(), *X.input(context, this->schema.features), visitor);
    }
  }

  std::span<const double> transform_one(ErrorContext context, AnyRowView row,
                                        Workspace& workspace) const override {
    return row.visit(
        [&](auto values) { return detail::transform_one(context, this->model(), values, workspace); });
  }
};

/// A polynomial is a regressor on one column.
template <class Model>
class PolynomialNode final : public Node {
 public:
  static constexpr std::string_view name = polynomial_type;

  explicit PolynomialNode(Archive& archive) {
    describe_fields(archive, polynomial_);
    schema = {{.count = 1}, 1, true};
    workspace_size = 1;
  }

  Mat predict(ErrorContext context, AnyData X) const override {
    return polynomial_(*X.input(context, schema.features));
  }

  double predict_one(ErrorContext context, AnyRowView row, Workspace& workspace) const override {
    return polynomial_(
        row.visit([&](auto values) { return as_numbers(context, values, workspace); }).front());
  }

 private:
  Model polynomial_;
};

}  // namespace regress::detail::files
