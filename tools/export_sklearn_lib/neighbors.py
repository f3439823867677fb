"""KNeighborsRegressor."""

import math
import warnings
from typing import Any

import numpy as np

from .columns import combine_precisions, parse_float32_spellings, round_to_float32
from .mantissas import infer_from_values
from .sample import to_dense
from .step import Json, Step

MAX_QUERY_COUNT = 2000
PAIR_NEIGHBOR_COUNT = 8  # The number of nearest rows that each training row is paired with.
TIE_TOLERANCE = 1e-12  # Relative to the distance.


def select_rows(rows: Any) -> Any:
    return rows[:: max(1, math.ceil(len(rows) / MAX_QUERY_COUNT))]


def find_neighbors(model: Any, queries: Any, count: int) -> Any:
    with warnings.catch_warnings(action="ignore"):  # The queries have no feature names.
        return model.kneighbors(queries, min(count, model.n_samples_fit_), return_distance=False)


def make_equidistant_rows(model: Any, X: Any, base_rows: Any) -> Any:
    """Rows of training values, each equidistant from two nearby training rows, which is rare by chance.

    A row has the pair's mean where the two differ, and elsewhere the values of one of `base_rows`.
    """
    indices = select_rows(np.arange(len(X)))
    neighbors = find_neighbors(model, X[indices], PAIR_NEIGHBOR_COUNT + 1)
    pairs = np.column_stack([np.repeat(indices, neighbors.shape[1]), neighbors.ravel()])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    for column in X.T:
        values = np.unique(column)
        first, second = column[pairs.T].astype(float)
        tolerances = np.abs(first - second) * TIE_TOLERANCE
        start = np.searchsorted(values, (first + second) / 2 - tolerances)
        pairs = pairs[start < np.searchsorted(values, (first + second) / 2 + tolerances, side="right")]
    if not len(pairs):
        return X[:0]
    first, second = X[np.resize(select_rows(pairs), (len(base_rows), 2)).T]
    return np.where(first == second, base_rows, (first + second) / 2)


def list_queries(step: Step, X: Any) -> tuple[Any, Any]:
    """Rows to check for ties: as scikit-learn receives them, and as regress does.

    They are training rows, sample rows, and new rows that combine the values of training rows.
    """
    indices = np.random.default_rng(0).integers(len(X), size=(MAX_QUERY_COUNT, X.shape[1]))
    random_rows = np.take_along_axis(X, indices, axis=0)
    blocks = [X, random_rows, make_equidistant_rows(step.model, X, random_rows)]
    if step.inputs.sample is not None:
        blocks.append(to_dense(step.inputs.sample).astype(X.dtype))
    queries = np.vstack([select_rows(block) for block in blocks])
    parsed = queries.astype(float)
    for index, column in enumerate(step.inputs.columns):
        values = parsed[:, index]
        # A step that computes in float32 rounds its inputs, so only a passthrough column is affected.
        is_passthrough = column.expression and column.value_precision is column.expression.source
        if is_passthrough and np.array_equal(round_to_float32(values), values):
            parsed[:, index] = parse_float32_spellings(values)
    return queries, parsed


def has_tie(step: Step, X: Any, p: int) -> bool:
    """Whether a prediction depends on a choice among equidistant training rows."""
    model = step.model
    if model.n_neighbors == len(X):
        return False
    targets = np.reshape(model._y, (len(X), -1))
    queries, parsed = list_queries(step, X)
    candidates = find_neighbors(model, queries, 2 * model.n_neighbors + 8)
    selections = find_neighbors(model, queries, model.n_neighbors)
    for query, selected, nearest in zip(parsed, selections, candidates, strict=True):
        others = np.setdiff1d(nearest, selected)
        distances, other_distances = (
            np.linalg.norm(X[rows] - query, p, axis=1) for rows in (selected, others)
        )
        if model.weights == "distance" and distances.min() == 0 < other_distances.min():
            continue  # Only the rows at distance 0 have weight.
        tied = np.concatenate([
            selected[distances >= other_distances.min() * (1 - TIE_TOLERANCE)],
            others[other_distances <= distances.max() * (1 + TIE_TOLERANCE)],
        ])  # fmt: skip
        if (targets[tied] != targets[tied[:1]]).any():
            return True
    return False


def convert_neighbors(step: Step) -> Json:
    model = step.model
    step.require_option("weights", "uniform", "distance", None)
    step.require_option("metric_params", None)
    if model.metric == "minkowski":
        step.require_option("p", 1, 2)
    step.require_option("metric", "minkowski", "euclidean", "l2", "manhattan", "cityblock", "l1")
    X = to_dense(model._fit_X)
    if model.n_neighbors > len(X):
        step.reject(f"n_neighbors is {model.n_neighbors} but there are only {len(X)} rows")
    if X.dtype == np.float32:
        combine_precisions(step.inputs.columns).resolve(True)
    else:
        for index, column in enumerate(step.inputs.columns):
            infer_from_values(column, np.unique(X[:MAX_QUERY_COUNT, index]).astype(float))
    p = 2 if model.effective_metric_ in ("euclidean", "l2") else 1
    if step.target_index == 0 and not step.allow_neighbor_ties and has_tie(step, X, p):
        step.reject(
            "training rows with different targets can be tied for the last neighbor, and scikit-learn's "
            "choice depends on its search index; pass allow_neighbor_ties=True to select the earlier row"
        )
    search = step.get_options("n_neighbors", weights=model.weights or "uniform", p=p)
    algorithm = "auto" if model.algorithm == "ball_tree" else model.algorithm
    y = np.reshape(model._y, (len(X), -1))[:, step.target_index]
    fitted = step.get_attributes(**search, X=X.astype(float), y=y.astype(float), sample_weight=[1] * len(X))
    return step.make_json(step.get_options("leaf_size", algorithm=algorithm, **search), fitted)
