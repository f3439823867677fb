"""OneHotEncoder, and a SimpleImputer of text that is merged into it."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .categories import SEVERAL_MISSING_MESSAGE, Categories, convert_categories, list_keys
from .columns import Column, Features, Precision
from .sample import transform_sample
from .step import Json, Step
from .transformers import get_fill_values


def convert_column(step: Step, index: int, first_output: int, imputed: dict[Any, Any]) -> Json:
    model = step.model
    keys = list_keys(model.categories_[index])
    categories = Categories.from_keys(step, index, keys, model.categories_[index].dtype)
    if None in keys and None in imputed:
        categories.reject(SEVERAL_MISSING_MESSAGE)
    infrequent_values = model.infrequent_categories_[index] if model._infrequent_enabled else None
    infrequent = set() if infrequent_values is None else set(list_keys(infrequent_values))

    frequent = [key for key in keys if key not in infrequent]
    groups = dict.fromkeys(infrequent, len(frequent)) | {key: group for group, key in enumerate(frequent)}
    has_drop = model.drop_idx_ is not None and model.drop_idx_[index] is not None
    dropped = groups[keys[model.drop_idx_[index]]] if has_drop else math.inf
    outputs = {
        key: -1 if groups[key] == dropped else first_output + groups[key] - (groups[key] > dropped)
        for key in keys
    }
    uses_infrequent = infrequent and model.handle_unknown in ("infrequent_if_exist", "warn")
    unknown = outputs[next(iter(infrequent))] if uses_infrequent else -1

    categories = replace(
        categories,
        outputs=outputs,
        imputed=imputed,
        unknown_output=None if model.handle_unknown == "error" else unknown,
        is_learned=isinstance(model.categories, str),
    )
    fields, ordered_keys = convert_categories(categories)
    ordered_keys = [imputed.get(key, key) for key in ordered_keys]
    return fields | {
        "outputs": [outputs.get(key, unknown) for key in ordered_keys],
        "infrequent": [position for position, key in enumerate(ordered_keys) if key in infrequent],
        "unknown_output": unknown,
    }


def list_imputations(imputer: Step, encoder: Step) -> list[dict[Any, Any]]:
    imputer.require_option("add_indicator", False)
    if imputer.model.n_features_in_ != encoder.model.n_features_in_:
        imputer.reject("it drops a column without values; set keep_empty_features")
    [marker] = list_keys([imputer.model.missing_values])
    fill_values = list_keys(get_fill_values(imputer.model))
    return [{} if value == marker else {marker: value} for value in fill_values]


def convert_one_hot_encoder(step: Step, imputer: Step | None = None) -> tuple[Json, Features]:
    """With an `imputer`, `step.inputs` are the imputer's inputs."""
    model = step.model
    imputations = list_imputations(imputer, step) if imputer else [{}] * model.n_features_in_
    columns: list[Json] = []
    output_count = 0
    for index, imputed in enumerate(imputations):
        columns.append(convert_column(step, index, output_count, imputed))
        output_count = max(output_count, max(columns[-1]["outputs"]) + 1)
    unknown = "infrequent_if_exist" if model.handle_unknown == "warn" else model.handle_unknown
    drop = model.drop if isinstance(model.drop, str) else "none"
    options = step.get_options(
        "max_categories", drop=drop, handle_unknown=unknown, min_frequency=model.min_frequency or 0
    )
    fitted = (imputer or step).get_attributes(allows_unknown=unknown != "error", columns=columns)

    sample = transform_sample(imputer.model, step.inputs.sample) if imputer else step.inputs.sample
    precision = Precision(bool(np.can_cast(model.dtype, np.float32)))
    outputs = [Column(precision, precision)] * output_count
    features = Features(outputs, transform_sample(model, sample), is_sparse=model.sparse_output)
    return step.make_json(options, fitted), features
