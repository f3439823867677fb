"""Writes one case for sklearn_import_test.cpp.

A case is a directory with model.json, the rows X.csv, and scikit-learn's results on them, expected.csv. An
empty file named float32 says that scikit-learn computed the results in float32.
"""

import shutil

import numpy as np
import pandas as pd
from export_sklearn import export


def write_case(directory, model, X, csv_path=None, is_float32=False, sample=None):
    """`csv_path` is a file that C++ reads instead of pandas' CSV of X. `sample` is passed to `export`."""
    directory.mkdir(parents=True)
    try:
        export(model, directory / "model.json", sample)
    except ValueError:
        directory.rmdir()
        raise
    results = model.predict(X) if hasattr(model, "predict") else model.transform(X)
    write_results(directory, results, X, csv_path, is_float32)


def write_results(directory, results, X, csv_path=None, is_float32=False):
    results = results.toarray() if hasattr(results, "toarray") else results
    pd.DataFrame(np.asarray(results, float)).add_prefix("y").to_csv(directory / "expected.csv", index=False)
    if csv_path:
        shutil.copyfile(csv_path, directory / "X.csv")
    else:
        frame = X if hasattr(X, "columns") else pd.DataFrame(X).add_prefix("x")
        frame.to_csv(directory / "X.csv", index=False)
    if is_float32:
        (directory / "float32").touch()
