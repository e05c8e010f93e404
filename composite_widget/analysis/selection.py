"""Sets of rows that a bar, a bin or a finding stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.scoring.combine import TOLERANCE, Outcome

Verdict = Literal["passed", "failed", "undecided"]

RowVerdict = Literal["passed", "failed", "undecided", "not_applicable"]

VERDICTS: tuple[Verdict, ...] = ("passed", "undecided", "failed")
BINS = 20


@dataclass(frozen=True, eq=False)
class Selection:
    """A test of rows, not a list of them, so it follows a change of weights or threshold."""

    label: str
    matches: Callable[[Record], Flags]

    def rows(self, record: Record) -> Positions:
        """The matching rows. `record` must have the rows that this selection was made from."""
        return np.flatnonzero(self.matches(record))

    def __and__(self, other: "Selection") -> "Selection":
        label = f"{self.label}, {other.label}"
        return Selection(label, lambda record: self.matches(record) & other.matches(record))


def where(label: str, child: str | None, test: Callable[[Outcome], Flags]) -> Selection:
    """Rows by the outcome of a child, or of the composite. None match once it is gone."""

    def matches(record: Record) -> Flags:
        outcome = record.outcome if child is None else record.child_outcomes.get(child)
        return np.zeros(len(record), bool) if outcome is None else test(outcome)

    return Selection(label, matches)


def with_verdict(verdict: Verdict, child: str | None = None) -> Selection:
    label = f"{child} {verdict}" if child else verdict.capitalize()
    return where(label, child, lambda outcome: getattr(outcome, verdict))


def verdict_at(outcome: Outcome, row: int) -> RowVerdict:
    if not outcome.applies[row]:
        return "not_applicable"
    return "passed" if outcome.passed[row] else "failed" if outcome.failed[row] else "undecided"


def with_code(label: str, codes: Positions, wanted: int | list[int]) -> Selection:
    return Selection(label, lambda _: np.isin(codes, wanted))


def without_score(outcome: Outcome) -> Flags:
    """The rows that apply and whose score is unknown."""
    unknown: Flags = outcome.low < outcome.high
    rows = np.flatnonzero(unknown)
    unknown[rows] = outcome.high[rows] - outcome.low[rows] > TOLERANCE
    return unknown


def score_bins(outcome: Outcome) -> NDArray[np.uint8]:
    """Each row's bin of the histogram. Rows with no score are in bin `BINS`, and those that do
    not apply in the one after."""
    scaled = np.fmax(outcome.low, 0.0)
    scaled += TOLERANCE
    scaled *= BINS
    bins = scaled.astype(np.uint8).clip(max=BINS - 1)
    bins[without_score(outcome)] = BINS
    if outcome.not_applicable is not None:
        bins += outcome.not_applicable * np.uint8(BINS + 1)
    return bins


def in_bin(number: int) -> Selection:
    label = f"Score {number / BINS:g} to {(number + 1) / BINS:g}" if number < BINS else "No score"
    return where(label, None, lambda outcome: score_bins(outcome) == number)
