"""Combine children's scores. Every row is worked out with its unknowns at their worst and best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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

    def for_children(self, positions: Sequence[int]) -> "Rule":
        """The same rule over only some of its children."""
        return replace(
            self,
            weights=tuple(self.weights[at] for at in positions),
            child_thresholds=tuple(self.child_thresholds[at] for at in positions),
            required=tuple(self.required[at] for at in positions),
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    """Each row's score at worst and at best, and its verdict where that is certain.

    A row is passed, failed, undecided or not applicable. The last has NaN for both bounds.
    """

    low: Floats
    high: Floats
    passed: Flags
    failed: Flags
    not_applicable: Flags | None = None  # None stands for no row, and spares the work of masking.

    @cached_property
    def score(self) -> Floats:
        if self.high is self.low:
            return self.low
        return np.where(self.high - self.low <= TOLERANCE, self.low, np.nan)

    @cached_property
    def applies(self) -> Flags:
        """The rows that count in a rate or a mean."""
        if self.not_applicable is None:
            return np.ones(len(self.passed), dtype=bool)
        return ~self.not_applicable

    @property
    def decided(self) -> Flags:
        return self.passed | self.failed

    @cached_property
    def undecided(self) -> Flags:
        """The rows that apply and have no verdict."""
        return self._applicable_among(~self.decided)

    @property
    def may_pass(self) -> Flags:
        """The rows that are passed or undecided."""
        return self._applicable_among(~self.failed)

    def _applicable_among(self, rows: Flags) -> Flags:
        return rows if self.not_applicable is None else rows & self.applies

    @classmethod
    def between(
        cls, low: Floats, high: Floats, threshold: float, not_applicable: Flags | None = None
    ) -> "Outcome":
        """The verdicts that `threshold` gives to these bounds, which are NaN where none applies."""
        return cls(low, high, reaches(low, threshold), high < threshold - TOLERANCE, not_applicable)

    def held_to(self, threshold: float) -> "Outcome":
        """The same bounds, with the verdicts that `threshold` gives."""
        return Outcome.between(self.low, self.high, threshold, self.not_applicable)

    def failing(self, rows: Flags | None) -> "Outcome":
        """With `rows` at 0 and failed, whatever the threshold and whether or not they applied."""
        if rows is None:
            return self
        low = np.where(rows, 0.0, self.low)
        high = low if self.high is self.low else np.where(rows, 0.0, self.high)
        left_out = None if self.not_applicable is None else if_any(self.not_applicable & ~rows)
        return Outcome(low, high, self.passed & ~rows, self.failed | rows, left_out)

    def take(self, rows: Positions | Flags | slice) -> "Outcome":
        low = self.low[rows]
        high = low if self.high is self.low else self.high[rows]
        left_out = None if self.not_applicable is None else if_any(self.not_applicable[rows])
        return Outcome(low, high, self.passed[rows], self.failed[rows], left_out)

    def applicable(self) -> "Outcome":
        """Only the rows that apply."""
        return self if self.not_applicable is None else self.take(np.flatnonzero(self.applies))


def if_any(rows: Flags) -> Flags | None:
    return rows if rows.any() else None


def reaches(scores: Floats, threshold: float) -> Flags:
    return scores >= threshold - TOLERANCE


def child_outcome(scores: Floats, threshold: float, not_applicable: Flags | None = None) -> Outcome:
    """One child on its own. NaN is unknown, anything from 0 to 1, except where not applicable."""
    unknown = np.isnan(scores)
    if not_applicable is not None:
        unknown &= ~not_applicable
    if not unknown.any():
        return Outcome.between(scores, scores, threshold, not_applicable)
    low, high = np.fmax(scores, 0.0), np.fmin(scores, 1.0)
    if not_applicable is not None:
        rows = np.flatnonzero(not_applicable)
        low[rows] = high[rows] = np.nan
    return Outcome.between(low, high, threshold, not_applicable)


def combine(children: Sequence[Floats | Outcome], rule: Rule) -> Outcome:
    """Each child is its row scores, with NaN for unknown, or its own bounds and verdicts.

    Where a child does not apply, it leaves the function. A row with no weight left does not apply.
    """
    outcomes = [
        child if isinstance(child, Outcome) else child_outcome(child, threshold)
        for child, threshold in zip(children, rule.child_thresholds, strict=True)
    ]
    function = _Function(outcomes, rule)
    low, passes = function.of([o.low for o in outcomes], [o.passed for o in outcomes])
    high, may_pass = low, passes
    if any(o.high is not o.low for o in outcomes):
        high, may_pass = function.of([o.high for o in outcomes], [o.may_pass for o in outcomes])
    left_out = function.not_applicable
    return Outcome(
        low, high, passes, ~(may_pass if left_out is None else may_pass | left_out), left_out
    )


class _Function:
    """A rule's function, over the children that apply to each row."""

    def __init__(self, children: Sequence[Outcome], rule: Rule) -> None:
        self._children, self._rule = children, rule
        is_weighted = rule.aggregation == "weighted_avg"
        self._weights = rule.weights if is_weighted else (1.0,) * len(children)
        gaps = [c.not_applicable for c, w in zip(children, self._weights, strict=True) if w]
        some = [rows for rows in gaps if rows is not None]
        always_applies = len(some) < len(gaps) or not gaps
        self.not_applicable = None if always_applies else if_any(reduce(np.logical_and, some))

    def of(self, scores: Sequence[Floats], verdicts: Sequence[Flags]) -> tuple[Floats, Flags]:
        """Each row's score, and whether it passes, if the children had these."""
        score = self._before_requirements(scores, verdicts)
        passes = reaches(score, self._rule.threshold)
        for child, met, required in zip(self._children, verdicts, self._rule.required, strict=True):
            if required:
                allowed = met if child.not_applicable is None else met | child.not_applicable
                score = score * allowed
                passes &= allowed
        return score, passes

    def _before_requirements(self, scores: Sequence[Floats], verdicts: Sequence[Flags]) -> Floats:
        match self._rule.aggregation:
            case "weighted_avg" | "avg":
                return self._mean(scores)
            case "min":
                return reduce(np.fmin, scores)  # Which passes over NaN.
            case "max":
                return reduce(np.fmax, scores)
            case "pass_rate":
                return self._mean(verdicts)

    def _mean(self, columns: Sequence[Floats | Flags]) -> Floats:
        # Summed child by child, so a row's score is the same to the last bit in any batch,
        # and a row of ones is exactly 1.
        total, term = np.zeros(len(columns[0])), np.empty(len(columns[0]))
        for child, values, weight in zip(self._children, columns, self._weights, strict=True):
            np.multiply(values, weight, out=term)
            total += term if child.not_applicable is None else np.fmax(term, 0.0, out=term)
        with np.errstate(invalid="ignore"):  # 0 / 0 is the NaN of a row that does not apply.
            total /= self._total_weight
        return total

    @cached_property
    def _total_weight(self) -> Floats | float:
        total: Floats | float = 0.0
        for child, weight in zip(self._children, self._weights, strict=True):
            total += weight if child.not_applicable is None else child.applies * float(weight)
        return total
