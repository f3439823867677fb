"""Least squares with standard errors."""

import numpy as np

from harness import Array, Case, Row, python


def statsmodels_ols(case: Case) -> Array:
    from statsmodels.api import OLS, add_constant

    design = add_constant(case.X)

    def work() -> Array:
        fit = OLS(case.y, design).fit()
        return np.append(fit.params, fit.bse)

    return case.time(work)


ROWS = [
    Row(
        "standard-errors",
        "`ols` with standard errors",
        "ols",
        (1_000_000, 20),
        [python("statsmodels", statsmodels_ols)],
        30,
    ),
]
