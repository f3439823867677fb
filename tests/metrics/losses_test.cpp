#include <cmath>
#include <cstdint>

#include "regress/metrics/metrics.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"
#include "support/threads.hpp"

namespace losses_test {

using namespace test;
using namespace regress;

TEST_CASE("the deviances equal their textbook formulas, with weights") {
  Random random(1);
  const Vec y = draw_gaussian(random, 3000).array().exp();
  const Vec mu = draw_gaussian(random, 3000).array().exp();
  const Vec weights = draw_gaussian(random, 3000).cwiseMax(0);
  const auto average = [&](const auto& compute_half_deviance) {
    double sum = 0;
    for (Index i = 0; i < y.size(); ++i) sum += 2 * weights[i] * compute_half_deviance(y[i], mu[i]);
    return sum / weights.sum();
  };
  CHECK_THAT(mean_poisson_deviance(y, mu, weights),
             WithinRel(average([](double a, double b) { return a * std::log(a / b) - a + b; }), 1e-13));
  CHECK_THAT(mean_gamma_deviance(y, mu, weights),
             WithinRel(average([](double a, double b) { return std::log(b / a) + a / b - 1; }), 1e-13));
  for (const double p : {-1.0, 0.0, 1.5, 3.0}) {
    const double expected = average([p](double a, double b) {
      return std::pow(a, 2 - p) / ((1 - p) * (2 - p)) - a * std::pow(b, 1 - p) / (1 - p) +
             std::pow(b, 2 - p) / (2 - p);
    });
    CHECK_THAT(mean_tweedie_deviance(y, mu, p, weights), WithinRel(expected, 1e-13));
    CHECK(mean_tweedie_deviance(y, mu, weights, p) == mean_tweedie_deviance.bind(p)(y, mu, weights));
    const Vec mean = Vec::Constant(y.size(), y.dot(weights) / weights.sum());
    CHECK_THAT(d2_tweedie_score(y, mu, p, weights),
               WithinRel(1 - expected / mean_tweedie_deviance(y, mean, p, weights), 1e-12));
  }
  CHECK(d2_tweedie_score(y, mu) == r2_score(y, mu));
  const auto compute = [&] { return mean_poisson_deviance(Vec(y.replicate(9, 1)), Vec(mu.replicate(9, 1))); };
  CHECK(run_with_threads(1, compute) == run_with_threads(3, compute));
}

TEST_CASE("the deviances are accurate at zeros, large counts and constant targets") {
  CHECK(mean_poisson_deviance({0, 0}, {1, 2}) == 3);
  CHECK_THAT(mean_poisson_deviance({1e15}, {1e15 + 1e3}), WithinRel(1e-9, 1e-11));
  CHECK(d2_tweedie_score({0.1, 0.1, 0.1}, {0.1, 0.1, 0.1}, 1) == 1);
  CHECK(d2_tweedie_score({0, 0}, {1, 2}, 1) == 0);
}

TEST_CASE("the deviances name a value outside their domain") {
  CHECK_ERROR(mean_poisson_deviance({1, -2}, {1, 1}), InvalidArgument,
              "y_true(1) is -2 but must be at least 0");
  CHECK_ERROR(mean_poisson_deviance({1, 2}, {0, 1}), InvalidArgument,
              "y_pred(0) is 0 but must be greater than 0");
  CHECK_ERROR(mean_gamma_deviance({1, 0}, {1, 1}), InvalidArgument,
              "y_true(1) is 0 but must be greater than 0");
  CHECK_ERROR(mean_tweedie_deviance({1}, {1}, 0.5), InvalidArgument, "power is 0.5");
  CHECK_ERROR(d2_tweedie_score({-3, 1}, {1, 1}, -1), InvalidArgument, "the mean of y_true is -1");
  CHECK_ERROR(mean_gamma_deviance({1, 1}, {1, std::nan("")}, {1, 0}), InvalidArgument, "NaN");
  CHECK(mean_gamma_deviance({1, 0}, {1, 1}, {1, 0}) == 0);
}

TEST_CASE("mean_pinball_loss weighs the two signs of the error") {
  CHECK(mean_pinball_loss({4, 0}, {0, 8}, 0.25) == (1 + 6) / 2.0);
  CHECK(mean_pinball_loss({4, 0}, {0, 8}, 0.25, {3, 1}) == (3 + 6) / 4.0);
  CHECK(mean_pinball_loss({4, 0}, {0, 8}, {3, 1}) == mean_absolute_error({4, 0}, {0, 8}, {3, 1}) / 2);
  CHECK(mean_pinball_loss({1}, {0}, 1e-30) == 1e-30);
  CHECK_ERROR(mean_pinball_loss({1}, {1}, 2), InvalidArgument, "alpha is 2");
  CHECK_ERROR(mean_pinball_loss({1, 1}, {1, std::nan("")}), InvalidArgument, "NaN");
}

TEST_CASE("log_loss takes the probability of class 1, or those of both classes") {
  const double expected = -(std::log(0.75) + 3 * std::log(0.5)) / 4;
  CHECK_THAT(log_loss({0, 1}, {0.25, 0.5}, {1, 3}), WithinRel(expected, 1e-15));
  CHECK_THAT(log_loss({0, 1}, Mat{{0.75, 0.25}, {0.5, 0.5}}, {1, 3}), WithinRel(expected, 1e-15));
  CHECK_THAT(log_loss({0, 1}, {1, 0}), WithinRel(52 * std::log(2), 1e-15));
  CHECK_ERROR(log_loss({0, 1}, {0.5, 1.5}), InvalidArgument, "y_pred(1) is 1.5 but must be a probability");
  CHECK_ERROR(log_loss({2, 1}, {0.5, 0.5}), InvalidArgument, "y_true(0) is 2");
}

TEST_CASE("roc_auc_score is the weighted fraction of concordant pairs") {
  for (std::uint32_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    const Vec y = (draw_gaussian(random, 60).array() > 0.5).cast<double>();
    const Vec scores = (y + draw_gaussian(random, 60)).array().round();
    const Vec weights = (draw_gaussian(random, 60).array() + 1).max(0);
    double concordant = 0;
    double total = 0;
    for (Index i = 0; i < y.size(); ++i) {
      for (Index j = 0; j < y.size(); ++j) {
        const double weight = weights[i] * y[i] * weights[j] * (1 - y[j]);
        total += weight;
        concordant += scores[i] > scores[j] ? weight : (scores[i] == scores[j] ? weight / 2 : 0);
      }
    }
    CHECK_THAT(roc_auc_score(y, scores, weights), WithinRel(concordant / total, 1e-13));
  }
  CHECK_ERROR(roc_auc_score({0, 1}, {1, 2}, {1, 0}), InvalidArgument, "no row of class 1");
  CHECK_ERROR(roc_auc_score({0, 0.5}, {1, 2}), InvalidArgument, "y_true(1) is 0.5 but must be 0 or 1");
}

TEST_CASE("accuracy_score counts equal labels, and rejects probabilities") {
  CHECK(accuracy_score({0, 1, 2}, {0, 1, 1}, {1, 2, 1}) == 0.75);
  CHECK(accuracy_score.per_target(Mat{{0, 1}, {1, 1}}, Mat{{0, 0}, {1, 1}}) == make_vector({1, 0.5}));
  CHECK_ERROR(accuracy_score({0, 1}, {0, 0.9}), InvalidArgument,
              "y_pred(1) is 0.9 but must be a class label");
}

}  // namespace losses_test
