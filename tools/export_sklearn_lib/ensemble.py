"""A sum of trees, which every boosted model is converted to, and its HistGradientBoostingRegressor JSON."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit

from .categories import Categories, convert_categories, list_keys
from .nodes import Tree
from .precision_inference import SplitRule, infer_precisions
from .step import Json, Step, make_model_json

INVERSE_LINKS: dict[str, Callable[[Any], Any]] = {"identity": np.asarray, "log": np.exp, "logit": expit}


@dataclass
class Ensemble:
    """Predicts inverse_link(baseline + the sum of the trees)."""

    trees: list[Tree]
    baseline: float = 0.0
    link: str = "identity"
    gains: Any = None  # The total gain of each feature.
    # For a feature whose cells are labels: the label of each code. Any other label is a missing value.
    labels: dict[int, Any] = field(default_factory=dict)
    # For any other categorical feature: how a number is converted to a code.
    code_rounding: str = "none"
    # For a feature in which numbers are read as NaN: their closed interval.
    missing_ranges: dict[int, tuple[float, float]] = field(default_factory=dict)

    def mask_missing(self, feature: int, value: float) -> float:
        low, high = self.missing_ranges.get(feature, (math.inf, math.inf))
        return math.nan if low <= value <= high else value

    def list_split_codes(self) -> dict[int, set[int]]:
        """For each feature with a categorical split, the codes that go left in any."""
        codes: dict[int, set[int]] = {}
        for tree in self.trees:
            for node, left_codes in tree.left_codes.items():
                codes.setdefault(int(tree.features[node]), set()).update(left_codes)
        return codes


def infer_uniform_precision(step: Step, thresholds: dict[int, Any], rule: SplitRule) -> None:
    """Without X, refuses computed columns of mixed dtypes, which thresholds do not identify reliably."""
    infer_precisions(step, thresholds, rule)
    columns = [column for column in step.inputs.columns if column.expression or column.is_product]
    is_computed = any(not column.expression or column.expression.operations for column in columns)
    variables = [
        variable
        for column in columns
        for variable in (column.expression.precisions if column.expression else [column.value_precision])
    ]
    is_mixed = len({bool(variable.is_float32) for variable in variables}) > 1
    if step.inputs.sample is None and is_computed and is_mixed:
        step.reject("only some of its inputs are known to be float32; pass the training data as X")


def round_float32_columns(
    step: Step, ensemble: Ensemble, thresholds: dict[int, Any], rule: SplitRule
) -> None:
    """Adapts a model that compares in float64. A float32 value differs from its spelling in a CSV file."""
    columns = step.inputs.columns
    for index in thresholds:
        if columns[index].is_approximate and not columns[index].value_precision.is_float32:
            step.reject(
                f"it compares column {index} in float64, but the last bit of that column depends on the "
                "evaluation order, as for a product of over 2 factors, a spline or a scaled sparse matrix"
            )
    numeric_thresholds = {index: thresholds[index] for index in thresholds if index not in ensemble.labels}
    infer_uniform_precision(step, numeric_thresholds, rule)
    is_float32 = np.array([bool(column.value_precision.is_float32) for column in columns])
    for tree in ensemble.trees:
        tree.round_inputs_to_float32(is_float32)


def convert_labels(step: Step, feature: int, labels: Any) -> tuple[Json, list[float]]:
    """Returns the JSON of the categories, and the code of each, which is NaN for the missing value."""
    keys = list_keys(labels)
    codes = [code if key is not None or labels[code] is None else math.nan for code, key in enumerate(keys)]
    if None not in keys:
        keys, codes = [*keys, None], [*codes, math.nan]
    categories = Categories.from_keys(step, feature, keys, labels.dtype)
    fields, ordered_keys = convert_categories(categories)
    return fields, [codes[categories.outputs[key]] for key in ordered_keys]


def convert_labeled_split(tree: Tree, node: int, codes: list[float]) -> None:
    """Makes the split one on the indices of `codes`. NaN goes right, where an unknown label goes."""
    is_swapped = tree.goes_left(node, math.nan)
    indices = {index for index, code in enumerate(codes) if tree.goes_left(node, code) != is_swapped}
    tree.left_codes[node] = indices
    if is_swapped:
        tree.swap_children(node)


def convert_encodings(step: Step, ensemble: Ensemble) -> list[Json]:
    """Also replaces the codes in the trees by category indices."""
    encodings: dict[int, Json] = {
        feature: {"missing_range": interval} for feature, interval in ensemble.missing_ranges.items()
    }
    label_codes, code_indices = {}, {}
    for feature, labels in ensemble.labels.items():
        fields, codes = convert_labels(step, feature, labels)
        encodings[feature] = {"categories": fields}
        label_codes[feature] = [ensemble.mask_missing(feature, code) for code in codes]
    for feature, split_codes in ensemble.list_split_codes().items():
        if feature not in ensemble.labels:
            values = sorted(split_codes) or [0]
            code_indices[feature] = {code: index for index, code in enumerate(values)}
            fields = {"kind": "number", "categories": values, "float32": False}
            encodings.setdefault(feature, {}).update(rounding=ensemble.code_rounding, categories=fields)

    for tree in ensemble.trees:
        for node in np.flatnonzero(np.isin(tree.features, [*label_codes, *code_indices])).tolist():
            feature = tree.features[node]
            if feature in label_codes:
                convert_labeled_split(tree, node, label_codes[feature])
            elif node in tree.left_codes:
                tree.left_codes[node] = {code_indices[feature][code] for code in tree.left_codes[node]}
            else:
                step.reject(f"column {feature} is categorical in some splits and numeric in others")
    return [{"feature": feature} | encodings[feature] for feature in sorted(encodings)]


def make_ensemble_json(step: Step, ensemble: Ensemble, options: Json, **others: Any) -> Json:
    leaves = [tree.values[tree.features < 0] for tree in ensemble.trees]
    if not np.isfinite(np.concatenate([[ensemble.baseline], *leaves])).all():
        step.reject("its baseline or the value of a leaf is not finite")
    encodings = convert_encodings(step, ensemble)
    fitted = step.get_attributes(
        link=ensemble.link,
        baseline=ensemble.baseline,
        encodings=encodings,
        trees=[tree.make_json() for tree in ensemble.trees],
        feature_importances=ensemble.gains / (ensemble.gains.sum() or 1),
        **others,
    )
    return make_model_json("HistGradientBoostingRegressor", options, fitted)


def sum_gains(step: Step, trees: list[Tree], gains: list[Any]) -> Any:
    """The total for each feature of `gains`, which has an array per tree with an entry per node."""
    totals = np.zeros(step.model.n_features_in_)
    for tree, node_gains in zip(trees, gains, strict=True):
        is_counted = (tree.features >= 0) & np.isfinite(node_gains) & (node_gains > 0)
        np.add.at(totals, tree.features[is_counted], node_gains[is_counted])
    return totals
