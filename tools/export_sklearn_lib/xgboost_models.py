"""XGBoost's XGBRegressor, XGBRFRegressor and Booster, from their JSON format."""

import json
import math
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import logit

from .boosters import bind_inputs, list_sample_labels, make_label_array, verify_predictions
from .composites import combine_targets
from .ensemble import Ensemble, infer_uniform_precision, make_ensemble_json, sum_gains
from .nodes import Tree, convert_float32_thresholds, list_thresholds
from .precision_inference import SplitRule
from .sample import has_explicit_zeros
from .step import Json, Step

IDENTITY_LOSSES = ["squared", "squaredlog", "pseudohuber", "absolute", "quantile", "expectile"]
LINKS = {
    **{f"reg:{loss}error": "identity" for loss in IDENTITY_LOSSES},
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], "log"),
    **dict.fromkeys(["reg:logistic", "binary:logistic"], "logit"),
}
LINK_FUNCTIONS = {"identity": np.asarray, "log": np.log, "logit": logit}
# A threshold is a training value, except with tree_method="exact".
SPLIT_RULE = SplitRule(rounds_inputs=True, value_weight=1, mean_weight=0.05, has_float32_thresholds=True)


def parse_float32(values: Any) -> Any:
    return np.array(values, np.float32).astype(float)


def convert_strict_thresholds(thresholds: Any) -> Any:
    """For each float32 t, the largest double x with float32(x) < t."""
    with np.errstate(over="ignore"):
        return convert_float32_thresholds(np.nextafter(np.float32(thresholds), np.float32(-np.inf)))


def read_tree(fields: Json, leaf_factor: float) -> Tree:
    """The thresholds are still XGBoost's, which x must be strictly below."""
    left, values = np.array(fields["left_children"]), parse_float32(fields["split_conditions"])
    tree = Tree(
        np.where(left >= 0, fields["split_indices"], -1),
        left,
        np.array(fields["right_children"]),
        np.where(left >= 0, values, values * leaf_factor),
        np.array(fields["default_left"], bool),
    )
    for node, start, size in zip(
        fields["categories_nodes"], fields["categories_segments"], fields["categories_sizes"], strict=True
    ):
        if left[node] >= 0:  # Pruning leaves the categories of a split in place.
            tree.left_codes[node] = set(fields["categories"][start : start + size])
            tree.swap_children(node)  # XGBoost lists the codes that go right.
    return tree


def find_missing_ranges(step: Step, marker: float, trees: list[Tree]) -> dict[int, tuple[float, float]]:
    """XGBoost reads `marker` as NaN, and also the zeros that a sparse matrix does not store."""
    if step.inputs.is_sparse:
        if not math.isnan(marker) and marker != 0:
            step.reject(f"missing is {marker} but must be NaN or 0 for sparse input")
        stores_zeros = any(column.has_explicit_zeros for column in step.inputs.columns)
        if marker != 0 and (stores_zeros or has_explicit_zeros(step.inputs.sample)):
            step.reject("its sparse input stores zeros, which it distinguishes from omitted entries")
        interval = (0.0, 0.0)
    elif math.isfinite(marker):
        rounded = parse_float32([marker])
        interval = (-convert_float32_thresholds(-rounded).item(), convert_float32_thresholds(rounded).item())
    else:
        return {}
    return {feature: interval for tree in trees for feature in tree.features[tree.features >= 0].tolist()}


def decode_labels(column: Json) -> Any:
    if "offsets" not in column:
        return make_label_array(column["values"])
    data = bytes(value % 256 for value in column["values"])
    return make_label_array([data[start:end].decode() for start, end in pairwise(column["offsets"])])


