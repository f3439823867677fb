"""Ridge and the lasso on a large sparse matrix. Every contender runs to the same accuracy."""

import numpy as np

from harness import Array, Case, Data, Row, glmnet, sklearn

ENTRIES_PER_ROW = 25


def fitted_values(data: Data, coef: Array) -> Array:
    terms = data["values"] * coef[data["columns"]]
    return np.bincount(data["rows"], terms, len(data["y"]))


def sparse_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """Gaussian entries at random places, 2% true coefficients, and unit noise."""
    places = np.unique(random.integers(rows * columns, size=rows * ENTRIES_PER_ROW))
    data: Data = {"rows": places % rows, "columns": places // rows, "width": columns}
    data["values"] = random.standard_normal(len(places))
    data["y"] = 3 + random.standard_normal(rows)
    data["y"] += fitted_values(data, random.standard_normal(columns) * (random.random(columns) < 0.02))
    pulls = np.bincount(data["columns"], data["values"] * (data["y"] - data["y"].mean())[data["rows"]])
    data["alpha"] = np.abs(pulls).max() / rows / 100
    return data


def squared_error(data: Data, answer: Array) -> float:
    return float(np.sum((data["y"] - answer[-1] - fitted_values(data, answer[:-1])) ** 2))


def ridge_loss(data: Data, answer: Array) -> float:
    return squared_error(data, answer) + float(np.sum(answer[:-1] ** 2))


def lasso_loss(data: Data, answer: Array) -> float:
    return squared_error(data, answer) / 2 + float(len(data["y"]) * data["alpha"] * np.abs(answer[:-1]).sum())


def sklearn_ridge(case: Case) -> Array:
    from scipy.sparse import coo_array
    from sklearn.linear_model import Ridge

    places = (case.vector("rows").astype(np.int32), case.vector("columns").astype(np.int32))
    entries = coo_array((case.vector("values"), places), shape=(len(case.y), int(case.number("width"))))
    X = entries.tocsc() if case.order == "F" else entries.tocsr()
    model = case.time(lambda: Ridge(solver="sparse_cg", tol=1e-12).fit(X, case.y))
    return np.append(model.coef_, model.intercept_)


SHAPE = (200_000, 50_000)
ROWS = [
    Row(
        "sparse-ridge",
        "Ridge, 5M sparse entries, gradient under 1e-12",
        "ridge",
        SHAPE,
        [sklearn(sklearn_ridge), glmnet("ridge")],
        2,
        data=sparse_data,
        loss=ridge_loss,
        tolerance=1e-10,
    ),
    Row(
        "sparse-lasso",
        "Lasso, 5M sparse entries, alpha = max/100, gap under 1e-10",
        "lasso",
        SHAPE,
        [glmnet("lasso")],  # scikit-learn is far slower, even at its default tolerance.
        2,
        data=sparse_data,
        loss=lasso_loss,
        tolerance=1e-10,
    ),
]
