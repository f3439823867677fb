// Choosing a degree and a penalty. Cross-validation on the training rows makes the choice, and the test rows,
// which had no part in it, tell how good the result is.

#include <iostream>
#include <regress/compose/pipeline.hpp>
#include <regress/core/progress_bar.hpp>
#include <regress/csv.hpp>
#include <regress/linear/ridge.hpp>
#include <regress/model_selection/cross_val.hpp>
#include <regress/model_selection/grid_search.hpp>
#include <regress/model_selection/train_test_split.hpp>
#include <regress/preprocessing/polynomial_features.hpp>
#include <regress/preprocessing/standard_scaler.hpp>
#include <vector>

namespace {

struct Settings {
  int degree;
  double alpha;
};

auto make_model(const Settings& settings) {
  return regress::make_pipeline(
      regress::StandardScaler{},
      regress::PolynomialFeatures({.degree = settings.degree, .include_bias = false}),
      regress::Ridge({.alpha = settings.alpha}));
}

}  // namespace

int main() {
  const regress::Table cars = regress::read_csv(REGRESS_EXAMPLE_DATA);
  const auto [X_train, X_test, y_train, y_test] = regress::train_test_split(
      cars.select({"horsepower", "weight", "year"}), cars.vector("mpg"), {.random_state = 1});

  // One model: a score per fold. The scaler is refitted in each, so it never sees the rows it is tested on.
  const regress::KFold folds({.n_splits = 5, .shuffle = true});
  std::cout << "R2 of a plane in each fold: "
            << regress::cross_val_score(make_model({1, 1.0}), X_train, y_train, folds).transpose() << "\n\n";

  std::vector<Settings> grid;
  for (const int degree : {1, 2, 3}) {
    for (const double alpha : {0.01, 1.0, 100.0}) grid.push_back({degree, alpha});
  }
  const auto search = regress::grid_search(make_model, grid, X_train, y_train,
                                           {.cv = folds,
                                            .scoring = regress::Scoring::neg_root_mean_squared_error,
                                            .progress = regress::ProgressBar(std::cout)});
  for (Eigen::Index row = 0; const auto [degree, alpha] : grid) {
    std::cout << "Degree " << degree << ", alpha " << alpha << ": RMSE " << -search.scores.row(row++).mean()
              << '\n';
  }

  // The best candidate comes refitted on all the training rows.
  std::cout << "\nDegree " << search.best_params.degree << " with alpha " << search.best_params.alpha
            << " is best. Its RMSE on the test rows is "
            << regress::root_mean_squared_error(y_test, search.best_estimator.predict(X_test)) << " mpg.\n";
}
