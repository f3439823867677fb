#pragma once

#include <limits>
#include <utility>
#include <vector>

#include "regress/core/error.hpp"
#include "support/allocations.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

// The checks that every estimator must pass.
namespace test {

/// The properties that an estimator has. Disable one only if the algorithm itself lacks it.
struct Contract {
  double tolerance = 1e-9;
  bool weights_repeat_rows = true;  ///< False if bootstraps, minibatches or folds depend on the row count.
  bool ignores_row_order = true;
  bool ignores_shifts = true;
  bool fits_one_row = true;
  Index threaded_rows = 20'000;         ///< Large enough for the fit to run in parallel.
  bool accepts_missing_values = false;  ///< Whether X may contain NaN.
};

/// A regressor's predictions, or a transformer's output.
template <class Model, class Data>
Mat compute_output(const Model& model, const Data& X) {
  if constexpr (requires { model.predict(X); }) {
    return model.predict(X).template cast<double>();
  } else {
    return model.transform(X).template cast<double>();
  }
}

template <class Model>
inline constexpr bool is_regressor = requires(const Model& model, const Mat& X) { model.predict(X); };

template <class Model, class Data, class... Weights>
void fit(Model& model, const Data& X, [[maybe_unused]] const Vec& y, const Weights&... weights) {
  if constexpr (is_regressor<Model>) {
    model.fit(X, y, weights...);
  } else {
    model.fit(X, regress::SampleWeight(weights)...);
  }
}

template <class Model, class Data, class... Weights>
Model fit_copy(Model model, const Data& X, const Vec& y, const Weights&... weights) {
  test::fit(model, X, y, weights...);
  return model;
}

template <class Model>
void check_invalid_input(const Model& prototype, const Mat& X, const Vec& y, const Contract& contract = {}) {
  using regress::InvalidArgument;
  CHECK_FALSE(prototype.is_fitted());
  CHECK_ERROR(compute_output(prototype, X), regress::NotFitted, "not fitted");

  Model model = fit_copy(prototype, X, y);
  const Mat before = compute_output(model, X);
  const Vec ones = Vec::Ones(y.size());
  CHECK_ERROR(test::fit(model, Mat(0, X.cols()), Vec()), InvalidArgument, "empty");
  CHECK_ERROR(test::fit(model, Mat(X.rows(), 0), y), InvalidArgument, "empty");
  CHECK_ERROR(test::fit(model, X, y, Vec(ones.head(3))), InvalidArgument, "sample_weight is 3 x 1");
  CHECK_ERROR(test::fit(model, X, y, Vec(-ones)), InvalidArgument, "sample_weight(0) is -1");
  CHECK_ERROR(test::fit(model, X, y, Vec(0 * ones)), InvalidArgument, "all zeros");
  CHECK_ERROR(compute_output(model, Mat(X.leftCols(2))), InvalidArgument, "x 2");
  for (const double invalid :
       {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
    Mat invalid_matrix = X;
    Vec invalid_vector = ones;
    invalid_matrix(17, 2) = invalid_vector[5] = invalid;
    if (!contract.accepts_missing_values || !regress::detail::is_nan(invalid)) {
      CHECK_ERROR(test::fit(model, invalid_matrix, y), InvalidArgument, "X(17, 2) is");
      CHECK_ERROR(compute_output(model, invalid_matrix), InvalidArgument, "X(17, 2) is");
    }
    CHECK_ERROR(test::fit(model, X, y, invalid_vector), InvalidArgument, "sample_weight(5) is");
    if (is_regressor<Model>) CHECK_ERROR(test::fit(model, X, invalid_vector), InvalidArgument, "(5");
  }
  if (is_regressor<Model>) CHECK_ERROR(test::fit(model, X, Vec(y.head(7))), InvalidArgument, "7 x 1");
  CHECK(have_same_bits(compute_output(model, X), before));  // A failed fit leaves the model unchanged.
}

template <class Model>
void check_value_semantics(const Model& prototype, const Mat& X, const Vec& y) {
  Model model = fit_copy(prototype, X, y);
  const Mat expected = compute_output(model, X);
  const Model copy = model;
  const Problem other = make_linear_problem(2, 40, 2);
  test::fit(model, other.X, other.y);
  CHECK(model.n_features_in() == 2);
  CHECK(have_same_bits(compute_output(copy, X), expected));
  test::fit(model, X, y);
  CHECK(have_same_bits(compute_output(model, X), expected));
  const Model moved = std::move(model);
  CHECK(have_same_bits(compute_output(moved, X), expected));
}

template <class Model>
void check_invariance(const Model& prototype, const Mat& X, const Vec& y, const Contract& contract) {
  const Mat expected = compute_output(fit_copy(prototype, X, y), X);
  const RowMajorMat row_major = X;
  CHECK(relative_error(compute_output(fit_copy(prototype, row_major, y), row_major), expected) <
        contract.tolerance);
  if (contract.ignores_row_order) {
    const Model reversed = fit_copy(prototype, Mat(X.colwise().reverse()), Vec(y.reverse()));
    CHECK(relative_error(compute_output(reversed, X), expected) < contract.tolerance);
  }
  if (contract.ignores_shifts) {
    const Mat shifted = X.array() + 1024;
    const Mat output = compute_output(fit_copy(prototype, shifted, Vec(y.array() + 64)), shifted);
    CHECK(relative_error(output.array() - (is_regressor<Model> ? 64 : 0), expected) < contract.tolerance);
  }
  if (contract.weights_repeat_rows) {
    Vec weights(y.size());
    regress::Indices rows;
    for (Index i = 0; i < y.size(); ++i) {
      weights[i] = static_cast<double>(i % 4);
      rows.insert(rows.end(), static_cast<std::size_t>(i % 4), i);
    }
    const Model repeated = fit_copy(prototype, Mat(X(rows, Eigen::seqN(0, X.cols()))), Vec(y(rows)));
    CHECK(relative_error(compute_output(fit_copy(prototype, X, y, weights), X), compute_output(repeated, X)) <
          contract.tolerance);
  }
}

template <class Model>
void check_smallest_input(const Model& prototype, const Mat& X, const Vec& y, const Contract& contract) {
  const auto is_valid = [&](const Mat& output) {
    return output.rows() == X.rows() && regress::detail::all_finite(output.data(), output.size());
  };
  const Mat column = X.leftCols(1);
  CHECK(is_valid(compute_output(fit_copy(prototype, column, y), column)));
  if (contract.fits_one_row)
    CHECK(is_valid(compute_output(fit_copy(prototype, Mat(X.topRows(1)), Vec(y.head(1))), X)));
}

template <class Model>
void check_predict_one(const Model& model, const Mat& X, const Contract& contract) {
  const Vec sample = X.row(3).transpose();
  const std::vector<double> row(sample.begin(), sample.end());
  double prediction = 0;
  if constexpr (requires { model.make_workspace(); }) {
    auto workspace = model.make_workspace();
    CHECK(count_allocations([&] { prediction = model.predict_one(row, workspace); }) == 0);
  } else {
    CHECK(count_allocations([&] { prediction = model.predict_one(row); }) == 0);
  }
  CHECK_THAT(prediction, WithinRel(compute_output(model, X)(3, 0), contract.tolerance));
}

template <class Model>
void check_threads(const Model& prototype, const Contract& contract) {
  const Problem problem = make_linear_problem(3, contract.threaded_rows, 8);
  const auto output = [&] { return compute_output(fit_copy(prototype, problem.X, problem.y), problem.X); };
  const Mat serial = run_with_threads(1, output);
  CHECK(have_same_bits(run_with_threads(2, output), serial));
  CHECK(have_same_bits(run_with_threads(5, output), serial));
}

/// Runs every check on copies of the unfitted regressor or transformer `prototype`.
template <class Model>
void check_contract(const Model& prototype, const Contract& contract = {}) {
  const Problem problem = make_linear_problem(1, 60, 4);
  check_invalid_input(prototype, problem.X, problem.y, contract);
  check_value_semantics(prototype, problem.X, problem.y);
  check_invariance(prototype, problem.X, problem.y, contract);
  check_smallest_input(prototype, problem.X, problem.y, contract);
  check_threads(prototype, contract);
  if constexpr (requires(double prediction, const std::vector<double>& row) {
                  prediction = prototype.predict_one(row);
                }) {
    check_predict_one(fit_copy(prototype, problem.X, problem.y), problem.X, contract);
  }
}

}  // namespace test
