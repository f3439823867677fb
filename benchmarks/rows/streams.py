"""Rolling windows, and fits from a stream."""

from harness import Array, Case, Row, by_hand, python


def statsmodels_rolling(case: Case) -> Array:
    from statsmodels.api import add_constant
    from statsmodels.regression.rolling import RollingOLS

    design = add_constant(case.X)
    fit = case.time(lambda: RollingOLS(case.y, design, window=250).fit())
    return fit.params[249:].ravel(order="F")


ROWS = [
    Row(
        "rolling",
        "`rolling_ols`, window 250",
        "rolling",
        (100_000, 5),
        [python("statsmodels", statsmodels_rolling)],
        20,
    ),
    Row(
        "stream",
        "`Moments` in batches of 10,000",
        "stream",
        (1_000_000, 20),
        [by_hand("our fit of one batch", "one_batch")],
        1 / 2,
    ),
]
