"""Logistic and Poisson regression, with factors, and the L1 logistic path."""

from collections.abc import Callable
from functools import partial

import numpy as np

from harness import VARIANTS, Array, Case, Data, Row, Shape, glmnet, glum, onedal, sklearn

LEVEL_COUNTS = (50, 200, 1000)
FACTOR_ALPHA = 1e-6  # As in glm.cpp. It makes the coefficients of the levels unique.
TOLERANCE = 1e-6


def draw_predictor(random: np.random.Generator, rows: int, columns: int) -> tuple[Array, Array]:
    """Columns with unit variance and pairwise correlation 0.3, and a combination of up to 20 of them."""
    X = np.sqrt(0.7) * random.standard_normal((rows, columns))
    X += np.sqrt(0.3) * random.standard_normal((rows, 1))
    count = min(columns, 20)
    return X, X[:, :count] @ (random.uniform(0.1, 0.25, count) * random.choice([-1, 1], count))


def logistic_data(random: np.random.Generator, rows: int, columns: int, intercept: float = 0) -> Data:
    X, eta = draw_predictor(random, rows, columns)
    return {"X": X, "y": (random.logistic(size=rows) < eta + intercept).astype(float)}


def poisson_data(random: np.random.Generator, rows: int, columns: int, intercept: float = 0) -> Data:
    X, eta = draw_predictor(random, rows, columns)
    return {"X": X, "y": random.poisson(np.exp(eta + intercept)).astype(float)}


def factor_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """The first columns of X hold the codes of the factors."""
    X, eta = draw_predictor(random, rows, columns - len(LEVEL_COUNTS))
    codes = [random.permutation(np.arange(rows) % count) for count in LEVEL_COUNTS]
    for code, count in zip(codes, LEVEL_COUNTS, strict=True):
        eta += random.normal(0, 0.3, count)[code]
    return {"X": np.column_stack([*codes, X]), "y": random.poisson(np.exp(eta)).astype(float)}


def path_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    data = logistic_data(random, rows, columns)
    largest = np.max(np.abs((data["y"] - data["y"].mean()) @ data["X"])) / rows
    return {**data, "alphas": np.geomspace(largest, largest / 1000, 100)}


def sklearn_logistic(case: Case) -> Array:
    from sklearn.linear_model import LogisticRegression

    model = case.time(lambda: case.fit(LogisticRegression(tol=TOLERANCE, max_iter=1000)))
    return np.append(model.coef_, model.intercept_)


def onedal_logistic(case: Case) -> Array:
    from sklearnex.linear_model import LogisticRegression

    model = case.time(lambda: case.fit(LogisticRegression(tol=TOLERANCE, max_iter=1000)))
    return np.append(model.coef_, model.intercept_)


def sklearn_poisson(case: Case) -> Array:
    from sklearn.linear_model import PoissonRegressor

    model = case.time(lambda: case.fit(PoissonRegressor(alpha=0, tol=TOLERANCE, max_iter=1000)))
    return np.append(model.coef_, model.intercept_)


def glum_factors(case: Case) -> Array:
    import pandas as pd
    from glum import GeneralizedLinearRegressor

    table = pd.DataFrame(case.X).add_prefix("x")
    for name in table.columns[: len(LEVEL_COUNTS)]:
        table[name] = table[name].astype(int).astype("category")
    model = GeneralizedLinearRegressor(family="poisson", alpha=FACTOR_ALPHA, gradient_tol=TOLERANCE)
    case.time(lambda: model.fit(table, case.y))
    return np.append(model.coef_, model.intercept_)


def logistic_objective(data: Data, answer: Array) -> float:
    eta = data["X"] @ answer[:-1] + answer[-1]
    losses = np.logaddexp(0, eta) - data["y"] * eta
    return float(np.log(np.sum(losses * data.get("weights", 1)) + answer[:-1] @ answer[:-1] / 2))


def compute_poisson_loss(data: Data, eta: Array) -> float:
    """Half the mean deviance."""
    y = data["y"]
    losses = y * (np.log(np.maximum(y, 1)) - eta) - y + np.exp(eta)
    return float(np.average(losses, weights=data.get("weights")))


def poisson_objective(data: Data, answer: Array) -> float:
    return float(np.log(compute_poisson_loss(data, data["X"] @ answer[:-1] + answer[-1])))


def factor_objective(data: Data, answer: Array) -> float:
    *effects, slopes = np.split(answer[:-1], np.cumsum(LEVEL_COUNTS))
    eta = data["X"][:, len(effects) :] @ slopes + answer[-1]
    eta += sum(effect[data["X"][:, k].astype(int)] for k, effect in enumerate(effects))
    return float(np.log(compute_poisson_loss(data, eta) + FACTOR_ALPHA * answer[:-1] @ answer[:-1] / 2))


def path_objective(data: Data, answer: Array) -> float:
    models = answer.reshape(data["X"].shape[1] + 1, -1, order="F")
    eta = data["X"] @ models[:-1] + models[-1]
    losses = np.mean(np.logaddexp(0, eta) - data["y"][:, None] * eta, axis=0)
    return float(np.mean(np.log(losses + data["alphas"] * np.abs(models[:-1]).sum(axis=0))))


MakeData = Callable[[np.random.Generator, int, int], Data]


def make_logistic_row(name: str, title: str, shape: Shape, target: float, data: MakeData) -> Row:
    peers = [onedal(onedal_logistic), sklearn(sklearn_logistic)]
    return Row(name, title, "logistic", shape, peers, target, data, logistic_objective, 1e-10, VARIANTS)


def make_poisson_row(name: str, title: str, shape: Shape, target: float, data: MakeData) -> Row:
    peers = [sklearn(sklearn_poisson)]
    return Row(name, title, "poisson", shape, peers, target, data, poisson_objective, 1e-10, VARIANTS)


NARROW = (1_000_000, 20)
BROAD = (100_000, 200)
rare_class_data = partial(logistic_data, intercept=-5)
large_count_data = partial(poisson_data, intercept=10)

ROWS = [
    make_logistic_row("logistic-20", "LogisticRegression", NARROW, 8, logistic_data),
    make_logistic_row("logistic-200", "LogisticRegression", BROAD, 4, logistic_data),
    make_logistic_row("logistic-rare", "LogisticRegression, a class of 1%", NARROW, 8, rare_class_data),
    make_poisson_row("poisson-20", "PoissonRegressor", NARROW, 5, poisson_data),
    make_poisson_row("poisson-200", "PoissonRegressor", BROAD, 4, poisson_data),
    make_poisson_row("poisson-large", "PoissonRegressor, counts near 20,000", NARROW, 5, large_count_data),
    Row(
        "poisson-factors",
        "OneHotEncoder and PoissonRegressor, factors of 50, 200 and 1000 levels",
        "factors",
        (1_000_000, 13),
        [glum(glum_factors)],
        5,
        factor_data,
        factor_objective,
        1e-10,
    ),
    Row(
        "logistic-path",
        "L1 logistic path, 100 alphas",
        "path",
        BROAD,
        [glmnet("path")],
        5,
        path_data,
        path_objective,
        1e-10,
    ),
]
