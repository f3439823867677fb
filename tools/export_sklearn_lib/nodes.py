"""A tree in a form that is independent of the library that fitted it."""

import math
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .step import Json


def convert_float32_thresholds(thresholds: Any) -> Any:
    """For each t, the largest double x with float32(x) <= t."""
    with np.errstate(over="ignore"):
        below = thresholds.astype(np.float32)
        below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
        middle = (below.astype(float) + np.nextafter(below, np.float32(np.inf)).astype(float)) / 2
        return np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))


@dataclass
class Tree:
    """Each array has an entry per node. The root is node 0; unreachable nodes are ignored."""

    features: Any  # -1 in a leaf.
    left_children: Any
    right_children: Any
    values: Any  # The threshold of a split, or the prediction of a leaf.
    missing_goes_left: Any
    # For each categorical split, the codes that go left. Any other code goes right.
    left_codes: dict[int, set[int]] = field(default_factory=dict)

    @property
    def is_threshold_split(self) -> Any:
        mask = self.features >= 0
        mask[list(self.left_codes)] = False
        return mask

    def goes_left(self, node: int, value: float) -> bool:
        if math.isnan(value):
            return bool(self.missing_goes_left[node])
        return value in self.left_codes[node] if node in self.left_codes else value <= self.values[node]

    def predict_row(self, row: list[float]) -> float:
        node = 0
        while (feature := self.features[node]) >= 0:
            node = (self.left_children if self.goes_left(node, row[feature]) else self.right_children)[node]
        return self.values[node]

    def swap_children(self, node: int) -> None:
        """The caller must complement the node's condition."""
        left, right = self.left_children, self.right_children
        left[node], right[node] = right[node], left[node]
        self.missing_goes_left[node] = not self.missing_goes_left[node]

    def round_inputs_to_float32(self, is_rounded: Any) -> None:
        """Moves the thresholds of each feature j with `is_rounded[j]`, so that they act on float32(x)."""
        mask = self.is_threshold_split & is_rounded[self.features]
        self.values[mask] = convert_float32_thresholds(self.values[mask])

    def make_json(self) -> Json:
        levels = [np.array([0])]  # In breadth-first order, siblings are adjacent.
        while len(parents := levels[-1][self.features[levels[-1]] >= 0]):
            levels.append(
                np.column_stack([self.left_children[parents], self.right_children[parents]]).ravel()
            )
        order = np.concatenate(levels)
        is_split = self.features[order] >= 0
        # An infinite threshold separates NaN from all numbers.
        limit = np.where(self.features >= 0, sys.float_info.max, math.inf)
        values = np.clip(self.values, -limit, limit)
        for node, codes in self.left_codes.items():
            values[node] = 0 if codes else -1  # An empty list selects the threshold, and no code is negative.
        lists = {
            "feature": self.features[order],
            "children_left": np.where(is_split, 2 * np.cumsum(is_split) - 1, 0),
            "value": values[order],
            "missing_go_to_left": (self.missing_goes_left[order] & is_split).astype(int),
        }
        if self.left_codes:
            lists["left_categories"] = [sorted(self.left_codes.get(node, ())) for node in order.tolist()]
        return lists


def list_set_bits(words: Any) -> set[int]:
    """The members of a bitset of 32-bit words."""
    bits = np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little")
    return set(np.flatnonzero(bits).tolist())


def list_thresholds(trees: list[Tree]) -> dict[int, Any]:
    """The distinct finite thresholds of each feature that has any."""
    masks = [tree.is_threshold_split & np.isfinite(tree.values) for tree in trees]
    if not any(mask.any() for mask in masks):
        return {}
    features = np.concatenate([tree.features[mask] for tree, mask in zip(trees, masks, strict=True)])
    values = np.concatenate([tree.values[mask] for tree, mask in zip(trees, masks, strict=True)])
    order = np.argsort(features)
    indices, starts = np.unique(features[order], return_index=True)
    return dict(zip(indices.tolist(), map(np.unique, np.split(values[order], starts[1:])), strict=True))
