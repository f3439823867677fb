// Several targets at once: the fuel economy and the acceleration of a car, from its design.

#include <cstddef>
#include <iostream>
#include <regress/compose/multi_output_regressor.hpp>
#include <regress/compose/named_coefficients.hpp>
#include <regress/compose/pipeline.hpp>
#include <regress/csv.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/metrics/metrics.hpp>
#include <regress/model_selection/train_test_split.hpp>
#include <regress/preprocessing/standard_scaler.hpp>

int main() {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  const regress::Names targets{"mpg", "acceleration"};

  // Y has a column per target.
  const auto [X_train, X_test, Y_train, Y_test] =
      regress::train_test_split(cars.select({"horsepower", "weight", "displacement", "year"}),
                                cars.matrix(targets), {.random_state = 7});

  // All targets of a linear model come from one pass over the data.
  auto model =
      regress::make_pipeline(regress::StandardScaler{}, regress::MultiOutputRegressor(regress::Ridge{}));
  model.fit(X_train, Y_train);

  for (std::size_t k = 0; k < targets.size(); ++k) {
    std::cout << targets[k] << ", per standard deviation:\n"
              << regress::named_coefficients(model.final_step().estimators()[k]) << '\n';
  }

  const Eigen::MatrixXd predicted = model.predict(X_test);
  std::cout << "Test R2 of each target  " << regress::r2_score.per_target(Y_test, predicted).transpose()
            << '\n'
            << "and on average          " << regress::r2_score(Y_test, predicted) << '\n';
}
