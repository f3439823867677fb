"""Infers which steps computed in float32, from the thresholds of a tree.

A threshold is a transformed training value, or the exact mean of two. If an input column lies on a decimal
grid, as integers do, each hypothesis about the dtypes predicts the last bits of the thresholds. The dtypes
matter for a row on a threshold, such as one midway between the two values: rounding selects its branch.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .columns import Expression, Precision, round_to_float32
from .mantissas import infer_from_sum, infer_from_thresholds
from .step import Step

MAX_THRESHOLD_COUNT = 128  # Per feature.
MAX_DECIMAL_PLACES = 6
WINDOW_RADIUS = 16  # The number of grid points on each side of a threshold that may have produced it.
MIN_GRID_TO_ERROR_RATIO = 16  # On a finer grid, any threshold is reproduced by chance.
MIN_GRID_EVIDENCE_BITS = 12
OFF_GRID_LIKELIHOOD = 0.01  # Of a threshold that no pair reproduces, as next to an imputed mean.
UPCAST_LOG_PRIOR = -2.0  # Of a float32 input column in a float64 array, if the tree rounds both alike.
SUM_LOG_ODDS = 8.0
MIN_LOG_ODDS = 1.5  # Below this magnitude, the evidence selects neither dtype.


@dataclass(frozen=True)
class SplitRule:
    """How a library derives a threshold from training values, and compares an input with it."""

    rounds_inputs: bool  # To float32.
    value_weight: float = 0.0  # The prior weight of a threshold that is a training value.
    mean_weight: float = 0.5  # The same for the mean of two adjacent grid points.
    has_float32_thresholds: bool = False  # Then only an input strictly below the threshold goes left.

    def round_inputs(self, values: Any) -> Any:
        return round_to_float32(values) if self.rounds_inputs else values

    def compute_likelihoods(self, outputs: Any, thresholds: Any) -> Any:
        """For each threshold, the prior probability of the grid points whose `outputs` reproduce it."""
        lower, upper = np.triu_indices(outputs.shape[-1], k=1)
        means = outputs[..., lower] / 2 + outputs[..., upper] / 2
        means = round_to_float32(means) if self.has_float32_thresholds else means
        pair_likelihoods = (means == thresholds[:, None]) @ (self.mean_weight / (upper - lower) ** 1.5)
        return pair_likelihoods + self.value_weight * (outputs == thresholds[:, None]).any(axis=-1)


@dataclass(frozen=True)
class Evidence:
    """Hypothesis k is that the first k of `precisions` are float32. The arrays have a row per hypothesis."""

    precisions: list[Precision]
    log_likelihoods: Any
    branches: Any  # For the grid points around each threshold, whether they go left.

    def select_hypothesis(self, variable: Precision, is_float32: bool) -> int | None:
        """The most likely hypothesis that agrees with the known variables and with this assignment."""
        states = [is_float32 if item is variable else item.is_float32 for item in self.precisions]
        feasible = [
            count
            for count in range(len(states) + 1)
            if all(state in (None, index < count) for index, state in enumerate(states))
        ]
        return max(feasible, key=lambda count: self.log_likelihoods[count], default=None)


def compute_sum_log_odds(expression: Expression, factor: float) -> float:
    """Evidence for a float32 input, whose rounding moves a scaler's sum off the grid 1 / `factor`."""
    total = expression.operations[0].input_sum
    if not np.isfinite(total) or abs(total * 256 - np.rint(total * 256)) <= 1e-14 * abs(total * 256):
        return 0.0  # A sum of short binary fractions has no rounding errors in either dtype.
    deviation = abs(total * factor - np.rint(total * factor))
    if deviation <= 1e-14 * abs(total * factor):
        return -SUM_LOG_ODDS
    return SUM_LOG_ODDS if deviation <= min(2.0**-24 * abs(total * factor), 1e-3) else 0.0


def collect_grid_evidence(expression: Expression, thresholds: Any, rule: SplitRule) -> Evidence | None:
    """None if the thresholds show no grid."""
    inputs = expression.invert(thresholds)
    errors = np.abs(expression.invert(thresholds * (1 + 2.0**-23)) - inputs)
    hypotheses = range(len(expression.precisions) + 1)
    best, best_match_count = None, 0.0
    for decimal_places in range(MAX_DECIMAL_PLACES + 1):
        factor = 10.0**decimal_places
        is_resolved = errors * factor * MIN_GRID_TO_ERROR_RATIO < 1
        if not is_resolved.any():
            break
        # From 2^24 on, float32 holds only a subset of the integers.
        centers = inputs[is_resolved, None] * factor
        strides = np.maximum(1, np.spacing(np.abs(centers).astype(np.float32)).astype(float) * (factor == 1))
        grid = (np.rint(centers / strides) + np.arange(-WINDOW_RADIUS, WINDOW_RADIUS + 1)) * strides / factor
        outputs = rule.round_inputs(np.array([expression.evaluate(grid, count) for count in hypotheses]))
        likelihoods = rule.compute_likelihoods(outputs, thresholds[is_resolved])
        is_match = (likelihoods > 0).any(axis=0)
        evidence_bits = -np.log2(np.maximum(errors[is_resolved][is_match] * factor * 4, 2.0**-24)).sum()
        is_grid = evidence_bits >= MIN_GRID_EVIDENCE_BITS and 2 * is_match.sum() >= len(thresholds)
        if is_grid and is_match.sum() > 1.25 * best_match_count:  # A finer grid contains the coarser ones.
            log_likelihoods = np.log(likelihoods + OFF_GRID_LIKELIHOOD).sum(axis=1)
            log_likelihoods[1:] += compute_sum_log_odds(expression, factor)
            log_likelihoods[1] += UPCAST_LOG_PRIOR * rule.rounds_inputs
            compare = np.less if rule.has_float32_thresholds else np.less_equal
            branches = compare(outputs, thresholds[is_resolved, None])
            best, best_match_count = (
                Evidence(expression.precisions, log_likelihoods, branches),
                is_match.sum(),
            )
        if 1.25 * best_match_count >= len(thresholds):
            break
    return best