def find_labels(step: Step, document: Json, model: Json) -> dict[int, Any]:
    """The categories of pandas columns. XGBoost records them from 3.1 on; they are tested here with 3.4."""
    columns = model.get("cats", {}).get("enc", [])
    is_ascii = all(
        0 <= value < 128 for column in columns if "offsets" in column for value in column["values"]
    )
    if columns and (is_ascii or document["version"] >= [3, 4]):
        return {index: decode_labels(column) for index, column in enumerate(columns) if column["values"]}
    learner = document["learner"]
    may_have_labels = columns or ("cats" not in model and learner["feature_names"])
    if may_have_labels and "c" in learner["feature_types"] and step.inputs.sample is None:
        step.reject("it does not record the categories of its pandas columns; pass the training data as X")
    return list_sample_labels(step.inputs.sample) if may_have_labels else {}


def read_ensemble(step: Step, learner: Json, model: Json, round_count: int, target_index: int) -> Ensemble:
    objective = learner["objective"]["name"]
    if objective not in LINKS:
        step.reject(f"objective is {objective!r} but must be one of {', '.join(LINKS)}")
    if any(int(fields["tree_param"]["size_leaf_vector"]) > 1 for fields in model["trees"]):
        step.reject("multi_strategy is 'multi_output_tree' but must be 'one_output_per_tree'")
    tree_count = model["iteration_indptr"][round_count]
    indices = [index for index in range(tree_count) if model["tree_info"][index] == target_index]
    dart_weights = learner["gradient_booster"].get("weight_drop") or model.get("weight_drop")
    weights = parse_float32(dart_weights or [1] * tree_count)
    trees = [read_tree(model["trees"][index], weights[index]) for index in indices]
    gains = sum_gains(step, trees, [np.array(model["trees"][index]["loss_changes"]) for index in indices])
    base_scores = parse_float32(learner["learner_model_param"]["base_score"].strip("[]").split(","))
    baseline = LINK_FUNCTIONS[LINKS[objective]](base_scores[target_index % len(base_scores)])
    return Ensemble(trees, float(baseline), LINKS[objective], gains, code_rounding="floor_float32")


def convert_xgboost(step: Step) -> Json:
    is_estimator = step.class_name != "Booster"
    booster = step.model.get_booster() if is_estimator else step.model
    # Only the estimator stops at the best iteration, and only it records `missing`.
    has_best = is_estimator and hasattr(booster, "best_iteration")
    round_count = booster.best_iteration + 1 if has_best else booster.num_boosted_rounds()
    marker = float(step.model.missing) if is_estimator and step.model.missing is not None else math.nan

    document = json.loads(booster.save_raw("json"))
    learner = document["learner"]
    gradient_booster = learner["gradient_booster"]
    if gradient_booster["name"] not in ("gbtree", "dart"):
        step.reject(f"booster is {gradient_booster['name']!r} but must be 'gbtree' or 'dart'")
    model = gradient_booster.get("gbtree", gradient_booster)["model"]
    step = bind_inputs(step, booster.num_features(), learner["feature_names"])
    target_count = int(learner["learner_model_param"]["num_target"])
    if target_count > 1 and learner["objective"]["name"] in ("reg:quantileerror", "reg:expectileerror"):
        step.reject(
            "it predicts several quantiles or expectiles, which can depend on each other; fit one per model"
        )

    def convert_target(target_index: int) -> Json:
        def predict(rows: Any) -> Any:
            results = booster.inplace_predict(rows, iteration_range=(0, round_count), validate_features=False)
            return results.reshape(len(rows), -1)[:, target_index].astype(float)

        ensemble = read_ensemble(step, learner, model, round_count, target_index)
        infer_uniform_precision(step, list_thresholds(ensemble.trees), SPLIT_RULE)
        for tree in ensemble.trees:
            mask = tree.is_threshold_split
            tree.values[mask] = convert_strict_thresholds(tree.values[mask])
        verify_predictions(step, ensemble, predict, float(np.finfo(np.float32).eps))
        ensemble.missing_ranges = find_missing_ranges(step, marker, ensemble.trees)
        ensemble.labels = find_labels(step, document, model)
        return make_ensemble_json(step, ensemble, {})

    return combine_targets([convert_target(index) for index in range(target_count)])
