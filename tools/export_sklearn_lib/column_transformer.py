"""ColumnTransformer."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from .columns import Column, Features, combine_precisions
from .composites import Convert, is_passthrough
from .sample import select_columns, transform_sample
from .step import Json, Step, remove_fitted_state
from .validation import require_no_nan

PASSTHROUGH = {"type": "Passthrough"}


def list_parts(step: Step) -> list[tuple[str, Any, list[int]]]:
    """The name, the transformer and the input columns of each part that has an output."""
    model, parts = step.model, []
    for name, transformer, _ in model.transformers_:
        indices = [index % model.n_features_in_ for index in model._transformer_to_input_indices[name]]
        if indices and not (isinstance(transformer, str) and transformer == "drop"):
            if len(set(indices)) < len(indices):
                step.reject(f"{name} lists a column twice")
            parts.append((name, transformer, indices))
    return parts


def remove_unused_inputs(inputs: Features, used_indices: set[int]) -> dict[int, int]:
    """Removes the unused columns that the preceding step passes through, since they may be text.

    Returns the new index of each remaining column.
    """
    unused_indices = set(inputs.removers) - used_indices if used_indices else set()
    for index in unused_indices:
        inputs.removers[index]()
    kept_indices = [index for index in range(len(inputs.columns)) if index not in unused_indices]
    return {old_index: new_index for new_index, old_index in enumerate(kept_indices)}


def make_part_json(indices: list[int], transformer: Json) -> Json:
    return {"columns": indices, "transformer": transformer} if indices else {"columns": []}


def make_option_json(indices: list[int], transformer: Json, names: list[str]) -> Json:
    selector: Json = {"names": [names[index] for index in indices]} if names else {"positions": indices}
    return selector | {"transformer": remove_fitted_state(transformer)}


def convert_column_transformer(step: Step, convert: Convert) -> tuple[Json, Features]:
    step.require_option("transformer_weights", None)
    inputs = step.inputs.columns
    if not hasattr(step.model, "feature_names_in_"):  # The input is an array, whose columns share a dtype.
        precision = combine_precisions(inputs)
        inputs = [replace(column, array_precision=precision) for column in inputs]
    parts = list_parts(step)
    new_indices = remove_unused_inputs(step.inputs, {index for *_, indices in parts for index in indices})

    converted_parts: list[tuple[list[int], Json]] = []
    remainder: list[int] = []
    outputs: list[Column] = []
    removers: dict[int, Callable[[], None]] = {}
    for name, transformer, indices in parts:
        columns = [inputs[index] for index in indices]
        part_indices = [new_indices[index] for index in indices]
        if is_passthrough(transformer):
            converted = PASSTHROUGH
            for output_index, index in enumerate(part_indices, start=len(outputs)):
                removers[output_index] = partial(part_indices.remove, index)
        else:
            sample = select_columns(step.inputs.sample, indices)
            features = replace(step.inputs, columns=columns, sample=sample, removers={})
            child = step.make_child(name, transformer, features)
            converted, features = convert(child)
            if not features.columns:  # As from an encoder that drops its only category.
                continue
            require_no_nan(child, features)
            columns = [replace(column, rejects_nan=True) for column in features.columns]
        outputs += columns
        if name == "remainder" and converted is PASSTHROUGH:
            remainder = part_indices
        else:
            converted_parts.append((part_indices, converted))

    # The lists are deferred, because the next step may call `removers`.
    names = step.get_feature_names()
    options = {
        "transformers": lambda: [make_option_json(*part, names) for part in converted_parts],
        "remainder": "passthrough" if remainder else "drop",
    }
    fitted = step.get_attributes(
        n_features_in=len(new_indices),
        transformers=lambda: [make_part_json(*part) for part in [*converted_parts, (remainder, PASSTHROUGH)]],
    )
    sample = transform_sample(step.model, step.inputs.sample)
    return step.make_json(options, fitted), Features(
        outputs, sample, removers=removers, is_sparse=step.model.sparse_output_
    )
