"""Seeded random pipelines over data frames of mixed dtypes. Usage: random_pipelines.py OUT [COUNT]"""

import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from case_writer import write_case
from export_sklearn import ExportError
from optional_libraries import lightgbm, xgboost
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

ROW_COUNT = 400
TRAINING_ROW_COUNT = 150
FIT_ERRORS = (ValueError, TypeError, *([lightgbm.basic.LightGBMError] if lightgbm else []))
TEXT_LEVELS = [
    ["red", "green", "blue", "Zürich"],
    [" red", "blue ", " ?", "\tgreen"],
    ["1", "01", "1.0", "007", "many"],
    ["NA", "None", "?", "nan", "null", "other"],
    ["True", "TRUE", "false", "1"],
    ['a "b", c', " a, b", "-", "+ve", "$5", "5%", "#1"],
]
CATEGORY_DTYPES = [
    *[(levels, dtype) for levels in TEXT_LEVELS for dtype in ("object", "str", "category")],
    *[([False, True], dtype) for dtype in ("bool", "boolean", "object")] * 2,
    *[([-3, 0, 1, 20], dtype) for dtype in ("int64", "Int64", "category", "object")],
    *[([1541815603606036480 + k for k in range(4)], dtype) for dtype in ("int64", "Int64", "category")] * 2,
    *[([0.1, 0.2, 0.5, 1e-5], dtype) for dtype in ("float32", "Float32", "float64")] * 2,
]


def choose(random, choices):
    return choices[random.integers(len(choices))]


def insert_missing(random, column, probability):
    if column.dtype.kind in "bi" and isinstance(column.dtype, np.dtype) or random.random() > probability:
        return column
    return column.mask(random.random(ROW_COUNT) < 0.1)


def make_numeric_column(random, dtype):
    span = choose(random, [8, 40, 300])
    values = random.integers(0, span, ROW_COUNT) + choose(random, [0, 0, -5, 1990])
    if "loat" in dtype:
        values = choose(random, [values, values, values / 10, values / 100, random.normal(size=ROW_COUNT)])
    return insert_missing(random, pd.Series(values).astype(dtype), 0.25)


def make_categorical_column(random):
    levels, dtype = choose(random, CATEGORY_DTYPES)
    indices = random.integers(0, len(levels), ROW_COUNT)
    indices[:TRAINING_ROW_COUNT] %= max(2, len(levels) - 1)  # The last level is unknown.
    return insert_missing(random, pd.Series([levels[index] for index in indices], dtype=dtype), 0.4)


def make_frame(random):
    dtypes = choose(random, [["float32"], ["float64"], ["float32", "float64", "int64", "Int64", "Float32"]])
    numeric = {f"n{k}": make_numeric_column(random, choose(random, dtypes)) for k in range(3)}
    categorical = {f"c{k}": make_categorical_column(random) for k in range(random.integers(4))}
    # The unused column keeps a row whose other values are all missing from being blank.
    return pd.DataFrame(numeric | categorical | {"id": range(ROW_COUNT)}), list(numeric), list(categorical)


def make_numeric_steps(random, frame):
    steps = [choose(random, [StandardScaler(), StandardScaler(with_mean=False), "passthrough"])]
    if random.random() < 0.3:
        steps.insert(random.integers(2), PolynomialFeatures(random.integers(2, 4)))
    if frame.isna().any(axis=None) and random.random() < 0.9:
        strategy = choose(random, ["mean", "median", "most_frequent", "constant"])
        steps.insert(0, SimpleImputer(strategy=strategy, add_indicator=bool(random.integers(2))))
    return "passthrough" if steps == ["passthrough"] else make_pipeline(*steps)


