#pragma once

#include <utility>

#include "regress/core/option_checks.hpp"
#include "regress/data/sparse/to_eigen.hpp"
#include "regress/estimator/pipeline_pass.hpp"
#include "regress/estimator/transformer_base.hpp"
#include "regress/table/detail/as_table.hpp"

namespace regress::detail {

/// A `TransformerBase` that accepts text, and so operates on complete tables. The derived class befriends
/// both, and has:
///
///     State train(ErrorContext, const Table& X, Weights) const;
///     void write_output(ErrorContext, const Table& X, const Names& names_in, Matrix<Scalar>& out) const;
///     Names get_output_names(const Names& names_in) const;
///     Index n_features_out() const;
template <EstimatorName Name, class ScalarType, class Options, class State>
class TableTransformer : public TransformerBase<Name, ScalarType, Options, State> {
  friend typename TableTransformer::TransformerBase;

 public:
  static constexpr bool reads_tables = true;

  template <class XData = BracedRows, class Self>
  Matrix<ScalarType> transform(this const Self& self, const XData& X) {
    const ErrorContext context = TableTransformer::get_context("transform");
    const Features& features = self.state(context.method).features;
    const Table table = make_prediction_table(context, X, features);
    Matrix<ScalarType> output = self.template allocate_output<ScalarType>(context, table.rows());
    self.write_output(context, table, resolve_input_names(context, features), output);
    return output;
  }

  /// The same as a row-major `Eigen::SparseMatrix`, for a step that outputs one-hot columns. It needs
  /// <Eigen/SparseCore>.
  template <class XData = BracedRows, class Self>
  sparse::RowMajorMatrix<ScalarType> transform_sparse(this const Self& self, const XData& X) {
    const ErrorContext context = TableTransformer::get_context("transform_sparse");
    return self.visit_output(PipelinePass{context}, X, [&](const RowSource& output) {
      return sparse::copy_to_eigen<ScalarType>(context, output);
    });
  }

 protected:
  TableTransformer() = default;
  explicit TableTransformer(Options options) : TableTransformer::TransformerBase(std::move(options)) {}

  template <class XData>
  void fit_input(this auto& self, ErrorContext context, const XData& X,
                 const TransformerWeights& sample_weight) {
    auto [features, table] = make_training_table(context, X);
    const ZeroSource schema(table.rows(), table.cols());
    State fitted = self.train(context, table, *sample_weight.validate(context, schema));
    fitted.features = std::move(features);
    self.set_state(std::move(fitted));
  }

  template <class Value>
  Matrix<Value> allocate_output(this const auto& self, ErrorContext context, Index rows) {
    const Index cols = self.n_features_out();
    check_allocation_size(context, "the transformed X", rows, cols);
    return make_uninitialized<Matrix<Value>>(rows, cols);
  }
};

#ifdef REGRESS_COMPILED
extern template TrainingTable make_training_table(ErrorContext, const Table&);
extern template TrainingTable make_training_table(ErrorContext, const RowSource&);
extern template Table make_prediction_table(ErrorContext, const Table&, const Features&);
extern template Table make_prediction_table(ErrorContext, const RowSource&, const Features&);
#endif

}  // namespace regress::detail
