"""Fits and exports models for sklearn_import_test.cpp. Usage: export_cases.py OUT [DATA]"""

import io
import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from boosting_cases import write_boosting_cases
from case_writer import write_case
from optional_libraries import lightgbm, xgboost
from random_pipelines import list_boosters, list_regressors, write_random_cases
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    ElasticNet,
    ElasticNetCV,
    GammaRegressor,
    HuberRegressor,
    Lasso,
    LassoCV,
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    QuantileRegressor,
    Ridge,
    RidgeCV,
    SGDRegressor,
    TweedieRegressor,
)
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, SplineTransformer, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

OUT = Path(sys.argv[1])
REGRESSION_SEEDS = [203, 226, 242, 283, 333, 389, 499]  # Boosters whose thresholds do not show all dtypes.
NUMBERS = make_column_selector(dtype_include="number")
TEXT = make_column_selector(dtype_exclude="number")


def write(name, model, X, csv_path=None, **options):
    write_case(OUT / name, model, X, csv_path, **options)


def numeric_cases(random):
    X, later = random.normal(size=(2, 120, 4))
    y = np.exp(X @ [0.3, -0.2, 0.1, 0] + 0.1 * random.normal(size=120))
    Y = np.column_stack([y, X[:, 0] * X[:, 1]])
    one_or_more_targets = {
        "linear": LinearRegression(),
        "positive": LinearRegression(positive=True, fit_intercept=False),
        "ridge": Ridge(alpha=2, solver="svd"),
        "ridge_cv": RidgeCV(alpha_per_target=True),
        "lasso": Lasso(alpha=0.01),
        "elastic_net": ElasticNet(alpha=0.01, l1_ratio=0.3),
        "tree": DecisionTreeRegressor(max_leaf_nodes=30, criterion="absolute_error", max_features="sqrt"),
        "stump": DecisionTreeRegressor(min_samples_split=1000),
        "forest": RandomForestRegressor(20, oob_score=True, max_samples=0.8, random_state=1),
        "neighbors": KNeighborsRegressor(3, weights="distance"),
        "manhattan": KNeighborsRegressor(metric="cityblock", algorithm="ball_tree"),
        "mlp": MLPRegressor(hidden_layer_sizes=(8, 3), max_iter=5, early_stopping=True),
        "mlp_lbfgs": MLPRegressor(hidden_layer_sizes=4, activation="logistic", solver="lbfgs", max_iter=5),
        "standardized": TransformedTargetRegressor(Ridge(), transformer=StandardScaler()),
    }
    one_target = {
        "ridge_folds": RidgeCV(cv=ShuffleSplit(2), scoring="neg_mean_absolute_error"),
        "lasso_cv": LassoCV(cv=KFold(3, shuffle=True, random_state=2)),
        "elastic_net_cv": ElasticNetCV(l1_ratio=[0.2, 0.9], cv=TimeSeriesSplit(2)),
        "listed_alphas": ElasticNetCV(l1_ratio=[0.2, 0.9], alphas=[0.01, 0.1]),
        "sgd": SGDRegressor(penalty=None, average=True, learning_rate="optimal", loss="huber"),
        **{f"svr_{kernel}": SVR(kernel=kernel, coef0=0.5) for kernel in ("linear", "poly", "rbf", "sigmoid")},
        "poisson": PoissonRegressor(alpha=0.01),
        "gamma": GammaRegressor(fit_intercept=False, solver="newton-cholesky"),
        **{f"tweedie_{power}": TweedieRegressor(power=power) for power in (-1, 0, 1, 1.5, 2, 3)},
        "tweedie_log": TweedieRegressor(link="log"),
        "tweedie_identity": TweedieRegressor(power=1.5, link="identity", alpha=0.1, solver="newton-cholesky"),
        "huber": HuberRegressor(epsilon=1.1),
        "quantile": QuantileRegressor(quantile=0.8, alpha=0.01),
        "quantile_origin": QuantileRegressor(alpha=0, fit_intercept=False),
        "svr_flat": SVR(epsilon=100, gamma=0.1),
        "log1p": TransformedTargetRegressor(func=np.log1p, inverse_func=np.expm1),
        "nested": make_pipeline(
            make_pipeline(StandardScaler(), "passthrough"), PolynomialFeatures(3), Ridge()
        ),
        "search": GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 9]}),
        "by_position": make_pipeline(
            make_column_transformer((StandardScaler(), [-1, 0]), remainder="passthrough"), Ridge()
        ),
        "scaler": StandardScaler(with_std=False),
        "idle_scaler": StandardScaler(with_mean=False, with_std=False),
        "interactions": PolynomialFeatures((1, 9), interaction_only=True, include_bias=False),
    }
    for name, model in (one_or_more_targets | one_target).items():
        write(name, model.fit(X, y), later)
    for name, model in (one_or_more_targets | {"wrapped": MultiOutputRegressor(SVR())}).items():
        write(f"{name}_targets", model.fit(X, Y), later)
    write("poisson_targets", MultiOutputRegressor(PoissonRegressor()).fit(X, np.abs(Y)), later)

    for name, (model, labels) in {
        "logistic": (LogisticRegression(C=np.inf), y > 1),
        "logistic_lasso": (LogisticRegression(l1_ratio=1, solver="liblinear"), (y > 1).astype(int)),
        "logistic_scaled": (make_pipeline(StandardScaler(), LogisticRegression()), (y > 1).astype(float)),
    }.items():
        write(name, model.fit(X, labels), later)
        pd.DataFrame(model.predict_proba(later)).add_prefix("p").to_csv(
            OUT / name / "probabilities.csv", index=False
        )


