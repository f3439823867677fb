#include <Eigen/SparseCore>
#include <vector>

#include "regress/linear/glm_path.hpp"
#include "regress/solvers/categorical/source.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/glm.hpp"
#include "support/threads.hpp"
#include "support/widths.hpp"

namespace glm_optimality_test {

using namespace regress;
using namespace test;

const std::vector<GlmOptions> models{{Family::gaussian, Link::identity},
                                     {Family::gaussian, Link::log},
                                     {Family::gaussian, Link::inverse},
                                     {Family::binomial, Link::logit},
                                     {Family::binomial, Link::probit},
                                     {Family::binomial, Link::cloglog},
                                     {Family::poisson, Link::log},
                                     {Family::poisson, Link::identity},
                                     {Family::gamma, Link::log},
                                     {Family::gamma, Link::inverse},
                                     {Family::inverse_gaussian, Link::log},
                                     {.family = Family::tweedie, .link = Link::log, .power = 1.3},
                                     {.family = Family::tweedie, .link = Link::log, .power = 2.5},
                                     {.family = Family::negative_binomial, .link = Link::log, .theta = 2.5}};

GeneralizedLinearRegressor<> fit_model(const detail::RowSource& X, const GlmData& data,
                                       const GlmOptions& options) {
  return GeneralizedLinearRegressor(options).fit(X, data.y, data.weights, Offset(data.offset));
}

GeneralizedLinearRegressor<> fit_model(const GlmData& data, const GlmOptions& options) {
  return fit_model(detail::TileSource(detail::view(data.X)), data, options);
}

double compute_violation(const GlmData& data, const GeneralizedLinearRegressor<>& model) {
  return compute_kkt_violation(data, model.options(), model.coef(), model.intercept());
}

TEST_CASE("every family, link and penalty satisfies the KKT conditions in any units") {
  for (std::uint32_t seed = 0; seed < 6 * models.size(); ++seed) {
    Random random(seed);
    GlmOptions options = models[seed / 6];
    CAPTURE(seed, options.family, options.link);
    options.alpha = seed % 6 < 2 ? 0 : 0.01;
    options.l1_ratio = static_cast<double>(seed % 3) / 2;
    options.fit_intercept = seed % 6 != 5 || options.link == Link::identity || options.link == Link::inverse;
    if (seed % 2 == 1) options.penalty_factors = {0, 2, 1, 0.5, 1};
    GlmData data = make_glm_data(random, draw_gaussian(random, 301, 5), options);
    for (Index j = 0; j < 5; ++j) {
      if (options.fit_intercept) data.X.col(j).array() += 1e3 * random.normal();
      data.X.col(j) *= std::pow(10.0, 3 * random.normal());
    }
    CHECK(compute_violation(data, fit_model(data, options)) < 1e-10);
  }
}

TEST_CASE("unpenalized coefficients follow the units and offsets of the columns") {
  Random random(1);
  const GlmOptions options{Family::binomial, Link::logit};
  const Mat integers = (8 * draw_gaussian(random, 200, 3)).array().round();
  GlmData data = make_glm_data(random, integers / 8, options);
  const Vec expected = fit_model(data, options).coef();
  const Vec scales = make_vector({0x1p-600, 1, 0x1p600});
  data.X = (data.X.array() + 0x1p40).matrix() * scales.asDiagonal();
  CHECK(relative_error(fit_model(data, options).coef().cwiseProduct(scales), expected) < 1e-10);
}

TEST_CASE("dependent columns get the coefficients of least norm") {
  Random random(2);
  const GlmOptions options{Family::poisson, Link::log};
  GlmData data = make_glm_data(random, draw_gaussian(random, 100, 2), options);
  const Vec coef = fit_model(data, options).coef();
  data.X.conservativeResize(100, 4);
  data.X.col(2) = 2 * data.X.col(0);
  data.X.col(3).setConstant(7);
  CHECK(relative_error(fit_model(data, options).coef(),
                       make_vector({coef[0] / 5, coef[1], 2 * coef[0] / 5, 0})) < 1e-10);
}

TEST_CASE("nearly dependent columns give the fit of an orthogonal basis") {
  Random random(3);
  const GlmOptions options{Family::gamma, Link::log};
  GlmData data =
      make_glm_data(random, Mat((16 * draw_gaussian(random, 150, 2)).array().round() / 16), options);
  const Vec coef = fit_model(data, options).coef();
  data.X.col(1) = data.X.col(0) + 0x1p-20 * data.X.col(1);
  CHECK(relative_error(fit_model(data, options).coef(),
                       make_vector({coef[0] - 0x1p20 * coef[1], 0x1p20 * coef[1]})) < 1e-9);
}

TEST_CASE("wide fits satisfy the KKT conditions") {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    GlmOptions options = models[seed < 3 ? 3 : 6];
    options.alpha = 0.03;
    options.l1_ratio = static_cast<double>(seed % 3) / 2;
    const GlmData data = make_glm_data(random, draw_gaussian(random, 40, 300), options);
    CHECK(compute_violation(data, fit_model(data, options)) < 1e-10);
  }
}

