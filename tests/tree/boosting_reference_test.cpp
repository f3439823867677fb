#include <algorithm>
#include <optional>
#include <string>

#include "regress/csv.hpp"
#include "regress/tree/hist_gradient_boosting_regressor.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"

// The reference values are those of scikit-learn 1.9, from fixtures/boosting.py and
// fixtures/boosting_errors.py.
namespace boosting_reference_test {

using namespace regress;
using Options = HistGradientBoostingRegressorOptions;

TEST_CASE("boosting grows the same trees as scikit-learn") {
  const Table table = read_csv(test::get_fixture_path("boosting.csv"));
  const Table numeric = table.select({"a", "b", "c"});
  const Vec& y = table.vector("y");
  const Vec& weights = table.vector("weight");
  const auto make_model = [](Options options) {
    options.max_iter = std::min<Index>(options.max_iter, options.early_stopping ? 50 : 8);
    options.max_leaf_nodes = 6;
    return HistGradientBoostingRegressor(options);
  };
  // scikit-learn rounds gradients to float.
  const auto matches = [&](const char* column, const auto& model, const Table& X) {
    return test::relative_error(model.predict(X), table.vector(column)) < 1e-7;
  };
  CHECK(matches("default", make_model({}).fit(table.select({"a", "b", "c", "town"}), y), table));
  CHECK(matches("weighted", make_model({.max_depth = 2, .l2_regularization = 2}).fit(numeric, y, weights),
                table));
  CHECK(matches("poisson",
                make_model({.loss = Loss::poisson, .l2_regularization = 0.5}).fit(numeric, y, weights),
                table));
  CHECK(matches("gamma", make_model({.loss = Loss::gamma}).fit(numeric, y), table));
  CHECK(matches("interactions", make_model({.interaction_cst = {{0}}}).fit(numeric, y), table));

  const Table coarse({"a", "c"}, Mat((table.matrix({"a", "c"}) / 250).array().floor()));
  const auto stopped = make_model({.learning_rate = 0.5,
                                   .early_stopping = true,
                                   .validation_fraction = 0.25,
                                   .n_iter_no_change = 3,
                                   .random_state = 7})
                           .fit(coarse, y);
  CHECK(stopped.n_iter() < 50);
  CHECK(matches("early", stopped, coarse));
}

/// The error on the test rows of `train_test_split(test_size=0.2, random_state=seed)`.
double compute_test_error(const Table& table, const std::string& target, Loss loss, std::uint32_t seed) {
  const Indices order = detail::Random(seed).permutation(table.rows());
  const auto middle = order.begin() + (table.rows() + 4) / 5;
  const Table training_rows = table.take(Indices(middle, order.end()));
  const Table test_rows = table.take(Indices(order.begin(), middle));
  const double quantile = loss == Loss::quantile ? 0.9 : 0.5;
  HistGradientBoostingRegressor model({.loss = loss, .quantile = quantile, .random_state = seed});
  model.fit(training_rows.drop(target), training_rows.vector(target));
  const Vec errors = test_rows.vector(target) - model.predict(test_rows);
  const bool is_pinball = loss == Loss::quantile || loss == Loss::absolute_error;
  double total = 0;
  for (const double error : errors)
    total += is_pinball ? std::max(quantile * error, (quantile - 1) * error) : error * error;
  return total / static_cast<double>(errors.size());
}

void check_test_errors(Loss loss) {
  const Table references = read_csv(test::get_fixture_path("boosting_errors.csv"));
  for (Index i = 0; i < references.rows(); ++i) {
    const auto get_text = [&](const char* column) { return detail::SignedSpan(references.text(column))[i]; };
    if (get_text("loss") != detail::get_name(loss)) continue;
    const Table table = read_csv(test::get_data_path("real/" + get_text("data") + ".csv"));
    const double seed_count = references.vector("seed_count")[i];
    double total = 0;
    for (std::uint32_t seed = 0; seed < seed_count; ++seed)
      total += compute_test_error(table, get_text("target"), loss, seed);
    CAPTURE(get_text("data"), get_text("loss"));
    CHECK(total / seed_count / references.vector("error")[i] < 1.01);
  }
}

TEST_CASE("the test error of boosting is within 1% of scikit-learn's", "[data]") {
  check_test_errors(Loss::squared_error);
}

// Hidden, because of its run time. Select it with the tag.
TEST_CASE("the test error of boosting is within 1% of scikit-learn's for the other losses",
          "[.][boosting_losses]") {
  for (const Loss loss : {Loss::absolute_error, Loss::gamma, Loss::quantile}) check_test_errors(loss);
}

// A known failure: on Ames the error is 2.1% above scikit-learn's.
TEST_CASE("the Poisson test error of boosting is within 1% of scikit-learn's",
          "[.][boosting_losses][!mayfail]") {
  check_test_errors(Loss::poisson);
}

}  // namespace boosting_reference_test
