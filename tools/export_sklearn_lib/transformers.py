"""StandardScaler, PolynomialFeatures and SimpleImputer."""

import math
import numbers
from dataclasses import replace
from typing import Any

import numpy as np

from .columns import Column, Features, Operation, Precision, combine_precisions
from .sample import find_nan_columns, is_missing, list_dtypes, transform_sample
from .step import Json, Step


def get_step_precision(step: Step, output_sample: Any) -> Precision:
    """The dtype in which `step` computes, which is that of its output."""
    if output_sample is None:
        return combine_precisions(step.inputs.columns)
    dtypes = list_dtypes(output_sample)
    if np.float16 in dtypes:
        step.reject("it computes in float16; convert X to float32 or float64")
    return Precision(np.float32 in dtypes)


def make_rounding_fields(inputs: Features, precision: Precision, has_float32_arithmetic: bool = True) -> Json:
    return {
        "float32_inputs": lambda: inputs.list_float32_inputs(precision),
        "float32": lambda: has_float32_arithmetic and bool(precision.is_float32),
    }


def make_outputs(step: Step, columns: list[Column], sample: Any) -> Features:
    """The output of a step that keeps a sparse input sparse."""
    return Features(columns, sample, is_sparse=step.inputs.is_sparse)


def get_scaler_statistics(step: Step) -> Json:
    model = step.model
    statistics = {}
    for name, default in [("mean", 0.0), ("scale", 1.0), ("var", math.nan)]:
        values = getattr(model, name + "_")
        statistics[name] = np.full(model.n_features_in_, default) if values is None else values
    if not np.isfinite([statistics["mean"], statistics["scale"]]).all():
        step.reject("mean_ or scale_ is not finite, as after a column without values")
    return statistics


def convert_standard_scaler(step: Step) -> tuple[Json, Features]:
    model, statistics = step.model, get_scaler_statistics(step)
    sample = transform_sample(model, step.inputs.sample)
    precision = get_step_precision(step, sample)
    counts = np.broadcast_to(model.n_samples_seen_, model.n_features_in_)
    nan_columns = find_nan_columns(sample) | set(np.flatnonzero(counts < counts.max() * (1 - 1e-12)))
    sums = statistics["mean"] * counts
    shifts = statistics["mean"] * model.with_mean
    columns = [
        replace(
            column.apply(
                Operation(precision, shifts[index], statistics["scale"][index], input_sum=sums[index])
            ),
            has_nan=column.has_nan or index in nan_columns,
            is_approximate=column.is_approximate or step.inputs.is_sparse,
        )
        for index, column in enumerate(step.inputs.columns)
    ]
    fitted = step.get_attributes(**statistics, with_mean=model.with_mean, n_samples_seen=counts.max())
    # Sparse values are multiplied by a float64 reciprocal. The next step rounds the product.
    fitted |= make_rounding_fields(step.inputs, precision, not hasattr(sample, "tocoo"))
    return step.make_json(step.get_options("with_mean with_std"), fitted), make_outputs(step, columns, sample)


def list_polynomial_columns(step: Step, precision: Precision) -> list[Column]:
    """The output columns, in O(1) memory each; `powers_` would take O(n_features_in_) each."""
    model = step.model
    columns = []
    for factors in model._combinations(
        model.n_features_in_, model._min_degree, model._max_degree, model.interaction_only, model.include_bias
    ):
        column = Column(precision, precision, is_product=len(factors) > 1)
        if len(set(factors)) == 1:
            power = step.inputs.columns[factors[0]].apply(Operation(precision, exponent=len(factors)))
            # The inverse of a power is ambiguous after a shift.
            previous = step.inputs.columns[factors[0]].expression
            if len(factors) == 1:
                column = power
            elif previous and not previous.operations:
                column = replace(power, is_product=True)
        is_reordered = len(factors) > 2 and len(set(factors)) > 1  # regress multiplies from the left.
        has_approximate_factor = any(step.inputs.columns[index].is_approximate for index in factors)
        columns.append(replace(column, is_approximate=is_reordered or has_approximate_factor))
    return columns


