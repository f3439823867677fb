#include "regress/compose/pipeline.hpp"
#include "regress/csv.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_cv.hpp"
#include "regress/model_selection/cross_val.hpp"
#include "regress/model_selection/grid_search.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"
#include "support/random_data.hpp"

// The expected values are those of scikit-learn 1.9, on the numeric columns of the complete rows.
namespace ridge_real_data_test {

using namespace regress;
using test::get_data_path;
using test::make_vector;

const KFold folds({.n_splits = 3, .shuffle = true, .random_state = 7});

struct Selection {
  double alpha;
  double score;
};

void check_selections(const Table& table, const std::string& target, Selection by_leave_one_out,
                      Selection by_folds, const Vec& errors) {
  const Table X = table.select(table.numeric_names()).drop({target});
  const Vec& y = table.vector(target);
  const std::vector alphas{1e-3, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e3, 1e4};
  const auto exact = RidgeCV({.alphas = alphas}).fit(X, y);
  CHECK(exact.alpha() == by_leave_one_out.alpha);
  CHECK_THAT(exact.best_score(), test::WithinRel(by_leave_one_out.score, 1e-9));
  const auto folded = RidgeCV({.alphas = alphas, .cv = folds}).fit(X, y);
  CHECK(folded.alpha() == by_folds.alpha);
  CHECK_THAT(folded.best_score(), test::WithinRel(by_folds.score, 1e-9));
  const Index row = std::find(alphas.begin(), alphas.end(), by_folds.alpha) - alphas.begin();
  CHECK(test::relative_error(folded.mse_path().row(row).transpose(), errors) < 1e-10);
  CHECK(test::relative_error(
            -cross_val_score(Ridge({.alpha = by_folds.alpha}), X, y, folds, mean_squared_error), errors) <
        1e-10);
}

Table read_wine() { return read_csv(get_data_path("real/winequality-red.csv"), {.delimiter = ';'}); }

TEST_CASE("RidgeCV selects the same alpha as scikit-learn does", "[data]") {
  check_selections(read_wine(), "quality", {0.1, -0.4242150646881249}, {1, 0.34798349549583585},
                   make_vector({0.42566942781421624, 0.39997350011619565, 0.44912571935811446}));
  check_selections(read_csv(get_data_path("real/eyedata.csv")), "y", {10, -0.007591947992987795},
                   {10, 0.49183098699429323},
                   make_vector({0.009445057241815807, 0.007534925908983933, 0.005574946866085812}));
  check_selections(read_csv(get_data_path("real/california_housing.csv")).dropna(), "median_house_value",
                   {10, -4854716803.083777}, {10, 0.635171996673453},
                   make_vector({4768230199.24553, 4840452344.530895, 4966067508.748345}));
}

TEST_CASE("grid_search over a pipeline scores as scikit-learn does", "[data]") {
  const auto make_model = [](std::pair<int, double> candidate) {
    return make_pipeline(StandardScaler{}, PolynomialFeatures({.degree = candidate.first}),
                         Ridge({.alpha = candidate.second}));
  };
  const std::vector<std::pair<int, double>> grid{{1, 1}, {1, 300}, {2, 1}, {2, 300}};
  const Table table = read_wine();
  const auto search = grid_search(make_model, grid, table.drop({"quality"}), table.vector("quality"), folds);
  CHECK(test::relative_error(search.scores.rowwise().mean(),
                             make_vector({0.34812721842173855, 0.3421516186746705, 0.29909611852796353,
                                          0.316354102677648})) < 1e-10);
  CHECK(search.best_params == grid.front());
  CHECK(search.best_estimator.feature_names_in().back() == "alcohol");
}

}  // namespace ridge_real_data_test
