// Compares a line with seven other regressors on held-out cars, and draws all of them on one plot.
// Writes models.svg and descent.svg to the current directory.

#include <iomanip>
#include <iostream>
#include <regress/csv.hpp>
#include <regress/plot.hpp>
#include <regress/regress.hpp>
#include <string>
#include <tuple>

int main(int argc, char** argv) try {
  const regress::Table cars = regress::read_csv(argc > 1 ? argv[1] : REGRESS_EXAMPLE_DATA);
  regress::Mat X_train, X_test;
  regress::Vec y_train, y_test;
  std::tie(X_train, X_test, y_train, y_test) = regress::train_test_split(
      cars.matrix({"horsepower"}), cars.vector("mpg"), {.test_size = 0.25, .random_state = 1});

  // Gradient descent, SVR and the network need columns of about unit size; the others are unaffected by
  // scaling.
  const auto scaler = regress::StandardScaler{}.fit(X_train);
  const regress::Mat Z_train = scaler.transform(X_train);
  const regress::Mat Z_test = scaler.transform(X_test);
  const regress::Vec grid = regress::Vec::LinSpaced(300, X_train.minCoeff(), X_train.maxCoeff());

  regress::Plot plot({.title = "Eight models of fuel economy", .xlabel = "horsepower", .ylabel = "mpg"});
  plot.scatter(X_test, y_test, "held-out cars");
  std::cout << std::left << std::fixed << std::setprecision(3) << std::setw(31) << "model"
            << "R2 on training and held-out rows\n";

  const auto compare = [&](auto model) {
    model.fit(Z_train, y_train);
    std::cout << std::setw(31) << model.name << model.score(Z_train, y_train) << "  "
              << model.score(Z_test, y_test) << '\n';
    plot.line(grid, model.predict(scaler.transform(grid)), std::string(model.name));
    return model;
  };
  compare(regress::LinearRegression{});
  compare(regress::DecisionTreeRegressor({.max_depth = 3}));
  compare(regress::RandomForestRegressor({.min_samples_leaf = 10}));
  compare(regress::HistGradientBoostingRegressor({.max_depth = 3, .monotonic_cst = {-1}}));
  compare(regress::KNeighborsRegressor({.n_neighbors = 25}));
  compare(regress::SVR({.C = 10}));
  compare(regress::MLPRegressor({.learning_rate_init = 0.01}));
  // It converges to the least-squares line, and is drawn over it.
  const auto descent = compare(regress::SGDRegressor(
      {.tol = 1e-6, .learning_rate = regress::LearningRate::constant, .eta0 = 0.1, .batch_size = 0}));
  plot.save("models.svg");

  const regress::Vec costs = descent.loss_curve();
  regress::Plot({.title = "Full-batch gradient descent", .xlabel = "iteration", .ylabel = "cost"})
      .line(regress::Vec::LinSpaced(costs.size(), 1, static_cast<double>(costs.size())), costs)
      .save("descent.svg");
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
