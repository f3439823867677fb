"""Scaling, pipelines, several targets and metrics."""

from typing import Any

import numpy as np

from harness import VARIANTS, Array, Case, Data, Row, linear_data, onedal, sklearn

FORMS = ["row-major", "float", "rows", "block", "weighted"]
TARGETS = 16
CHECKED_ROWS = 1000  # As in compose.cpp.


def sklearn_scaler(case: Case) -> Array:
    from sklearn.preprocessing import StandardScaler

    scaled = case.time(lambda: StandardScaler().fit_transform(case.X, sample_weight=case.weights))
    return scaled[:CHECKED_ROWS].ravel(order="F")


def sklearn_polynomial_pipeline(case: Case) -> Array:
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    model = make_pipeline(StandardScaler(), PolynomialFeatures(3), Ridge())
    weights = {"standardscaler__sample_weight": case.weights, "ridge__sample_weight": case.weights}
    return case.time(lambda: model.fit(case.X, case.y, **weights)).predict(case.X[:CHECKED_ROWS])


def many_targets_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    X = linear_data(random, rows, columns)["X"]
    noise = random.standard_normal((rows, TARGETS))
    return {"X": X, "Y": X @ random.standard_normal((columns, TARGETS)) + noise}


def fit_targets(case: Case, model: Any) -> Array:
    Y = case.matrix("Y")
    case.time(lambda: model.fit(case.X, Y, sample_weight=case.weights))
    return model.predict(case.X[:CHECKED_ROWS]).ravel(order="F")


def sklearn_multi_output(case: Case) -> Array:
    from sklearn.linear_model import Ridge

    return fit_targets(case, Ridge())


def onedal_multi_output(case: Case) -> Array:
    from sklearnex.linear_model import Ridge

    return fit_targets(case, Ridge())


def category_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """Each column has 1000 levels, of which a few are frequent."""
    frequencies = 1 / np.arange(10, 1010)
    X = random.choice(1000, (rows, columns), p=frequencies / frequencies.sum())
    y = random.standard_normal(1000)[X].sum(axis=1) + random.standard_normal(rows)
    return {"X": X.astype(float), "y": y}


def sklearn_one_hot_pipeline(case: Case) -> Array:
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    model = make_pipeline(OneHotEncoder(), Ridge(tol=1e-6))
    fitted = case.time(lambda: model.fit(case.X, case.y, ridge__sample_weight=case.weights))
    return fitted.predict(case.X[:CHECKED_ROWS])


def prediction_data(random: np.random.Generator, rows: int, _columns: int) -> Data:
    """X is the prediction."""
    y = random.standard_normal(rows) + 3
    return {"X": (y + 0.5 * random.standard_normal(rows))[:, None], "y": y}


def sklearn_r2(case: Case) -> Array:
    from sklearn.metrics import r2_score

    prediction = case.X.ravel()
    return np.array([case.time(lambda: r2_score(case.y, prediction, sample_weight=case.weights))])


ROWS = [
    Row(
        "polynomial-pipeline",
        "StandardScaler, PolynomialFeatures(3), Ridge",
        "polynomial_pipeline",
        (200_000, 10),
        [sklearn(sklearn_polynomial_pipeline)],
        10,
        variants=VARIANTS,
    ),
    Row(
        "one-hot-pipeline",
        "OneHotEncoder (1000 levels), Ridge",
        "one_hot_pipeline",
        (200_000, 1),
        [sklearn(sklearn_one_hot_pipeline)],
        3,
        data=category_data,
        tolerance=1e-3,  # scikit-learn iterates.
        variants=FORMS,
    ),
    Row(
        "multi-output",
        f"MultiOutputRegressor(Ridge), {TARGETS} targets",
        "multi_output",
        (100_000, 100),
        [onedal(onedal_multi_output), sklearn(sklearn_multi_output)],
        3,
        data=many_targets_data,
        variants=FORMS,
    ),
    Row(
        "scaler",
        "StandardScaler `fit_transform`",
        "scaler",
        (1_000_000, 20),
        [sklearn(sklearn_scaler)],
        3,
        variants=FORMS,
    ),
    Row(
        "r2",
        "`r2_score`",
        "r2",
        (1_000_000, 1),
        [sklearn(sklearn_r2)],
        4,
        data=prediction_data,
        variants=["weighted"],
    ),
]
