#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "regress/estimator/affine.hpp"
#include "regress/formula/detail/cell_row.hpp"
#include "regress/formula/detail/fit_model.hpp"
#include "regress/formula/detail/model_fields.hpp"
#include "regress/formula/detail/term_source.hpp"
#include "regress/preprocessing/detail/table_transformer.hpp"

namespace regress {

struct FormulaTransformerOptions {
  std::string formula = ".";  ///< The right side of a formula, with or without `~`.
};

namespace detail {

template <class Real>
struct FormulaTransformerState {
  Features features = {};
  formula::Model<Real> model = {};
};

}  // namespace detail

/// The terms of a formula as a transformer: `FormulaTransformer("size * town + bs(age, df=5)")`. The output
/// is R's model matrix without its intercept column. In a pipeline it is computed one tile at a time, and
/// terms with many levels stay one code per row.
template <class Scalar = double>
class FormulaTransformer
    : public detail::TableTransformer<"FormulaTransformer", Scalar, FormulaTransformerOptions,
                                      detail::FormulaTransformerState<double>> {
  using Base = typename FormulaTransformer::TableTransformer;
  friend Base;
  friend typename Base::TransformerBase;

 public:
  using typename Base::State;

  FormulaTransformer() = default;
  explicit FormulaTransformer(FormulaTransformerOptions options) : Base(std::move(options)) {}
  explicit FormulaTransformer(std::string_view formula) : Base({std::string(formula)}) {}

  Index n_features_out() const { return this->state("n_features_out").model.count_columns(); }

  // The remaining public members are internal.

  template <class Data, class Visitor>
  auto visit_output(const detail::PipelinePass& pass, const Data& X, const Visitor& visitor) const {
    const Table table =
        detail::make_prediction_table(pass.context, X, this->state(pass.context.method).features);
    return visitor(*make_source(pass.context, table));
  }

  Index workspace_size() const { return get_row_workspace_size(this->state().model); }

  std::span<const double> transform_one(std::span<const Cell> row, Workspace& workspace) const {
    const detail::ErrorContext context = this->get_context("transform_one");
    const State& fitted = this->state(context.method);
    detail::require_row_length(context, std::ssize(row), fitted.features.count);
    return transform_row(context, fitted.model, row, workspace);
  }

  detail::Affines get_output_affines(detail::ErrorContext context, const detail::Affines& in) const {
    return detail::make_derived_affines(context, Base::name, in, n_features_out());
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) { archive.field("formula", options.formula); }

  static void describe_state(auto& archive, auto& state) {
    describe_model(archive, state.model, detail::resolve_input_names({Base::name}, state.features),
                   detail::formula::ModelUse::transformer);
  }

 private:
  REGRESS_NOINLINE State train(detail::ErrorContext context, const Table& X, detail::Weights weights) const {
    State fitted{.model = detail::formula::compile_model({context, this->options().formula}, X.names(),
                                                         detail::formula::ModelUse::transformer)};
    require_finite_variables(
        *fit_model(context, fitted.model, X, weights, detail::formula::MissingRows::reject));
    return fitted;
  }

  REGRESS_NOINLINE std::shared_ptr<const detail::RowSource> make_source(detail::ErrorContext context,
                                                                        const Table& X) const {
    return make_design_source(apply_model(context, this->state().model, X, detail::Response::omitted,
                                          detail::formula::MissingRows::reject));
  }

  REGRESS_NOINLINE void write_output(detail::ErrorContext context, const Table& X, const Names& /*names_in*/,
                                     Matrix<Scalar>& out) const {
    const auto source = make_source(context, X);
    detail::parallel_tiles(
        *source, static_cast<double>(out.cols()), [&](detail::Range rows, detail::Scratch& scratch) {
          const ConstTile tile = source->tile(rows, scratch);
          for (Index j = 0; j < tile.cols(); ++j) {
            Scalar* const destination = detail::column(out, j) + rows.first;
            for (Index i = 0; i < rows.size; ++i) {
              destination[i] = static_cast<Scalar>(tile(i, j));
              if (detail::is_finite(destination[i])) continue;
              detail::fail(context, detail::SignedSpan(source->names())[j], " overflows in row ",
                           rows.first + i, "; scale the features first");
            }
          }
        });
  }

  REGRESS_NOINLINE Names get_output_names(const Names& names_in) const {
    return this->state().model.get_column_names(names_in);
  }
};

#ifdef REGRESS_COMPILED
extern template class FormulaTransformer<double>;
#endif

}  // namespace regress
