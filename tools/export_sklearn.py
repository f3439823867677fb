#!/usr/bin/env python3
"""Writes a fitted scikit-learn model as a regress model file. See docs/sklearn_import.md.

    from export_sklearn import export
    export(model, "model.json")

or, for a model of your own that joblib or pickle saved:

    python export_sklearn.py model.joblib model.json
"""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from export_sklearn_lib.convert import serialize_model
from export_sklearn_lib.replace_file import replace_file
from export_sklearn_lib.step import ExportError

__all__ = ["ExportError", "export"]


def export(
    model: Any, path: str | os.PathLike[str], X: Any = None, *, allow_neighbor_ties: bool = False
) -> None:
    """Writes the fitted `model` to `path`, atomically, or raises `ExportError` and writes nothing.

    `X` is the training data, or rows with its dtypes; without it, the dtypes are inferred from `model`.
    `allow_neighbor_ties` accepts a KNeighborsRegressor whose predictions depend on how ties are broken.
    """
    replace_file(Path(path), serialize_model(model, X, allow_neighbor_ties).encode())


def main() -> None:
    import joblib

    parser = argparse.ArgumentParser(
        description="Writes a fitted scikit-learn model as a regress model file."
    )
    parser.add_argument(
        "model", help="a file from joblib or pickle; reading one runs code, so trust its source"
    )
    parser.add_argument("output", help="the JSON file to write")
    parser.add_argument("--data", help="a joblib or pickle file with the training data, for its dtypes")
    parser.add_argument("--allow-neighbor-ties", action="store_true", help="break ties by training row index")
    arguments = parser.parse_args()
    try:
        X = joblib.load(arguments.data) if arguments.data else None
        export(
            joblib.load(arguments.model),
            arguments.output,
            X,
            allow_neighbor_ties=arguments.allow_neighbor_ties,
        )
    except (ExportError, OSError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
