"""DecisionTreeRegressor and RandomForestRegressor."""

import numbers
from typing import Any

import numpy as np

from .nodes import Tree, list_thresholds
from .precision_inference import SplitRule, infer_precisions
from .sample import find_nan_columns
from .step import Json, Step, get_seed, make_model_json
from .validation import NAN_OUTPUT_MESSAGE

SPLIT_RULE = SplitRule(rounds_inputs=True)


def convert_amount(value: Any) -> Json:
    if isinstance(value, str):
        return {"kind": value, "value": 1}
    kind = "count" if isinstance(value, numbers.Integral) else "fraction"
    return {"kind": kind, "value": 1 if value is None else value}


def get_growth_options(model: Any) -> Json:
    amounts = ["min_samples_split", "min_samples_leaf", "max_features"]
    scalars = [
        "max_depth",
        "min_weight_fraction_leaf",
        "max_leaf_nodes",
        "min_impurity_decrease",
        "ccp_alpha",
    ]
    options = {name: getattr(model, name) for name in scalars} | {"random_state": get_seed(model)}
    return options | {name: convert_amount(getattr(model, name)) for name in amounts}


def find_nan_features(nodes: Any) -> set[int]:
    """Features that had NaN in `fit`. A split that saw none sends NaN to the child with more samples."""
    is_split = nodes.children_left >= 0
    counts = nodes.n_node_samples
    is_left_larger = counts[nodes.children_left[is_split]] > counts[nodes.children_right[is_split]]
    is_learned = nodes.missing_go_to_left[is_split].astype(bool) != is_left_larger
    return set(nodes.feature[is_split][is_learned | np.isinf(nodes.threshold[is_split])])


def read_tree(nodes: Any, leaf_values: Any) -> Tree:
    is_split = nodes.children_left >= 0
    return Tree(
        np.where(is_split, nodes.feature, -1),
        nodes.children_left,
        nodes.children_right,
        np.where(is_split, nodes.threshold, leaf_values),
        nodes.missing_go_to_left.astype(bool),
    )


def convert_trees(step: Step, members: list[Any], leaf_factor: float = 1.0) -> list[Tree]:
    """`members` are DecisionTreeRegressors, which round their inputs to float32."""
    nodes = [member.tree_ for member in members]
    nan_indices = find_nan_columns(step.inputs.sample).union(*map(find_nan_features, nodes))
    if any(step.inputs.columns[index].rejects_nan for index in nan_indices):
        step.reject(NAN_OUTPUT_MESSAGE)
    trees = [read_tree(item, leaf_factor * item.value[:, step.target_index, 0]) for item in nodes]
    infer_precisions(step, list_thresholds(trees), SPLIT_RULE)
    for tree in trees:
        tree.round_inputs_to_float32(np.full(len(step.inputs.columns), True))
    return trees


def make_tree_json(step: Step, member: Any, tree: Tree) -> Json:
    fitted = step.get_attributes(feature_importances=member.feature_importances_, tree=tree.make_json())
    if member is not step.model:
        fitted["feature_names_in"] = []
    return make_model_json("DecisionTreeRegressor", get_growth_options(member), fitted)


def convert_tree(step: Step) -> Json:
    [tree] = convert_trees(step, [step.model])
    return make_tree_json(step, step.model, tree)


def convert_forest(step: Step) -> Json:
    model = step.model
    members = zip(model.estimators_, convert_trees(step, model.estimators_), strict=True)
    max_samples = None if model.max_samples is None else convert_amount(model.max_samples)
    options = step.get_options(
        "n_estimators bootstrap", oob_score=bool(model.oob_score), max_samples=max_samples
    )
    has_r2 = model.oob_score is True and model.n_outputs_ == 1
    fitted = step.get_attributes(
        estimators=[make_tree_json(step, member, tree) for member, tree in members],
        oob_prediction=model.oob_prediction_ if has_r2 else [],
        oob_score=getattr(model, "oob_score_", 0),
    )
    return step.make_json(options | get_growth_options(model), fitted)