def threshold_case(random):
    """Rows at, and next to, each double where rounding to float changes the branch."""
    X = random.normal(size=(60, 1)) * 100
    model = DecisionTreeRegressor().fit(X, random.normal(size=60))
    single = model.tree_.threshold[model.tree_.feature >= 0].astype(np.float32)
    points = [
        (single.astype(float) + np.nextafter(single, np.float32(side))) / 2 for side in (-np.inf, np.inf)
    ]
    points = np.concatenate([*points, single, model.tree_.threshold])
    near = np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])
    write("thresholds", model, near[:, None])


def table_cases(random):
    def rows(towns):
        shares = np.arange(len(towns), 0, -1.0) ** 2
        return pd.DataFrame({
            "size": np.where(random.random(200) < 0.1, np.nan, random.normal(size=200)),
            "rooms": random.choice([1, 2, 10, 2.5, np.nan], 200, p=[0.4, 0.3, 0.2, 0.02, 0.08]),
            "town": random.choice(np.array(towns, dtype=object), 200, p=shares / shares.sum()),
            "sold": random.choice(["yes", "no"], 200),
        })  # fmt: skip

    towns = ["Oslo", "Zürich", np.nan, "lima", 'a "b", c', "Agra"]
    X, later = rows(towns), rows([*towns[:2], "Unseen", *towns[2:]])
    categories = ["rooms", "town", "sold"]
    encoders = {
        "ignore": OneHotEncoder(handle_unknown="ignore"),
        "binary": OneHotEncoder(handle_unknown="ignore", drop="if_binary"),
        "rare": OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=20, drop="first"),
        "few": OneHotEncoder(handle_unknown="warn", max_categories=3),
        "chosen_drop": OneHotEncoder(handle_unknown="ignore", drop=[10, "Zürich", "no"], min_frequency=15),
        "ordered": OneHotEncoder(
            handle_unknown="ignore", categories=[[1, 2], ["lima", "Oslo"], ["yes", "no"]]
        ),
    }
    for name, encoder in encoders.items():
        write(f"encoder_{name}", encoder.fit(X[categories]), later[categories])

    gaps = X[["size", "rooms"]].assign(empty=np.nan, full=1.0)
    write("imputer", SimpleImputer(strategy="median", add_indicator=True).fit(gaps), gaps)
    write("imputer_keeps", SimpleImputer(keep_empty_features=True).fit(gaps), gaps)
    write(
        "imputer_marker",
        SimpleImputer(missing_values=-1, strategy="constant", fill_value=7).fit(gaps.fillna(-1)),
        gaps.fillna(-1),
    )
    for strategy in ("most_frequent", "constant"):
        text = make_pipeline(SimpleImputer(strategy=strategy), OneHotEncoder(handle_unknown="ignore"))
        columns = make_column_transformer(
            (text, TEXT), ("drop", ["rooms"]), (StandardScaler(), []), remainder=SimpleImputer()
        )
        write(f"text_{strategy}", make_pipeline(columns, Ridge()).fit(X, random.normal(size=200)), later)


