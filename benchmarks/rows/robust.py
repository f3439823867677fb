"""Huber and median regression, on data with heavy-tailed noise."""

import numpy as np

from harness import VARIANTS, Array, Case, Data, Row, linear_data, r_package, sklearn

EPSILON = 1.35
ALPHA = 1e-4


def heavy_tailed_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """A tenth of the rows get noise that is ten times as large, with a positive mean."""
    data = linear_data(random, rows, columns)
    data["y"] += (random.random(rows) < 0.1) * random.normal(5, 10, rows)
    return data


def sklearn_huber(case: Case) -> Array:
    from sklearn.linear_model import HuberRegressor

    model = HuberRegressor(epsilon=EPSILON, alpha=ALPHA, tol=1e-6, max_iter=1000)
    case.time(lambda: case.fit(model))
    return np.append(model.coef_, [model.intercept_, model.scale_])


def compute_huber_objective(data: Data, answer: Array) -> float:
    """Its logarithm, for the coefficients, the intercept and the scale."""
    coef, intercept, scale = answer[:-2], answer[-2], answer[-1]
    residuals = data["y"] - data["X"] @ coef - intercept
    duals = np.clip(residuals / scale, -EPSILON, EPSILON)
    losses = 2 * duals * residuals + scale * (1 - duals**2)
    return float(np.log(np.sum(data.get("weights", 1) * losses) + ALPHA * coef @ coef))


def compute_absolute_error(data: Data, answer: Array) -> float:
    """Its logarithm, for the coefficients and the intercept."""
    residuals = data["y"] - data["X"] @ answer[:-1] - answer[-1]
    return float(np.log(np.average(np.abs(residuals), weights=data.get("weights"))))


ROWS = [
    Row(
        "huber",
        "HuberRegressor",
        "huber",
        (1_000_000, 20),
        [sklearn(sklearn_huber)],
        10,
        heavy_tailed_data,
        compute_huber_objective,
        1e-12,
        VARIANTS,
    ),
    Row(
        "median",
        "median regression",
        "median",
        (200_000, 20),
        [r_package("quantreg", "fit_median")],
        5,
        heavy_tailed_data,
        compute_absolute_error,
        1e-12,
        ("row-major", "float", "rows", "block", "weighted"),
    ),
]