TEST_CASE("tall fits satisfy the KKT conditions at every SIMD width, storage order and thread count") {
  Random random(4);
  GlmOptions options{Family::binomial, Link::logit};
  GlmData data = make_glm_data(random, draw_gaussian(random, 20'003, 9), options);
  // A rare class, and a rare category that the sample of the rows misses.
  data.X.col(8).setZero();
  for (Index i = 0; i < data.y.size(); ++i) data.y[i] *= i % 37 == 0 ? 1 : 0;
  for (const Index i : {100, 101, 102, 105}) data.X(i, 8) = 1;
  data.y[100] = 1;
  const RowMajorMat by_rows = data.X;
  const detail::Input row_major({}, "X", by_rows);
  for_each_width([&] {
    CHECK(compute_violation(data, fit_model(data, options)) < 1e-10);
    CHECK(compute_violation(data, fit_model(*row_major, data, options)) < 1e-10);
  });
  options.alpha = 1e-4;
  options.l1_ratio = 1;
  const auto model = run_with_threads(1, [&] { return fit_model(data, options); });
  CHECK(compute_violation(data, model) < 1e-10);
  CHECK(have_same_bits(run_with_threads(3, [&] { return fit_model(data, options); }).coef(), model.coef()));
}

/// Two full factors around two dense columns.
std::unique_ptr<const detail::SparseSource> make_one_hot_source(Random& random, Index rows,
                                                                Index level_count) {
  detail::ColumnBlocks blocks{.row_count = rows, .dense_columns = {3, 4}};
  blocks.factors = {detail::Factor::allocate(rows, 3), detail::Factor::allocate(rows, level_count, 5)};
  for (const detail::Factor& factor : blocks.factors) {
    for (Index i = 0; i < rows; ++i)
      factor.codes[i] = static_cast<std::int32_t>(random.draw_index(factor.level_count));
  }
  blocks.dense = std::make_shared<detail::StoredSource>(draw_gaussian(random, rows, 2),
                                                        std::vector<detail::Rounding>(2));
  return detail::make_categorical_source(std::move(blocks));
}

TEST_CASE("one-hot and sparse input give the fit of the dense matrix") {
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    GlmOptions options = models[seed < 4 ? 6 : 8];
    options.alpha = seed % 4 == 0 ? 0 : 0.003;
    options.l1_ratio = seed % 4 == 2 ? 0.5 : 0;
    options.fit_intercept = seed % 4 != 3;
    const auto one_hot = make_one_hot_source(random, 400, 12);
    const GlmData data = make_glm_data(random, detail::materialize_unchecked<Mat>(*one_hot), options);
    const auto dense = fit_model(data, options);
    CHECK(compute_violation(data, dense) < 1e-10);
    CHECK(relative_error(fit_model(*one_hot, data, options).coef(), dense.coef()) < 1e-9);
    const Eigen::SparseMatrix<double> sparse = data.X.sparseView();
    CHECK(relative_error(fit_model(*detail::Input({}, "X", sparse), data, options).coef(), dense.coef()) <
          1e-9);
  }
}

TEST_CASE("large sparse fits satisfy the KKT conditions") {
  Random random(5);
  Mat X = Mat::Zero(2100, 2100);
  for (Index i = 0; i < 4 * X.rows(); ++i) X(i / 4, random.draw_index(X.cols())) = random.normal();
  GlmOptions options{.family = Family::binomial, .link = Link::logit, .alpha = 3e-4};
  const GlmData data = make_glm_data(random, std::move(X), options);
  const Eigen::SparseMatrix<double> sparse = data.X.sparseView();
  for (const double l1_ratio : {0.0, 0.9}) {
    options.l1_ratio = l1_ratio;
    CHECK(compute_violation(data, fit_model(*detail::Input({}, "X", sparse), data, options)) < 1e-9);
  }
}

TEST_CASE("compute_glm_path satisfies the KKT conditions at every alpha") {
  struct Shape {
    Index rows, cols;
    double l1_ratio;
  };
  for (const auto [rows, cols, l1_ratio] : {Shape{100, 6, 1}, {100, 6, 0}, {1500, 70, 1}, {40, 150, 0.8}}) {
    CAPTURE(rows, cols, l1_ratio);
    Random random(6);
    GlmOptions options = models[rows == 100 ? 6 : 3];
    options.l1_ratio = l1_ratio;
    options.penalty_factors.assign(static_cast<std::size_t>(cols), 1);
    options.penalty_factors[1] = 0;
    const GlmData data = make_glm_data(random, draw_gaussian(random, rows, cols), options);
    const Path path = compute_glm_path(data.X, data.y, data.weights, Offset(data.offset),
                                       {.family = options.family,
                                        .l1_ratio = l1_ratio,
                                        .n_alphas = 20,
                                        .eps = 0.02,
                                        .penalty_factors = options.penalty_factors});
    for (Index k = 0; k < path.alphas.size(); ++k) {
      options.alpha = path.alphas[k];
      CHECK(compute_kkt_violation(data, options, path.coefs.row(k), path.intercepts[k]) < 1e-10);
    }
    if (l1_ratio == 0) continue;
    CHECK((path.coefs.row(0).array() != 0).count() == 1);
    options.alpha = 0.999 * path.alphas[0];
    CHECK((fit_model(data, options).coef().array() != 0).count() == 2);
  }
}

}  // namespace glm_optimality_test
