"""Boosted models, on the rows that are most likely to reach a wrong leaf. Usage: boosting_cases.py OUT"""

import json
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from case_writer import write_case, write_results
from export_sklearn import export
from optional_libraries import lightgbm, xgboost
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

ROW_COUNT = 600
SPECIAL_VALUES = [np.nan, 0.0, -0.0, 1e-36, -1e-36, 1e-50, -999.0, -999.00001, 1e30, -1e30]
INVALID_CODES = [-1, -0.5, -1e-50, 0.5, 2.7, 2.99999999, 1000, 2**24, 1e9]
CODE_COLUMN = 3


def make_matrix(random):
    """Columns: continuous, decimal with NaN, mostly 0, category codes, and one whose NaN is informative."""
    X = random.normal(size=(ROW_COUNT, 5))
    X[:, 1] = np.where(random.random(ROW_COUNT) < 0.1, np.nan, X[:, 1].round(1))
    X[:, 2] *= random.random(ROW_COUNT) < 0.4
    X[:, CODE_COLUMN] = random.choice([0, 1, 2, 3, 5, 8, 33, 70, np.nan], ROW_COUNT)
    X[random.random(ROW_COUNT) < 0.3, 4] = np.nan
    effects = np.sin(3 * np.nan_to_num(X, nan=0.7)).sum(axis=1) + np.isnan(X[:, 4]) + (X[:, 2] == 0)
    return X, np.exp(0.3 * effects + 0.1 * random.normal(size=ROW_COUNT))


def make_boundary_rows(random, model_path, X):
    """Rows of training values, special values, and the doubles on both sides of each exported threshold."""
    trees = json.loads(model_path.read_text())["fitted"]["trees"]
    features, values = (np.concatenate([tree[key] for tree in trees]) for key in ("feature", "value"))
    columns = []
    for index in range(X.shape[1]):
        thresholds = values[(features == index) & (np.abs(values) < 1e30)]
        special = SPECIAL_VALUES[index == 0 : -2 if index == CODE_COLUMN else None]  # No row is all NaN.
        pools = [X[:, index], [*special, *INVALID_CODES], [0, *thresholds, *np.nextafter(thresholds, np.inf)]]
        draws = [random.choice(pool, ROW_COUNT) for pool in pools]
        columns.append(np.choose(random.choice(3, ROW_COUNT, p=[0.4, 0.2, 0.4]), draws))
    return np.vstack([X, np.column_stack(columns)])


def write_boundary_case(directory, model, X, predict=None, is_float32=False, allows_nan=True):
    directory.mkdir(parents=True)
    export(model, directory / "model.json")
    rows = make_boundary_rows(np.random.default_rng(0), directory / "model.json", X)
    rows = rows if allows_nan else np.nan_to_num(rows)
    write_results(directory, (predict or model.predict)(rows), rows, is_float32=is_float32)


def make_frame(random, level_count):
    """Returns training rows, their targets, and rows with the same dtypes in which any label can be NaN."""
    levels = {
        "home town": ["Oslo", "Zürich", "NA", " lima", "?", 'a "b", c', "01", "1"],
        "code": [30, -2, 5, 7],
        "size": np.array([3, 200, 40000], np.uint16),
        "many": [f"level {index}" for index in range(level_count)],
    }
    X = pd.DataFrame({"x": random.normal(size=3 * ROW_COUNT).round(1).astype(np.float32)})
    y = np.sin(3 * X["x"].to_numpy(float))
    for name, labels in levels.items():
        codes = random.integers(-(name != "code"), len(labels), len(X))
        X[name] = pd.Categorical.from_codes(codes, labels)
        y += random.normal(size=len(labels) + 1)[codes]
    return X, y, X.mask((random.random(X.shape) < 0.1) & (X.columns != "x"))


def add_unknown_labels(X):
    unknown = {"home town": "Agra", "code": 6}
    is_kept = np.arange(len(X)) % 7 > 0
    return X.assign(**{
        name: X[name].cat.add_categories(label).where(is_kept, label) for name, label in unknown.items()
    })  # fmt: skip


