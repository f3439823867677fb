// From a CSV file with numbers and text to named coefficients and a prediction for one car.

#include <iostream>
#include <regress/csv.hpp>
#include <regress/regress.hpp>

int main() try {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  std::cout << cars.head() << '\n' << cars.describe() << '\n';

  const auto [X_train, X_test, y_train, y_test] = regress::train_test_split(
      cars.select({"weight", "horsepower", "year", "origin"}), cars.vector("mpg"), {.test_size = 0.2});

  const auto columns = regress::make_column_transformer(
      regress::on(X_train.numeric_names(),
                  regress::make_pipeline(regress::SimpleImputer{}, regress::StandardScaler{})),
      regress::on(X_train.text_names(), regress::OneHotEncoder({.drop = regress::Drop::first})));
  auto model = regress::make_pipeline(columns, regress::Ridge{});
  model.fit(X_train, y_train);

  std::cout << "R2 on unseen cars: " << model.score(X_test, y_test) << "\n\n";
  std::cout << "Miles per gallon for each unit, and against a European car:\n"
            << regress::named_coefficients(model, regress::Units::original) << '\n';

  auto workspace = model.make_workspace();
  std::cout << "A Japanese car of 2200 lb and 75 hp, from 1980: "
            << model.predict_one({2200, 75, 1980, "Japan"}, workspace) << " mpg\n";
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
