"""The categories of one column, and the rule by which regress matches a cell to one of them."""

import math
import numbers
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .columns import round_to_float32
from .mantissas import infer_from_values
from .sample import is_missing, list_texts
from .step import Json, Step, is_quoted_in_csv, trim_field

# The text that pandas.read_csv parses as NaN.
MISSING_SPELLINGS = {
    *["", "NA", "N/A", "n/a", "#N/A", "#N/A N/A", "#NA", "<NA>", "None", "NULL", "null"],
    *["NaN", "nan", "-NaN", "-nan", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"],
}
SEVERAL_MISSING_MESSAGE = "has several kinds of missing value, which CSV does not distinguish"


@dataclass(frozen=True)
class Categories:
    """One categorical input column. Its categories are Python values, with None for the missing value."""

    step: Step
    index: int
    dtype: Any  # Of the array in which the model stores the categories.
    outputs: dict[Any, int]  # The model distinguishes two categories only if their outputs differ.
    imputed: dict[Any, Any] = field(default_factory=dict)  # A merged imputer's marker, and its replacement.
    unknown_output: int | None = None  # Of any other value; None if that is an error.
    is_learned: bool = True  # False if the user listed the categories.

    @classmethod
    def from_keys(cls, step: Step, index: int, keys: list[Any], dtype: Any) -> "Categories":
        """The output of each key is its index. An unknown value has the output of None, if that is a key."""
        outputs = {key: output for output, key in enumerate(keys)}
        categories = cls(step, index, dtype, outputs, unknown_output=outputs.get(None))
        if dtype.kind not in "biufOUT" or dtype == np.float16:
            categories.reject(f"has dtype {dtype}; convert it to text, float32 or float64")
        if keys.count(None) > 1:
            categories.reject(SEVERAL_MISSING_MESSAGE)
        return categories

    @property
    def values(self) -> list[Any]:
        return [key for key in self.outputs if key is not None]

    def reject(self, reason: str) -> None:
        self.step.reject(f"column {self.index} {reason}")


def list_keys(values: Any) -> list[Any]:
    keys = [value.item() if isinstance(value, np.generic) else value for value in values]
    return [None if is_missing(key) else key for key in keys]


def require_distinct_unknown_texts(categories: Categories, spellings: dict[str, Any]) -> None:
    """Refuses a sample with an unknown text that would match the key of one of `spellings`."""
    if categories.unknown_output is None:
        return
    known = {*categories.outputs, *categories.imputed}
    for text in sorted(list_texts(categories.step.inputs.sample, categories.index) - known):
        cell = text if is_quoted_in_csv(text) else trim_field(text)
        if cell in spellings and categories.outputs[spellings[cell]] != categories.unknown_output:
            match = "a missing value" if spellings[cell] is None else f"the category {spellings[cell]!r}"
            categories.reject(
                f"of X has the unknown text {text!r}, which read_csv does not distinguish from "
                f"{match}; clean the column before fit"
            )


def convert_text_column(categories: Categories) -> tuple[Json, list[Any]]:
    # Each spelling that is not a category's own, with the category that it matches.
    aliases = {
        spelling: key
        for spelling, key in categories.imputed.items()
        if spelling is not None and key in categories.outputs
    }
    spellings = {value: value for value in categories.values} | aliases
    missing_key = categories.imputed.get(None)
    if missing_key in categories.outputs:
        if "" in spellings and categories.outputs[spellings[""]] != categories.outputs[missing_key]:
            categories.reject("has both '' and a missing value, which CSV does not distinguish")
        aliases |= dict.fromkeys(MISSING_SPELLINGS - set(spellings), missing_key)
    for spelling, key in list(spellings.items()):
        trimmed = trim_field(spelling)
        matched_key = (spellings if trimmed in spellings else aliases).get(trimmed, key)
        if categories.outputs[matched_key] != categories.outputs[key] and not is_quoted_in_csv(spelling):
            categories.reject(
                f"has the category {spelling!r}, which read_csv trims to {trimmed!r}, the spelling of "
                f"{'a missing value' if matched_key == missing_key else 'another category'}; "
                "strip the column before fit"
            )
        if trimmed not in spellings:
            aliases.setdefault(trimmed, key)
    require_distinct_unknown_texts(categories, aliases | spellings)

    missing_label = "nan"
    while missing_label in spellings or aliases.get(missing_label) is not None:
        missing_label = "\0" + missing_label
    labels = {key: missing_label if key is None else key for key in categories.outputs}
    keys = sorted(labels, key=lambda key: labels[key].encode())
    indices = {key: index for index, key in enumerate(keys)}
    alias_spellings = sorted(set(aliases) - set(labels.values()), key=str.encode)
    return {
        "kind": "text",
        "categories": [labels[key] for key in keys],
        "aliases": alias_spellings,
        "alias_categories": [indices[aliases[spelling]] for spelling in alias_spellings],
    }, keys


def infer_float32(categories: Categories) -> bool:
    """Whether numeric categories are float32 values. Also resolves the variables that they reveal."""
    column = categories.step.inputs.columns[categories.index]
    dtype, values = categories.dtype, np.array(categories.values, float)
    if (column.is_product or column.is_approximate) and not np.array_equal(values, np.rint(values)):
        categories.reject(
            "is a product or a spline with fractional values, whose last bit depends on the evaluation order"
        )
    if dtype == np.float32 and categories.is_learned:
        column.array_precision.resolve(True)
    elif dtype.kind in "fO":
        infer_from_values(column, values)
    is_float32 = dtype == np.float32 or bool(column.value_precision.is_float32)
    return is_float32 and np.array_equal(round_to_float32(values), values)


def convert_numeric_column(categories: Categories) -> tuple[Json, list[Any]]:
    # The value that a merged imputer replaces becomes a category with the output of its replacement.
    keys = [*categories.outputs, *(key for key in categories.imputed if key not in categories.outputs)]
    if not all(key is None or (isinstance(key, numbers.Real) and math.isfinite(key)) for key in keys):
        categories.reject("must have categories that are all text or all finite numbers")
    keys.sort(key=lambda key: math.inf if key is None else key)
    values = [math.nan if key is None else float(key) for key in keys]
    has_large_integer = any(isinstance(key, int) and abs(key) >= 2**53 for key in keys)
    if has_large_integer and not categories.step.inputs.is_table:
        categories.reject(
            "has integers that a double cannot hold, so it must be encoded before any other step"
        )
    if has_large_integer or any(isinstance(key, bool) for key in keys):
        fields: Json = {"kind": "cell", "categories": ["" if key is None else str(key) for key in keys]}
        fields["values"] = values
    else:
        fields = {"kind": "number", "categories": values, "float32": infer_float32(categories)}
    return fields, keys


def convert_categories(categories: Categories) -> tuple[Json, list[Any]]:
    """Returns the JSON fields that match cells, and the key of each category in their order."""
    is_text = any(isinstance(value, str) for value in categories.values)
    if not is_text:
        return convert_numeric_column(categories)
    if not all(key is None or isinstance(key, str) for key in [*categories.outputs, *categories.imputed]):
        categories.reject("must have categories that are all text or all finite numbers")
    if not categories.step.inputs.is_table:
        categories.reject(
            "is text that passes through an earlier step, whose output in regress is numeric; "
            "encode it in the first ColumnTransformer"
        )
    return convert_text_column(categories)
