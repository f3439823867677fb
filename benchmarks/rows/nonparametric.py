"""Random forests and nearest neighbours."""

from functools import partial
from typing import Any

import numpy as np

from harness import Array, Case, Data, Row, friedman_data, onedal, sklearn


def fit_and_predict(case: Case, model: Any) -> Array:
    return case.time(lambda: case.fit(model)).predict(case.matrix("X_test"))


def forest_predict(case: Case, model: Any) -> Array:
    case.fit(model)
    queries = case.matrix("X_test")
    return case.time(lambda: model.predict(queries))


def neighbors(case: Case, model: Any) -> Array:
    queries = case.matrix("X_test")
    return case.time(lambda: case.fit(model).predict(queries))


def onedal_forest_fit(case: Case) -> Array:
    from sklearnex.ensemble import RandomForestRegressor

    return fit_and_predict(case, RandomForestRegressor(n_jobs=-1, random_state=0))


def onedal_forest_predict(case: Case) -> Array:
    from sklearnex.ensemble import RandomForestRegressor

    return forest_predict(case, RandomForestRegressor(n_jobs=-1, random_state=0))


def sklearn_forest_predict(case: Case) -> Array:
    from sklearn.ensemble import RandomForestRegressor

    return forest_predict(case, RandomForestRegressor(n_jobs=-1, random_state=0))


def onedal_neighbors(case: Case) -> Array:
    from sklearnex.neighbors import KNeighborsRegressor

    return neighbors(case, KNeighborsRegressor(n_jobs=-1))


def sklearn_neighbors(case: Case) -> Array:
    from sklearn.neighbors import KNeighborsRegressor

    return neighbors(case, KNeighborsRegressor(n_jobs=-1))


def unexplained(data: Data, answer: Array) -> float:
    """1 - R2 on the test rows."""
    return np.mean((data["y_test"] - answer) ** 2) / np.var(data["y_test"])


FOREST: Data = {"data": partial(friedman_data, test_rows=30_000), "loss": unexplained, "tolerance": 0.003}
NEIGHBORS: Data = {"data": partial(friedman_data, test_rows=10_000), "loss": unexplained, "tolerance": 1e-9}
FOREST_PEERS = [sklearn(sklearn_forest_predict), onedal(onedal_forest_predict)]
NEIGHBOR_PEERS = [onedal(onedal_neighbors), sklearn(sklearn_neighbors)]

ROWS = [
    Row(
        "forest-fit",
        "forest of 100 trees",
        "forest_fit",
        (20_000, 20),
        [onedal(onedal_forest_fit)],
        2,
        **FOREST,
    ),
    Row(
        "forest-predict",
        "forest `predict`, 30k rows",
        "forest_predict",
        (20_000, 20),
        FOREST_PEERS,
        2,
        **FOREST,
    ),
    Row(
        "neighbors",
        "nearest neighbours, 10k queries",
        "neighbors",
        (40_000, 20),
        NEIGHBOR_PEERS,
        2,
        **NEIGHBORS,
    ),
]
