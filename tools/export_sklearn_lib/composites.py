"""Models that contain other models. `convert` converts each of those."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from .columns import Features
from .encoder import convert_one_hot_encoder
from .step import Json, Step, make_model_json, make_pipeline_json, remove_fitted_state
from .transformers import get_scaler_statistics, requires_cells
from .validation import describe_inputs, require_supported

Convert = Callable[[Step], tuple[Json, Features]]

NO_OUTPUTS = Features([])  # What a regressor passes on.


def is_passthrough(model: Any) -> bool:
    is_identity = type(model).__name__ == "FunctionTransformer" and model.func is None
    return model is None or is_identity or (isinstance(model, str) and model == "passthrough")


def should_merge_imputer(imputer: Step, next_model: Any) -> bool:
    """Whether `imputer` precedes an encoder, and its values would not survive a conversion to double."""
    if imputer.class_name != "SimpleImputer" or type(next_model).__name__ != "OneHotEncoder":
        return False
    return requires_cells(require_supported(imputer).model) or any(
        isinstance(value, str) or (isinstance(value, int) and abs(value) >= 2**53)
        for categories in getattr(next_model, "categories_", [])
        for value in categories.tolist()
    )


def convert_pipeline(step: Step, convert: Convert) -> tuple[Json, Features]:
    pending = [(name, model) for name, model in step.model.steps if not is_passthrough(model)]
    if not pending:
        step.reject("all of its steps are passthrough")
    steps, features = [], step.inputs
    while pending:
        child = step.make_child(*pending.pop(0), features)
        if pending and should_merge_imputer(child, pending[0][1]):
            encoder = require_supported(step.make_child(*pending.pop(0), describe_inputs(child)))
            converted, features = convert_one_hot_encoder(encoder, imputer=child)
        else:
            converted, features = convert(child)
        steps.append(converted)
    return make_pipeline_json(steps), features


def make_multi_output_json(estimators: list[Json]) -> Json:
    options = {"estimator": remove_fitted_state(estimators[0])}
    return make_model_json("MultiOutputRegressor", options, {"estimators": estimators})


def combine_targets(estimators: list[Json]) -> Json:
    return estimators[0] if len(estimators) == 1 else make_multi_output_json(estimators)


def convert_multi_output(step: Step, convert: Convert) -> tuple[Json, Features]:
    inputs = replace(step.inputs, removers={})  # The estimators share their input.
    estimators = [convert(step.make_child("estimator", model, inputs))[0] for model in step.model.estimators_]
    return make_multi_output_json(estimators), NO_OUTPUTS


def convert_transformed_target(step: Step, convert: Convert) -> tuple[Json, Features]:
    child = step.make_child("transformer", step.model.transformer_)
    transformer = child.model
    functions = (getattr(transformer, "func", None), getattr(transformer, "inverse_func", None))
    if child.class_name == "StandardScaler":
        statistics = get_scaler_statistics(require_supported(child))
        mean = statistics["mean"] * transformer.with_mean
        mapping = {"transform": "standardize", "mean": mean, "scale": statistics["scale"]}
    elif child.class_name == "FunctionTransformer" and functions == (np.log, np.exp):
        mapping = {"transform": "log"}
    elif child.class_name == "FunctionTransformer" and functions == (np.log1p, np.expm1):
        mapping = {"transform": "log1p"}
    else:
        step.reject(
            f"its transformer is {transformer!r} but must be a StandardScaler, or func np.log or np.log1p"
        )
    regressor, _ = convert(step.make_child("regressor", step.model.regressor_))
    options = {"regressor": remove_fitted_state(regressor), "transform": mapping["transform"]}
    return step.make_json(options, {"regressor": regressor} | mapping), NO_OUTPUTS


def convert_search(step: Step, convert: Convert) -> tuple[Json, Features]:
    if not step.model.refit:
        step.reject("refit is False, so it holds no model")
    return convert(step.make_child("best_estimator_", step.model.best_estimator_))
