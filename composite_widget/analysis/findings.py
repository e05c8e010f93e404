"""Reasons to question a composite, and what the other functions would make of the same scores."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from composite_widget.analysis.cases import clusters_of, codes_of
from composite_widget.analysis.intervals import Sample
from composite_widget.analysis.selection import Selection, where
from composite_widget.analysis.summary import GroupStats, require_rows
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Floats
from composite_widget.scoring.combine import (
    AGGREGATIONS,
    TOLERANCE,
    Aggregation,
    Outcome,
    Rule,
    child_outcome,
    combine,
)

Kind = Literal[
    "not_applicable",
    "unscored",
    "constant",
    "duplicate",
    "powerless",
    "redundant",
    "near_threshold",
]

NEAR = 0.05
FEWEST_ROWS = 10
_DUPLICATE_CORRELATION = 0.9
# Most children show within the first rows that they matter, which spares a pass over the rest.
_FIRST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Observation:
    """One finding. `figure` is a constant child's score, or duplicates' least correlation."""

    kind: Kind
    children: tuple[str, ...]
    rows: int
    figure: float = 0.0
    selection: Selection | None = None


def observe(record: Record) -> list[Observation]:
    require_rows(record)
    judged = without_crashes(record)
    if not len(judged):
        return []
    return [
        *_flat_children(judged),
        *_duplicates(judged),
        *_idle_children(judged),
        *_near_threshold(record),
    ]


def without_crashes(record: Record) -> Record:
    """The record without its crashed rows, which fail whatever the children would score."""
    return record if record.crashed is None else record.take(np.flatnonzero(~record.crashed))


def _flat_children(record: Record) -> Iterator[Observation]:
    for name, scores in zip(record.children, record.scores, strict=True):
        known = scores[~np.isnan(scores)]
        if not record.child_outcomes[name].applies.any():
            yield Observation("not_applicable", (name,), len(record))
        elif not len(known):
            yield Observation("unscored", (name,), len(record))
        elif len(known) > 1 and np.ptp(known) <= TOLERANCE:
            yield Observation("constant", (name,), len(known), float(known[0]))


def child_correlations(record: Record) -> tuple[Floats, Floats]:
    """Each pair's correlation on the rows that both scored, NaN if undefined; and those rows."""
    scores = np.array(without_crashes(record).scores)
    known = (~np.isnan(scores)).astype(float)
    np.fmax(scores, 0.0, out=scores)
    rows, sums = known @ known.T, scores @ known.T
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = scores**2 @ known.T - sums**2 / rows
        spread[spread <= TOLERANCE * rows] = np.nan
        correlations = (scores @ scores.T - sums * sums.T / rows) / np.sqrt(spread * spread.T)
    return correlations.clip(-1, 1), rows


def _duplicates(record: Record) -> Iterator[Observation]:
    """Groups of children whose scores all correlate closely with one another."""
    correlations, rows = child_correlations(record)
    alike = (correlations >= _DUPLICATE_CORRELATION) & (rows >= FEWEST_ROWS)
    groups: list[list[int]] = []
    for child in range(len(alike)):
        joined = next((group for group in groups if alike[child, group].all()), None)
        if joined is None:
            groups.append([child])
        else:
            joined.append(child)
    for group in groups:
        if len(group) > 1:
            names, pairs = tuple(record.composite.names[at] for at in group), np.ix_(group, group)
            yield Observation(
                "duplicate", names, int(rows[pairs].min()), float(correlations[pairs].min())
            )


def _idle_children(record: Record) -> Iterator[Observation]:
    rule, outcome = record.composite.rule, record.outcome
    if rule is None or outcome is None or len(record.children) < 2 or not outcome.decided.any():
        return
    stages = [list(record.child_outcomes.values())]
    if len(record) > _FIRST_ROWS:
        stages.insert(0, [child.take(slice(_FIRST_ROWS)) for child in stages[0]])
    for position, name in enumerate(record.children):
        if not stages[-1][position].applies.any():
            continue
        if not any(_could_decide(stage, position, rule) for stage in stages):
            yield Observation("powerless", (name,), len(record))
        elif len(record) >= FEWEST_ROWS and not any(
            _would_be_missed(stage, position, rule) for stage in stages
        ):
            yield Observation("redundant", (name,), len(record))


def _verdicts_differ(first: Outcome, second: Outcome) -> Flags:
    return (first.passed ^ second.passed) | (first.failed ^ second.failed)


def _could_decide(children: list[Outcome], child: int, rule: Rule) -> bool:
    """Whether any row's verdict differs between this child at 0 and at 1, where it applies."""
    own, threshold = children[child], rule.child_thresholds[child]
    at_worst, at_best = (
        combine([*children[:child], fixed, *children[child + 1 :]], rule)
        for scores in (np.where(own.applies, value, np.nan) for value in (0.0, 1.0))
        for fixed in [child_outcome(scores, threshold, own.not_applicable)]
    )
    return bool(_verdicts_differ(at_worst, at_best).any())


def _would_be_missed(children: list[Outcome], child: int, rule: Rule) -> bool:
    others = [position for position in range(len(children)) if position != child]
    without = rule.for_children(others)
    if rule.aggregation == "weighted_avg" and not any(without.weights):
        return True
    rest = combine([children[at] for at in others], without)
    return bool(_verdicts_differ(combine(children, rule), rest).any())


def _near_threshold(record: Record) -> Iterator[Observation]:
    def matches(current: Record) -> Flags:
        threshold = current.composite.threshold
        near = where("", None, lambda o: np.abs(o.score - threshold) <= NEAR + TOLERANCE)
        return near.matches(current)

    if rows := int(matches(record).sum()):
        selection = Selection("Close to the threshold", matches)
        yield Observation("near_threshold", (), rows, selection=selection)


class Functions:
    """All five functions on the same scores, at the composite's threshold.

    `changed` counts the verdicts that differ from the current ones, and is empty side by side.
    """

    def __init__(self, record: Record) -> None:
        require_rows(record)
        self.record = record
        self._measured: dict[Aggregation, GroupStats] = {}
        self.changed: dict[Aggregation, int] = {}
        sample = Sample(len(record), clusters=codes_of(clusters_of(record)))
        for function in AGGREGATIONS:
            if function == "weighted_avg" and not any(c.weight for c in record.composite.children):
                continue
            outcome = outcome_under(record, function)
            self._measured[function] = GroupStats(function, outcome, sample, record)
            if record.outcome:
                self.changed[function] = int(_verdicts_differ(outcome, record.outcome).sum())
        self.stats = {function: stats.at(0) for function, stats in self._measured.items()}

    def to_frame(self) -> pd.DataFrame:
        frame = pd.concat([stats.to_frame() for stats in self._measured.values()])
        frame.index = pd.Index(list(self.stats), name="function")
        return frame.assign(changed=list(self.changed.values())) if self.changed else frame


def outcome_under(record: Record, function: Aggregation) -> Outcome:
    rule = record.composite.replace(aggregation=function).rule
    assert rule is not None
    return combine(list(record.child_outcomes.values()), rule).failing(record.crashed)
