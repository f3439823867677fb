"""An estimator that is being converted, and the JSON fields that all estimators share."""

import numbers
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from .columns import Features

# A value may be a function without arguments. It is called after all steps have been converted, when every
# `Precision` that can be inferred is known.
Json = dict[str, Any]


class ExportError(ValueError):
    """The model has a step or an option that regress cannot reproduce."""


def trim_field(text: str) -> str:
    """What `read_csv` makes of `text` if it is not quoted."""
    return text.strip(" \t")


def is_quoted_in_csv(text: str) -> bool:
    return any(character in text for character in ',"\r\n')


@dataclass(frozen=True)
class Step:
    model: Any
    path: str  # From the outermost model to this one, for error messages.
    inputs: Features
    allow_neighbor_ties: bool = False
    target_index: int = 0  # The target that is being converted, of a regressor with several.

    @property
    def class_name(self) -> str:
        return type(self.model).__name__

    def make_child(self, name: str, model: Any, inputs: Features | None = None) -> "Step":
        path = f"{self.path} > {name} ({type(model).__name__})"
        return replace(self, model=model, path=path, inputs=inputs or self.inputs)

    def reject(self, reason: str) -> NoReturn:
        raise ExportError(f"cannot export {self.path}: {reason}")

    def require_option(self, option: str, *allowed: Any) -> None:
        value = getattr(self.model, option, allowed[0])
        if not any(value is choice or (np.isscalar(value) and value == choice) for choice in allowed):
            self.reject(f"{option} is {value!r} but must be {' or '.join(map(repr, allowed))}")

    def get_options(self, names: str, /, **others: Any) -> Json:
        return {name: getattr(self.model, name) for name in names.split()} | others

    def get_attributes(self, names: str = "", /, **others: Any) -> Json:
        features = {"n_features_in": self.model.n_features_in_, "feature_names_in": self.get_feature_names()}
        return features | {name: getattr(self.model, name + "_") for name in names.split()} | others

    def get_feature_names(self) -> list[str]:
        """The names as `read_csv` gives them. After another step, columns are found by index instead."""
        names = getattr(self.model, "feature_names_in_", []) if self.inputs.is_table else []
        trimmed = [name if is_quoted_in_csv(name) else trim_field(name) for name in names]
        if len(set(trimmed)) < len(trimmed):
            self.reject("feature_names_in_ has names that differ only in leading or trailing white space")
        return trimmed

    def make_json(self, options: Json, fitted: Json) -> Json:
        return make_model_json(self.class_name, options, fitted)


def make_model_json(class_name: str, options: Json, fitted: Json) -> Json:
    return {"type": class_name, "scalar": "double", "options": options, "fitted": fitted}


def make_pipeline_json(steps: list[Json]) -> Json:
    return {"type": "Pipeline", "scalar": "double", "steps": steps}


def remove_fitted_state(model: Json) -> Json:
    """`model` as an option of another model."""
    result = {key: value for key, value in model.items() if key != "fitted"}
    if "steps" in model:
        result["steps"] = [remove_fitted_state(step) for step in model["steps"]]
    return result


def get_seed(model: Any) -> int:
    return int(model.random_state) if isinstance(model.random_state, numbers.Integral) else 0
