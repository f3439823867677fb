"""What tools/export_sklearn.py refuses, and how it writes. export_cases.py covers the predictions."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import export_sklearn
import joblib
import numpy as np
import pandas as pd
from export_sklearn import ExportError, export
from optional_libraries import lightgbm, xgboost
from random_pipelines import fit_model, list_regressors
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    SplineTransformer,
    StandardScaler,
)
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

X = np.random.default_rng(0).random((12, 2))
y = X.sum(axis=1)


class ExportTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.directory / "model.json"

    def assert_refused(self, model, message, sample=None):
        with self.assertRaises(ExportError) as caught:
            export(model, self.path, sample)
        self.assertIn(message, str(caught.exception))
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_a_step_or_option_without_a_counterpart_is_named(self):
        weighted = ColumnTransformer([("a", StandardScaler(), [0])], transformer_weights={"a": 2})
        for model, message in [
            (make_pipeline(MinMaxScaler(), Ridge()), "Pipeline > minmaxscaler (MinMaxScaler)"),
            (type("Ridge", (Ridge,), {"__module__": "mine"})(), "no counterpart of mine.Ridge"),
            (SVR(kernel=lambda a, b: a @ b.T), "kernel is a function"),
            (KNeighborsRegressor(p=3), "p is 3"),
            (KNeighborsRegressor(metric="cosine"), "metric is 'cosine'"),
            (KNeighborsRegressor(weights=np.exp), "weights is <ufunc 'exp'>"),
            (MLPRegressor(loss="poisson", tol=1e9), "loss is 'poisson'"),
            (GradientBoostingRegressor(init=Ridge(), n_estimators=1), "init is Ridge()"),
            (
                make_pipeline(
                    PolynomialFeatures(3),
                    make_column_transformer(("passthrough", [7])),
                    HistGradientBoostingRegressor(max_iter=1, min_samples_leaf=1),
                ),
                "depends on the evaluation order",
            ),
            (SplineTransformer(degree=0), "requires a degree of at least 1"),
            (SplineTransformer(degree=1, extrapolation="linear"), "use extrapolation 'continue'"),
            (PolynomialFeatures((2, 3)), "degree is (2, 3)"),
            (TransformedTargetRegressor(func=np.sqrt, inverse_func=np.square), "sqrt"),
            (weighted, "transformer_weights"),
        ]:
            self.assert_refused(model.fit(X, y), message)

    def test_logistic_regression_needs_the_classes_0_and_1(self):
        for labels in (["no", "yes"], [1, 2], [0, 1, 2]):
            self.assert_refused(
                LogisticRegression().fit(X, np.resize(labels, len(X))), f"classes_ is {labels}"
            )

    def test_a_spline_with_a_repeated_last_knot_is_refused(self):
        self.assert_refused(
            SplineTransformer(knots="quantile").fit(np.minimum(X, 0.3)), "repeated boundary knot"
        )

    def test_text_is_imputed_only_before_an_encoder(self):
        text = np.array([["a"], [np.nan], ["b"]], dtype=object)
        self.assert_refused(SimpleImputer(strategy="constant").fit(text), "before a OneHotEncoder")
        marked = SimpleImputer(strategy="constant", add_indicator=True)
        self.assert_refused(make_pipeline(marked, OneHotEncoder()).fit(text), "add_indicator")

    def test_categories_that_csv_cannot_distinguish_are_refused(self):
        for values, message in [
            (["red", " red"], "the spelling of another category"),
            ([" NA", np.nan], "the spelling of a missing value"),
            (["", np.nan], "both '' and a missing value"),
            (["a", None, np.nan], "several kinds of missing value"),
        ]:
            self.assert_refused(OneHotEncoder().fit(np.array(values, object)[:, None]), message)
        dates = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2020-01-02"]).as_unit("ns")})
        self.assert_refused(OneHotEncoder().fit(dates), "has dtype datetime64")
        self.assert_refused(Ridge().fit(pd.DataFrame(X, columns=["a", " a"]), y), "white space")

    def test_cells_that_a_double_cannot_hold_do_not_pass_through_a_step(self):
        passthrough = make_column_transformer(("passthrough", [0]))
        encoder = make_column_transformer((OneHotEncoder(), [0]))
        text, ids = pd.DataFrame({"c": ["a", "b"]}), pd.DataFrame({"c": [2**60, 2**60 + 1]})
        self.assert_refused(make_pipeline(passthrough, encoder).fit(text), "passes through an earlier step")
        self.assert_refused(make_pipeline(passthrough, encoder).fit(ids), "a double cannot hold")
        self.assert_refused(passthrough.fit(text), "passes text through", text)

    def test_a_transformer_that_outputs_nan_is_refused(self):
        incomplete = np.array([[1, np.nan], [2, 3], [4, 5]])
        imputer = SimpleImputer(strategy="constant", fill_value=np.nan, keep_empty_features=True)
        self.assert_refused(imputer.fit(incomplete), "fill_value must be a finite number")
        self.assert_refused(StandardScaler().fit(incomplete), "outputs NaN")

    def test_tied_neighbors_are_refused_unless_allowed(self):
        model = KNeighborsRegressor(2).fit([[0.0], [1.0], [2.0]], [10, 20, 60])
        self.assert_refused(model, "allow_neighbor_ties")
        export(model, self.path, allow_neighbor_ties=True)
        self.assertEqual(json.loads(self.path.read_text())["fitted"]["y"], [10, 20, 60])

    def test_a_tie_that_random_rows_do_not_reach_is_refused(self):
        """Two training rows share an imputed value, and their other values have a mean on the grid."""
        model, _, _ = fit_model(np.random.default_rng(704), list_regressors)
        self.assert_refused(model, "allow_neighbor_ties")

    def test_unknown_text_that_would_match_a_category_is_refused(self):
        for known, unknown in [("red", " red"), (" red", "red")]:
            frame = pd.DataFrame({"c": [known, "blue"]}, dtype="category")
            for model in (OneHotEncoder(handle_unknown="ignore"), HistGradientBoostingRegressor(max_iter=1)):
                sample = pd.DataFrame({"c": [known, unknown]})
                self.assert_refused(model.fit(frame, [1, 2]), f"unknown text {unknown!r}", sample)

    @unittest.skipUnless(lightgbm, "needs LightGBM")
    def test_unsupported_lightgbm_models_are_refused(self):
        for options, message in [
            ({"linear_tree": True}, "linear_tree is True"),
            ({"reg_sqrt": True}, "reg_sqrt is True"),
            ({"objective": "cross_entropy_lambda"}, "objective is 'cross_entropy_lambda'"),
        ]:
            model = lightgbm.LGBMRegressor(n_estimators=2, min_child_samples=1, verbose=-1, **options)
            self.assert_refused(model.fit(X, y / 2), message)
        self.assert_refused(lightgbm.LGBMRegressor(), "it is not fitted")
        self.assert_refused(lightgbm.LGBMClassifier(verbose=-1).fit(X, y > 1), "no counterpart of lightgbm")
        frame = pd.DataFrame({"c": pd.Categorical(list("abc") * 4, ordered=True)})
        self.assert_refused(lightgbm.LGBMRegressor(verbose=-1).fit(frame, y), "pass the training data as X")

    @unittest.skipUnless(xgboost, "needs XGBoost")
    def test_unsupported_xgboost_models_are_refused(self):
        for options, targets, message in [
            ({"objective": "binary:hinge"}, y > 1, "objective is 'binary:hinge'"),
            ({"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}, y, "several quantiles"),
            ({"multi_strategy": "multi_output_tree"}, X, "multi_strategy"),
            ({"booster": "gblinear"}, y, "booster is 'gblinear'"),
        ]:
            self.assert_refused(xgboost.XGBRegressor(n_estimators=2, **options).fit(X, targets), message)
        self.assert_refused(xgboost.XGBRegressor(), "it is not fitted")
        sparse = make_pipeline(OneHotEncoder(), xgboost.XGBRegressor(n_estimators=2, missing=-1))
        self.assert_refused(sparse.fit(X, y), "must be NaN or 0 for sparse input")

    @unittest.skipUnless(xgboost, "needs XGBoost")
    def test_a_booster_that_predicts_differently_than_its_trees_is_refused(self):
        model = xgboost.XGBRegressor(n_estimators=2, objective="count:poisson").fit(X, y)
        with mock.patch.dict("export_sklearn_lib.xgboost_models.LINKS", {"count:poisson": "identity"}):
            self.assert_refused(model, "for a row on which its trees give")

    def test_a_tree_whose_dtype_is_ambiguous_needs_the_data(self):
        """Each export without X must select the right dtype wherever the two dtypes predict differently."""
        grid = np.arange(40.0)[:, None]
        refusal_count = 0
        for seed in range(40):
            random = np.random.default_rng(seed)
            data = random.choice(grid[::2], 6).astype(np.float32)
            tree = DecisionTreeRegressor(max_depth=1)
            model = make_pipeline(StandardScaler(), tree).fit(data, random.normal(size=6))
            if np.array_equal(model.predict(grid), model.predict(grid.astype(np.float32))):
                continue
            try:
                export(model, self.path)
            except ExportError as error:
                self.assertIn("pass the training data as X", str(error))
                refusal_count += 1
                export(model, self.path, data)
            self.assertTrue(json.loads(self.path.read_text())["steps"][0]["fitted"]["float32"], seed)
        self.assertGreater(refusal_count, 0)

    def test_a_sample_must_have_the_training_columns(self):
        self.assert_refused(Ridge().fit(X, y), "must have 2 columns", X[:, :1])
        frame = pd.DataFrame(X, columns=["a", "b"])
        self.assert_refused(Ridge().fit(frame, y), "X has no column 'b'", frame[["a"]])

    def test_an_unfitted_model_is_refused(self):
        self.assert_refused(
            make_pipeline(SimpleImputer(), OneHotEncoder()), "simpleimputer (SimpleImputer): it is not fitted"
        )

    def test_a_failed_write_leaves_the_old_file(self):
        self.path.write_text("old")
        with mock.patch("os.fsync", side_effect=OSError("disk full")), self.assertRaises(OSError):
            export(Ridge().fit(X, y), self.path)
        self.assertEqual([file.read_text() for file in self.directory.iterdir()], ["old"])

    @unittest.skipUnless(os.name == "posix", "needs POSIX permissions")
    def test_owner_and_mode_are_kept(self):
        self.path.write_text("old")
        self.path.chmod(0o640)
        owner = (12345, 12346) if os.geteuid() == 0 else (os.geteuid(), self.path.stat().st_gid)
        os.chown(self.path, *owner)
        export(Ridge().fit(X, y), self.path)
        status = self.path.stat()
        self.assertEqual((status.st_uid, status.st_gid, status.st_mode & 0o777), (*owner, 0o640))
        self.assertEqual(json.loads(self.path.read_text())["type"], "Ridge")

    def test_a_read_only_file_is_not_replaced(self):
        self.path.write_text("old")
        self.path.chmod(0o444)
        with self.assertRaises(PermissionError):
            export(Ridge().fit(X, y), self.path)
        self.assertEqual(self.path.read_text(), "old")

    def test_the_target_of_a_dangling_symlink_is_created(self):
        self.path.symlink_to("target.json")
        export(Ridge().fit(X, y), self.path)
        self.assertTrue(self.path.is_symlink())
        self.assertEqual(json.loads((self.directory / "target.json").read_text())["type"], "Ridge")

    @unittest.skipUnless(os.name == "posix", "needs /dev/stdout")
    def test_redirected_standard_output_is_appended_to(self):
        joblib.dump(Ridge().fit(X, y), self.directory / "model.joblib")
        self.path.write_text("log\n")
        command = [sys.executable, "-B", export_sklearn.__file__, self.directory / "model.joblib"]
        with self.path.open("a") as log:
            subprocess.run([*command, "/dev/stdout"], stdout=log, check=True)
        first, second = self.path.read_text().splitlines()
        self.assertEqual((first, json.loads(second)["type"]), ("log", "Ridge"))

    def test_the_command_reads_a_joblib_file(self):
        model = Ridge().fit(X, y)
        joblib.dump(model, self.directory / "model.joblib")
        subprocess.run(
            [sys.executable, export_sklearn.__file__, self.directory / "model.joblib", self.path], check=True
        )
        self.assertEqual(json.loads(self.path.read_text())["fitted"]["coef"], list(model.coef_))


if __name__ == "__main__":
    unittest.main()