def write_category_cases():
    y = [10, 20, 60]
    ids = [1541815603606036480 + k for k in range(3)]
    for name, column in {
        "spaces": pd.read_csv(io.StringIO("y,c\n10, red\n20, blue\n60, green"))["c"],
        "question_mark": pd.Series([" ?", np.nan, "NA"]),
        "float32": pd.Series([0.1, 0.2, 0.5], dtype="float32"),
        "boolean": pd.Series([True, False, np.nan], dtype=object),
        "ids": pd.Series(ids),
    }.items():
        X = pd.DataFrame({" c": column, "x": 0})
        write(f"categories_{name}", make_pipeline(OneHotEncoder(), LinearRegression()).fit(X, y), X)

    X = pd.get_dummies(pd.DataFrame({"c": ["a", "b", "c"]}))
    write("dummies", LinearRegression().fit(X, y), X)
    write("encoded_dummies", make_pipeline(OneHotEncoder(), LinearRegression()).fit(X, y), X)

    X = pd.DataFrame({"c": ["a", "?", "b", "b"], "k": [1, 2, np.nan, 2]})
    imputed = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    write("imputed_with_text", imputed.fit(X), X)
    write("text_marker", imputed.set_params(simpleimputer__missing_values="?").fit(X[["c"]]), X[["c"]])

    X = pd.DataFrame({"c": np.float32([0.1, 0.2, 0.7]), "x": [1.0, 2.0, 3.0]})
    write("scaled_categories", make_pipeline(StandardScaler(), OneHotEncoder()).fit(X[["c"]]), X[["c"]])
    write("upcast_categories", make_pipeline(StandardScaler(), OneHotEncoder()).fit(X), X)
    write("float32_marker", SimpleImputer(missing_values=np.float32(0.1)).fit(X[["c"]]), X[["c"]])

    X = pd.DataFrame({"x": [1.0, 2.0, 4.0], "name": ["a", "b", "c"], "k": [7, 8, 7]})
    first = make_column_transformer((StandardScaler(), ["x"]), remainder="passthrough")
    second = make_column_transformer((OneHotEncoder(), [2]), ("passthrough", [0]))
    write("dropped_text", make_pipeline(first, second, Ridge()).fit(X, y), X)
    second = make_column_transformer(("passthrough", [0]))
    write("dropped_remainder", make_pipeline(first, second, Ridge()).fit(X, y), X)

    X = pd.DataFrame({"x": [1.0, np.nan, 3.0]})
    write("unused_fill_value", SimpleImputer(fill_value="missing").fit(X), X)


def write_tree_cases(random):
    """Rows that are midway between two training values, where rounding selects the branch."""
    integers = random.integers(0, 60, size=(700, 3))
    y = random.normal(size=200)
    for dtype in ("float32", "float64"):
        for name, values in {"integers": integers, "decimals": integers / 10}.items():
            X = values.astype(dtype)
            for steps in [
                [StandardScaler()],
                [StandardScaler(), PolynomialFeatures(3)],
                [PolynomialFeatures(3)],
            ]:
                model = make_pipeline(*steps, DecisionTreeRegressor(random_state=0)).fit(X[:200], y)
                write("_".join([dtype, name, *model.named_steps]), model, X)

    X = np.where(random.random(integers.shape) < [0, 0.1, 0.2], np.nan, integers)
    write("tree_with_nan", DecisionTreeRegressor(random_state=0).fit(X[:200], y), X)
    forest = RandomForestRegressor(3, random_state=0)
    write("forest_with_nan", make_pipeline(StandardScaler(), forest).fit(X[:200], y), X)


