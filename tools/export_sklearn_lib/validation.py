"""Checks that apply to every class."""

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .columns import Column, Features
from .sample import find_nan_columns, list_dtypes
from .step import Step

NAN_OUTPUT_MESSAGE = "a transformer outputs NaN, which regress rejects; put a SimpleImputer before it"


def get_library(step: Step) -> str:
    return type(step.model).__module__.partition(".")[0]


def reject_class(step: Step) -> None:
    step.reject(f"regress has no counterpart of {type(step.model).__module__}.{step.class_name}")


def require_supported(step: Step) -> Step:
    """Returns `step` if its model is a fitted instance of one of scikit-learn's own classes."""
    if get_library(step) != "sklearn":
        reject_class(step)
    if step.class_name != "Pipeline":  # Its steps are checked individually.
        require_fitted(step)
    return step


def require_fitted(step: Step) -> None:
    try:
        check_is_fitted(step.model)
    except NotFittedError:
        step.reject("it is not fitted")


def describe_inputs(step: Step) -> Features:
    """`step.inputs`. The first step that records its features creates their columns, and checks X."""
    if step.inputs.columns or not step.inputs.is_table:
        return step.inputs
    if not hasattr(step.model, "n_features_in_"):
        step.reject("it does not record n_features_in_, as when its kernel is a function")
    sample, names = step.inputs.sample, getattr(step.model, "feature_names_in_", None)
    count = step.model.n_features_in_
    if sample is None:
        return Features([Column.make_input() for _ in range(count)], is_table=True)
    if names is not None:
        if absent := [name for name in names if name not in getattr(sample, "columns", [])]:
            step.reject(f"X has no column {absent[0]!r}")
        sample = sample[list(names)]
    if sample.shape[1:] != (count,):
        step.reject(f"X has shape {sample.shape} but must have {count} columns")
    columns = [Column.make_input(dtype == np.float32) for dtype in list_dtypes(sample)]
    return Features(columns, sample, is_table=True, is_sparse=hasattr(sample, "tocoo"))


def require_no_nan(step: Step, outputs: Features) -> None:
    if any(column.has_nan for column in outputs.columns) or find_nan_columns(outputs.sample):
        step.reject(NAN_OUTPUT_MESSAGE)
