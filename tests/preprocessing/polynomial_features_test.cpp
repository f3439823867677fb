#include "regress/preprocessing/polynomial_features.hpp"

#include "support/contract.hpp"

namespace polynomial_features_test {

using namespace regress;

Names get_output_names(const PolynomialFeaturesOptions& options) {
  return PolynomialFeatures(options).fit(Mat::Ones(1, 3)).get_feature_names_out({"a", "b", "c"});
}

TEST_CASE("PolynomialFeatures satisfies the estimator contract") {
  test::check_contract(PolynomialFeatures{}, {.ignores_shifts = false});
}

TEST_CASE("Columns come in scikit-learn's order, with its names") {
  CHECK(get_output_names({.degree = 3}) == Names{"1",     "a",     "b",   "c",     "a^2",   "a b",   "a c",
                                                 "b^2",   "b c",   "c^2", "a^3",   "a^2 b", "a^2 c", "a b^2",
                                                 "a b c", "a c^2", "b^3", "b^2 c", "b c^2", "c^3"});
  CHECK(get_output_names({.degree = 1'000'000'000, .interaction_only = true, .include_bias = false}) ==
        Names{"a", "b", "c", "a b", "a c", "b c", "a b c"});
  CHECK(get_output_names({.degree = 0}) == Names{"1"});
}

TEST_CASE("Each column is the product that its powers describe") {
  const PolynomialFeaturesOptions options{GENERATE(1, 2, 5), GENERATE(false, true), GENERATE(false, true)};
  const Mat X = (3 * test::make_linear_problem(1, GENERATE(1, 300), 4).X).array().round();
  PolynomialFeatures expansion(options);
  const Mat Z = expansion.fit_transform(X);
  const Matrix<int> powers = expansion.powers();
  Mat expected = Mat::Ones(X.rows(), powers.rows());
  for (Index k = 0; k < powers.rows(); ++k) {
    for (Index j = 0; j < X.cols(); ++j) {
      for (int n = 0; n < powers(k, j); ++n) expected.col(k).array() *= X.col(j).array();
    }
  }
  CHECK(Z == expected);
}

TEST_CASE("An expansion that exceeds the size limit is rejected with its size") {
  CHECK_ERROR(PolynomialFeatures{}.fit(Mat::Ones(1, 70'000)), InvalidArgument, "2450105001 output features");
  CHECK_ERROR(PolynomialFeatures({.degree = 20}).fit(Mat::Ones(1, 100)), InvalidArgument, "give 2.94622");
  CHECK_ERROR(PolynomialFeatures({.degree = 2'000'000'000}).fit(Mat::Ones(1, 1000)), InvalidArgument,
              "over 1e+280");
  CHECK_ERROR(PolynomialFeatures{}.fit_transform(Mat::Ones(10'000, 1000)), InvalidArgument, "10000 x 501501");
}

TEST_CASE("Invalid degrees and overflow are errors") {
  CHECK_ERROR(get_output_names({.degree = -1}), InvalidArgument, "degree is -1");
  CHECK_ERROR(get_output_names({.degree = 0, .include_bias = false}), InvalidArgument, "degree is 0");
  PolynomialFeatures squares;
  CHECK_ERROR(squares.fit_transform({1, 1e200}), InvalidArgument,
              "row 1 of X makes output column 2 infinite");
  CHECK_FALSE(squares.is_fitted());
  CHECK_ERROR(PolynomialFeatures<float>{}.fit_transform({1, 1e20}), InvalidArgument, "overflows");
}

}  // namespace polynomial_features_test
