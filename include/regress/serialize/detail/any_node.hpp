#pragma once

#include <memory>
#include <span>
#include <string>

#include "regress/core/workspace.hpp"
#include "regress/estimator/linear_predictor.hpp"
#include "regress/estimator/transform_one.hpp"
#include "regress/serialize/fields/composite.hpp"
#include "regress/table/table.hpp"

namespace regress::detail::files {

/// The input rows of a node: a table, which may hold text, or else numbers.
struct AnyData {
  const Table* table = nullptr;
  const RowSource* numbers = nullptr;

  Index rows() const { return table != nullptr ? table->rows() : numbers->rows(); }

  template <class Visitor>
  auto visit(const Visitor& visitor) const {
    return table != nullptr ? visitor(*table) : visitor(*numbers);
  }

  template <class Real = double>
  Input input(ErrorContext context, const Features& fitted) const {
    return visit([&](const auto& X) { return Input(context, X, fitted); });
  }
};

/// One row, likewise. Its length has been checked.
struct AnyRowView {
  std::span<const Cell> cells = {};
  std::span<const double> numbers = {};

  template <class Visitor>
  auto visit(const Visitor& visitor) const {
    return cells.empty() ? visitor(numbers) : visitor(cells);
  }
};

using RowsVisitor = FunctionRef<void(const RowSource&)>;

/// A fitted model whose type is known only at run time. It overrides the methods that `schema.predicts`
/// implies.
struct Node {
  std::string type;
  Schema schema;
  bool is_float = false;
  Index workspace_size = 0;
  Index depth = 1;  ///< The maximum number of nodes on the call stack at once.

  Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  virtual ~Node() = default;

  virtual void transform(ErrorContext context, AnyData /*X*/, RowsVisitor /*visitor*/) const {
    fail_wrong_kind(context);
  }
  virtual std::span<const double> transform_one(ErrorContext context, AnyRowView /*row*/,
                                                Workspace& /*workspace*/) const {
    fail_wrong_kind(context);
  }

  /// A column per target.
  virtual Mat predict(ErrorContext context, AnyData /*X*/) const { fail_wrong_kind(context); }
  virtual double predict_one(ErrorContext context, AnyRowView /*row*/, Workspace& /*workspace*/) const {
    fail_wrong_kind(context);
  }

  /// The state of a model that satisfies `PredictsLinearly`, or else null.
  virtual const LinearState<double>* get_linear_state() const { return nullptr; }

  /// A `float` model computes in `double`, and rounds its results.
  double rounded(double value) const { return is_float ? static_cast<float>(value) : value; }

  void round(Mat& values) const {
    for (Index k = 0; is_float && k < values.size(); ++k) values.data()[k] = rounded(values.data()[k]);
  }

  [[noreturn]] void fail_wrong_kind(ErrorContext context) const {
    detail::fail(context, "this ", type,
                 schema.predicts ? " is a regressor; call predict" : " is a transformer; call transform");
  }
};

/// A model inside another. It is null for `Passthrough`.
struct AnyPart {
  std::shared_ptr<const Node> node;

  const Node* operator->() const { return node.get(); }
};

inline Schema get_schema(const AnyPart& part) { return part.node ? part->schema : Schema{}; }

}  // namespace regress::detail::files
