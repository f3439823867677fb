#pragma once

// Every estimator that contains no user-chosen estimator. regress.hpp includes them from here, and `load`
// creates an `AnyModel` from each type in the list.

#include "regress/formula/formula_transformer.hpp"
#include "regress/linear/elastic_net.hpp"
#include "regress/linear/elastic_net_cv.hpp"
#include "regress/linear/gamma_regressor.hpp"
#include "regress/linear/generalized_linear_regressor.hpp"
#include "regress/linear/generalized_linear_regressor_cv.hpp"
#include "regress/linear/huber_regressor.hpp"
#include "regress/linear/lasso.hpp"
#include "regress/linear/lasso_cv.hpp"
#include "regress/linear/linear_regression.hpp"
#include "regress/linear/logistic_regression.hpp"
#include "regress/linear/poisson_regressor.hpp"
#include "regress/linear/quantile_regressor.hpp"
#include "regress/linear/ridge.hpp"
#include "regress/linear/ridge_cv.hpp"
#include "regress/linear/sgd_regressor.hpp"
#include "regress/linear/tweedie_regressor.hpp"
#include "regress/neighbors/k_neighbors_regressor.hpp"
#include "regress/neural/mlp_regressor.hpp"
#include "regress/preprocessing/one_hot_encoder.hpp"
#include "regress/preprocessing/polynomial_features.hpp"
#include "regress/preprocessing/simple_imputer.hpp"
#include "regress/preprocessing/spline_transformer.hpp"
#include "regress/preprocessing/standard_scaler.hpp"
#include "regress/svm/svr.hpp"
#include "regress/tree/decision_tree_regressor.hpp"
#include "regress/tree/hist_gradient_boosting_regressor.hpp"
#include "regress/tree/random_forest_regressor.hpp"

namespace regress::detail {

template <template <class> class... Estimators>
struct EstimatorList {};

using RegisteredEstimators =
    EstimatorList<LinearRegression, Ridge, RidgeCV, Lasso, LassoCV, ElasticNet, ElasticNetCV, SGDRegressor,
                  DecisionTreeRegressor, RandomForestRegressor, KNeighborsRegressor, SVR, MLPRegressor,
                  StandardScaler, PolynomialFeatures, SimpleImputer, OneHotEncoder, SplineTransformer,
                  FormulaTransformer, HistGradientBoostingRegressor, HuberRegressor, QuantileRegressor,
                  GeneralizedLinearRegressor, GeneralizedLinearRegressorCV, PoissonRegressor, GammaRegressor,
                  TweedieRegressor, LogisticRegression>;

}  // namespace regress::detail
