"""The standard problems, and their variants."""

import numpy as np

from harness.case import Data

FORMS = ("row-major", "float", "rows", "block")
VARIANTS = (*FORMS, "weighted", "rank-deficient", "ill-conditioned")


def linear_data(random: np.random.Generator, rows: int, columns: int, nonzero: int = 10) -> Data:
    """Gaussian columns with pairwise correlation 0.5, a few true coefficients, and unit noise."""
    X = random.standard_normal((columns, rows)).T
    X += random.standard_normal((rows, 1))
    X *= np.sqrt(0.5)
    coef = np.zeros(columns)
    support = random.permutation(columns)[:nonzero]
    coef[support] = random.standard_normal(len(support))
    return {"X": X, "y": X @ coef + 3 + random.standard_normal(rows)}


def friedman_data(random: np.random.Generator, rows: int, columns: int, test_rows: int = 5000) -> Data:
    """Friedman's first function of five uniform columns, with unit noise; also X_test and y_test."""
    if columns < 5:
        raise ValueError(f"Friedman's function needs 5 columns, not {columns}")
    X = random.random((rows + test_rows, columns))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3] + 5 * X[:, 4]
    y += random.standard_normal(len(y))
    return {"X": X[:rows], "y": y[:rows], "X_test": X[rows:], "y_test": y[rows:]}


def apply_variant(random: np.random.Generator, data: Data, variant: str) -> None:
    """Changes the values as the variant asks. How they are stored is up to each contender."""
    if variant == "float":
        data.update({name: data[name].astype(np.float32).astype(float) for name in data.keys() & {"X", "y"}})
    elif variant == "weighted":
        data["weights"] = random.uniform(0.5, 2, len(data["X"]))
    elif variant == "rank-deficient":  # A bias column and a full set of dummies.
        X = data["X"]
        dummy = X[:, 0] > 0
        last = np.column_stack([dummy, ~dummy, np.ones(len(X))])[:, -X.shape[1] :]
        X[:, -last.shape[1] :] = last
    elif variant == "ill-conditioned":
        X = data["X"]
        X[:, -1] = X[:, 0] + 1e-7 * X[:, -1]
