"""One problem as a contender sees it. case.hpp and case.R are the same for C++ and R.

A case is a directory. A file `name.f64` holds the doubles rows, columns, and then the values by columns.
A contender leaves `result.f64` there: its seconds, its peak extra bytes, and then its answer.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Data = dict[str, Any]  # Arrays, numbers, and strings that become files.
Result = TypeVar("Result")


def write_array(path: Path, values: ArrayLike) -> None:
    array = np.asarray(values, dtype=np.float64)
    with path.open("wb") as file:
        np.array((*array.shape, 1, 1)[:2], dtype=np.float64).tofile(file)
        array.ravel(order="F").tofile(file)


def read_array(path: Path) -> Array:
    values = np.fromfile(path)
    return values[2:].reshape(int(values[0]), int(values[1]), order="F")


def write_case(directory: Path, data: Data) -> None:
    for name, value in data.items():
        if isinstance(value, str):
            (directory / name).write_text(value)
        else:
            write_array(directory / f"{name}.f64", value)


class Case:
    def __init__(self, directory: Path, form: str) -> None:
        self.directory = directory
        self.order: Any = "F" if form == "column-major" else "C"
        self.dtype = np.float32 if form == "float" else np.float64
        self.seconds = float("nan")
        self.X = self.matrix("X") if self.file("X.f64").exists() else np.empty((0, 0))
        self.y = self.vector("y") if self.file("y.f64").exists() else np.empty(0)
        self.weights = self.vector("weights") if self.file("weights.f64").exists() else None

    def file(self, name: str) -> Path:
        return self.directory / name

    def matrix(self, name: str) -> Array:
        return np.array(read_array(self.file(f"{name}.f64")), dtype=self.dtype, order=self.order)

    def vector(self, name: str) -> Array:
        return self.matrix(name).ravel()

    def number(self, name: str) -> float:
        return float(read_array(self.file(f"{name}.f64")).item())

    def fit(self, model: Any) -> Any:
        """Fits the model to X and y, with the weights if there are any."""
        if self.weights is None:
            return model.fit(self.X, self.y)
        return model.fit(self.X, self.y, sample_weight=self.weights)

    def time(self, work: Callable[[], Result]) -> Result:
        """Records the best of several runs, and returns the last result."""
        budget = self.number("budget")
        times: list[float] = []
        spent = 0.0
        while True:
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
            spent += times[-1]
            if spent >= (budget if len(times) >= 3 else 4 * budget):
                self.seconds = min(times)
                return result
