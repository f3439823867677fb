"""Inspects the optional sample `X`, which is a data frame, an array or a sparse matrix."""

import copy
import math
import numbers
import warnings
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing


def to_dense(values: Any) -> Any:
    return values.toarray() if hasattr(values, "toarray") else np.asarray(values)


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, numbers.Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"


def list_dtypes(sample: Any) -> list[Any]:
    """The dtype of each column's values. A nullable or categorical dtype gives its NumPy equivalent."""
    if not hasattr(sample, "dtypes"):
        return [sample.dtype] * sample.shape[1]
    dtypes = [dtype.categories.dtype if hasattr(dtype, "categories") else dtype for dtype in sample.dtypes]
    return [getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes]


def select_columns(sample: Any, indices: list[int]) -> Any:
    if sample is None:
        return None
    return _safe_indexing(sample.tocsr() if hasattr(sample, "tocsr") else sample, indices, axis=1)


def transform_sample(transformer: Any, sample: Any) -> Any:
    if sample is None:
        return None
    with warnings.catch_warnings(action="ignore"):
        return transformer.transform(copy.deepcopy(sample))  # With copy=False, a step overwrites its input.


def find_nan_columns(sample: Any) -> set[int]:
    if sample is None:
        return set()
    if hasattr(sample, "tocoo"):
        entries = sample.tocoo()
        return set(entries.col[np.isnan(entries.data)])
    mask = sample.isna() if hasattr(sample, "isna") else sample != sample
    return set(np.flatnonzero(np.asarray(mask).any(axis=0)))


def has_explicit_zeros(sample: Any) -> bool:
    return hasattr(sample, "tocoo") and bool((sample.tocoo().data == 0).any())


def list_texts(sample: Any, index: int) -> set[str]:
    """The distinct strings in column `index`."""
    if sample is None or hasattr(sample, "tocoo"):
        return set()
    values = np.asarray(select_columns(sample, [index])).ravel()
    return {str(value) for value in values if isinstance(value, str)} if values.dtype.kind in "OUT" else set()
