"""What LightGBM and XGBoost share: their input columns, and a check against their own predictions."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from .ensemble import INVERSE_LINKS, Ensemble
from .nodes import list_thresholds
from .step import Step
from .validation import describe_inputs

PROBE_ROW_COUNT = 32


def bind_inputs(step: Step, feature_count: int, names: list[str]) -> Step:
    """`step` with its input columns, and with the attributes that a Booster lacks in place of its model."""
    if names == [str(index) for index in range(feature_count)]:  # A data frame without column names.
        names = []
    model = SimpleNamespace(n_features_in_=feature_count)
    if names and hasattr(step.inputs.sample, "columns"):
        model.feature_names_in_ = names
    step = replace(step, model=model, inputs=describe_inputs(replace(step, model=model)))
    model.feature_names_in_ = names
    return step


def list_sample_labels(sample: Any) -> dict[int, Any]:
    """The categories of each column of `sample` that has a pandas categorical dtype."""
    dtypes = enumerate(getattr(sample, "dtypes", []))
    return {index: np.asarray(dtype.categories) for index, dtype in dtypes if hasattr(dtype, "categories")}


def make_label_array(labels: list[Any]) -> Any:
    return np.array(labels, dtype=object)


def make_probe_rows(ensemble: Ensemble, feature_count: int) -> Any:
    """Rows of zeros, NaN, category codes, and values on both sides of the thresholds."""
    random = np.random.default_rng(0)
    thresholds, codes = list_thresholds(ensemble.trees), ensemble.list_split_codes()
    rows = np.zeros((PROBE_ROW_COUNT, feature_count))
    for feature in sorted({*thresholds, *codes}):
        values = thresholds.get(feature, np.zeros(0))
        values = values[np.abs(values) < np.finfo(np.float32).max]
        candidates = [*values, *np.nextafter(values, math.inf), *codes.get(feature, ()), 0]
        rows[:, feature] = random.choice(candidates, PROBE_ROW_COUNT)
        rows[random.random(PROBE_ROW_COUNT) < 0.1, feature] = math.nan
    return rows


def verify_predictions(step: Step, ensemble: Ensemble, predict: Callable[[Any], Any], epsilon: float) -> None:
    """Refuses a model that its library, with rounding unit `epsilon`, evaluates differently than `ensemble`.

    Neither library has a stable model format, and a release can add a field that changes predictions.
    """
    rows = make_probe_rows(ensemble, step.model.n_features_in_)
    inverse_link = INVERSE_LINKS[ensemble.link]
    with warnings.catch_warnings(action="ignore"):
        for row, expected in zip(rows.tolist(), predict(rows), strict=True):
            masked = [ensemble.mask_missing(feature, value) for feature, value in enumerate(row)]
            terms = np.array([ensemble.baseline, *(tree.predict_row(masked) for tree in ensemble.trees)])
            magnitude = np.abs(terms).sum() + (ensemble.link != "identity")
            error_bound = (len(terms) + 8) * epsilon * magnitude
            low, high = inverse_link(terms.sum() + np.array([-error_bound, error_bound]))
            if not low - abs(low) * epsilon <= expected <= high + abs(high) * epsilon:
                step.reject(
                    f"it predicts {expected} for a row on which its trees give {inverse_link(terms.sum())}, "
                    "so it uses an option or a model format that the exporter does not support"
                )