def is_float32_image(expression: Expression, values: Any, float32_count: int) -> Any:
    """For each of the float32 `values`, whether `expression` maps some float32 input to it."""
    inputs = round_to_float32(expression.invert(values))[..., None]
    inputs = inputs + np.spacing(inputs.astype(np.float32)) * np.arange(-8, 9) / 2
    return (round_to_float32(expression.evaluate(inputs, float32_count)) == values[..., None]).any(axis=-1)


def collect_image_evidence(expression: Expression, thresholds: Any) -> Evidence:
    """For thresholds that are rounded training values: float32 inputs reach only some float32 outputs."""
    neighbors = thresholds[:, None] + np.spacing(thresholds.astype(np.float32))[:, None] * np.arange(-4, 5)
    log_likelihoods = np.zeros(len(expression.precisions) + 1)
    for count in range(1, len(log_likelihoods)):
        is_image = is_float32_image(expression, round_to_float32(neighbors), count)
        is_match = is_image[:, 4]
        # A threshold below the smallest value, which isolates NaN, is no training value.
        if (~is_match).sum() > 2:
            log_likelihoods[count] = -SUM_LOG_ODDS
        elif (log_odds := -np.log(is_image[is_match].mean(axis=1)).sum()) > 2 * SUM_LOG_ODDS:
            log_likelihoods[count] = log_odds
    # Once the input is known to be float32, each hypothesis sends other training rows left.
    branches = np.arange(len(log_likelihoods)) * bool(expression.source.is_float32)
    return Evidence(expression.precisions, log_likelihoods, branches)


def collect_evidence(expression: Expression, thresholds: Any, rule: SplitRule) -> Evidence | None:
    thresholds = thresholds[:: len(thresholds) // MAX_THRESHOLD_COUNT + 1]
    evidence = collect_grid_evidence(expression, thresholds, rule)
    if not evidence and rule.has_float32_thresholds:
        return collect_image_evidence(expression, thresholds)
    return evidence


def resolve_variable(step: Step, variable: Precision, evidence: list[Evidence]) -> None:
    log_odds, changes_branch = 0.0, False
    for item in evidence:
        single, double = item.select_hypothesis(variable, True), item.select_hypothesis(variable, False)
        if single is not None and double is not None:
            log_odds += item.log_likelihoods[single] - item.log_likelihoods[double]
            changes_branch |= not np.array_equal(item.branches[single], item.branches[double])
    if changes_branch and abs(log_odds) < MIN_LOG_ODDS:
        step.reject(
            "some rows reach a different leaf in float32 than in float64, and the model does not show which "
            "dtype the preceding steps use; pass the training data as X"
        )
    variable.resolve(log_odds >= MIN_LOG_ODDS)


def infer_precisions(step: Step, thresholds: dict[int, Any], rule: SplitRule) -> None:
    """Resolves the variables of the input columns from the distinct finite `thresholds` of each."""
    if not rule.rounds_inputs:
        for index, values in thresholds.items():
            infer_from_thresholds(step.inputs.columns[index], values)
    evidence: dict[Precision, list[Evidence]] = {}
    depths: dict[Precision, int] = {}
    for index, values in thresholds.items():
        expression = step.inputs.columns[index].expression
        if not expression or not expression.operations or not len(values):
            continue
        if all(variable.is_float32 is not None for variable in expression.precisions):
            continue
        if rule.has_float32_thresholds:
            infer_from_sum(expression, len(thresholds))
        with np.errstate(all="ignore"):
            item = collect_evidence(expression, values, rule)
        if item:
            for variable in dict.fromkeys(item.precisions):
                evidence.setdefault(variable, []).append(item)
                depths[variable] = max(depths.get(variable, 0), item.precisions.index(variable))
    # The variable of a step has the evidence of all its columns, so it precedes those of the input columns.
    for variable in sorted(evidence, key=lambda variable: (depths[variable] == 0, depths[variable])):
        if variable.is_float32 is None:
            resolve_variable(step, variable, evidence[variable])