def write_pipeline_cases(directory, prefix, regressor, random, is_float32=False):
    """Without X, so the dtypes and the sparsity are inferred."""
    write = partial(write_case, is_float32=is_float32)
    y = random.normal(size=300)
    columns = {
        "continuous": random.normal(5, 3, (ROW_COUNT, 3)),
        "decimal": random.integers(0, 200, (ROW_COUNT, 3)) / 10,
    }
    for name, values in columns.items():
        for dtype in ("float32", "float64"):
            X = values.astype(dtype)
            write(directory / f"{prefix}_{name}_{dtype}", clone(regressor).fit(X[:300], y), X)
            model = make_pipeline(StandardScaler(), clone(regressor)).fit(X[:300], y)
            write(directory / f"{prefix}_scaled_{name}_{dtype}", model, X)

    X = pd.DataFrame(
        {"x": random.integers(-2, 3, ROW_COUNT), "c": random.choice(list("abcdefgh"), ROW_COUNT)}
    )
    X["z"] = np.where(random.random(ROW_COUNT) < 0.2, np.nan, X["x"])
    threshold = 0 if isinstance(regressor, HistGradientBoostingRegressor) else 1
    encoder = make_column_transformer(
        (OneHotEncoder(), ["c"]), remainder="passthrough", sparse_threshold=threshold
    )
    write(directory / f"{prefix}_encoded", make_pipeline(encoder, clone(regressor)).fit(X[:300], y), X)
    X = X[["x", "z"]]
    wrapped = MultiOutputRegressor(TransformedTargetRegressor(regressor, func=np.log, inverse_func=np.exp))
    write(directory / f"{prefix}_wrapped", wrapped.fit(X[:300], np.exp(np.column_stack([y, -y]))), X)


def write_sklearn_cases(directory, random):
    X, y = make_matrix(random)
    for name, options in {
        "default": {},
        "absolute": {"loss": "absolute_error", "monotonic_cst": [1, 0, -1, 0, 0]},
        "quantile": {"loss": "quantile", "quantile": 0.8, "interaction_cst": "pairwise"},
        "poisson": {"loss": "poisson", "max_bins": 16},
        "gamma": {"loss": "gamma", "categorical_features": [CODE_COLUMN]},
        "stopped": {"early_stopping": True, "n_iter_no_change": 1, "tol": 0.05, "validation_fraction": 100},
        "leaves": {"min_samples_leaf": ROW_COUNT},
    }.items():
        model = HistGradientBoostingRegressor(max_iter=8, random_state=0, **options)
        write_boundary_case(directory / f"histogram_{name}", model.fit(X, y), X)

    complete = np.nan_to_num(X)
    for name, options in {
        "default": {},
        "huber": {"loss": "huber", "init": "zero", "subsample": 0.5},
        "quantile": {"loss": "quantile", "n_iter_no_change": 1, "tol": 0.01},
    }.items():
        model = GradientBoostingRegressor(n_estimators=8, random_state=0, **options).fit(complete, y)
        write_boundary_case(directory / f"gradient_{name}", model, complete, allows_nan=False)

    frame, target, later = make_frame(random, 200)
    model = HistGradientBoostingRegressor(max_iter=8)
    write_case(directory / "histogram_frame", clone(model).fit(frame, target), add_unknown_labels(later))
    write_pipeline_cases(directory, "histogram", model, random)


