"""A polynomial in one variable."""

import numpy as np

from harness import Array, Case, Data, Row, python

DEGREE = 5


def curve(random: np.random.Generator, rows: int, _columns: int) -> Data:
    x = random.uniform(-2, 3, rows)
    y = np.polyval(random.standard_normal(DEGREE + 1), x) + random.standard_normal(rows)
    return {"x": x, "y": y, "degree": DEGREE}


def numpy_polyfit(case: Case) -> Array:
    x = case.vector("x")
    return case.time(lambda: np.polyfit(x, case.y, DEGREE))


ROWS = [
    Row(
        "polyfit",
        "`polyfit`, degree 5",
        "polyfit",
        (1_000_000, 1),
        [python("numpy", numpy_polyfit)],
        10,
        curve,
    ),
]
