"""Runs one Python contender, in its own environment: python -m harness.worker FAMILY WORK DIRECTORY FORM"""

import importlib
import sys
from pathlib import Path

import numpy as np

from harness.case import Case, write_array

if __name__ == "__main__":
    family, work, directory, form = sys.argv[1:]
    function = getattr(importlib.import_module(f"rows.{family}"), work)

    # A peer gets the better of the two storage orders, unless it is so slow that a copy is of no account.
    seconds = float("inf")
    for each in ["row-major", "column-major"] if form == "best" else [form]:
        case = Case(Path(directory), each)
        answer = np.asarray(function(case), dtype=np.float64)
        seconds = min(case.seconds, seconds)
        if seconds > 4 * case.number("budget") or case.X.shape[1] <= 1:
            break
    write_array(case.file("result.f64"), np.concatenate([[seconds, np.nan], answer.ravel(order="F")]))
