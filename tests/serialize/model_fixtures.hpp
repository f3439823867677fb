#pragma once

// A small fitted model of every kind, each with options that are not the defaults.

#include <fstream>
#include <limits>
#include <sstream>
#include <string>

#include "regress/csv.hpp"
#include "regress/json.hpp"
#include "regress/linear/polyfit.hpp"
#include "support/data.hpp"

namespace model_fixtures {

using namespace regress;

inline std::filesystem::path fixture(const std::string& name) {
  return test::get_fixture_path("models_v1") / name;
}

inline std::string contents(const std::filesystem::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

/// Numbers in a, b and c, gaps in d, text in town, and the targets y and z.
inline const Table& table() {
  static const Table rows = read_csv(fixture("rows.csv"));
  return rows;
}

template <class Model>
std::string saved(const Model& model) {
  std::ostringstream text;
  save(model, text);
  return text.str();
}

template <class Model = AnyModel>
Model loaded(const std::string& text) {
  return load<Model>(std::istringstream(text));
}

/// What any model makes of the table.
template <class Model>
Mat results(const Model& model) {
  if constexpr (std::is_same_v<Model, Polynomial>) {
    return model(table().vector("a"));
  } else if constexpr (std::is_same_v<Model, AnyModel>) {
    if (model.type() == "Polynomial") return model.predict(table().vector("a"));
    return model.is_regressor() ? model.predict_targets(table()) : model.transform(table());
  } else if constexpr (detail::Predicts<Model>) {
    return model.predict(table()).template cast<double>();
  } else {
    return model.transform(table()).template cast<double>();
  }
}

inline auto mixed_pipeline() {
  const auto columns = make_column_transformer(
      {.remainder = Remainder::passthrough}, on({"a", "d"}, make_pipeline(SimpleImputer{}, StandardScaler{})),
      on({"town"}, OneHotEncoder({.handle_unknown = HandleUnknown::ignore})), on(Names{}, StandardScaler{}));
  return make_pipeline(columns, PolynomialFeatures({.interaction_only = true}), Ridge{})
      .fit(table().drop({"y", "z"}), table().vector("y"));
}

/// Calls `visit(name, model)`.
template <class Visit>
void for_each_model(const Visit& visit) {
  const Table X = table().select({"a", "b", "c"});
  const Vec& y = table().vector("y");
  const Mat Y = table().matrix({"y", "z"});
  Vec weights = Vec::LinSpaced(y.size(), 0, 3);

  visit("linear_regression", LinearRegression{}.fit(X, y));
  visit("ridge", Ridge({.alpha = 0.25, .fit_intercept = false}).fit(X, y));
  visit("bounded_ridge", Ridge({.lower_bounds = Vec{{0, -std::numeric_limits<double>::infinity(), -1}},
                                .upper_bounds = Vec{{0.1, 5, 1}},
                                .penalty_factors = Vec{{1, 0, 2}}})
                             .fit(X, y));
  visit("ridge_cv", RidgeCV({.alphas = {3, 0.5}, .scoring = Scoring::r2, .cv = 3}).fit(X, y));
  visit("lasso", Lasso({.alpha = 0.01, .positive = true}).fit(X, y));
  visit("lasso_cv", LassoCV({.n_alphas = 3, .cv = TimeSeriesSplit({.n_splits = 2, .gap = 1})}).fit(X, y));
  visit("elastic_net", ElasticNet({.alpha = 0.01, .l1_ratio = 0.75}).fit(X, y));
  visit("elastic_net_cv",
        ElasticNetCV(
            {.l1_ratio = {0.5, 1}, .n_alphas = 2, .cv = GroupKFold(table().text("town"), {.n_splits = 2})})
            .fit(X, y));
  visit("generalized_linear", GeneralizedLinearRegressor({.family = Family::negative_binomial,
                                                          .alpha = 0.01,
                                                          .l1_ratio = 0.5,
                                                          .theta = 3,
                                                          .penalty_factors = {1, 0, 2}})
                                  .fit(X, y));
  visit("generalized_linear_cv",
        GeneralizedLinearRegressorCV({.family = Family::gamma, .link = Link::inverse, .n_alphas = 2, .cv = 2})
            .fit(X, y));
  visit("poisson", PoissonRegressor({.alpha = 0.5}).fit(X, y));
  visit("gamma", GammaRegressor({.alpha = 0.5}).fit(X, y));
  visit("tweedie", TweedieRegressor({.power = 1.5, .alpha = 0.1}).fit(X, y));
  visit("logistic", LogisticRegression({.C = 2}).fit(X, Vec((y.array() > 9.3).cast<double>())));
  visit("huber", HuberRegressor({.epsilon = 1.5, .alpha = 0.01}).fit(X, y));
  visit("quantile", QuantileRegressor({.quantile = 0.7, .alpha = 0.01}).fit(X, y));
  visit("sgd", SGDRegressor({.loss = Loss::huber, .max_iter = 4, .tol = std::nullopt}).fit(X, y));
  visit("tree", DecisionTreeRegressor({.max_depth = 3, .min_samples_leaf = 0.1}).fit(X, y));
  visit("forest",
        RandomForestRegressor(
            {.n_estimators = 2, .max_depth = 2, .max_features = MaxFeatures::sqrt, .oob_score = true})
            .fit(X, y));
  visit("boosting", HistGradientBoostingRegressor({.loss = Loss::absolute_error,
                                                   .max_iter = 3,
                                                   .max_leaf_nodes = 4,
                                                   .min_samples_leaf = 2,
                                                   .monotonic_cst = {{"a", 1}}})
                        .fit(table().drop({"y", "z"}), y));
  visit("neighbors", KNeighborsRegressor({.n_neighbors = 3, .leaf_size = 4, .p = 1}).fit(X, y, weights));
  visit("svr", SVR({.gamma = 0.5, .C = 2}).fit(X, y));
  visit(
      "mlp",
      MLPRegressor({.hidden_layer_sizes = {3, 2}, .activation = Activation::tanh, .max_iter = 3}).fit(X, y));
  visit("polynomial", polyfit(table().vector("a"), y, 3));

  visit("standard_scaler", StandardScaler({.with_mean = false}).fit(X));
  visit("polynomial_features", PolynomialFeatures({.degree = 3, .include_bias = false}).fit(X.drop({"c"})));
  visit("simple_imputer", SimpleImputer({.strategy = ImputeStrategy::median, .add_indicator = true})
                              .fit(table().select({"a", "d"})));
  visit("one_hot_encoder",
        OneHotEncoder(
            {.drop = Drop::first, .handle_unknown = HandleUnknown::infrequent_if_exist, .min_frequency = 3})
            .fit(table().select({"town", "d"})));
  visit("spline_transformer", SplineTransformer({.n_knots = 4,
                                                 .degree = 2,
                                                 .knots = Knots::quantile,
                                                 .extrapolation = Extrapolation::linear,
                                                 .include_bias = false})
                                  .fit(X));
  visit("formula_transformer",
        FormulaTransformer("scale(a) * town + bs(b, df = 4) + ns(c, 3) + poly(a, 2):I(b > c)").fit(table()));

  visit("pipeline", mixed_pipeline());
  visit("multi_output", MultiOutputRegressor(Ridge{}).fit(X, Y));
  visit("transformed_target",
        TransformedTargetRegressor(MultiOutputRegressor(DecisionTreeRegressor({.max_depth = 1})),
                                   TargetTransform::standardize)
            .fit(X, Y));
  visit("float_model", TransformedTargetRegressor(Ridge<float>{}, TargetTransform::log1p).fit(X, y));
}

inline Moments moments() { return Moments().add(table().select({"a", "b", "c"}), table().vector("y")); }

}  // namespace model_fixtures
