"""Choosing alpha for ridge, and cross-validating a linear model."""

import numpy as np

from harness import Array, Case, Data, Row, sklearn


def one_row_category_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """Eight numeric columns, then one-row categories, scaled so that their rows have leverage near 1."""
    X = np.zeros((rows, columns))
    X[:, :8] = random.standard_normal((rows, 8))
    X[np.arange(columns - 8), np.arange(8, columns)] = 1e4
    return {"X": X, "y": X[:, :8].sum(axis=1) + random.standard_normal(rows)}


def sklearn_default_ridge_cv(case: Case) -> Array:
    from sklearn.linear_model import RidgeCV

    return np.array([case.time(lambda: case.fit(RidgeCV())).best_score_])


def sklearn_ridge_cv(case: Case) -> Array:
    from sklearn.linear_model import RidgeCV

    model = case.time(lambda: case.fit(RidgeCV(alphas=np.logspace(-3, 4, 50))))
    return np.append(model.coef_, [model.intercept_, model.best_score_])


def sklearn_cross_val(case: Case) -> Array:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold, cross_val_score

    folds = KFold(10, shuffle=True, random_state=0)
    return np.asarray(case.time(lambda: cross_val_score(Ridge(), case.X, case.y, cv=folds)))


ROWS = [
    Row(
        "ridge-cv",
        "RidgeCV, leave-one-out, 50 alphas",
        "ridge_cv",
        (100_000, 200),
        [sklearn(sklearn_ridge_cv)],
        15,
        variants=["row-major", "rank-deficient", "ill-conditioned"],
    ),
    Row(
        "ridge-cv-leverage",
        "RidgeCV, 400 one-row categories",
        "default_ridge_cv",
        (800, 408),
        [sklearn(sklearn_default_ridge_cv)],
        1,
        one_row_category_data,
        tolerance=1e-4,
    ),
    Row(
        "cross-val",
        "`cross_val_score` of Ridge, 10 shuffled folds",
        "cross_val",
        (200_000, 100),
        [sklearn(sklearn_cross_val)],
        None,
    ),
]
