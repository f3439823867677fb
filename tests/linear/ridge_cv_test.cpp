#include "regress/linear/ridge_cv.hpp"

#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_path.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "support/contract.hpp"

namespace ridge_cv_test {

using namespace regress;
using test::make_vector;
using test::relative_error;

const std::vector<double> wide_range_alphas{1e-12, 1e3, 0, 1e-6, 1e-3, 0.1, 1, 10, 1e6, 1e12};

struct WeightedProblem : test::Problem {
  Vec w;
};

/// A problem with one of the numerical defects that break closed-form updates.
WeightedProblem make_hard_problem(Index rows, Index cols, std::string_view defect) {
  WeightedProblem problem{test::make_linear_problem(11, rows, cols), Vec::LinSpaced(rows, 0.5, 2)};
  auto& X = problem.X;
  if (defect == "scales") X *= Vec::LinSpaced(cols, -14, 21).array().exp().matrix().asDiagonal();
  if (defect == "one huge column") X.col(1) *= 1e9;
  if (defect == "offset") X.col(0).array() += 1e8;
  if (defect == "equal columns") X.col(2) = X.col(0);
  if (defect == "equal rows") X.row(2) = X.row(0);
  if (defect == "constant") X.col(1).setConstant(0.1);
  if (defect == "single nonzero") X.col(1) = Vec::Unit(rows, 3);
  if (defect == "one-row categories")
    X.leftCols(3) = Mat::Identity(rows, 3) * make_vector({1e4, 1e4, 1e8}).asDiagonal();
  if (defect == "outlier row") X.row(4) *= 1e7;
  if (defect == "large weight") problem.w[4] = 1e9;
  if (defect == "zero weights") problem.w[0] = problem.w[5] = 0;
  if (defect == "tiny column") X.col(0) *= 1e-160;
  if (defect == "near perfect") problem.y = X.rowwise().sum() + 1e-7 * problem.y;
  return problem;
}

/// Empty for none. Otherwise factors from 0.01 to 100, of which every `unpenalized_stride`th is 0.
std::vector<double> make_penalty_factors(Index cols, Index unpenalized_stride) {
  std::vector<double> factors;
  for (Index j = 0; unpenalized_stride > 0 && j < cols; ++j)
    factors.push_back((j + 1) % unpenalized_stride == 0 ? 0
                                                        : std::pow(10, 2 * std::sin(static_cast<double>(j))));
  return factors;
}

auto list_defects() {
  return Catch::Generators::values<std::string_view>(
      {"none", "scales", "one huge column", "offset", "equal columns", "equal rows", "constant",
       "single nonzero", "one-row categories", "outlier row", "large weight", "zero weights", "tiny column",
       "near perfect"});
}

TEST_CASE("RidgeCV's leave-one-out errors are those of explicit refits") {
  const std::string_view defect = GENERATE(list_defects());
  const Index cols = GENERATE(4, 11, 30);
  const bool intercept = GENERATE(true, false);
  const Index stride = GENERATE_COPY(Index{0}, cols / 2, cols + 1);
  const std::vector<double> factors = make_penalty_factors(cols, stride);
  CAPTURE(defect, cols, intercept, stride);
  const WeightedProblem data = make_hard_problem(12, cols, defect);
  const auto model = RidgeCV({.alphas = wide_range_alphas,
                              .fit_intercept = intercept,
                              .store_cv_results = true,
                              .penalty_factors = factors})
                         .fit(data.X, data.y, data.w);
  for (Index k = 0; k < std::ssize(wide_range_alphas); ++k) {
    const Ridge ridge(
        {.alpha = wide_range_alphas.data()[k], .fit_intercept = intercept, .penalty_factors = factors});
    const Vec errors = data.y - cross_val_predict(ridge, data.X, data.y, LeaveOneOut{}, data.w);
    const Vec expected = errors.cwiseAbs2().cwiseProduct(data.w);
    CAPTURE(ridge.options().alpha);
    CHECK(relative_error(model.cv_results().col(k), expected) < 1e-6);
    CHECK_THAT(model.mse_path()(k, 0), test::WithinRel(expected.sum() / data.w.sum(), 1e-6));
  }
  CHECK(model.best_score() == -model.mse_path().minCoeff());
  CHECK(relative_error(model.coef(),
                       Ridge({.alpha = model.alpha(), .fit_intercept = intercept, .penalty_factors = factors})
                           .fit(data.X, data.y, data.w)
                           .coef()) < 1e-12);
}

TEST_CASE("RidgeCV's leave-one-out errors are accurate with many one-row categories") {
  const auto [rows, dense_count] = GENERATE(std::pair<Index, Index>(40, 4), std::pair<Index, Index>(24, 10));
  const double scale = GENERATE(1e2, 1e4, 1e6, 1e9);
  const bool has_reference_level = GENERATE(false, true);
  CAPTURE(rows, scale, has_reference_level);
  WeightedProblem data = make_hard_problem(rows, 21 + dense_count, "none");
  data.X.leftCols(20) = scale * Mat::Identity(rows, 20);
  if (has_reference_level) data.X.col(20) = scale - data.X.leftCols(20).rowwise().sum().array();
  const std::vector alphas{0.1, 1.0, 10.0};
  const auto model = RidgeCV({.alphas = alphas, .store_cv_results = true}).fit(data.X, data.y, data.w);
  for (Index k = 0; k < 3; ++k) {
    const Vec errors =
        data.y - cross_val_predict(Ridge({.alpha = alphas.data()[k]}), data.X, data.y, LeaveOneOut{}, data.w);
    CHECK(relative_error(model.cv_results().col(k), Vec(errors.cwiseAbs2().cwiseProduct(data.w))) < 1e-6);
  }
}

TEST_CASE("ridge_path equals Ridge at each alpha") {
  const std::string_view defect = GENERATE(list_defects());
  const Index cols = GENERATE(4, 40, 70);
  const Index stride = GENERATE_COPY(Index{0}, cols / 2);
  const std::vector<double> factors = make_penalty_factors(cols, stride);
  CAPTURE(defect, cols, stride);
  const WeightedProblem data = make_hard_problem(50, cols, defect);
  const Path path =
      ridge_path(data.X, data.y, data.w, {.alphas = wide_range_alphas, .penalty_factors = factors});
  CHECK(std::is_sorted(path.alphas.begin(), path.alphas.end(), std::greater<>()));
  for (Index k = 0; k < path.alphas.size(); ++k) {
    const auto ridge =
        Ridge({.alpha = path.alphas[k], .penalty_factors = factors}).fit(data.X, data.y, data.w);
    CAPTURE(path.alphas[k]);
    CHECK(relative_error(path.coefs.row(k).transpose(), ridge.coef()) < 1e-9);
    CHECK_THAT(path.intercepts[k],
               test::WithinAbs(ridge.intercept(), 1e-9 * (std::abs(ridge.intercept()) + data.y.norm())));
  }
}

TEST_CASE("A fine ridge_path is accurate on nearly dependent columns of different scales") {
  WeightedProblem data = make_hard_problem(400, 8, "none");
  const double distance = GENERATE(0.0, 1e-3, 1e-6, 1e-9);
  for (Index j = 1; j < 8; j += 2) data.X.col(j) = data.X.col(j - 1) + distance * data.X.col(j);
  const Vec scales = make_vector({0x1p-9, 0x1p-6, 0x1p-3, 1, 0x1p3, 0x1p6, 0x1p9, 0x1p13});
  data.X *= scales.asDiagonal();
  const Path path = ridge_path(data.X, data.y, data.w, {.n_alphas = 40, .eps = 1e-18});
  for (Index k = 0; k < 40; ++k) {
    const Vec expected = Ridge({.alpha = path.alphas[k]}).fit(data.X, data.y, data.w).coef();
    CAPTURE(distance, path.alphas[k]);
    CHECK(relative_error(path.coefs.row(k).transpose().cwiseProduct(scales), expected.cwiseProduct(scales)) <
          1e-10);
  }
}

TEST_CASE("ridge_path generates a default grid, and supports positive") {
  const Path path = ridge_path({-1, 0, 1}, {8, 10, 12}, {.n_alphas = 3, .eps = 0.25});
  CHECK(relative_error(path.alphas, make_vector({2, 1, 0.5})) < 1e-15);
  CHECK(relative_error(path.coefs, make_vector({1, 4.0 / 3, 1.6})) < 1e-15);
  const Path positive = ridge_path({-1, 0, 1}, {12, 10, 8}, {.alphas = {1, 2}, .positive = true});
  CHECK(positive.coefs == Mat::Zero(2, 1));
  CHECK(positive.intercepts == make_vector({10, 10}));
  CHECK_ERROR(ridge_path({1, 2}, {1, 2}, {.alphas = {1, -1}}), InvalidArgument,
              "ridge_path: alphas[1] is -1");
}

TEST_CASE("RidgeCV with folds has the errors of explicit refits, and selects the best mean score") {
  const WeightedProblem data =
      make_hard_problem(40, GENERATE(4, 60), GENERATE("scales", "outlier row", "near perfect"));
  const Cv cv = GENERATE(Cv(4), Cv(KFold({.shuffle = true})), Cv(TimeSeriesSplit(3)));
  const std::vector alphas{10.0, 1e-9, 0.1};
  const std::vector<double> factors = make_penalty_factors(data.X.cols(), GENERATE(0, 4));
  const auto model =
      RidgeCV({.alphas = alphas, .cv = cv, .penalty_factors = factors}).fit(data.X, data.y, data.w);
  Vec r2(3);
  for (Index k = 0; k < 3; ++k) {
    const Ridge ridge({.alpha = alphas.data()[k], .penalty_factors = factors});
    const Vec expected = -cross_val_score(ridge, data.X, data.y, cv, mean_squared_error, data.w);
    CHECK(relative_error(model.mse_path().row(k).transpose(), expected) < 1e-6);
    r2[k] = cross_val_score(ridge, data.X, data.y, cv, r2_score, data.w).mean();
  }
  CHECK_THAT(model.best_score(), test::WithinRel(r2.maxCoeff(), 1e-7));
  const auto by_error = RidgeCV({.alphas = alphas,
                                 .scoring = Scoring::neg_mean_squared_error,
                                 .cv = cv,
                                 .penalty_factors = factors})
                            .fit(data.X, data.y, data.w);
  CHECK_THAT(by_error.best_score(), test::WithinRel(-model.mse_path().rowwise().mean().minCoeff(), 1e-14));
}

TEST_CASE("A tiny alpha gives the leave-one-out error of least squares") {
  const auto model = RidgeCV({.alphas = {1e-15}}).fit({0, 1, 2, 3}, {0, 1, 1, 2});
  CHECK_THAT(model.mse_path().value(), test::WithinRel(65.0 / 441, 1e-14));
}

TEST_CASE("RidgeCV's alpha does not depend on the scale of y") {
  const auto [X, y] = test::make_linear_problem(12, 30, 20, 2);
  const RidgeCV unfitted({.alphas = {1e-3, 3, 1e5}, .cv = GENERATE(Cv(LeaveOneOut{}), Cv(3))});
  const double scale = GENERATE(1e-200, 1e200);
  const auto model = RidgeCV(unfitted).fit(X, scale * y);
  CHECK(model.alpha() == 3);
  CHECK(relative_error(model.coef() / scale, RidgeCV(unfitted).fit(X, y).coef()) < 1e-13);
}

TEST_CASE("RidgeCV satisfies the estimator contract, and rejects invalid options") {
  test::check_contract(RidgeCV{}, {.weights_repeat_rows = false, .fits_one_row = false});
  const Vec x = make_vector({1, 2, 3, 5});
  CHECK_ERROR(RidgeCV({.alphas = {1, -2}}).fit(x, x), InvalidArgument, "RidgeCV::fit: alphas[1] is -2");
  CHECK_ERROR(RidgeCV({.alphas = {}}).fit(x, x), InvalidArgument, "alphas is empty");
  CHECK_ERROR(RidgeCV({.cv = 5}).fit(x, x), InvalidArgument, "n_splits is 5 but the number of rows is 4");
  CHECK_ERROR(RidgeCV({.scoring = Scoring::neg_max_error}).fit(x, x), InvalidArgument, "scoring must be");
  CHECK_ERROR(RidgeCV({.scoring = Scoring::r2, .cv = 4}).fit(x, x), InvalidArgument, "at least 2 test rows");
  CHECK_ERROR(RidgeCV({.cv = 2, .store_cv_results = true}).fit(x, x), InvalidArgument, "store_cv_results");
  CHECK_ERROR(RidgeCV{}.fit(x, x, {0, 1, 0, 0}), InvalidArgument, "leave-one-out needs at least 2");
  CHECK_ERROR(RidgeCV{}.fit(x, x).cv_results(), NotFitted, "store_cv_results");
  CHECK_ERROR(RidgeCV({.progress = [](const Progress&) { return false; }}).fit(x, x), Cancelled, "cancelled");
}

}  // namespace ridge_cv_test
