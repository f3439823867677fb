#include "regress/compose/column_transformer.hpp"
#include "regress/compose/named_coefficients.hpp"
#include "regress/csv.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/simple_imputer.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/data.hpp"

namespace ames_test {

using namespace regress;

TEST_CASE("a lasso on the log price of Ames houses predicts what scikit-learn predicts", "[data]") {
  const Table houses = read_csv(test::get_data_path("real/ames_train.csv"));
  const Table X = houses.drop({"Id", "SalePrice"});
  const auto columns = make_column_transformer(
      on(X.numeric_names(),
         make_pipeline(SimpleImputer({.strategy = ImputeStrategy::median}), StandardScaler{})),
      on(X.text_names(), OneHotEncoder({.min_frequency = 10})));
  TransformedTargetRegressor model(make_pipeline(columns, Lasso({.alpha = 0.001})), TargetTransform::log);
  model.fit(X, houses.vector("SalePrice"));

  const Table expected = read_csv(test::get_fixture_path("ames.csv"));
  const Vec& rows = expected.vector("row");
  const Table sample = houses.take(Indices(rows.begin(), rows.end()));
  CHECK(test::relative_error(model.predict(sample), expected.vector("price")) < 1e-10);
  const auto coefficients = named_coefficients(model);
  CHECK(coefficients.size() == 260);
  CHECK(coefficients.at("Neighborhood_Crawfor") > 0);

  std::vector<Cell> row;
  const Names text = X.text_names();
  for (const std::string& name : X.names()) {
    row.push_back(std::count(text.begin(), text.end(), name) > 0 ? Cell(X.text(name)[0])
                                                                 : Cell(X.vector(name)[0]));
  }
  Workspace workspace = model.make_workspace();
  CHECK_THAT(model.predict_one(row, workspace), test::WithinRel(expected.vector("price")[0], 1e-10));
}

}  // namespace ames_test
