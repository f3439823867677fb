"""Fits of a formula, beside the same fits of the ready-made matrix of its terms."""

import numpy as np

from harness import Data, Row, by_hand

MAX_SLOWDOWN = 1.5


def house_data(random: np.random.Generator, rows: int, _columns: int) -> Data:
    """X has a size, an age in years, and one of 20 towns, of which a few are frequent."""
    frequencies = 1 / np.arange(3, 23)
    town = random.choice(20, rows, p=frequencies / frequencies.sum())
    size = random.lognormal(4.5, 0.4, rows)
    age = random.integers(0, 120, rows)
    log_price = 11 + size * random.uniform(0.004, 0.008, 20)[town] + np.cos(age / 30) / 4
    return {"X": np.column_stack([size, age, town]), "y": np.exp(random.normal(log_price, 0.2))}


ROWS = [
    Row(
        "formula-terms",
        "`ols`, a formula with a spline and an interaction with 20 levels",
        "terms_formula",
        (1_000_000, 3),
        [by_hand("its matrix", "terms_matrix")],
        1 / MAX_SLOWDOWN,
        data=house_data,
    ),
    Row(
        "formula-gamma",
        "`fit_glm`, gamma, the same formula",
        "gamma_formula",
        (1_000_000, 3),
        [by_hand("its matrix", "gamma_matrix")],
        1 / MAX_SLOWDOWN,
        data=house_data,
    ),
    Row(
        "formula-columns",
        "`ols`, the formula `y ~ .`",
        "columns_formula",
        (1_000_000, 20),
        [by_hand("its matrix", "columns_matrix")],
        1 / MAX_SLOWDOWN,
    ),
]
