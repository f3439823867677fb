"""Support vector regression and the multi-layer perceptron."""

import warnings
from functools import partial

from harness import Array, Case, Data, Row, friedman_data, onedal, sklearn
from rows.nonparametric import fit_and_predict, unexplained


def onedal_svr(case: Case) -> Array:
    from sklearnex.svm import SVR

    return fit_and_predict(case, SVR())


def sklearn_mlp(case: Case) -> Array:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    warnings.simplefilter("ignore", ConvergenceWarning)
    return fit_and_predict(case, MLPRegressor(max_iter=20, random_state=0))


HELD_OUT: Data = {"data": partial(friedman_data, test_rows=5000), "loss": unexplained}

ROWS = [
    Row("svr", "RBF SVR fit", "svr", (10_000, 20), [onedal(onedal_svr)], 2, tolerance=1e-4, **HELD_OUT),
    Row(
        "mlp",
        "MLP, 100 units, 20 epochs",
        "mlp",
        (20_000, 20),
        [sklearn(sklearn_mlp)],
        2,
        tolerance=0.02,
        **HELD_OUT,
    ),
]
