"""Transformers, splits, metrics and other functions that make one pass over their input."""

from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Array, Case, Data, Row, linear_data, python, sklearn

FORMS = ["row-major", "float", "rows", "block"]
CHECKED_ROWS = 1000  # As in utilities.cpp.


def time_transformer(case: Case, transformer: Any) -> Array:
    return case.time(lambda: transformer.fit_transform(case.X))[:CHECKED_ROWS].ravel(order="F")


def sklearn_polynomial_features(case: Case) -> Array:
    from sklearn.preprocessing import PolynomialFeatures

    return time_transformer(case, PolynomialFeatures(2))


def missing_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    X = random.standard_normal((rows, columns))
    return {"X": np.where(random.random(X.shape) < 0.1, np.nan, X)}


def sklearn_mean_imputer(case: Case) -> Array:
    from sklearn.impute import SimpleImputer

    return time_transformer(case, SimpleImputer())


def sklearn_median_imputer(case: Case) -> Array:
    from sklearn.impute import SimpleImputer

    return time_transformer(case, SimpleImputer(strategy="median"))


def category_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    return {"X": random.integers(8, size=(rows, columns)).astype(float)}


def sklearn_encoder(case: Case) -> Array:
    from sklearn.preprocessing import OneHotEncoder

    return time_transformer(case, OneHotEncoder(sparse_output=False))


def sklearn_split(case: Case) -> list[float]:
    """The libraries shuffle differently, so the answer is the sum of both parts."""
    from sklearn.model_selection import train_test_split

    parts = case.time(lambda: train_test_split(case.X, case.y, test_size=0.2))
    return [sum(part.sum(dtype=float) for part in parts)]


def numpy_corrcoef(case: Case) -> Array:
    return case.time(lambda: np.corrcoef(case.X, rowvar=False)).ravel()


def positive_prediction_data(random: np.random.Generator, rows: int, _columns: int) -> Data:
    """X is the prediction."""
    y = np.exp(random.standard_normal(rows))
    return {"X": (y * np.exp(0.3 * random.standard_normal(rows)))[:, None], "y": y}


def probability_data(random: np.random.Generator, rows: int, _columns: int) -> Data:
    probability = random.uniform(0.01, 0.99, rows)
    return {"X": probability[:, None], "y": (random.random(rows) < probability).astype(float)}


def time_metric(case: Case, name: str) -> list[float]:
    from sklearn import metrics

    metric, prediction = getattr(metrics, name), case.X.ravel()
    return [case.time(lambda: metric(case.y, prediction, sample_weight=case.weights))]


def sklearn_mean_squared_error(case: Case) -> list[float]:
    return time_metric(case, "mean_squared_error")


def sklearn_median_absolute_error(case: Case) -> list[float]:
    return time_metric(case, "median_absolute_error")


def sklearn_mean_poisson_deviance(case: Case) -> list[float]:
    return time_metric(case, "mean_poisson_deviance")


def sklearn_mean_pinball_loss(case: Case) -> list[float]:
    return time_metric(case, "mean_pinball_loss")


def sklearn_log_loss(case: Case) -> list[float]:
    return time_metric(case, "log_loss")


def sklearn_roc_auc_score(case: Case) -> list[float]:
    return time_metric(case, "roc_auc_score")


def make_metric_row(work: Callable[[Case], list[float]], data: Any) -> Row:
    name = work.__name__.removeprefix("sklearn_")
    shape = (1_000_000, 1)
    return Row(
        name.replace("_", "-"), f"`{name}`", name, shape, [sklearn(work)], 2, data, variants=["weighted"]
    )


def make_row(name: str, title: str, columns: int, peer: Any, data: Any = linear_data) -> Row:
    return Row(name, title, name.replace("-", "_"), (500_000, columns), [peer], 2, data, variants=FORMS)


ROWS = [
    make_row(
        "polynomial-features",
        "PolynomialFeatures(2) `fit_transform`",
        8,
        sklearn(sklearn_polynomial_features),
    ),
    make_row(
        "mean-imputer", "SimpleImputer `fit_transform`", 20, sklearn(sklearn_mean_imputer), missing_data
    ),
    make_row("median-imputer", "the same with medians", 20, sklearn(sklearn_median_imputer), missing_data),
    make_row(
        "encoder", "OneHotEncoder `fit_transform`, 8 levels", 5, sklearn(sklearn_encoder), category_data
    ),
    make_row("split", "`train_test_split`", 20, sklearn(sklearn_split)),
    make_row("corrcoef", "`corrcoef`", 20, python("numpy", numpy_corrcoef)),
    make_metric_row(sklearn_mean_squared_error, positive_prediction_data),
    make_metric_row(sklearn_median_absolute_error, positive_prediction_data),
    make_metric_row(sklearn_mean_poisson_deviance, positive_prediction_data),
    make_metric_row(sklearn_mean_pinball_loss, positive_prediction_data),
    make_metric_row(sklearn_log_loss, probability_data),
    make_metric_row(sklearn_roc_auc_score, probability_data),
]
