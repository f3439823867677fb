#pragma once

#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "regress/serialize/detail/any_kinds.hpp"
#include "regress/statistics/r2.hpp"

namespace regress {

/// A model from a file, whatever its type: `AnyModel model = load(path)`. It gives the same bits as the model
/// that was saved, as `double`, and cannot be fitted. Copies share the model, which never changes.
class AnyModel {
 public:
  static constexpr std::string_view name = "AnyModel";

  /// It holds no model until one is assigned.
  AnyModel() = default;
  explicit AnyModel(detail::files::AnyPart part) : part_(std::move(part)) {}

  bool is_fitted() const { return part_.node != nullptr; }

  /// The name of the class that was saved, such as "Pipeline".
  std::string type() const { return node("type").type; }
  bool is_regressor() const { return node("is_regressor").schema.predicts; }

  Index n_features_in() const { return node("n_features_in").schema.features.count; }
  Names feature_names_in() const { return node("feature_names_in").schema.features.names; }

  /// The number of targets of a regressor, or of columns that a transformer makes.
  Index n_outputs() const { return node("n_outputs").schema.outputs; }

  template <class XData = detail::BracedRows>
  Vec predict(const XData& X) const {
    require_one_target("predict");
    const auto prediction = predict_columns("predict", X);
    return Vec::Map(prediction.data(), prediction.size());
  }

  /// The predictions of a model with any number of targets, a column for each.
  template <class XData = detail::BracedRows>
  Mat predict_targets(const XData& X) const {
    return predict_columns("predict_targets", X);
  }

  /// The coefficient of determination, R2, of the predictions for `X`, averaged over the targets.
  template <class XData = detail::BracedRows, class YData = std::vector<double>,
            class WData = detail::Weights>
  double score(const XData& X, const YData& y, const WData& sample_weight = {}) const {
    const detail::ErrorContext context{name, "score"};
    const auto values = predict_columns(context.method, X);
    const detail::DatasetInput input(context, values, y, sample_weight, detail::Targets::many);
    const detail::Dataset data = *input;
    if (data.Y.cols() != values.cols()) {
      detail::fail(context, "y has ", data.Y.cols(), " columns but the model predicts ", values.cols());
    }
    return node(context.method).rounded(detail::compute_r2(context, data.Y, data.X, data.weights));
  }

  template <class XData = detail::BracedRows>
  Mat transform(const XData& X) const {
    const detail::ErrorContext context{name, "transform"};
    const detail::files::Node& model = node(context.method);
    if (model.schema.predicts) model.fail_wrong_kind(context);
    Mat result;
    with_data(context, X, [&](detail::files::AnyData data) {
      model.transform(context, data, [&](const auto& output) {
        result = detail::transform_tiles<double>(context, output, output.cols(),
                                                 [](const auto& in, auto out) { out = in; });
      });
    });
    model.round(result);
    return result;
  }

  /// The memory that one thread needs for `predict_one`.
  Workspace make_workspace() const {
    return Workspace(node("make_workspace").workspace_size + n_features_in());
  }

  /// The prediction for one sample of numbers or `Cell`s. It allocates nothing and takes no lock.
  template <detail::AnyRow Row>
  double predict_one(const Row& row, Workspace& workspace) const {
    const detail::ErrorContext context{name, "predict_one"};
    require_one_target(context.method);
    detail::require_row_length(context, std::ssize(row), n_features_in());
    workspace.release();
    if constexpr (detail::NumericRow<Row>) {
      return part_->predict_one(context, {.numbers = get_numeric_row(context, row, workspace)}, workspace);
    } else {
      return part_->predict_one(context, {.cells = detail::as_cells(row, workspace)}, workspace);
    }
  }

  double predict_one(std::initializer_list<double> row, Workspace& workspace) const {
    return predict_one<decltype(row)>(row, workspace);
  }

  double predict_one(std::initializer_list<detail::BracedCell> row, Workspace& workspace) const {
    return predict_one<decltype(row)>(row, workspace);
  }

  /// The same without a workspace: it allocates if the row must be transformed, or converted to `double`.
  template <detail::AnyRow Row>
  double predict_one(const Row& row) const {
    Workspace workspace;
    return predict_one(row, workspace);
  }

  double predict_one(std::initializer_list<double> row) const { return predict_one<decltype(row)>(row); }
  double predict_one(std::initializer_list<detail::BracedCell> row) const {
    return predict_one<decltype(row)>(row);
  }

 private:
  const detail::files::Node& node(std::string_view method) const {
    if (!is_fitted())
      detail::fail<NotFitted>({name, method}, "this holds no model; assign the result of load first");
    return *part_.node;
  }

  void require_one_target(std::string_view method) const {
    if (!node(method).schema.predicts) part_->fail_wrong_kind({name, method});
    if (n_outputs() != 1)
      detail::fail({name, method}, "the model has ", n_outputs(), " targets; call predict_targets");
  }

  template <class Row>
  static std::span<const double> get_numeric_row(detail::ErrorContext context, const Row& row,
                                                 Workspace& workspace) {
    if constexpr (requires {
                    { row.data() } -> std::same_as<const double*>;
                    row.innerStride();
                  }) {
      if (row.innerStride() == 1) return {row.data(), static_cast<std::size_t>(row.size())};
    }
    return detail::as_numbers(context, row, workspace);
  }

  template <class XData>
  void with_data(detail::ErrorContext context, const XData& X,
                 detail::FunctionRef<void(detail::files::AnyData)> visitor) const {
    if constexpr (std::is_same_v<XData, Table>) {
      visitor({.table = &X});
    } else {
      visitor({.numbers = &*detail::Input(context, X, part_->schema.features)});
    }
  }

  template <class XData>
  Mat predict_columns(std::string_view method, const XData& X) const {
    const detail::ErrorContext context{name, method};
    if (!node(method).schema.predicts) part_->fail_wrong_kind(context);
    Mat prediction;
    with_data(context, X, [&](detail::files::AnyData data) { prediction = part_->predict(context, data); });
    return prediction;
  }

  detail::files::AnyPart part_;
};

namespace detail::files {

template <std::same_as<AnyModel> Model>
void describe_fields(Archive& archive, Model& model) {
  Dependent<AnyPart, Model> part;
  describe_fields(archive, part);
  archive.require(part.node != nullptr, "type", " is ", passthrough_type, ", which is no model");
  model = Model(std::move(part));
}

}  // namespace detail::files
}  // namespace regress
