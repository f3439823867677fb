#include "regress/linear/lasso_cv.hpp"

#include "regress/linear/elastic_net.hpp"
#include "regress/linear/elastic_net_cv.hpp"
#include "support/contract.hpp"

namespace lasso_cv_test {

using namespace test;
using regress::Cv;
using regress::ElasticNet;
using regress::ElasticNetCV;
using regress::InvalidArgument;
using regress::LassoCV;

/// The errors of one fit per alpha and fold.
Mat compute_refit_errors(const Problem& problem, const Vec& weights, const Cv& cv, const Vec& alphas,
                         double l1_ratio) {
  const std::vector<regress::Split> splits = cv.split(problem.y.size());
  const auto all = Eigen::seqN(0, problem.X.cols());
  Mat errors(alphas.size(), std::ssize(splits));
  for (Index fold = 0; fold < errors.cols(); ++fold) {
    const auto& [train, test] = splits.data()[fold];
    for (Index k = 0; k < alphas.size(); ++k) {
      ElasticNet model({.alpha = alphas[k], .l1_ratio = l1_ratio});
      model.fit(Mat(problem.X(train, all)), Vec(problem.y(train)), Vec(weights(train)));
      const Vec residuals = Vec(problem.y(test)) - model.predict(Mat(problem.X(test, all)));
      const Vec test_weights = weights(test);
      errors(k, fold) = residuals.cwiseAbs2().dot(test_weights) / test_weights.sum();
    }
  }
  return errors;
}

double compute_max_relative_error(const Mat& actual, const Mat& expected) {
  return relative_error(actual.cwiseQuotient(expected), Mat::Ones(expected.rows(), expected.cols()));
}

TEST_CASE("LassoCV and ElasticNetCV satisfy the estimator contract") {
  const Contract contract{.weights_repeat_rows = false, .ignores_row_order = false, .fits_one_row = false};
  check_contract(LassoCV({.n_alphas = 8}), contract);
  check_contract(ElasticNetCV({.n_alphas = 8}), contract);
}

TEST_CASE("cross-validated errors equal those of explicit refits") {
  const Index cols = GENERATE(4, 70);
  const Cv cv = GENERATE(Cv(3), Cv(regress::KFold({.shuffle = true})), Cv(regress::TimeSeriesSplit{}),
                         Cv(regress::LeaveOneOut{}));
  const Problem problem = make_linear_problem(1, 36, cols);
  const Vec weights = Vec::LinSpaced(36, 0.5, 2);
  const auto model = LassoCV({.eps = 0.01, .n_alphas = 4, .cv = cv}).fit(problem.X, problem.y, weights);
  const Mat errors = compute_refit_errors(problem, weights, cv, model.alphas(), 1);
  CHECK(compute_max_relative_error(model.mse_path(), errors) < 1e-9);
  Index best_index = 0;
  errors.rowwise().sum().minCoeff(&best_index);
  CHECK(model.alpha() == model.alphas()[best_index]);
  const auto refit = ElasticNet({.alpha = model.alpha(), .l1_ratio = 1}).fit(problem.X, problem.y, weights);
  CHECK(relative_error(model.coef(), refit.coef()) < 1e-11);
}

TEST_CASE("cross-validated errors stay accurate with a near-perfect fit and an outlier") {
  Problem problem = make_linear_problem(2, 60, 4, 1e-7);
  if (GENERATE(false, true)) problem.X(3, 1) = problem.y[3] = 1e9;
  const auto model = LassoCV({.alphas = {1e-2, 1e-9}}).fit(problem.X, problem.y);
  // A residual of 1e-7 has nine digits.
  CHECK(compute_max_relative_error(
            model.mse_path(), compute_refit_errors(problem, Vec::Ones(60), {}, model.alphas(), 1)) < 1e-6);
}

TEST_CASE("LassoCV selects an alpha proportional to the scale of y") {
  const auto [X, y] = make_linear_problem(3, 40, 20, 3);
  const double scale = GENERATE(1e-200, 1e200);
  const LassoCV prototype({.n_alphas = 10});
  CHECK_THAT(fit_copy(prototype, X, y * scale).alpha(),
             WithinRel(fit_copy(prototype, X, y).alpha() * scale, 1e-12));
}

TEST_CASE("ElasticNetCV selects the l1_ratio with the lowest error") {
  const Problem problem = make_linear_problem(4, 40, 20, 3);
  const auto model = ElasticNetCV({.l1_ratio = {1, 0.1}, .n_alphas = 6}).fit(problem.X, problem.y);
  const Mat lasso = compute_refit_errors(problem, Vec::Ones(40), {}, model.alphas(0), 1);
  const Mat mixed = compute_refit_errors(problem, Vec::Ones(40), {}, model.alphas(1), 0.1);
  CHECK(compute_max_relative_error(model.mse_path(0), lasso) < 1e-9);
  CHECK(compute_max_relative_error(model.mse_path(1), mixed) < 1e-9);
  CHECK(model.l1_ratio() == (lasso.rowwise().sum().minCoeff() < mixed.rowwise().sum().minCoeff() ? 1 : 0.1));
  CHECK_ERROR(model.mse_path(2), InvalidArgument, "k is 2 but must be between 0 and 1");
}

TEST_CASE("LassoCV reports progress, can be cancelled, and names the cause of an error") {
  const Problem problem = make_linear_problem(5, 40, 20);
  const auto fit = [&](auto model) { return model.fit(problem.X, problem.y); };
  regress::Progress last;
  const auto record = [&](const regress::Progress& progress) { return (last = progress).done < 50; };
  fit(LassoCV({.n_alphas = 4, .progress = record}));
  CHECK(last.done == 21);
  CHECK(last.total == 21);
  CHECK_ERROR(fit(LassoCV({.progress = record})), regress::Cancelled, "LassoCV::fit: cancelled");
  CHECK_ERROR(fit(LassoCV({.cv = 41})), InvalidArgument, "n_splits is 41");
  CHECK_ERROR(fit(LassoCV({.alphas = {0.01}, .max_iter = 1})), regress::ConvergenceError, "in fold 0");
  CHECK_FALSE(fit(LassoCV({.alphas = {0.01}, .max_iter = 1, .allow_unconverged = true})).converged());
  CHECK_ERROR(fit(ElasticNetCV({.l1_ratio = {}})), InvalidArgument, "l1_ratio is empty");
}

}  // namespace lasso_cv_test
