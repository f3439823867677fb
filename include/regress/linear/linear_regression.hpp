#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "regress/core/allocation.hpp"
#include "regress/core/number_list.hpp"
#include "regress/linear/detail/linear_model.hpp"
#include "regress/linear/detail/solve_ridge.hpp"
#include "regress/numeric/singular_values.hpp"

namespace regress {

struct LinearRegressionOptions {
  bool fit_intercept = true;
  bool positive = false;  ///< Constrains the coefficients to be at least 0.
  /// One bound per coefficient, where an infinite one is none; or empty.
  NumberList lower_bounds = {};
  NumberList upper_bounds = {};
  /// Makes `singular()` available on matrices with many columns, where it slows the fit.
  bool compute_singular = false;
};

namespace detail {

/// The singular values of the centered X, shared by all targets of one fit. They cost more than the fit, so
/// they are computed on first access.
class Spectrum {
 public:
  /// See `Solution`.
  explicit Spectrum(Mat inverse_factor) : inverse_factor_(std::move(inverse_factor)) {}

  template <class Real = double>
  Vector<Real> get_values(Index rank, Index count) const {
    const std::scoped_lock lock(mutex_);
    // On wide data with redundant columns, the factor omits the values below the rounding of those columns.
    rank = std::min(rank, inverse_factor_.cols());
    if (reciprocals_.size() < rank) reciprocals_ = singular_values<Matrix<Real>>(inverse_factor_, rank);
    Vector<Real> values = make_zeros<Vector<Real>>(count);
    for (Index k = 0; k < rank; ++k) values[k] = 1 / reciprocals_[rank - 1 - k];
    return values;
  }

 private:
  Mat inverse_factor_;
  mutable Vec reciprocals_;
  mutable std::mutex mutex_;
};

template <class Scalar>
struct LinearRegressionState : LinearState<Scalar> {
  Index rank = 0;
  Index singular_count = 0;  ///< min(rows, columns), or 0 if the rank is unknown.
  std::shared_ptr<const Spectrum> spectrum = {};
  Vec singular = {};  ///< From a model file, which has no `spectrum`. Empty if they were not computed.

  Vec singular_values() const { return spectrum ? spectrum->get_values(rank, singular_count) : singular; }
};

}  // namespace detail

/// Ordinary least squares: minimizes sum_i w_i (y_i - x_i'b - intercept)^2. If X is rank deficient, it
/// returns the minimum-norm b.
///
/// Well-conditioned data costs one pass, n p^2 operations. Ill-conditioned data takes a few more passes, for
/// iterative refinement to working precision.
template <class Scalar = double>
class LinearRegression : public detail::LinearPredictor<"LinearRegression", Scalar, LinearRegressionOptions,
                                                        detail::LinearRegressionState<Scalar>> {
 public:
  using State = detail::LinearRegressionState<Scalar>;

  LinearRegression() = default;
  explicit LinearRegression(LinearRegressionOptions options)
      : LinearRegression::LinearPredictor(std::move(options)) {}

  /// The number of independent columns of the centered X.
  Index rank() const { return get_state_with_rank("rank").rank; }

  /// The singular values of the centered, weighted X, largest first, with zeros beyond the rank. They are
  /// computed by the first call, in O(min(n, p)^3) time.
  Vector<Scalar> singular() const {
    const Vec values = get_state_with_rank("singular").singular_values();
    if (values.size() == 0) {
      detail::fail<NotFitted>(this->get_context("singular"),
                              "the fit did not compute the singular values; set compute_singular = true "
                              "and fit again");
    }
    return values.template cast<Scalar>();
  }

  std::vector<State> train_each(const detail::Dataset& data) const {
    const LinearRegressionOptions& options = this->options();
    const detail::Problem problem{.data = data,
                                  .fit_intercept = options.fit_intercept,
                                  .non_negative = options.positive,
                                  .needs_singular_values = options.compute_singular,
                                  .lower_bounds = options.lower_bounds,
                                  .upper_bounds = options.upper_bounds};
    detail::Solution solution = detail::solve_ridge(problem);
    std::shared_ptr<const detail::Spectrum> spectrum;
    // The rule is stricter than the algorithms, whose choice also depends on the values and the processor.
    const bool needs_option =
        data.X.cols() >= detail::min_quantized_columns && data.X.rows() >= data.X.cols();
    if ((options.compute_singular || !needs_option) &&
        (solution.rank == 0 || solution.inverse_factor.rows() > 0))
      spectrum = std::make_shared<const detail::Spectrum>(std::move(solution.inverse_factor));
    const bool has_rank = problem.is_smooth() && (solution.rank > 0 || detail::select_algorithm(problem) !=
                                                                           detail::Algorithm::sparse);
    const Index count = has_rank ? std::min(data.X.rows(), data.X.cols()) : 0;
    std::vector<State> states(static_cast<std::size_t>(data.Y.cols()));
    for (Index k = 0; k < data.Y.cols(); ++k) {
      states.data()[k] = {detail::make_linear_state<Scalar>(solution, k), solution.rank, count, spectrum};
    }
    return states;
  }

  // The fields of its model file.

  static void describe_options(auto& archive, auto& options) {
    archive.field("fit_intercept", options.fit_intercept);
    archive.field("positive", options.positive);
    archive.field("lower_bounds", options.lower_bounds);
    archive.field("upper_bounds", options.upper_bounds);
    archive.field("compute_singular", options.compute_singular);
  }

  static void describe_state(auto& archive, auto& state) {
    LinearRegression::describe_coefficients(archive, state);

    std::optional<Index> rank;
    if (state.singular_count > 0) rank = state.rank;
    archive.field("rank", rank);
    state.rank = rank.value_or(0);
    archive.require(state.rank >= 0 && state.rank <= state.features.count, "rank", " is ", state.rank,
                    " but must be from 0 to n_features_in");

    if (rank) state.singular = state.singular_values();
    archive.statistic_field("singular", state.singular);
    state.singular_count = rank ? std::max<Index>(state.singular.size(), 1) : 0;
  }

 private:
  const State& get_state_with_rank(std::string_view method) const {
    const State& fitted = this->state(method);
    if (fitted.singular_count == 0) {
      detail::fail<NotFitted>(
          this->get_context(method),
          "only an unconstrained least-squares fit computes this, and not on a large sparse X");
    }
    return fitted;
  }
};

}  // namespace regress
