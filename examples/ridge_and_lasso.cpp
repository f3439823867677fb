// Ridge against lasso. Both trade fit for smaller coefficients as alpha grows. Ridge shrinks all of them and
// shares the effect among correlated features; the lasso sets some to exactly zero.

#include <iomanip>
#include <iostream>
#include <regress/compose/pipeline.hpp>
#include <regress/csv.hpp>
#include <regress/linear/lasso.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/model_selection/train_test_split.hpp>
#include <regress/preprocessing/standard_scaler.hpp>

int main() {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  const regress::Names features{"cylinders", "displacement", "horsepower", "weight", "acceleration", "year"};
  const auto [train, test] = regress::train_test_split(cars, {.random_state = 7});

  // A penalty treats all coefficients alike, so the features need a common scale.
  const auto report = [&features](const auto& regressor, const regress::Table& seen,
                                  const regress::Table& unseen) {
    auto model = regress::make_pipeline(regress::StandardScaler{}, regressor);
    model.fit(seen.select(features), seen.vector("mpg"));
    std::cout << regressor.name << std::setw(9) << regressor.options().alpha << std::setw(9)
              << model.score(unseen, unseen.vector("mpg"));
    for (const double coefficient : model.final_step().coef()) std::cout << std::setw(14) << coefficient;
    std::cout << '\n';
  };

  std::cout << std::fixed << std::setprecision(2) << "model    alpha  test R2";
  for (const auto& name : features) std::cout << std::setw(14) << name;
  std::cout << '\n';

  // Ridge's penalty stands beside the sum of squared errors, and the lasso's beside half their mean.
  for (const double alpha : {1.0, 30.0, 300.0, 3000.0}) report(regress::Ridge({.alpha = alpha}), train, test);
  for (const double alpha : {0.01, 0.1, 1.0, 4.0}) report(regress::Lasso({.alpha = alpha}), train, test);
}