def write_lightgbm_cases(directory, random):
    X, y = make_matrix(random)
    make_model = partial(lightgbm.LGBMRegressor, n_estimators=8, min_data_per_group=5, n_jobs=1, verbose=-1)
    for name, options in {
        **{name: {"objective": name} for name in ("l1", "huber", "quantile", "poisson", "gamma", "tweedie")},
        "custom": {"objective": lambda y, raw: (raw - y, np.ones_like(y))},
        "zero_as_missing": {"zero_as_missing": True},
        "without_missing": {"use_missing": False},
        "dart": {"boosting_type": "dart", "drop_rate": 0.5, "skip_drop": 0},
        "forest": {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1, "objective": "poisson"},
        "leaves": {"min_child_samples": ROW_COUNT},
    }.items():
        model = make_model(**options).fit(X, y, categorical_feature=[CODE_COLUMN])
        write_boundary_case(directory / f"lightgbm_{name}", model, X)
    for name, options in {"cross_entropy": {}, "binary": {"sigmoid": 0.7}}.items():
        model = make_model(objective=name, **options).fit(X, y > np.median(y))
        write_boundary_case(directory / f"lightgbm_{name}", model, X)

    training, validation = lightgbm.Dataset(X[:300], y[:300]), lightgbm.Dataset(X[300:], y[300:])
    parameters = {"learning_rate": 1, "early_stopping_round": 3, "verbose": -1, "num_threads": 1}
    booster = lightgbm.train(parameters, training, valid_sets=[validation], keep_training_booster=True)
    assert booster.best_iteration < booster.num_trees()
    write_boundary_case(directory / "lightgbm_stopped", booster, X)

    frame, target, later = make_frame(random, 300)
    later = add_unknown_labels(later)
    model = make_model(cat_smooth=1).fit(frame, target)
    write_case(directory / "lightgbm_frame", model, later, sample=frame)
    loaded = lightgbm.Booster(model_str=model.booster_.model_to_string())
    write_case(directory / "lightgbm_loaded", loaded, later.rename(columns={"home town": "home_town"}))
    for name in ("home town", "code"):
        frame[name] = frame[name].cat.as_ordered()
    for zero_as_missing in (False, True):
        model = make_model(zero_as_missing=zero_as_missing).fit(frame, target)
        write_case(directory / f"lightgbm_ordered_{zero_as_missing}", model, later, sample=frame)
    write_pipeline_cases(directory, "lightgbm", make_model(), random)


def write_xgboost_cases(directory, random):
    X, y = make_matrix(random)
    make_model = partial(xgboost.XGBRegressor, n_estimators=8, max_depth=4, n_jobs=1)
    write = partial(write_boundary_case, is_float32=True)
    categorical = {"enable_categorical": True, "feature_types": list("qqqcq")}
    objectives = ["reg:absoluteerror", "reg:squaredlogerror", "count:poisson", "reg:gamma", "reg:tweedie"]
    for name, options in {
        **{name.partition(":")[2]: {"objective": name} for name in objectives},
        "quantile": {"objective": "reg:quantileerror", "quantile_alpha": 0.8},
        "exact": {"tree_method": "exact", "gamma": 1},
        "partitions": categorical | {"gamma": 0.5},
        "one_hot": categorical | {"max_cat_to_onehot": 100},
        "dart": {"booster": "dart", "rate_drop": 0.5},
        "parallel": {"num_parallel_tree": 3, "subsample": 0.5},
        "leaves": {"gamma": 1e9, "base_score": 0.3},
    }.items():
        write(directory / f"xgboost_{name}", make_model(**options).fit(X, y), X)
    for marker in (0, -999):
        marked = np.nan_to_num(X, nan=marker)
        write(
            directory / f"xgboost_missing_{marker}",
            make_model(missing=marker, **categorical).fit(marked, y),
            marked,
        )
    write(directory / "xgboost_logistic", make_model(objective="reg:logistic").fit(X, y / y.max()), X)
    write(directory / "xgboost_forest", xgboost.XGBRFRegressor(n_estimators=4, n_jobs=1).fit(X, y), X)
    write_case(
        directory / "xgboost_targets", make_model().fit(X, np.column_stack([y, -y])), X, is_float32=True
    )

    model = make_model(n_estimators=100, learning_rate=1, early_stopping_rounds=3)
    booster = model.fit(X[:300], y[:300], eval_set=[(X[300:], y[300:])], verbose=False).get_booster()
    assert model.best_iteration + 1 < booster.num_boosted_rounds()
    write(directory / "xgboost_stopped", model, X)
    write(directory / "xgboost_booster", booster, X, lambda rows: booster.predict(xgboost.DMatrix(rows)))

    frame, target, later = make_frame(random, 300)
    model = make_model(enable_categorical=True, max_depth=6).fit(frame, target)
    records_labels = tuple(map(int, xgboost.__version__.split(".")[:2])) >= (3, 4)
    write_case(directory / "xgboost_frame", model, later, None, True, None if records_labels else frame)
    write_pipeline_cases(directory, "xgboost", make_model(), random, is_float32=True)


def write_boosting_cases(directory):
    write_sklearn_cases(directory, np.random.default_rng(1))
    if lightgbm:
        write_lightgbm_cases(directory, np.random.default_rng(2))
    if xgboost:
        write_xgboost_cases(directory, np.random.default_rng(3))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write_boosting_cases(Path(sys.argv[1]))
