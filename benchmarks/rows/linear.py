"""Least squares and ridge: fitting and predicting."""

from typing import Any

import numpy as np

from harness import VARIANTS, Array, Case, Data, Row, Shape, by_hand, mlpack, onedal, sklearn


def fitted(case: Case, model: Any) -> Array:
    case.time(lambda: case.fit(model))
    return np.append(model.coef_, model.intercept_)


def predicted(case: Case, model: Any) -> Array:
    case.fit(model)
    return case.time(lambda: model.predict(case.X))


def sklearn_least_squares(case: Case) -> Array:
    from sklearn.linear_model import LinearRegression

    return fitted(case, LinearRegression())


def onedal_least_squares(case: Case) -> Array:
    from sklearnex.linear_model import LinearRegression

    return fitted(case, LinearRegression())


def sklearn_ridge(case: Case) -> Array:
    from sklearn.linear_model import Ridge

    return fitted(case, Ridge())


def onedal_ridge(case: Case) -> Array:
    from sklearnex.linear_model import Ridge

    return fitted(case, Ridge())


def sklearn_predict(case: Case) -> Array:
    from sklearn.linear_model import Ridge

    return predicted(case, Ridge())


def onedal_predict(case: Case) -> Array:
    from sklearnex.linear_model import Ridge

    return predicted(case, Ridge())


def squared_error(data: Data, answer: Array) -> float:
    residuals = data["y"] - data["X"] @ answer[:-1] - answer[-1]
    return np.sum(data.get("weights", 1) * residuals**2)


def least_squares_loss(data: Data, answer: Array) -> float:
    """The second term keeps rounding from deciding between exact fits of wide data."""
    return np.log(squared_error(data, answer) + 1e-9 * np.sum(data["y"] ** 2))


def ridge_loss(data: Data, answer: Array) -> float:
    return np.log(squared_error(data, answer) + np.sum(answer[:-1] ** 2))


def least_squares(name: str, shape: Shape, target: float) -> Row:
    peers = [onedal(onedal_least_squares), mlpack("least_squares"), sklearn(sklearn_least_squares)]
    checks: Data = {"loss": least_squares_loss, "tolerance": 1e-10, "variants": VARIANTS}
    return Row(name, "LinearRegression", "least_squares", shape, peers, target, **checks)


def ridge(name: str, shape: Shape, target: float) -> Row:
    peers = [onedal(onedal_ridge), sklearn(sklearn_ridge)]
    return Row(
        name, "Ridge", "ridge", shape, peers, target, loss=ridge_loss, tolerance=1e-10, variants=VARIANTS
    )


ROWS = [
    least_squares("ols-20", (1_000_000, 20), 4.5),
    least_squares("ols-100", (200_000, 100), 3),
    least_squares("ols-500", (50_000, 500), 3),
    least_squares("ols-2000", (10_000, 2000), 3),
    Row("ols-tiny", "LinearRegression", "least_squares", (100, 5), [by_hand("Eigen's QR", "eigen_qr")], 1),
    ridge("ridge-20", (1_000_000, 20), 4.5),
    ridge("ridge-100", (200_000, 100), 3),
    ridge("ridge-500", (50_000, 500), 3),
    ridge("ridge-2000", (10_000, 2000), 2.5),
    Row(
        "predict",
        "linear `predict`",
        "predict",
        (1_000_000, 20),
        [onedal(onedal_predict), sklearn(sklearn_predict)],
        1.5,
        variants=["row-major", "float", "rows", "block"],
    ),
    Row(
        "predict-one",
        "linear `predict_one`, after a fit",
        "predict_one",
        (1000, 20),
        [by_hand("Eigen's dot", "eigen_dot")],
        None,
    ),
]
