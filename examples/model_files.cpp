// Train a model, save it, and serve it from the file.

#include <iostream>
#include <regress/csv.hpp>
#include <regress/json.hpp>

namespace {

void train(const regress::Table& cars) {
  const auto columns =
      regress::make_column_transformer(regress::on({"weight", "year"}, regress::StandardScaler{}),
                                       regress::on({"origin"}, regress::OneHotEncoder{}));
  auto model = regress::make_pipeline(columns, regress::Ridge{});
  model.fit(cars.select({"weight", "year", "origin"}), cars.vector("mpg"));
  regress::save(model, "mpg.json");
}

/// This could be another program. It need not know what kind of model the file holds, nor which language
/// trained it.
void serve(const regress::Table& cars) {
  const regress::AnyModel model = regress::load("mpg.json");
  std::cout << "mpg.json holds a " << model.type() << " on";
  for (const std::string& name : model.feature_names_in()) std::cout << ' ' << name;
  std::cout << "\nR2 on all cars: " << model.score(cars, cars.vector("mpg")) << '\n';

  auto workspace = model.make_workspace();  // One for each thread; with it, a prediction allocates nothing.
  std::cout << "A Japanese car of 2200 lb, from 1980: " << model.predict_one({2200, 1980, "Japan"}, workspace)
            << " mpg\n";
}

}  // namespace

int main() try {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  train(cars);
  serve(cars);
} catch (const regress::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
