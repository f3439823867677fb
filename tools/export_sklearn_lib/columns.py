"""What the exporter knows about the columns that flow from one step to the next.

scikit-learn computes in the dtype of its input, which most steps do not record. A `Precision` is a variable
for such a dtype. It is set from sample data, or from the attributes of a later step.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


class Precision:
    """Whether a column or an array is float32. `operands` are the columns that were stacked to form it."""

    def __init__(
        self, is_float32: bool | None = None, operands: Iterable["Precision"] = (), may_upcast: bool = False
    ) -> None:
        self._may_upcast = may_upcast  # Whether float32 operands can form a float64 array.
        self._is_float32 = is_float32
        self._operands = list(operands)

    @property
    def is_float32(self) -> bool | None:
        """None if unknown."""
        if self._is_float32 is None and self._operands:
            states = {operand.is_float32 for operand in self._operands}
            if False in states or (states == {True} and not self._may_upcast):
                self._is_float32 = False not in states
        return self._is_float32

    def resolve(self, is_float32: bool) -> None:
        """Sets the variable if it is unknown. The operands of a float32 array are exact in float32."""
        if self.is_float32 is None:
            self._is_float32 = is_float32
            if is_float32:
                for operand in self._operands:
                    operand.resolve(True)


def round_to_float32(values: Any) -> Any:
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float64).astype(np.float32).astype(np.float64)


def parse_float32_spellings(values: Any) -> Any:
    """The doubles that result from writing `values` to CSV as float32 and parsing them."""
    return round_to_float32(values).astype(np.float32).astype(str).astype(np.float64)


@dataclass(frozen=True)
class Operation:
    """((x - shift) / scale) ** exponent, evaluated in `precision`."""

    precision: Precision
    shift: float = 0.0
    scale: float = 1.0
    exponent: int = 1
    input_sum: float = math.nan  # Of x over the training rows, if the step records it.


@dataclass(frozen=True)
class Expression:
    """A column as a function of one input column, whose dtype is `source`."""

    source: Precision
    operations: tuple[Operation, ...] = ()

    @property
    def precisions(self) -> list[Precision]:
        return [self.source, *(operation.precision for operation in self.operations)]

    @property
    def is_scaled(self) -> bool:
        """Whether it has a division that is inexact."""
        return any(math.frexp(operation.scale)[0] != 0.5 for operation in self.operations)

    def evaluate(self, values: Any, float32_count: int) -> Any:
        """The result in float64, if the first `float32_count` of `precisions` are float32."""
        values = round_to_float32(values) if float32_count else values
        for index, operation in enumerate(self.operations, start=1):
            dtype = np.float32 if index < float32_count else np.float64
            base = values = (values.astype(dtype) - dtype(operation.shift)) / dtype(operation.scale)
            for _ in range(operation.exponent - 1):
                values = values * base
        return values.astype(np.float64)

    def invert(self, values: Any) -> Any:
        """The approximate input for each result; for an even exponent, the non-negative root."""
        for operation in reversed(self.operations):
            roots = np.sign(values) * np.abs(values) ** (1 / operation.exponent)
            values = roots * operation.scale + operation.shift
        return values


@dataclass(frozen=True)
class Column:
    array_precision: Precision  # Of the array that holds the column, which may have upcast it.
    value_precision: Precision  # Of the input column or the step that produced the values.
    expression: Expression | None = None  # None for an indicator or a product of several columns.
    is_product: bool = False
    is_approximate: bool = False  # Whether, in float64, the last bits can differ between Python and C++.
    has_explicit_zeros: bool = False  # Whether a sparse matrix can store a 0 in it.
    has_nan: bool = False  # True only if that is known.
    rejects_nan: bool = False  # In C++, a transformer inside a ColumnTransformer must not output NaN.

    @classmethod
    def make_input(cls, is_float32: bool | None = None) -> "Column":
        source = Precision(is_float32)
        # scikit-learn converts pandas' nullable Float32 to float64.
        return cls(Precision(operands=[source], may_upcast=True), source, Expression(source))

    def apply(self, operation: Operation) -> "Column":
        expression = self.expression and Expression(
            self.expression.source, (*self.expression.operations, operation)
        )
        precision = operation.precision
        return replace(self, array_precision=precision, value_precision=precision, expression=expression)


def combine_precisions(columns: Iterable[Column]) -> Precision:
    """The precision of one array that holds all of `columns`."""
    operands = list(dict.fromkeys(column.array_precision for column in columns))
    return operands[0] if len(operands) == 1 else Precision(operands=operands)


@dataclass(frozen=True)
class Features:
    """The input or the output of a step."""

    columns: list[Column]
    sample: Any = None  # The user's X, transformed by the preceding steps.
    is_table: bool = False  # C++ has the cells of the input table here; after any step it has only doubles.
    # For each column that a directly preceding ColumnTransformer passes through, a function that removes it.
    removers: dict[int, Callable[[], None]] = field(default_factory=dict)
    is_sparse: bool = False  # Whether Python has a sparse matrix here.

    def list_float32_inputs(self, precision: Precision) -> list[int]:
        """The columns that a step which computes in `precision` receives as float32 values."""
        return [
            index
            for index, column in enumerate(self.columns)
            if precision.is_float32 or column.value_precision.is_float32
        ]
