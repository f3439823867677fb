#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "regress/formula/detail/frame.hpp"

namespace regress::detail::formula {

/// Fits the centers, scales, recurrences and knots of one variable. As in R, they depend on every row in
/// which the operand has a value, even if another variable is missing there.
template <class Real = double>
class NumericStateFitter {
 public:
  /// `frame` has all rows, and refers to the model that contains `variable`.
  NumericStateFitter(const Frame<Real>& frame, Index index, Weights weights)
      : frame_(frame), index_(index), weights_(weights) {}

  void fit(Variable<Real>& variable) const {
    const std::span<Instruction> program = variable.argument.program;
    for (std::size_t k = 0; k < program.size(); ++k) {
      Instruction& step = program[k];
      if (step.operation != Operation::standardize) continue;
      visit_sample(program.subspan(step.operand_start, k - step.operand_start),
                   [&](const ColumnSample<Real>& sample) { fit_standardization(step, sample); });
    }
    if (variable.polynomial && !variable.polynomial->is_raw) {
      visit_sample(program, [&, &basis = *variable.polynomial](const ColumnSample<Real>& sample) {
        if (!basis.is_determined_by(sample))
          fail_variable("needs more than ", basis.degree, " distinct values");
        basis.fit(sample, compute_statistics(sample));
      });
    }
    if (variable.spline) {
      visit_sample(program, [&, &basis = *variable.spline](const ColumnSample<Real>& sample) {
        if (basis.set_knots(basis.compute_knots(sample))) return;
        fail_variable(
            "needs two different boundary knots that enclose its other knots and some of its values, "
            "which are from ",
            sample.get_range().min, " to ", sample.get_range().max);
      });
    }
  }

 private:
  const Variable<Real>& get_variable() const { return frame_.model.variables[index_]; }

  template <class... Parts>
  [[noreturn]] void fail_variable(const Parts&... parts) const {
    frame_.model.get_text(frame_.context)
        .fail(get_variable().syntax.offset, format_for_display(frame_.model.get_name(index_)), ' ', parts...);
  }

  void visit_sample(std::span<const Instruction> program,
                    FunctionRef<void(const ColumnSample<Real>&)> visit) const {
    const bool is_column = program.size() == 1 && program.front().operation == Operation::read_number;
    const Vector<Real> computed =
        is_column ? Vector<Real>() : evaluate_column(frame_, get_variable().argument, program);
    const Vector<Real>& values = is_column ? frame_.inputs[program.front().column]->numbers : computed;
    const ColumnSample<Real> sample(values.data(), values.size(), weights_);
    if (sample.size() == 0) fail_variable("has no finite value");
    visit(sample);
  }

  MeanVariance compute_statistics(const ColumnSample<Real>& sample) const {
    return compute_column_mean_variances<Real>(frame_.context, frame_.model.get_name(index_),
                                               sample.make_source(), sample.get_weights())
        .front();
  }

  /// R's `scale` divides by the root of the sum of squares over n - 1, also without centering.
  void fit_standardization(Instruction& step, const ColumnSample<Real>& sample) const {
    const MeanVariance statistics = compute_statistics(sample);
    step.number = step.fits_center ? statistics.mean() : 0;
    if (!step.fits_scale) return;
    const Real count =
        sample.has_integer_weights() ? sample.get_total_weight() : static_cast<Real>(sample.size());
    step.scale = std::hypot(statistics.variance().sqrt(), statistics.mean() - step.number);
    if (step.scale == 0 || count < 2) fail_variable("cannot scale a constant");
    step.scale *= std::sqrt(count / (count - 1));
  }

  const Frame<Real>& frame_;
  Index index_;
  Weights weights_;
};

}  // namespace regress::detail::formula
