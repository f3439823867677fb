#include "regress/compose/pipeline.hpp"
#include "regress/linear/elastic_net.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/lasso_cv.hpp"
#include "regress/linear/lasso_path.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_cv.hpp"
#include "regress/linear/ridge_path.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "regress/model_selection/train_test_split.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/sparse_ridge.hpp"
#include "support/threads.hpp"

namespace sparse_test {

using namespace regress;
using test::make_vector;
using test::relative_error;
using test::Sparse;
using test::SparseByRows;
using test::SparseProblem;

/// Above 2048 columns and as many rows, the solvers are iterative.
SparseProblem make_large_problem(int rows = 4000, int cols = 2100) {
  return test::make_sparse_problem(21, rows, cols, 12);
}

void apply_perturbation(SparseProblem& data, std::string_view perturbation) {
  const Index n = data.X.rows();
  const Vec wave = Vec::LinSpaced(n, 0, 500).array().sin();
  if (perturbation == "offset") test::set_column(data.X, 1, 1e8 + wave.array());
  if (perturbation == "constant") test::set_column(data.X, 1, Vec::Constant(n, 0.1));
  if (perturbation == "empty") test::set_column(data.X, 1, Vec::Zero(n));
  if (perturbation == "dependent") test::set_column(data.X, 1, 3 * Vec(data.X.col(0)) + Vec(data.X.col(2)));
  if (perturbation == "large column") test::set_column(data.X, 1, 1e5 * wave);
  if (perturbation == "huge column") data.X.col(1) *= 1e160;
  if (perturbation == "tiny y") data.y *= 1e-170;
}

auto generate_perturbations() {
  return Catch::Generators::values<std::string_view>(
      {"none", "offset", "constant", "empty", "dependent", "large column", "huge column", "tiny y"});
}

template <class Model>
void check_against_dense(const Model& prototype, const SparseProblem& data, double tolerance) {
  const Mat dense = data.X;
  const Model expected = Model(prototype).fit(dense, data.y, data.w);
  const auto check = [&](const auto& X) {
    const Model model = Model(prototype).fit(X, data.y, data.w);
    CAPTURE(Model::name);
    CHECK(relative_error(model.coef(), expected.coef()) < tolerance);
    CHECK(relative_error(model.predict(X), expected.predict(dense)) < 1e3 * tolerance);
  };
  check(data.X);
  check(SparseByRows(data.X));
}

TEST_CASE("Sparse input with few columns matches dense input") {
  SparseProblem data =
      GENERATE(test::make_sparse_problem(20, 300, 40, 2), test::make_sparse_problem(20, 30, 80, 9));
  const std::string_view perturbation = GENERATE(generate_perturbations());
  CAPTURE(perturbation, data.X.rows());
  apply_perturbation(data, perturbation);
  check_against_dense(LinearRegression{}, data, 1e-10);
  check_against_dense(Ridge({.fit_intercept = false}), data, 1e-10);
  check_against_dense(Lasso({.alpha = 0.01}), data, 1e-10);
  check_against_dense(RidgeCV{}, data, 1e-10);
  check_against_dense(LassoCV({.n_alphas = 5, .cv = KFold({.n_splits = 3, .shuffle = true})}), data, 1e-10);
}

TEST_CASE("Every sparse form is read: scalars, index types, maps, expressions and uncompressed storage") {
  const auto compute_fit_error = [](const auto& X) {
    const auto model = Ridge{}.fit(X, {0, 1, 4}, {1, 1, 2});
    return relative_error(make_vector({model.coef()[0], model.intercept()}),
                          make_vector({23.0 / 15, 1.0 / 3}));
  };
  Sparse X(3, 1);
  X.insert(2, 0) = 2;
  X.insert(1, 0) = 1;
  CHECK(compute_fit_error(X) < 1e-15);
  CHECK(compute_fit_error(Eigen::SparseMatrix<float, Eigen::RowMajor, std::int64_t>(X.cast<float>())) <
        1e-15);
  CHECK(compute_fit_error(X.cast<int>()) < 1e-15);
  CHECK(compute_fit_error(SparseByRows(X.transpose()).transpose()) < 1e-15);
  const std::array starts{0, 2};
  const std::array values{2.0, 1.0};
  const auto compute_map_error = [&](const std::array<int, 2>& rows) {
    return compute_fit_error(Eigen::Map<const Sparse>(3, 1, 2, starts.data(), rows.data(), values.data()));
  };
  CHECK(compute_map_error({2, 1}) < 1e-15);
  CHECK_ERROR(compute_map_error({1, 3}), InvalidArgument, "X is 3 x 1 but has an entry at (3, 0)");
  CHECK_ERROR(compute_map_error({1, 1}), InvalidArgument, "two entries at one position");
  CHECK(Ridge{}.fit(Sparse(3, 2), {0, 1, 5}).predict(Sparse(1, 2)) == make_vector({2}));
}

/// The gradient of the weighted loss at a fit, and the column norms.
template <class Model>
std::pair<Vec, Vec> compute_gradient_and_norms(const Model& model, const SparseProblem& data) {
  const Vec r =
      data.w.cwiseProduct(data.y - data.X * model.coef() - Vec::Constant(data.y.size(), model.intercept()));
  CHECK(std::abs(r.sum()) < 1e-8 * data.y.lpNorm<1>());
  return {data.X.transpose() * r, (data.X.cwiseAbs2().transpose() * data.w).cwiseSqrt()};
}

TEST_CASE("Conjugate gradients match the dense ridge and least-squares solutions") {
  SparseProblem data =
      GENERATE(test::make_sparse_problem(26, 300, 100, 6), test::make_sparse_problem(26, 60, 200, 12));
  const std::string_view perturbation = GENERATE(generate_perturbations());
  const double alpha = GENERATE(0.0, 1e-7, 1.0, 1e20);
  const bool fit_intercept = GENERATE(true, false);
  CAPTURE(perturbation, data.X.rows(), alpha, fit_intercept);
  apply_perturbation(data, perturbation);
  const auto solution = test::solve_sparse_ridge(data, fit_intercept, alpha);
  REQUIRE(solution);
  const auto expected = Ridge({alpha, fit_intercept}).fit(Mat(data.X), data.y, data.w);
  CHECK(relative_error(solution->coefs, expected.coef()) < 1e-8);
  CHECK_THAT(solution->intercepts[0], test::WithinRel(expected.intercept(), 1e-6));
}

TEST_CASE("Conjugate gradients find the minimum-norm solution when some columns have much larger norms") {
  SparseProblem data =
      GENERATE(test::make_sparse_problem(29, 60, 200, 12), test::make_sparse_problem(29, 300, 100, 6));
  const double scale = GENERATE(1e6, 1e8, 1e14);
  const double alpha = GENERATE(0.0, 1.0);
  CAPTURE(data.X.rows(), scale, alpha);
  apply_perturbation(data, "dependent");
  test::Random random(1);
  test::set_column(data.X, 10, scale * test::draw_gaussian(random, data.X.rows()));
  for (const Index j : {11, 12, 13}) data.X.col(j) *= scale * static_cast<double>(j * j);
  const auto solution = test::solve_sparse_ridge(data, true, alpha);
  REQUIRE(solution);
  const Vec expected = Ridge({alpha}).fit(Mat(data.X), data.y, data.w).coef();
  const Vec norms = Mat(data.X).colwise().norm();
  CHECK(relative_error(solution->coefs.cwiseProduct(norms), expected.cwiseProduct(norms)) < 1e-8);
}

TEST_CASE("Dependent columns with much larger norms get the minimum-norm solution") {
  SparseProblem data = make_large_problem(100, 43'000);
  const Vec wave = Vec::LinSpaced(100, 0, 500).array().sin();
  test::set_column(data.X, 0, 0x1p30 * wave);
  test::set_column(data.X, 1, 0x1p31 * wave);
  const Vec coef = LinearRegression{}.fit(data.X, data.y).coef();
  CHECK_THAT(coef[1], test::WithinRel(2 * coef[0], 1e-6));
}

TEST_CASE("A large wide sparse fit has minimum norm") {
  const SparseProblem data = make_large_problem(100, 43'000);
  check_against_dense(LinearRegression{}, data, 1e-9);
  CHECK_ERROR(LinearRegression{}.fit(data.X, data.y).rank(), NotFitted, "large sparse");
}

TEST_CASE("A large sparse elastic net satisfies the KKT conditions") {
  SparseProblem data = GENERATE(make_large_problem(), make_large_problem(200, 21'000));
  const std::string_view perturbation = GENERATE("none", "constant", "dependent", "large column");
  const auto [alpha, l1_ratio, positive] =
      GENERATE(std::tuple(1e-2, 1.0, false), std::tuple(2e-4, 1.0, false), std::tuple(1e-3, 0.5, true),
               std::tuple(1e-3, 0.0, true));
  CAPTURE(perturbation, data.X.rows(), alpha, l1_ratio);
  apply_perturbation(data, perturbation);
  const auto model = ElasticNet({.alpha = alpha, .l1_ratio = l1_ratio, .positive = positive})
                         .fit(SparseByRows(data.X), data.y, data.w);
  const auto [gradient, norms] = compute_gradient_and_norms(model, data);
  const double l1 = alpha * l1_ratio * data.w.sum();
  double max_violation = 0;
  for (Index j = 0; j < gradient.size(); ++j) {
    const double b = model.coef()[j];
    const double smooth_gradient = gradient[j] - alpha * (1 - l1_ratio) * data.w.sum() * b;
    const double violation = b != 0 ? std::abs(smooth_gradient - std::copysign(l1, b))
                                    : (positive ? smooth_gradient : std::abs(smooth_gradient)) - l1;
    max_violation = std::max(max_violation, violation / (1 + norms[j]));
  }
  CHECK(max_violation < 1e-7);
  CHECK((!positive || model.coef().minCoeff() >= 0));
}

TEST_CASE("A large sparse lasso is refined where its columns are nearly dependent") {
  SparseProblem data = test::make_sparse_problem(27, 800, 700, 1);
  const Eigen::ArrayXd years = Eigen::ArrayXd::LinSpaced(800, 2000, 2020);
  for (Index j = 0; j < 3; ++j) test::set_column(data.X, j, years.pow(static_cast<double>(j + 1)));
  data.y += (years - 2010).cube().matrix();
  const Vec expected = Lasso({.alpha = 0.005}).fit(Mat(data.X), data.y).coef();
  data.X.conservativeResize(800, 6000);
  CHECK(relative_error(Lasso({.alpha = 0.005}).fit(data.X, data.y).coef().head(700), expected) < 1e-8);
}

TEST_CASE("Paths and cross-validation on large sparse input agree with single fits") {
  const SparseProblem data = make_large_problem();
  const Path lassos = lasso_path(data.X, data.y, {.n_alphas = 5, .eps = 0.05});
  CHECK(relative_error(lassos.coefs.row(4).transpose(),
                       Lasso({.alpha = lassos.alphas[4]}).fit(data.X, data.y).coef()) < 1e-8);
  const Path ridges = ridge_path(data.X, data.y, {.alphas = {1, 30}});
  CHECK(relative_error(ridges.coefs.row(1).transpose(), Ridge{}.fit(data.X, data.y).coef()) < 1e-10);

  const KFold folds({.n_splits = 3, .shuffle = true});
  const auto errors = [&](const auto& model) {
    return Vec(-cross_val_score(model, data.X, data.y, folds, mean_squared_error, data.w));
  };
  CHECK(relative_error(
            LassoCV({.alphas = {1e-3}, .cv = folds}).fit(data.X, data.y, data.w).mse_path().transpose(),
            errors(Lasso({.alpha = 1e-3}))) < 1e-8);
  CHECK(
      relative_error(RidgeCV({.alphas = {1}, .cv = folds}).fit(data.X, data.y, data.w).mse_path().transpose(),
                     errors(Ridge{})) < 1e-10);
  const auto weighted_fit =
      Ridge{}.fit(data.X, data.y, (Vec::LinSpaced(4000, 0, 3999).array() >= 2000).cast<double>());
  CHECK(relative_error(cross_val_predict(Ridge{}, data.X, data.y, 2).head(2000),
                       weighted_fit.predict(data.X.topRows(2000))) < 1e-9);
}

TEST_CASE("Ridge on a tall, very sparse matrix has zero gradient in either storage order") {
  const SparseProblem data = test::make_sparse_problem(28, 11'000, 9000, 3);
  const auto model = Ridge{}.fit(data.X, data.y, data.w);
  CHECK(relative_error(compute_gradient_and_norms(model, data).first, model.coef()) < 1e-9);
  CHECK(relative_error(Ridge{}.fit(SparseByRows(data.X), data.y, data.w).coef(), model.coef()) < 1e-10);

  // Later iterations would correct a wrong product, so it is checked directly.
  const Vec expected = data.X.transpose() * (data.X * model.coef() - 2 * data.w);
  const auto check = [&](const auto& X) {
    const detail::sparse::RowPanels<> panels(detail::sparse::make_compressed_matrix(X));
    CHECK(relative_error(panels.multiply_gram(model.coef(), 2, data.w), expected) < 1e-14);
  };
  check(data.X);
  check(SparseByRows(data.X));
}

TEST_CASE("Large sparse fits have the same bits on any number of threads") {
  const SparseProblem data = test::make_sparse_problem(22, 10'500, 8000, 12);
  const SparseByRows row_major = data.X;
  const auto run = [&] {
    Mat coefs(8000, 3);
    coefs << Ridge{}.fit(data.X, data.y).coef(), Ridge{}.fit(row_major, data.y).coef(),
        Lasso({.alpha = 1e-3}).fit(row_major, data.y).coef();
    return coefs;
  };
  CHECK(test::have_same_bits(test::run_with_threads(1, run), test::run_with_threads(3, run)));
}

TEST_CASE("Invalid sparse input and options throw") {
  SparseProblem data = GENERATE(test::make_sparse_problem(23, 100, 50, 2), make_large_problem(5100, 5100));
  const auto model = Ridge{}.fit(data.X, data.y);
  if (data.X.cols() > 50) {
    CHECK_ERROR(RidgeCV{}.fit(data.X, data.y), InvalidArgument, "use folds");
    CHECK_ERROR(Lasso({.alpha = 1e-5, .max_iter = 1}).fit(data.X, data.y), ConvergenceError, "duality gap");
  }
  data.X.coeffRef(90, 3) = std::numeric_limits<double>::infinity();
  data.X.coeffRef(70, 7) = std::numeric_limits<double>::quiet_NaN();
  CHECK_ERROR(Ridge{}.fit(data.X, data.y), InvalidArgument, "Ridge::fit: X(70, 7) is NaN");
  CHECK_ERROR(Lasso{}.fit(data.X, data.y), InvalidArgument, "X(70, 7) is NaN");
  CHECK_ERROR(RidgeCV({.cv = 3}).fit(data.X, data.y), InvalidArgument, "X(70, 7) is NaN");
  CHECK_ERROR(model.predict(data.X), InvalidArgument, "X(70, 7) is NaN");
  CHECK_ERROR(model.predict(Sparse(2, 3)), InvalidArgument, "X is 2 x 3");
}

TEST_CASE("StandardScaler scales sparse columns, and throws if asked to center them") {
  SparseProblem data = test::make_sparse_problem(24, 200, 10, 2);
  apply_perturbation(data, GENERATE("offset", "constant", "empty", "huge column"));
  StandardScaler scaler({.with_mean = false});
  const Mat expected = scaler.fit_transform(Mat(data.X), SampleWeight(data.w));
  const Vec mean = scaler.mean();
  const SparseByRows scaled = scaler.fit_transform(SparseByRows(data.X), SampleWeight(data.w));
  CHECK(scaled.nonZeros() == data.X.nonZeros());
  CHECK(relative_error(Mat(scaled), expected) < 1e-14);
  CHECK(relative_error(scaler.mean(), mean) < 1e-14);
  CHECK(relative_error(Mat(scaler.inverse_transform(scaled)), Mat(data.X)) < 1e-15);
  CHECK_ERROR(StandardScaler{}.fit(data.X), InvalidArgument, "with_mean is true");
  CHECK_ERROR(StandardScaler{}.fit(expected).transform(data.X), InvalidArgument, "with_mean is true");
}

TEST_CASE("A split and a pipeline keep sparse input sparse") {
  const SparseProblem data = test::make_sparse_problem(25, 2000, 50, 3);
  Sparse X = data.X;
  X.conservativeResize(2000, 200'000);
  const auto [X_train, X_test, y_train, y_test] = train_test_split(X, data.y);
  const auto [D_train, D_test, d_train, d_test] = train_test_split(Mat(data.X), data.y);
  const auto prototype = make_pipeline(StandardScaler({.with_mean = false}), Ridge({.alpha = 100}));
  auto model = prototype;
  auto expected = prototype;
  CHECK(relative_error(model.fit(X_train, y_train).predict(X_test),
                       expected.fit(D_train, d_train).predict(D_test)) < 1e-10);
  CHECK_THAT(model.score(X_test, y_test), test::WithinRel(expected.score(D_test, d_test), 1e-10));
}

}  // namespace sparse_test