def make_encoder(random):
    encoder = OneHotEncoder(
        handle_unknown=choose(random, ["ignore", "infrequent_if_exist"]),
        drop=choose(random, [None, "first", "if_binary"]),
        min_frequency=choose(random, [None, 40]),
        dtype=choose(random, [np.float64, np.float64, np.float32]),
        sparse_output=False,
    )
    if random.random() < 0.6:
        return encoder
    return make_pipeline(SimpleImputer(strategy=choose(random, ["most_frequent", "constant"])), encoder)


def make_preprocessor(random, frame, numeric, categorical):
    split = random.integers(1, 4)
    groups = [group for group in (numeric[:split], numeric[split:]) if group]
    parts = [(make_numeric_steps(random, frame[group]), group) for group in groups]
    groups = choose(random, [[categorical], [[name] for name in categorical]])
    parts += [(make_encoder(random), group) for group in groups if group]
    if random.random() < 0.3:
        parts[:2] = [
            (make_column_transformer(*parts[:2]), [name for _, names in parts[:2] for name in names])
        ]
    steps = [make_column_transformer(*parts)]
    if random.random() < 0.3:
        second = make_column_transformer((StandardScaler(), [0, 1]), remainder="passthrough")
        steps.append(choose(random, [StandardScaler(), second]))
    return make_pipeline(*steps).set_output(transform=choose(random, ["default", "default", "pandas"]))


def list_regressors(random):
    return [
        Ridge(alpha=10, solver="svd"),
        DecisionTreeRegressor(random_state=0),
        DecisionTreeRegressor(max_depth=4, random_state=0),
        RandomForestRegressor(3, random_state=0),
        KNeighborsRegressor(3, p=random.integers(1, 3)),
    ]


def list_boosters(random):
    """A library that is not installed is left out."""
    boosters = [
        GradientBoostingRegressor(n_estimators=5, max_depth=5, random_state=0),
        HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=3, max_bins=choose(random, [32, 255])),
        lightgbm and lightgbm.LGBMRegressor(n_estimators=5, min_child_samples=3, n_jobs=1, verbose=-1),
        xgboost and xgboost.XGBRegressor(n_estimators=5, n_jobs=1),
    ]
    return [booster for booster in boosters if booster is not None]


def fit_model(random, list_candidates):
    """Returns a fitted pipeline, its data, and whether its predictions are continuous in its inputs."""
    frame, numeric, categorical = make_frame(random)
    regressor = choose(random, list_candidates(random))
    model = make_pipeline(make_preprocessor(random, frame, numeric, categorical), regressor)
    model.fit(frame[:TRAINING_ROW_COUNT], random.normal(size=TRAINING_ROW_COUNT))
    model.predict(frame)
    return model, frame, isinstance(regressor, Ridge)


def write_random_cases(output_directory, seeds, list_candidates):
    """Exports each model without and with X. Returns the number of cases for each outcome."""
    outcomes = Counter()
    for seed in seeds:
        try:
            model, frame, is_continuous = fit_model(np.random.default_rng(seed), list_candidates)
        except FIT_ERRORS:
            outcomes["rejected by fit"] += 1
            continue
        has_float32 = any(str(dtype).lower() == "float32" for dtype in frame.dtypes)
        is_float32 = is_continuous and (has_float32 or model[-1].coef_.dtype == np.float32)
        is_float32 |= type(model[-1]).__name__ == "XGBRegressor"  # It sums its leaves in float32.
        for name, sample in [("inferred", None), ("sampled", frame[:TRAINING_ROW_COUNT])]:
            directory = output_directory / f"random_{seed}_{type(model[-1]).__name__}_{name}"
            try:
                write_case(directory, model, frame, None, is_float32, sample)
                outcomes["exported"] += 1
            except ExportError as error:
                outcomes["refused"] += 1
                print(f"seed {seed}, {name}: {error}")
    return outcomes


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    seed_count = int(sys.argv[2]) if len(sys.argv) > 2 else 100
    for list_candidates in (list_regressors, list_boosters):
        print(write_random_cases(Path(sys.argv[1]), range(seed_count), list_candidates))
