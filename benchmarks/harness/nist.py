"""The table of correct digits on NIST's linear problems."""

import re
import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.case import Array
from harness.contenders import BENCHMARKS, BUILD, get_compiler_command, run_command

PROGRAM = BUILD / "nist"


@dataclass(frozen=True)
class Problem:
    X: Array
    y: Array
    certified: Array
    intercept: bool
    degree: int  # 0 unless the model is a polynomial with a constant.

    @staticmethod
    def read(path: Path) -> "Problem":
        terms = dict(re.findall(r"^\s*B(\d+)\s+(\S+)", path.read_text(), re.MULTILINE))
        data = np.loadtxt(path, skiprows=60)
        X, degree = data[:, 1:], 0
        if X.shape[1] == 1 and "0" in terms:
            degree = len(terms) - 1
            X = X ** np.arange(1, degree + 1)
        return Problem(
            X, data[:, 0], np.array([float(value) for value in terms.values()]), "0" in terms, degree
        )

    def digits(self, parameters: Array) -> float:
        error = np.max(np.abs(parameters / self.certified - 1))
        return abs(float(np.log10(np.clip(error, 1e-15, 1))))


def ours(problem: Problem, degree: int = 0) -> Array:
    values = [
        *problem.X.shape,
        int(problem.intercept),
        degree,
        *np.column_stack([problem.y, problem.X]).ravel().tolist(),
    ]
    output = subprocess.check_output([PROGRAM], input=" ".join(map(repr, values)), text=True)
    return np.array([float(word) for word in output.split()])


def sklearn(problem: Problem) -> Array:
    from sklearn.linear_model import LinearRegression

    model = LinearRegression(fit_intercept=problem.intercept).fit(problem.X, problem.y)
    return np.append([model.intercept_] if problem.intercept else [], model.coef_)


def statsmodels(problem: Problem) -> Array:
    from statsmodels.api import OLS, add_constant

    return OLS(problem.y, add_constant(problem.X) if problem.intercept else problem.X).fit().params


SOLVERS: dict[str, Callable[[Problem], Array]] = {
    "`LinearRegression`": ours,
    "scikit-learn": sklearn,
    "statsmodels": statsmodels,
    "`polyfit`": lambda problem: ours(problem, problem.degree),
    "numpy's `polyfit`": lambda problem: np.polyfit(problem.X[:, 0], problem.y, problem.degree)[::-1],
}


def main() -> None:
    warnings.simplefilter("ignore")
    BUILD.mkdir(parents=True, exist_ok=True)
    run_command(*get_compiler_command(), BENCHMARKS / "harness" / "nist.cpp", "-o", PROGRAM)
    print("| problem |", " | ".join(SOLVERS), "|\n|---|" + "--:|" * len(SOLVERS))
    for path in sorted(Path(sys.argv[1]).glob("*.dat")):
        problem = Problem.read(path)
        cells = [
            f"{problem.digits(solve(problem)):.1f}" if problem.degree or "polyfit" not in name else ""
            for name, solve in SOLVERS.items()
        ]
        print(f"| {path.stem} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
