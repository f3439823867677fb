"""Reading and writing CSV files of numbers and text."""

import csv
import io
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from harness import Array, Case, Data, Row, python

MakeCells = Callable[[np.random.Generator, int], list[str]]
MakeData = Callable[[np.random.Generator, int, int], Data]


def make_decimals(random: np.random.Generator, row_count: int) -> list[str]:
    return [f"{value:.6f}" for value in random.standard_normal(row_count).tolist()]


def make_doubles(random: np.random.Generator, row_count: int) -> list[str]:
    return [repr(value) for value in random.standard_normal(row_count).tolist()]


def make_integers(random: np.random.Generator, row_count: int) -> list[str]:
    return [str(value) for value in random.integers(0, 100_000, row_count).tolist()]


def make_words(random: np.random.Generator, count: int) -> list[str]:
    letters = random.integers(ord("a"), ord("z") + 1, (count, 12), dtype=np.uint8)
    lengths = random.integers(5, 13, count).tolist()
    return [word[:length].tobytes().decode() for word, length in zip(letters, lengths, strict=True)]


def make_categories(random: np.random.Generator, row_count: int) -> list[str]:
    levels = make_words(random, int(random.choice([5, 50, 1000])))
    return [levels[index] for index in random.integers(0, len(levels), row_count).tolist()]


def make_phrases(random: np.random.Generator, row_count: int) -> list[str]:
    """Nearly all are distinct, and their comma needs quotes."""
    words = make_words(random, 5000)
    indices = random.integers(0, len(words), (row_count, 3)).tolist()
    return [f"{words[a]}, {words[b]} {words[c]}" for a, b, c in indices]


def make_csv_data(*column_makers: MakeCells) -> MakeData:
    """A file whose columns cycle through `column_makers`."""

    def make_data(random: np.random.Generator, row_count: int, column_count: int) -> Data:
        columns = [column_makers[j % len(column_makers)](random, row_count) for j in range(column_count)]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(f"x{j}" for j in range(column_count))
        writer.writerows(zip(*columns, strict=True))
        return {"table.csv": text.getvalue()}

    return make_data


def summarize(frame: Any) -> Array:
    import polars

    lengths = frame.with_columns(polars.col(polars.String).str.len_bytes())
    return np.ravel(lengths.to_numpy(), order="F")


def polars_read_csv(case: Case) -> Array:
    import polars

    return summarize(case.time(lambda: polars.read_csv(case.file("table.csv"))))


def time_polars_writing(case: Case, is_synced: bool) -> Array:
    import polars

    def write() -> None:
        frame.write_csv(case.file("output.csv"))
        if is_synced:
            with case.file("output.csv").open("rb") as file:
                os.fsync(file.fileno())

    frame = polars.read_csv(case.file("table.csv"))
    case.time(write)
    return summarize(polars.read_csv(case.file("output.csv")))


def polars_write_csv(case: Case) -> Array:
    return time_polars_writing(case, False)


def polars_sync_csv(case: Case) -> Array:
    """write_csv to a path waits for the disk, so its peer does too."""
    return time_polars_writing(case, True)


ACTIONS = {
    "read": ("`read_csv`", polars_read_csv),
    "write": ("`write_csv` to a file stream", polars_write_csv),
    "sync": ("`write_csv` to a path, synced", polars_sync_csv),
}


def make_row(action: str, content: str, description: str, column_count: int, data: MakeData) -> Row:
    title, peer = ACTIONS[action]
    name, shape, peers = f"{action}-csv-{content}", (500_000, column_count), [python("polars", peer)]
    return Row(name, f"{title}, {description}", f"{action}_csv", shape, peers, 1, data, tolerance=0)


MIXED = make_csv_data(make_decimals, make_categories, make_integers, make_doubles, make_words)
TEXT = make_csv_data(make_categories, make_categories, make_words, make_categories, make_phrases)

ROWS = [
    make_row("read", "decimals", "6 decimals", 20, make_csv_data(make_decimals)),
    make_row("read", "doubles", "17 digits", 10, make_csv_data(make_doubles)),
    make_row("read", "mixed", "numbers and text", 10, MIXED),
    make_row("read", "text", "text", 10, TEXT),
    make_row("write", "doubles", "17 digits", 10, make_csv_data(make_doubles)),
    make_row("write", "mixed", "numbers and text", 10, MIXED),
    make_row("write", "text", "text", 10, TEXT),
    make_row("sync", "mixed", "numbers and text", 10, MIXED),
]
