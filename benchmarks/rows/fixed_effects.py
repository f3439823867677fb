"""Absorbed fixed effects with clustered standard errors."""

import numpy as np

from harness import Array, Data, Row, r_package

WORKERS_PER_FIRM = 50


def make_panel(random: np.random.Generator, columns: int, worker: Array, firm: Array) -> Data:
    """Columns that are correlated with both effects, a continuous y, and counts."""
    effects = sum(random.normal(size=int(codes.max()) + 1)[codes.astype(int)] for codes in (worker, firm))
    X = random.normal(size=(len(worker), columns)) + 0.5 * np.asarray(effects)[:, None]
    signal = X @ random.uniform(0.1, 0.25, columns) + effects
    counts = random.poisson(np.exp(0.3 * signal)).astype(float)
    return {
        "X": X,
        "y": signal + random.normal(size=len(worker)),
        "counts": counts,
        "worker": worker,
        "firm": firm,
    }


def draw_codes(random: np.random.Generator, rows: int, rows_per_level: int) -> Array:
    return random.integers(max(rows // rows_per_level, 2), size=rows).astype(float)


def make_crossed_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    return make_panel(
        random, columns, draw_codes(random, rows, 20), draw_codes(random, rows, 20 * WORKERS_PER_FIRM)
    )


def make_linked_data(random: np.random.Generator, rows: int, columns: int) -> Data:
    """Each worker has one firm, except in 2% of the rows."""
    worker = draw_codes(random, rows, 20)
    is_link = random.random(rows) < 0.02
    firm = np.where(is_link, draw_codes(random, rows, 20 * WORKERS_PER_FIRM), worker // WORKERS_PER_FIRM)
    return make_panel(random, columns, worker, firm)


ROWS = [
    Row(name, title, work, (1_000_000, 5), [r_package("fixest", work)], target, data, tolerance=1e-6)
    for name, title, work, target, data in [
        ("absorb", "`ols`, absorbing 50,000 and 1000 levels, clustered", "absorb", 3, make_crossed_data),
        ("absorb-linked", "the same, with 2% of rows linking groups", "absorb", 3, make_linked_data),
        (
            "absorb-poisson",
            "Poisson `fit_glm`, absorbing those levels",
            "absorb_poisson",
            None,
            make_crossed_data,
        ),
    ]
]
