"""LightGBM and XGBoost, or None for one that is not installed."""

from importlib import import_module
from importlib.util import find_spec

lightgbm, xgboost = (import_module(name) if find_spec(name) else None for name in ("lightgbm", "xgboost"))