def convert_polynomial_features(step: Step) -> tuple[Json, Features]:
    model = step.model
    min_degree, max_degree = model._min_degree, model._max_degree
    if min_degree > 1:
        step.reject(f"degree is {model.degree!r} but must start at 0 or 1")
    sample = transform_sample(model, step.inputs.sample)
    precision = get_step_precision(step, sample)
    if hasattr(sample, "tocoo") and precision.is_float32 and max_degree > 2:
        step.reject("sparse float32 products of over 2 factors are rounded in another order; use float64")
    options = step.get_options("interaction_only include_bias", degree=max_degree)
    root_mean_square = [1] * model.n_features_in_  # scikit-learn does not record it.
    fitted = step.get_attributes("n_output_features", **options, root_mean_square=root_mean_square)
    fitted |= make_rounding_fields(step.inputs, precision)
    return step.make_json(options, fitted), make_outputs(
        step, list_polynomial_columns(step, precision), sample
    )


def get_fill_values(imputer: Any) -> list[Any]:
    """What `transform` writes to each column: `statistics_` in the dtype of the training data."""
    dtype = getattr(imputer, "_fill_dtype", imputer._fit_dtype)
    return [
        value if dtype.kind == "O" or is_missing(value) else dtype.type(value).item()
        for value in imputer.statistics_
    ]


def requires_cells(model: Any) -> bool:
    """Whether `model` is an imputer of values that are not doubles."""
    return type(model).__name__ == "SimpleImputer" and any(
        not is_missing(value) and not isinstance(value, numbers.Real | np.bool_)
        for value in [*model.statistics_, model.missing_values]
    )


def convert_simple_imputer(step: Step) -> tuple[Json, Features]:
    model = step.model
    if requires_cells(model):
        step.reject("it fills text, which is possible only in a Pipeline, directly before a OneHotEncoder")
    if model._fit_dtype == np.float16:
        step.reject("it was fitted on float16; convert X to float32 or float64")
    values = np.array([math.nan if is_missing(value) else value for value in get_fill_values(model)], float)
    if np.isinf(values).any() or (model.keep_empty_features and np.isnan(values).any()):
        step.reject("statistics_ has a value that is not finite; fill_value must be a finite number")
    is_float32 = model._fit_dtype == np.float32
    precision = Precision(is_float32)
    if is_float32:
        combine_precisions(step.inputs.columns).resolve(True)

    marker = None if is_missing(model.missing_values) else model.missing_values
    if marker is not None:
        if not math.isfinite(marker):
            step.reject(f"missing_values is {marker!r} but must be finite or NaN")
        if model._fit_dtype.kind in "iuO" and abs(marker) >= 2**53:
            step.reject(
                f"missing_values is {marker!r}, which a double cannot distinguish from other integers"
            )
        marker = float(np.result_type(np.float32, marker).type(marker) if is_float32 else marker)
    fill_value = model.fill_value if isinstance(model.fill_value, numbers.Real) else 0
    options = step.get_options("add_indicator keep_empty_features", fill_value=float(fill_value))
    options["missing_values"] = math.nan if marker is None else marker
    if isinstance(model.strategy, str):
        options["strategy"] = model.strategy

    kept = np.flatnonzero(~np.isnan(values))
    indicated = model.indicator_.features_ if model.add_indicator else []
    fitted = step.get_attributes(
        missing_values=marker,
        statistics=np.nan_to_num(values),
        kept_features=kept,
        indicator_features=indicated,
        float32_inputs=lambda: step.inputs.list_float32_inputs(precision),
    )
    columns = [
        replace(
            step.inputs.columns[index], array_precision=precision, value_precision=precision, has_nan=False
        )
        for index in kept
    ]
    columns += [Column(precision, precision)] * len(indicated)
    return step.make_json(options, fitted), make_outputs(
        step, columns, transform_sample(model, step.inputs.sample)
    )
