"""scikit-learn's GradientBoostingRegressor and HistGradientBoostingRegressor."""

from typing import Any

import numpy as np

from .ensemble import Ensemble, make_ensemble_json, round_float32_columns, sum_gains
from .nodes import Tree, list_set_bits, list_thresholds
from .precision_inference import SplitRule
from .step import Json, Step, get_seed
from .trees import convert_amount, convert_trees

LINKS = {"IdentityLink": "identity", "LogLink": "log", "LogitLink": "logit"}
# A bin edge is the mean of two training values or, if there are more values than bins, a percentile.
HISTOGRAM_SPLIT_RULE = SplitRule(rounds_inputs=False, value_weight=0.5)


def convert_gradient_boosting(step: Step) -> Json:
    model = step.model
    if isinstance(model.init_, str):  # "zero"
        baseline = 0.0
    elif type(model.init_).__name__ == "DummyRegressor":
        baseline = float(np.ravel(model.init_.constant_)[0])
    else:
        step.reject(f"init is {model.init_!r} but must be None, 'zero' or a DummyRegressor")
    trees = convert_trees(step, list(model.estimators_[:, 0]), model.learning_rate)
    options = step.get_options("learning_rate max_depth max_leaf_nodes", max_iter=model.n_estimators)
    if model.loss != "huber":
        options |= {"loss": model.loss, "quantile": model.alpha if model.loss == "quantile" else None}
    ensemble = Ensemble(trees, baseline, gains=np.nan_to_num(model.feature_importances_))
    return make_ensemble_json(step, ensemble, options)


def read_predictor(predictor: Any, input_indices: Any) -> Tree:
    nodes = predictor.nodes
    is_split = nodes["is_leaf"] == 0
    return Tree(
        np.where(is_split, input_indices[nodes["feature_idx"]], -1),
        nodes["left"].astype(int),
        nodes["right"].astype(int),
        np.where(is_split, nodes["num_threshold"], nodes["value"]),
        nodes["missing_go_to_left"].astype(bool),
        {
            node: list_set_bits(predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]])
            for node in np.flatnonzero(is_split & (nodes["is_categorical"] != 0)).tolist()
        },
    )


def get_histogram_options(step: Step, categorical_indices: Any) -> Json:
    model = step.model
    signs = model.monotonic_cst if model.monotonic_cst is not None else []
    if isinstance(signs, dict):
        signs = [signs.get(name, 0) for name in model.feature_names_in_]
    groups = model._check_interaction_cst(model.n_features_in_) or []
    fraction = model.validation_fraction
    options = step.get_options(
        "quantile learning_rate max_iter max_leaf_nodes max_depth min_samples_leaf l2_regularization "
        "max_features max_bins n_iter_no_change tol",
        categorical_features={"indices": categorical_indices, "names": []},
        monotonic_cst={"signs": np.array(signs, int), "names": []},
        interaction_cst=[sorted(group) for group in groups],
        early_stopping=None if model.early_stopping == "auto" else bool(model.early_stopping),
        validation_fraction=None if fraction is None else convert_amount(fraction),
        random_state=get_seed(model),
    )
    return options | ({"loss": model.loss} if isinstance(model.loss, str) else {})


def convert_histogram_boosting(step: Step) -> Json:
    model = step.model
    link_name = type(model._loss.link).__name__
    if link_name not in LINKS:
        step.reject(f"the link of its loss is {link_name} but must be {' or '.join(LINKS)}")

    # The trees receive the categorical features first, as the codes of an OrdinalEncoder.
    is_categorical = np.full(model.n_features_in_, False)
    labels = []
    if model.is_categorical_ is not None:
        is_categorical = model.is_categorical_
        labels = model._preprocessor.named_transformers_["encoder"].categories_
    categorical_indices = np.flatnonzero(is_categorical)
    input_indices = np.concatenate([categorical_indices, np.flatnonzero(~is_categorical)])

    predictors = [predictor for [predictor] in model._predictors]
    trees = [read_predictor(predictor, input_indices) for predictor in predictors]
    ensemble = Ensemble(
        trees,
        model._baseline_prediction.item(),
        LINKS[link_name],
        sum_gains(step, trees, [predictor.nodes["gain"] for predictor in predictors]),
        labels=dict(zip(categorical_indices.tolist(), labels, strict=True)),
    )
    round_float32_columns(step, ensemble, list_thresholds(trees), HISTOGRAM_SPLIT_RULE)
    scores = {"train_score": model.train_score_, "validation_score": model.validation_score_}
    return make_ensemble_json(step, ensemble, get_histogram_options(step, categorical_indices), **scores)
