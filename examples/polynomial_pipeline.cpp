// From a straight line to a curve. Fuel economy falls with power, but ever more slowly, so a line is a poor
// fit. A pipeline adds powers of the features, and the test rows tell which degree is enough.

#include <iostream>
#include <regress/compose/named_coefficients.hpp>
#include <regress/compose/pipeline.hpp>
#include <regress/csv.hpp>
#include <regress/linear/linear_regression.hpp>
#include <regress/linear/polyfit.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/metrics/metrics.hpp>
#include <regress/model_selection/train_test_split.hpp>
#include <regress/preprocessing/polynomial_features.hpp>
#include <regress/preprocessing/standard_scaler.hpp>

int main() {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  const Eigen::VectorXd& mpg = cars.vector("mpg");

  // Simple regression: a vector is one feature.
  const Eigen::VectorXd& power = cars.vector("horsepower");
  const auto line = regress::LinearRegression{}.fit(power, mpg);
  std::cout << "A line has slope " << line.coef()[0] << " and R2 " << line.score(power, mpg) << '\n';

  const regress::Polynomial parabola = regress::polyfit(power, mpg, 2);
  std::cout << "The parabola " << parabola << " has R2 " << regress::r2_score(mpg, parabola(power)) << "\n\n";

  // Several features. The scaler learns from the training rows alone, and `predict` repeats every step.
  const auto [X_train, X_test, y_train, y_test] = regress::train_test_split(
      cars.select({"horsepower", "weight", "year"}), mpg, {.test_size = 0.3, .random_state = 1});
  const auto fit_degree = [](int degree, const regress::Table& X, const Eigen::VectorXd& y) {
    return regress::make_pipeline(regress::StandardScaler{},
                                  regress::PolynomialFeatures({.degree = degree, .include_bias = false}),
                                  regress::Ridge({.alpha = 0.1}))
        .fit(X, y);
  };
  for (const int degree : {1, 2, 3, 5, 8}) {
    const auto model = fit_degree(degree, X_train, y_train);
    std::cout << "Degree " << degree << ": R2 " << model.score(X_train, y_train) << " in training, "
              << model.score(X_test, y_test) << " in the test\n";
  }

  const auto model = fit_degree(2, X_train, y_train);
  std::cout << "\nDegree 2, per standard deviation:\n" << regress::named_coefficients(model);

  // With a workspace, predicting one row allocates nothing.
  regress::Workspace workspace = model.make_workspace();
  std::cout << "\n90 hp, 2500 lb, built in 1980: " << model.predict_one({90, 2500, 1980}, workspace)
            << " mpg\n";
}
