"""Gradient boosting: 100 trees of 31 leaves, without early stopping. oneDAL limits depth instead, to 5."""

from functools import partial
from typing import Any

import numpy as np

from harness import Array, Case, Data, Peer, Row, friedman_data, onedal, python, sklearn


class OnedalBooster:
    """oneDAL's booster, with scikit-learn's interface."""

    def fit(self, X: Array, y: Array) -> "OnedalBooster":
        import daal4py

        training = daal4py.gbt_regression_training(
            maxIterations=100, maxTreeDepth=5, shrinkage=0.1, lambda_=0.0, minObservationsInLeafNode=20
        )
        self.model = training.compute(X, y.reshape(-1, 1)).model
        return self

    def predict(self, X: Array) -> Array:
        import daal4py

        return np.ravel(daal4py.gbt_regression_prediction().compute(X, self.model).prediction)


def make_lightgbm() -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(verbose=-1)


def make_xgboost() -> Any:
    from xgboost import XGBRegressor

    return XGBRegressor(
        learning_rate=0.1,
        grow_policy="lossguide",
        max_leaves=31,
        max_depth=0,
        min_child_weight=20,
        reg_lambda=0,
    )


def make_sklearn() -> Any:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return HistGradientBoostingRegressor(early_stopping=False, random_state=0)


def time_fit(case: Case, model: Any) -> Array:
    return case.time(lambda: case.fit(model)).predict(case.matrix("X_test"))


def time_predict(case: Case, model: Any) -> Array:
    case.fit(model)
    queries = case.matrix("X_test")
    return case.time(lambda: model.predict(queries))


def lightgbm_fit(case: Case) -> Array:
    return time_fit(case, make_lightgbm())


def xgboost_fit(case: Case) -> Array:
    return time_fit(case, make_xgboost())


def sklearn_fit(case: Case) -> Array:
    return time_fit(case, make_sklearn())


def onedal_fit(case: Case) -> Array:
    return time_fit(case, OnedalBooster())


def xgboost_predict(case: Case) -> Array:
    return time_predict(case, make_xgboost())


def onedal_predict(case: Case) -> Array:
    return time_predict(case, OnedalBooster())


def lightgbm_predict_one(case: Case) -> Array:
    """LightGBM's C function for single rows. The time includes the overhead of a ctypes call per row."""
    from ctypes import byref, c_double, c_int64, c_void_p

    from lightgbm.basic import _LIB

    booster = case.fit(make_lightgbm()).booster_
    queries = np.ascontiguousarray(case.matrix("X_test"))
    config, length, prediction = c_void_p(), c_int64(), c_double()
    normal_prediction, first_tree, all_trees, float64 = 0, 0, -1, 1
    _LIB.LGBM_BoosterPredictForMatSingleRowFastInit(
        booster._handle,
        normal_prediction,
        first_tree,
        all_trees,
        float64,
        queries.shape[1],
        b"",
        byref(config),
    )
    calls = [(config, c_void_p(row.ctypes.data), byref(length), byref(prediction)) for row in queries]
    predict_row = _LIB.LGBM_BoosterPredictForMatSingleRowFast

    def predict_rows() -> list[float]:
        predictions = []
        for arguments in calls:
            predict_row(*arguments)
            predictions.append(prediction.value)
        return predictions

    return np.array(case.time(predict_rows))


def compute_log_test_error(data: Data, answer: Array) -> float:
    """The logarithm makes the tolerance relative."""
    return float(np.log(np.mean((data["y_test"] - answer) ** 2)))


def make_row(
    name: str,
    title: str,
    work: str,
    shape: tuple[int, int],
    peers: list[Peer],
    target: float,
    test_rows: int = 50_000,
) -> Row:
    data = partial(friedman_data, test_rows=test_rows)
    return Row(name, title, work, shape, peers, target, data, compute_log_test_error, tolerance=0.01)


FIT_PEERS = [
    python("LightGBM", lightgbm_fit),
    python("XGBoost", xgboost_fit),
    sklearn(sklearn_fit),
    onedal(onedal_fit),
]
PREDICT_PEERS = [onedal(onedal_predict), python("XGBoost", xgboost_predict)]
ROW_PEERS = [python("LightGBM", lightgbm_predict_one)]

ROWS = [
    make_row("boosting-fit", "boosting, 100 trees", "fit", (1_000_000, 20), FIT_PEERS, 2.5),
    make_row("boosting-small", "boosting, 100 trees", "fit", (5_000, 10), FIT_PEERS, 1),
    make_row("boosting-wide", "boosting, 100 trees", "fit", (100_000, 300), FIT_PEERS, 1),
    make_row(
        "boosting-predict",
        "boosting `predict`, 1M rows",
        "predict",
        (100_000, 20),
        PREDICT_PEERS,
        2,
        1_000_000,
    ),
    make_row("boosting-one", "boosting `predict_one`, 50k calls", "predict_one", (100_000, 20), ROW_PEERS, 1),
]
