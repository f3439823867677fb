"""LightGBM's LGBMRegressor and Booster, from their text format."""

import math
import re
from typing import Any

import numpy as np

from .boosters import bind_inputs, list_sample_labels, make_label_array, verify_predictions
from .ensemble import Ensemble, make_ensemble_json, round_float32_columns, sum_gains
from .nodes import Tree, list_set_bits, list_thresholds
from .precision_inference import SplitRule
from .step import Json, Step

LINKS = {
    **dict.fromkeys(
        ["regression", "regression_l1", "huber", "fair", "quantile", "mape", "custom"], "identity"
    ),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "log"),
    **dict.fromkeys(["cross_entropy", "binary"], "logit"),
}
ZERO_RADIUS = float(np.float32(1e-35))  # LightGBM reads any number up to this magnitude as 0.
# The fields of a decision_type. Bits 2 and 3 say which value takes the default branch: none, 0 or NaN.
CATEGORICAL_BIT, DEFAULT_LEFT_BIT = 1, 2
MISSING_NONE, MISSING_ZERO, MISSING_NAN = range(3)

Section = dict[str, str]


def parse_sections(text: str) -> tuple[Section, list[Section]]:
    """The header and the trees, each as its key=value lines. A line without "=" has an empty value."""
    blocks = re.split(r"\nTree=\d+\n", text.partition("\nend of trees\n")[0])
    header, *trees = [dict(line.partition("=")[::2] for line in block.split("\n")) for block in blocks]
    return header, trees


def parse_array(section: Section, key: str, dtype: type = int) -> Any:
    return np.array(section.get(key, "").split(), dtype)


def read_tree(section: Section, leaf_factor: float) -> Tree:
    """The splits come first, and then the leaves."""
    features, decisions = parse_array(section, "split_feature"), parse_array(section, "decision_type")
    thresholds, leaves = parse_array(section, "threshold", float), parse_array(section, "leaf_value", float)
    is_categorical = decisions & CATEGORICAL_BIT != 0
    words, offsets = parse_array(section, "cat_threshold"), parse_array(section, "cat_boundaries")
    left_codes = {}
    for node in np.flatnonzero(is_categorical).tolist():
        bitset_index = int(thresholds[node])
        left_codes[node] = list_set_bits(words[offsets[bitset_index] : offsets[bitset_index + 1]])

    # Without a default branch NaN is read as 0. In a categorical split it goes right.
    missing_goes_left = np.where(
        decisions >> 2 == MISSING_NONE, thresholds >= 0, decisions & DEFAULT_LEFT_BIT
    )
    is_near_zero = (thresholds >= -ZERO_RADIUS) & (thresholds < ZERO_RADIUS)
    zero_boundaries = np.where(thresholds < 0, np.nextafter(-ZERO_RADIUS, -1), ZERO_RADIUS)
    left, right = (
        np.where(children < 0, len(features) + ~children, children)
        for children in (parse_array(section, "left_child"), parse_array(section, "right_child"))
    )
    return Tree(
        np.concatenate([features, np.full(len(leaves), -1)]),
        left,
        right,
        np.concatenate([np.where(is_near_zero, zero_boundaries, thresholds), leaves * leaf_factor]),
        np.concatenate([(missing_goes_left != 0) & ~is_categorical, np.full(len(leaves), False)]),
        left_codes,
    )


def find_missing_ranges(step: Step, sections: list[Section]) -> dict[int, tuple[float, float]]:
    """The features in which zero_as_missing sends 0 to the default branch."""
    features: dict[int, set[int]] = {MISSING_NONE: set(), MISSING_ZERO: set(), MISSING_NAN: set()}
    for section in sections:
        decisions = parse_array(section, "decision_type").tolist()
        for feature, decision in zip(parse_array(section, "split_feature").tolist(), decisions, strict=True):
            if not decision & CATEGORICAL_BIT:
                features[decision >> 2].add(feature)
    if conflicts := features[MISSING_ZERO] & features[MISSING_NAN]:
        step.reject(f"only some of the splits on column {min(conflicts)} have zero_as_missing")
    return dict.fromkeys(features[MISSING_ZERO], (-ZERO_RADIUS, ZERO_RADIUS))


