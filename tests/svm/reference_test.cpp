#include "regress/svm/svr.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/held_out.hpp"

// The reference values are those of scikit-learn 1.9: fixtures/learners.py writes the predictions, and
// fixtures/held_out_scores.py prints the scores.
namespace svr_reference_test {

using namespace regress;

TEST_CASE("SVR predicts what scikit-learn's does") {
  const Table table = read_csv(test::get_fixture_path("learners.csv"));
  const Mat X = table.matrix({"a", "b", "c"});
  const auto error = [&](const char* column, SVROptions options) {
    options.tol = 1e-9;
    return test::relative_error(SVR(options).fit(X, table.vector("y")).predict(X), table.vector(column));
  };
  // scikit-learn rounds the kernel's values to float.
  CHECK(error("svr_rbf", {.C = 3}) < 1e-5);
  CHECK(error("svr_linear", {.kernel = Kernel::linear, .epsilon = 0.3}) < 1e-5);
  CHECK(error("svr_poly", {.kernel = Kernel::poly, .gamma = Gamma::automatic, .coef0 = 1}) < 1e-5);
  CHECK(error("svr_sigmoid", {.kernel = Kernel::sigmoid, .gamma = 0.02, .coef0 = -0.1}) < 1e-5);
}

TEST_CASE("the default SVR explains car crashes by alcohol", "[data]") {
  const Table crashes = read_csv(test::get_data_path("tutorials/car_crashes.csv"));
  const auto model = SVR{}.fit(crashes.vector("alcohol"), crashes.vector("total"));
  CHECK_THAT(model.score(crashes.vector("alcohol"), crashes.vector("total")),
             test::WithinAbs(0.708344, 1e-6));
}

TEST_CASE("SVR scores as scikit-learn's does on held-out rows", "[data]") {
  const auto score = [](const test::HeldOut& data) {
    return SVR{}.fit(data.X_train, data.y_train).score(data.X_test, data.y_test);
  };
  CHECK_THAT(score(test::standardize(test::load_california(), 1e5)), test::WithinAbs(0.753060, 1e-4));
  CHECK_THAT(score(test::standardize(test::load_wine("red"))), test::WithinAbs(0.346942, 1e-4));
  CHECK_THAT(score(test::standardize(test::load_wine("white"))), test::WithinAbs(0.378981, 1e-4));
}

}  // namespace svr_reference_test
