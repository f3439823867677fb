#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "regress/data/stored_source.hpp"
#include "regress/formula/detail/fit_model.hpp"
#include "regress/formula/detail/term_source.hpp"
#include "regress/table/table.hpp"

namespace regress::detail::formula {

/// The sum of some numeric variables on the rows of `frame`. Throws if a value is not finite.
template <class Real>
Vector<Real> sum_variables(const Frame<Real>& frame, std::span<const Index> indices) {
  auto sums = make_uninitialized<Vector<Real>>(indices.empty() ? 0 : frame.rows.size());
  for_each_block(sums.size(), [&](Range positions, Scratch& scratch) {
    Real* const sum = sums.data() + positions.first;
    for (const Index& index : indices) {
      const Variable<Real>& variable = frame.model.variables[index];
      scratch.release();
      Real* const values = &index == indices.data() ? sum : scratch.take(positions.size, 1).data();
      variable.write_argument(index, FrameRows<Real>(frame, positions), values,
                              scratch.take(positions.size, variable.argument.stack_size));
      if (values != sum) add_multiple<Real>(sum, 1, values, positions.size);
    }
  });
  return sums;
}

/// A bare column is read in place. Anything else is computed once, since a fit may read it many times.
template <class Real>
std::shared_ptr<const RowSource> make_response_source(const Frame<Real>& frame, Index index) {
  const Index bare_column = frame.model.variables[index].argument.get_bare_column();
  if (bare_column >= 0 && frame.rows.size() == frame.table.rows()) {
    const Vector<Real>& values = frame.inputs[bare_column]->numbers;
    if (all_finite(values.data(), values.size())) return std::make_shared<TileSource>(view(values));
  }
  struct OwningSource : TileSource {
    explicit OwningSource(Vector<Real> computed) : TileSource(view(computed)), values(std::move(computed)) {}
    Vector<Real> values;
  };
  return std::make_shared<OwningSource>(sum_variables(frame, {&index, 1}));
}

template <class Real>
ModelFrame make_model_frame(const std::shared_ptr<const Frame<Real>>& frame, Response response) {
  const Model<Real>& model = frame->model;
  ModelFrame result{frame->rows, frame->table.rows(), make_design_source<Real>(frame)};
  if (response == Response::included) result.y = make_response_source(*frame, model.response.value());
  result.offset = sum_variables(*frame, model.offsets);
  for (const AbsorbedTerm& term : model.absorbed)
    result.absorbed.push_back(encode_absorbed_term(*frame, term));
  return result;
}

/// The terms that the result of a formula fit holds.
template <class Real = double>
class FittedTerms final : public ModelTerms {
 public:
  explicit FittedTerms(Model<Real> model) : model_(std::move(model)) {}

  const Model<Real>& get_model() const { return model_; }

  /// Sets the training state, and returns the training data.
  ModelFrame fit(ErrorContext context, const Table& table, Weights weights, MissingRows policy) {
    return make_model_frame(fit_model<Real>(context, model_, table, weights, policy), Response::included);
  }

  ModelFrame evaluate(ErrorContext context, const Table& table, Response response) const override {
    return make_model_frame(apply_model<Real>(context, model_, table, response, MissingRows::drop), response);
  }

  std::string get_response_name() const override { return model_.get_name(model_.response.value()); }

  Names get_absorbed_names() const override {
    Names names;
    for (const AbsorbedTerm& term : model_.absorbed) names.push_back(model_.get_name(term));
    return names;
  }

 private:
  Model<Real> model_;
};

#ifdef REGRESS_COMPILED
extern template class FittedTerms<>;
#endif

}  // namespace regress::detail::formula