def read_ensemble(step: Step, header: Section, sections: list[Section]) -> Ensemble:
    objective, *modifiers = header.get("objective", "custom").split()
    if objective not in LINKS:
        step.reject(f"objective is {objective!r} but must be one of {', '.join(LINKS)}")
    if "sqrt" in modifiers:
        step.reject("reg_sqrt is True but must be False")
    if header["num_tree_per_iteration"] != "1":
        step.reject(f"num_class is {header['num_class']} but must be 1")
    if any(section.get("is_linear") == "1" for section in sections):
        step.reject("linear_tree is True but must be False")
    leaf_factor = float(modifiers[0].removeprefix("sigmoid:")) if objective == "binary" else 1.0
    if "average_output" in header:  # Random forest mode.
        leaf_factor /= max(len(sections), 1)
    trees = [read_tree(section, leaf_factor) for section in sections]
    gains = [
        np.resize(parse_array(section, "split_gain", float), len(tree.features))
        for section, tree in zip(sections, trees, strict=True)
    ]
    return Ensemble(
        trees,
        link=LINKS[objective],
        gains=sum_gains(step, trees, gains),
        code_rounding="trunc",
        missing_ranges=find_missing_ranges(step, sections),
    )


def restore_feature_names(step: Step, header: Section) -> list[str]:
    """LightGBM replaces the spaces in a name by underscores, so only X has the original names."""
    names = header["feature_names"].split(" ")
    if names == [f"Column_{index}" for index in range(len(names))]:
        return []
    columns = [str(column) for column in getattr(step.inputs.sample, "columns", [])]
    originals = {column.replace(" ", "_"): column for column in columns}
    return [name if name in columns else originals.get(name, name) for name in names]


def find_labels(step: Step, booster: Any, text: str, header: Section) -> dict[int, Any]:
    """LightGBM records the categories of the pandas categorical columns, but not the columns' indices."""
    label_lists = booster.pandas_categorical or []
    if not label_lists:
        return {}
    if step.inputs.sample is not None:
        indices = list(list_sample_labels(step.inputs.sample))
    else:
        parameter = re.search(r"^\[categorical_feature: ([\d,]+)\]$", text, re.MULTILINE)
        indices = sorted(map(int, parameter[1].split(","))) if parameter else []
    summaries = header["feature_infos"].split(" ")  # Of a categorical feature, its codes, as in "-1:0:2".
    if len(indices) != len(label_lists) or any(
        int(code) >= len(labels)
        for index, labels in zip(indices, label_lists, strict=True)
        for code in summaries[index].split(":")
        if code.isdigit()
    ):
        step.reject(
            f"it does not record which columns are its {len(label_lists)} pandas categorical ones; "
            "pass the training data as X"
        )
    return dict(zip(indices, map(make_label_array, label_lists), strict=True))


def list_bin_midpoints(trees: list[Tree]) -> dict[int, Any]:
    """A threshold is the double after the mean of two training values, unless it delimits zero."""
    return {
        feature: np.nextafter(thresholds[np.abs(thresholds) > 2 * ZERO_RADIUS], -math.inf)
        for feature, thresholds in list_thresholds(trees).items()
    }


def convert_lightgbm(step: Step) -> Json:
    booster = getattr(step.model, "booster_", step.model)
    text = booster.model_to_string()  # Like predict, it stops at the best iteration.
    header, sections = parse_sections(text)
    step = bind_inputs(step, int(header["max_feature_idx"]) + 1, restore_feature_names(step, header))
    ensemble = read_ensemble(step, header, sections)
    verify_predictions(step, ensemble, booster.predict, float(np.finfo(float).eps))
    ensemble.labels = find_labels(step, booster, text, header)
    round_float32_columns(step, ensemble, list_bin_midpoints(ensemble.trees), SplitRule(rounds_inputs=False))
    return make_ensemble_json(step, ensemble, {})