def write_spline_cases(random):
    """The columns are continuous, on a grid that contains the knots, and with repeated quantiles."""
    X = np.column_stack([random.normal(size=80), random.integers(0, 9, 80), random.poisson(0.6, 80)])
    later = np.vstack([X, 3 * X - 2])
    for extrapolation in ("constant", "linear", "continue", "periodic", "error"):
        columns = slice(None if extrapolation in ("error", "periodic") else 2)
        rows = (X if extrapolation == "error" else later)[:, columns]
        for knots in ("uniform", "quantile"):
            for degree in range(4):
                if degree < {"constant": 1, "linear": 2}.get(extrapolation, 0):
                    continue
                model = SplineTransformer(
                    degree=degree, knots=knots, extrapolation=extrapolation, include_bias=degree != 2
                )
                write(f"spline_{extrapolation}_{knots}_{degree}", model.fit(X[:, columns]), rows)
    write("spline_linear", SplineTransformer(degree=1, extrapolation="linear").fit(X[:, :1]), later[:, :1])
    write("spline_positions", SplineTransformer(knots=[[-1, 0], [0, 1], [2, 7]]).fit(X[:, :2]), later[:, :2])
    incomplete = np.where(random.random(X.shape) < [0, 0.2, 0.2], np.nan, X)
    write("spline_missing", SplineTransformer(handle_missing="zeros").fit(incomplete), incomplete)
    y = random.normal(size=80)
    write("spline_sparse", make_pipeline(SplineTransformer(sparse_output=True), Ridge()).fit(X, y), later)
    model = make_pipeline(SplineTransformer(), DecisionTreeRegressor(random_state=0))
    write("spline_float32", model.fit(X.astype(np.float32), y), later.astype(np.float32))


def public_cases(data):
    source = data / "real/ames_train.csv"
    houses = pd.read_csv(source, float_precision="round_trip")
    X, y = houses.drop(columns=["Id", "SalePrice"]), houses["SalePrice"]
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=10)
    for name, text in {
        "ames": encoder,
        "ames_imputed": make_pipeline(SimpleImputer(strategy="most_frequent"), encoder),
    }.items():
        steps = make_pipeline(make_column_transformer((numbers, NUMBERS), (text, TEXT)), Lasso(alpha=0.001))
        model = TransformedTargetRegressor(steps, func=np.log, inverse_func=np.exp)
        write(name, model.fit(X[:1000], y[:1000]), X, source)

    X = X.astype(dict.fromkeys(TEXT(X), "category"))
    for name, model in {
        "histogram": HistGradientBoostingRegressor(max_iter=20),
        "lightgbm": lightgbm and lightgbm.LGBMRegressor(n_estimators=20, n_jobs=1, verbose=-1),
        "xgboost": xgboost and xgboost.XGBRegressor(n_estimators=20, enable_categorical=True, n_jobs=1),
    }.items():
        if model is not None:
            write(
                f"ames_{name}",
                model.fit(X[:1000], y[:1000]),
                X,
                source,
                is_float32=name == "xgboost",
                sample=X,
            )

    source = data / "real/california_housing.csv"
    X = pd.read_csv(source, float_precision="round_trip")
    y = X.pop("median_house_value")
    columns = make_column_transformer((SimpleImputer(), NUMBERS), (OneHotEncoder(), TEXT))
    write(
        "california", make_pipeline(columns, RandomForestRegressor(10, random_state=0)).fit(X, y), X, source
    )


def main():
    warnings.simplefilter("ignore")
    for case in OUT.glob("*/model.json"):
        shutil.rmtree(case.parent)
    random = np.random.default_rng(0)
    numeric_cases(random)
    threshold_case(random)
    table_cases(random)
    write_category_cases()
    write_tree_cases(random)
    write_spline_cases(random)
    write_boosting_cases(OUT)
    for seed_count, list_candidates, min_ratio in [(100, list_regressors, 4), (20, list_boosters, 2)]:
        outcomes = write_random_cases(OUT, range(seed_count), list_candidates)
        assert outcomes["exported"] >= min_ratio * outcomes["refused"], outcomes
    write_random_cases(OUT, REGRESSION_SEEDS, list_boosters)
    if len(sys.argv) > 2:
        public_cases(Path(sys.argv[2]))


if __name__ == "__main__":
    main()
