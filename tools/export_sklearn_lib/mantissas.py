"""Infers dtypes from the number of significant bits in the float64 values that a step recorded."""

from typing import Any

import numpy as np

from .columns import Column, Expression, parse_float32_spellings, round_to_float32

MEAN_BITS = 28  # Enough for the mean of two float32 numbers of similar magnitude.
SUM_BITS = 42  # A float64 sum has so few significant bits with a probability of about 2^-8.


def is_near_integer(values: Any, tolerance: float) -> Any:
    return np.abs(values - np.rint(values)) <= np.abs(values) * tolerance


def fits_in_bits(values: Any, bit_count: int, tolerance: float) -> Any:
    return is_near_integer(np.frexp(values)[0] * 2.0**bit_count, tolerance)


def select_long_values(values: Any, tolerance: float) -> Any:
    """Omits integers and short binary fractions, which are the same in either dtype."""
    return values[~fits_in_bits(values, 16, tolerance) & ~is_near_integer(values * 256, tolerance)]


def are_float32_means(values: Any) -> bool:
    """Whether most `values` are float32 numbers or means of two, up to the error of `Expression.invert`."""
    tolerance = 2.0**-46
    values = select_long_values(values, tolerance)
    return 2 * fits_in_bits(values, MEAN_BITS, tolerance).sum() > len(values)


def infer_from_thresholds(column: Column, thresholds: Any) -> None:
    """Resolves the variables of `column` that the `thresholds` of a model that compares in float64 reveal."""
    expression = column.expression
    if 2 * fits_in_bits(thresholds, 45, 0).sum() < len(thresholds):
        column.value_precision.resolve(False)
    if expression and are_float32_means(expression.invert(thresholds)):
        expression.source.resolve(True)
    if expression and expression.is_scaled and are_float32_means(thresholds):
        column.value_precision.resolve(True)


def infer_from_sum(expression: Expression, column_count: int) -> None:
    """Resolves the source of `expression` if a scaler's sum of it has too few bits for float64 terms."""
    tolerance = 2.0**-51
    bit_count = SUM_BITS - column_count.bit_length()  # The probability holds for all columns together.
    for operation in expression.operations:
        if np.isfinite(operation.input_sum):
            total = select_long_values(np.array([operation.input_sum]), tolerance)
            if fits_in_bits(total, bit_count, tolerance).any():
                expression.source.resolve(True)
        if np.isfinite(operation.input_sum) or operation.exponent != 1:
            return


def infer_from_values(column: Column, values: Any) -> None:
    """Resolves the variables of `column` that its float64 training `values` reveal."""
    expression = column.expression
    if not expression:
        return
    with np.errstate(all="ignore"):
        inputs = parse_float32_spellings(expression.invert(values))
        if np.array_equal(expression.evaluate(inputs, 0), values):
            return
        if np.array_equal(expression.evaluate(inputs, 1), values):
            expression.source.resolve(True)  # An upcast float32 differs from its shortest spelling.
        elif len(values) > 2 and expression.is_scaled and np.array_equal(round_to_float32(values), values):
            column.value_precision.resolve(True)  # A float64 quotient would have more bits.
