"""Selects the converter for each class, and builds the JSON document."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import sklearn

from . import (
    column_transformer,
    composites,
    encoder,
    glm,
    gradient_boosting,
    lightgbm_models,
    linear,
    neighbors,
    neural,
    splines,
    svm,
    transformers,
    trees,
    xgboost_models,
)
from .columns import Features, combine_precisions
from .sample import list_texts, to_dense
from .step import Json, Step
from .validation import (
    describe_inputs,
    get_library,
    reject_class,
    require_fitted,
    require_no_nan,
    require_supported,
)

FORMAT_VERSION = 2

REGRESSORS: dict[str, Callable[[Step], Json]] = {
    "LinearRegression": linear.convert_linear_regression,
    "Ridge": linear.convert_ridge,
    "RidgeCV": linear.convert_ridge_cv,
    "Lasso": linear.convert_elastic_net,
    "ElasticNet": linear.convert_elastic_net,
    "LassoCV": linear.convert_elastic_net_cv,
    "ElasticNetCV": linear.convert_elastic_net_cv,
    "SGDRegressor": linear.convert_sgd,
    "PoissonRegressor": glm.convert_fixed_family,
    "GammaRegressor": glm.convert_fixed_family,
    "TweedieRegressor": glm.convert_tweedie,
    "LogisticRegression": glm.convert_logistic,
    "HuberRegressor": linear.convert_huber,
    "QuantileRegressor": linear.convert_quantile,
    "DecisionTreeRegressor": trees.convert_tree,
    "RandomForestRegressor": trees.convert_forest,
    "GradientBoostingRegressor": gradient_boosting.convert_gradient_boosting,
    "HistGradientBoostingRegressor": gradient_boosting.convert_histogram_boosting,
    "KNeighborsRegressor": neighbors.convert_neighbors,
    "SVR": svm.convert_svr,
    "MLPRegressor": neural.convert_mlp,
}
BOOSTERS: dict[tuple[str, str], Callable[[Step], Json]] = {
    ("lightgbm", "LGBMRegressor"): lightgbm_models.convert_lightgbm,
    ("lightgbm", "Booster"): lightgbm_models.convert_lightgbm,
    ("xgboost", "XGBRegressor"): xgboost_models.convert_xgboost,
    ("xgboost", "XGBRFRegressor"): xgboost_models.convert_xgboost,
    ("xgboost", "Booster"): xgboost_models.convert_xgboost,
}
TRANSFORMERS: dict[str, Callable[[Step], tuple[Json, Features]]] = {
    "StandardScaler": transformers.convert_standard_scaler,
    "PolynomialFeatures": transformers.convert_polynomial_features,
    "SplineTransformer": splines.convert_spline_transformer,
    "SimpleImputer": transformers.convert_simple_imputer,
    "OneHotEncoder": encoder.convert_one_hot_encoder,
}
COMPOSITES: dict[str, Callable[[Step, composites.Convert], tuple[Json, Features]]] = {
    "Pipeline": composites.convert_pipeline,
    "ColumnTransformer": column_transformer.convert_column_transformer,
    "MultiOutputRegressor": composites.convert_multi_output,
    "TransformedTargetRegressor": composites.convert_transformed_target,
    "GridSearchCV": composites.convert_search,
    "RandomizedSearchCV": composites.convert_search,
}


def count_targets(step: Step) -> int:
    model = step.model
    if step.class_name == "KNeighborsRegressor":
        return int(np.size(model._y[0]))
    if hasattr(model, "coef_"):
        return len(np.atleast_2d(to_dense(model.coef_)))
    return getattr(model, "n_outputs_", 1)


def convert_regressor(step: Step) -> Json:
    coefficients = getattr(step.model, "coefs_", [getattr(step.model, "coef_", None)])[0]
    if getattr(coefficients, "dtype", None) == np.float32:
        combine_precisions(step.inputs.columns).resolve(True)
    converter = REGRESSORS[step.class_name]
    indices = range(count_targets(step))
    return composites.combine_targets([converter(replace(step, target_index=index)) for index in indices])


def convert_step(step: Step) -> tuple[Json, Features]:
    """Returns the model's JSON and its output columns."""
    if convert_booster := BOOSTERS.get((get_library(step), step.class_name)):
        if step.class_name != "Booster":
            require_fitted(step)
        return convert_booster(step), composites.NO_OUTPUTS
    if step.class_name not in REGRESSORS | TRANSFORMERS | COMPOSITES:
        reject_class(step)
    require_supported(step)
    is_wrapper = step.class_name in COMPOSITES and step.class_name != "ColumnTransformer"
    if not is_wrapper:
        step = replace(step, inputs=describe_inputs(step))
    if step.class_name in COMPOSITES:
        return COMPOSITES[step.class_name](step, convert_step)
    if step.class_name in TRANSFORMERS:
        return TRANSFORMERS[step.class_name](step)
    return convert_regressor(step), composites.NO_OUTPUTS


def to_json_types(value: Any) -> Any:
    if callable(value):
        return to_json_types(value())
    if isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        return to_json_types(value.tolist())
    if isinstance(value, dict):
        return {key: to_json_types(content) for key, content in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_types(content) for content in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)  # "NaN", "Infinity" or "-Infinity".
    return value


def serialize_model(model: Any, X: Any, allow_neighbor_ties: bool) -> str:
    sample = X if X is None or hasattr(X, "shape") else np.asarray(X)
    step = Step(model, type(model).__name__, Features([], sample, is_table=True), allow_neighbor_ties)
    converted, outputs = convert_step(step)
    # A ColumnTransformer has checked its transformers, and its passthrough columns may hold NaN.
    if not outputs.removers:
        require_no_nan(step, outputs)
    if any(list_texts(outputs.sample, index) for index in outputs.removers):
        step.reject("it passes text through to its output, which in regress is numeric")
    header = {"format": "regress", "format_version": FORMAT_VERSION}
    metadata = {"metadata": {"exported_from": f"scikit-learn {sklearn.__version__}"}}
    document = to_json_types(header | metadata | converted)
    return json.dumps(document, allow_nan=False, separators=(",", ":")) + "\n"
