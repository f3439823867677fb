#include "regress/neural/detail/training.hpp"
#include "support/catch.hpp"
#include "support/random_data.hpp"

namespace backpropagation_test {

using namespace regress;

TEST_CASE("backpropagation agrees with central differences") {
  const auto activation =
      GENERATE(Activation::identity, Activation::logistic, Activation::tanh, Activation::relu);
  const Indices units = GENERATE(Indices{}, Indices{5}, Indices{6, 1, 3});
  test::Random random(4);
  const auto [X, y] = test::make_linear_problem(5, 150, 3);
  const detail::Samples samples{X.transpose(), y, test::draw_gaussian(random, 150).cwiseAbs()};
  const Indices batch = random.permutation(140);
  detail::Network network = detail::random_network(3, units, activation, random);
  detail::Backpropagation<> backpropagation(network);
  const auto loss = [&] { return backpropagation.loss(network, samples, batch, 0.3, 100); };
  loss();
  const std::vector<detail::Layer> gradient = backpropagation.gradient();

  double worst = 0;
  const auto compare = [&](auto& parameters, const auto& slopes) {
    constexpr double step = 1e-6;
    for (Index k = 0; k < parameters.size(); ++k) {
      parameters(k) += step;
      const double above = loss();
      parameters(k) -= 2 * step;
      worst = std::max(worst, std::abs((above - loss()) / (2 * step) - slopes(k)));
      parameters(k) += step;
    }
  };
  for (std::size_t l = 0; l < gradient.size(); ++l) {
    compare(network.layers[l].coef, gradient[l].coef);
    compare(network.layers[l].intercept, gradient[l].intercept);
  }
  CHECK(worst < 1e-7);
}

TEST_CASE("a batch that threads share has the mean gradient of its rows") {
  test::Random random(6);
  const auto [X, y] = test::make_linear_problem(7, 700, 10);
  const detail::Samples samples{X.transpose(), y, Vec::Ones(700)};
  const Indices batch = random.permutation(700);
  const detail::Network network = detail::random_network(10, {300}, Activation::relu, random);
  detail::Backpropagation<> backpropagation(network);
  double loss = 0;
  Mat slopes = Mat::Zero(10, 300);
  for (const Index& row : batch) {
    loss += backpropagation.loss(network, samples, {&row, 1}, 0, 700);
    slopes += backpropagation.gradient().front().coef;
  }
  CHECK_THAT(backpropagation.loss(network, samples, batch, 0, 700), test::WithinRel(loss, 1e-13));
  CHECK(backpropagation.gradient().front().coef.isApprox(slopes, 1e-13));
}

}  // namespace backpropagation_test
