// Linear regression from a CSV file: split the rows, fit, and judge the fit on rows that it has not seen.
//
//     regression                                  fuel economy, from the bundled cars
//     regression file.csv target [features...]    your data; by default every other numeric column is a
//     feature

#include <exception>
#include <iostream>
#include <regress/csv.hpp>
#include <regress/regress.hpp>
#include <stdexcept>
#include <string>

namespace {

void analyse(const std::string& file, const std::string& target, regress::Names features) {
  const regress::Table all = regress::read_csv(file);
  if (features.empty()) features = all.drop(target).numeric_names();
  std::erase(features, target);
  if (features.empty()) throw std::runtime_error("there is no numeric feature beside " + target);

  regress::Table table = all.select(features);
  table.set(target, all.vector(target));
  table = table.dropna();
  std::cout << "Predicting " << target << " from " << table.rows() << " complete rows of " << all.rows()
            << "\n\n";

  const auto [X_train, X_test, y_train, y_test] = regress::train_test_split(
      table.drop(target), table.vector(target), {.test_size = 0.2, .random_state = 7});

  regress::LinearRegression model;
  model.fit(X_train, y_train);
  std::cout << regress::named_coefficients(model) << '\n';

  const Eigen::VectorXd predicted = model.predict(X_test);
  std::cout << "R2 on the training rows  " << model.score(X_train, y_train) << '\n'
            << "R2 on the test rows      " << regress::r2_score(y_test, predicted) << '\n'
            << "RMSE on the test rows    " << regress::root_mean_squared_error(y_test, predicted) << '\n'
            << "MAE on the test rows     " << regress::mean_absolute_error(y_test, predicted) << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 1) {
    analyse(REGRESS_EXAMPLE_DATA, "mpg", {"weight", "horsepower", "year"});
  } else if (argc >= 3) {
    analyse(argv[1], argv[2], regress::Names(argv + 3, argv + argc));
  } else {
    std::cerr << "usage: regression [file.csv target [features...]]\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
