"""The lasso, its path and its cross-validation, on tall and on wide data."""

import numpy as np

from harness import VARIANTS, Array, Case, Data, Peer, Row, Shape, glmnet, linear_data, sklearn

FOLDS = 10


def lasso_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """Also 100 alphas, from the one at which the first feature enters down to a hundredth of it."""
    data = linear_data(random, rows, columns, nonzero=30)
    largest = np.max(np.abs((data["y"] - data["y"].mean()) @ data["X"])) / rows
    return {**data, "alphas": np.geomspace(largest, largest / 100, 100), "folds": FOLDS}


def centred_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """scikit-learn's path fits no intercept."""
    data = lasso_data(random, rows, columns)
    data["X"] -= data["X"].mean(axis=0)
    data["y"] -= data["y"].mean()
    return data


def sklearn_lasso(case: Case) -> Array:
    from sklearn.linear_model import Lasso

    model = Lasso(alpha=case.vector("alphas")[-1], precompute=True)
    case.time(lambda: case.fit(model))
    return np.append(model.coef_, model.intercept_)


def sklearn_path(case: Case) -> Array:
    from sklearn.linear_model import lasso_path

    alphas = case.vector("alphas")
    coefs = case.time(lambda: lasso_path(case.X, case.y, alphas=alphas, precompute=True, copy_X=False))[1]
    return np.vstack([coefs, np.zeros(len(alphas))])


def sklearn_search(case: Case) -> Array:
    from sklearn.linear_model import LassoCV

    model = LassoCV(alphas=case.vector("alphas"), cv=FOLDS)
    return case.time(lambda: case.fit(model)).mse_path_.mean(axis=1)


def objective(data: Data, answer: Array) -> float:
    """The mean logarithm of the objective, for models that belong to the last alphas."""
    models = answer.reshape(data["X"].shape[1] + 1, -1, order="F")
    residuals = data["y"][:, None] - data["X"] @ models[:-1] - models[-1]
    losses = np.average(residuals**2, axis=0, weights=data.get("weights")) / 2
    penalties = data["alphas"][-models.shape[1] :] * np.abs(models[:-1]).sum(axis=0)
    return float(np.mean(np.log(losses + penalties)))


def fit(name: str, shape: Shape, peer: Peer, target: float) -> Row:
    return Row(name, "Lasso", "lasso", shape, [peer], target, lasso_data, objective, 1e-10, VARIANTS)


def path(name: str, shape: Shape, peer: Peer, target: float) -> Row:
    return Row(name, "lasso path, 100 alphas", "path", shape, [peer], target, centred_data, objective, 1e-10)


def search(name: str, shape: Shape, peer: Peer, target: float) -> Row:
    """The errors agree as far as the peer's default tolerance lets them."""
    return Row(name, f"LassoCV, {FOLDS} folds", "search", shape, [peer], target, lasso_data, tolerance=1e-2)


TALL = (100_000, 200)
WIDE = (500, 20_000)

ROWS = [
    fit("lasso-tall", TALL, sklearn(sklearn_lasso), 2),
    fit("lasso-wide", WIDE, glmnet("lasso"), 4),
    path("lasso-path-tall", TALL, sklearn(sklearn_path), 2),
    path("lasso-path-wide", WIDE, glmnet("path"), 2),
    search("lasso-cv-tall", TALL, sklearn(sklearn_search), 20),
    search("lasso-cv-wide", WIDE, glmnet("search"), 3),
]
