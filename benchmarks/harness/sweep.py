"""Runs rows at several sizes, to find fixed costs and time that grows faster than the row count."""

from harness.compare import Comparison
from harness.row import Row, Shape
from harness.table import format_title

MAX_GROWTH = 12  # At ten times the rows.
MIN_ROW_COUNT = 50


def make_shapes(row: Row) -> list[Shape] | None:
    """The row's own shape, a tenth of its rows, and a thousandth."""
    if not row.shape:
        return None
    rows, columns = row.shape
    return [(rows // divisor, columns) for divisor in (1000, 10, 1) if rows // divisor >= MIN_ROW_COUNT]


def list_steep_growth(results: list[Comparison]) -> list[str]:
    """One line per result that takes over MAX_GROWTH times as long as that for a tenth of its rows."""
    seconds = {
        (each.trial.row.name, each.trial.variant, each.trial.row.shape): each.seconds for each in results
    }
    lines = []
    for result in results:
        row = result.trial.row
        smaller = row.shape and seconds.get(
            (row.name, result.trial.variant, (row.shape[0] // 10, row.shape[1]))
        )
        if smaller and result.seconds > MAX_GROWTH * smaller:
            lines.append(
                f"{result.seconds / smaller:.0f} times the time of a tenth: {format_title(result, None)}"
            )
    return lines
