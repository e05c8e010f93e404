"""Combine children's scores. Every row is worked out with its unknowns at their worst and best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal, get_args

import numpy as np

from composite_widget.scoring.arrays import Flags, Floats, Positions

Aggregation = Literal["weighted_avg", "avg", "min", "max", "pass_rate"]
AGGREGATIONS: tuple[Aggregation, ...] = get_args(Aggregation)

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Rule:
    """How scores become a verdict. The tuples hold one entry for each child."""

    aggregation: Aggregation
    threshold: float
    weights: tuple[float, ...]
    child_thresholds: tuple[float, ...]
    required: tuple[bool, ...]


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each row's score at worst and at best, and its verdict where that is certain."""

    low: Floats
    high: Floats
    passed: Flags
    failed: Flags

    @cached_property
    def score(self) -> Floats:
        return np.where(self.high - self.low <= TOLERANCE, self.low, np.nan)

    @cached_property
    def undecided(self) -> Flags:
        return ~(self.passed | self.failed)

    def held_to(self, threshold: float) -> "Outcome":
        """The same bounds, with the verdicts that `threshold` gives."""
        passed = reaches(self.low, threshold)
        failed = ~passed if self.high is self.low else ~reaches(self.high, threshold)
        return Outcome(self.low, self.high, passed, failed)

    def failing(self, rows: Flags | None) -> "Outcome":
        """With `rows` at 0 and failed, whatever the threshold."""
        if rows is None:
            return self
        return Outcome(self.low * ~rows, self.high * ~rows, self.passed & ~rows, self.failed | rows)

    def take(self, rows: Positions | Flags | slice) -> "Outcome":
        low = self.low[rows]
        high = low if self.high is self.low else self.high[rows]
        return Outcome(low, high, self.passed[rows], self.failed[rows])


def reaches(scores: Floats, threshold: float) -> Flags:
    return scores >= threshold - TOLERANCE


def child_outcome(scores: Floats, threshold: float) -> Outcome:
    """One child on its own. NaN is unknown: anything from 0 to 1."""
    if not np.isnan(scores).any():
        passed = reaches(scores, threshold)
        return Outcome(scores, scores, passed, ~passed)
    low, high = np.fmax(scores, 0.0), np.fmin(scores, 1.0)
    return Outcome(low, high, reaches(low, threshold), ~reaches(high, threshold))


def combine(children: Sequence[Floats | Outcome], rule: Rule) -> Outcome:
    """Each child is its row scores, with NaN for unknown, or its own bounds and verdicts."""
    outcomes = [
        child if isinstance(child, Outcome) else child_outcome(child, threshold)
        for child, threshold in zip(children, rule.child_thresholds, strict=True)
    ]
    low, passes = _aggregate([o.low for o in outcomes], [o.passed for o in outcomes], rule)
    if all(o.high is o.low for o in outcomes):
        return Outcome(low, low, passes, ~passes)
    high, may_pass = _aggregate([o.high for o in outcomes], [~o.failed for o in outcomes], rule)
    return Outcome(low, high, passes, ~may_pass)


def _aggregate(
    children: Sequence[Floats], verdicts: Sequence[Flags], rule: Rule
) -> tuple[Floats, Flags]:
    score = _apply_function(children, verdicts, rule)
    passes = reaches(score, rule.threshold)
    for met, required in zip(verdicts, rule.required, strict=True):
        if required:
            score = score * met
            passes &= met
    return score, passes


def _apply_function(children: Sequence[Floats], verdicts: Sequence[Flags], rule: Rule) -> Floats:
    equal = [1.0] * len(children)
    match rule.aggregation:
        case "weighted_avg":
            return _mean(children, rule.weights)
        case "avg":
            return _mean(children, equal)
        case "min":
            return reduce(np.minimum, children)
        case "max":
            return reduce(np.maximum, children)
        case "pass_rate":
            return _mean(verdicts, equal)


def _mean(children: Sequence[Floats | Flags], weights: Sequence[float]) -> Floats:
    # Summed child by child, so a row's score is the same to the last bit in any batch,
    # and a row of ones is exactly 1.
    total, term = np.zeros(len(children[0])), np.empty(len(children[0]))
    weight_sum = 0.0
    for scores, weight in zip(children, weights, strict=True):
        total += np.multiply(scores, weight, out=term)
        weight_sum += weight
    total /= weight_sum
    return total
