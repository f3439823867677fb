// Fits claim counts per year of exposure with a Poisson model.

#include <cmath>
#include <iostream>
#include <regress/linear/poisson_regressor.hpp>

int main() try {
  // One row per group of policies: whether the drivers are young, and whether they live in a city.
  const regress::Mat X{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  const regress::Vec claims{{48, 95, 21, 52}};
  const regress::Vec policy_years{{1200, 1500, 260, 410}};

  // With the log link, an offset of log(exposure) makes the model one of claims per year.
  const auto model =
      regress::PoissonRegressor({.alpha = 0}).fit(X, claims, regress::Offset(policy_years.array().log()));

  std::cout << "base rate: " << std::exp(model.intercept()) << " claims per year\n"
            << "young drivers: times " << std::exp(model.coef()[0]) << '\n'
            << "city: times " << std::exp(model.coef()[1]) << '\n'
            << "a young driver in a city: " << model.predict_one({1, 1}) << " claims per year\n";
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
