"""Where the score comes from, and why rows fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from composite_widget.analysis.grouping import Columns, Period, group_rows
from composite_widget.analysis.selection import Selection, with_code, with_verdict
from composite_widget.analysis.summary import combined_outcome, require_rows
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Floats
from composite_widget.scoring.combine import TOLERANCE, Outcome

_MOST_STRIPS = 200
_MOST_COUNTS = 10_000_000


def weight_shares(composite: Composite) -> list[float]:
    """Each child's share of the total weight. Shares are equal if the function has no weights."""
    weighted = composite.aggregation == "weighted_avg"
    weights = np.array([child.weight if weighted else 1.0 for child in composite.children])
    return list(weights / weights.sum())


def required_met(record: Record) -> tuple[Flags, Flags]:
    """The rows whose required children all pass where they apply: for certain, and possibly."""
    certain, possible = np.ones(len(record), bool), np.ones(len(record), bool)
    for child in record.composite.children:
        if child.required:
            outcome = record.child_outcomes[child.name]
            certain &= ~(outcome.failed | outcome.undecided)
            possible &= ~outcome.failed
    return certain, possible


@dataclass(frozen=True)
class Contribution:
    """Parts of the composite's mean score. A child's three parts add up to its share."""

    earned: float
    unknown: float
    lost: float


class Contributions:
    """Each child's part of the mean score. The earned parts add up to its lower bound.

    Under `min` and `max` a row belongs to the child that sets its score; ties share it. A row that
    a required child fails is lost to every child. A child has no share of a row that it does not
    apply to.
    """

    def __init__(self, record: Record) -> None:
        self.record = record
        outcome = combined_outcome(record, "A child's contribution")
        aggregation, children = record.composite.aggregation, record.child_outcomes
        certain, possible = required_met(record)
        self.rows = int(outcome.applies.sum())
        self.parts: dict[str, Contribution] = {}
        for (name, child), share in zip(children.items(), self._shares(), strict=True):
            low: Floats | Flags = child.low
            high: Floats | Flags = child.high
            if aggregation == "pass_rate":
                low, high = child.passed, child.may_pass
            elif aggregation in ("min", "max"):
                low, high = outcome.low, outcome.high
            # NaN stands where the row or the child does not apply.
            ends = (share * low * certain, share * high * possible, share * outcome.applies)
            parts = np.diff([0, *map(np.nansum, ends)]).clip(0) / max(self.rows, 1)
            self.parts[name] = Contribution(*parts.tolist())

    def _shares(self) -> list[Floats]:
        composite = self.record.composite
        children = self.record.child_outcomes.values()
        claims = np.array(weight_shares(composite))[:, None]
        if composite.aggregation in ("min", "max"):
            scores = np.array([child.low for child in children])
            extreme = (np.fmin if composite.aggregation == "min" else np.fmax).reduce(scores)
            claims = np.abs(scores - extreme) <= TOLERANCE
        elif any(child.not_applicable is not None for child in children):
            claims = claims * np.array([child.applies for child in children])
        with np.errstate(invalid="ignore"):
            return list(claims / claims.sum(axis=0))

    def to_frame(self) -> pd.DataFrame:
        rows = [vars(part) for part in self.parts.values()]
        return pd.DataFrame(rows, index=pd.Index(list(self.parts), name="child"))


class Failures:
    """For each child, the failed rows that it fails too, and those where no other child does.

    Side by side, a failed row is one that any child fails.
    """

    def __init__(self, record: Record) -> None:
        require_rows(record)
        self.record = record
        failing = _failing_children(record)
        failed = record.outcome.failed if record.outcome else failing > 0
        self.failed = int(failed.sum())
        self.unexplained = int((failed & (failing == 0)).sum())
        alone = failed & (failing == 1)
        counts = {
            name: (int((failed & child.failed).sum()), int((alone & child.failed).sum()))
            for name, child in record.child_outcomes.items()
        }
        ranked = sorted(counts, key=counts.__getitem__, reverse=True)
        self.failing = {name: counts[name][0] for name in ranked}
        self.alone = {name: counts[name][1] for name in ranked}

    def selection(self, child: str, *, alone: bool) -> Selection:
        others = Selection(
            "no other child failed" if alone else "with other children",
            lambda record: (_failing_children(record) == 1) == alone,
        )
        rows = with_verdict("failed", child) & others
        return with_verdict("failed") & rows if self.record.outcome else rows

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"failing": self.failing, "alone": self.alone}).rename_axis("child")


def _failing_children(record: Record) -> np.ndarray:
    failing = np.zeros(len(record), np.int16)
    for child in record.child_outcomes.values():
        failing += child.failed
    return failing


def mean_of(outcomes: Sequence[Outcome], part: Callable[[Outcome], Floats]) -> Floats:
    """Each row's mean over the outcomes that apply to it. NaN, which sorts last, if none does."""
    totals = np.sum([np.fmax(part(outcome), 0.0) for outcome in outcomes], axis=0)
    with np.errstate(invalid="ignore"):
        means: Floats = totals / np.sum([outcome.applies for outcome in outcomes], axis=0)
    return means


class HeatMap:
    """Rows from the lowest score to the highest. Many rows are averaged into strips."""

    def __init__(self, record: Record) -> None:
        require_rows(record)
        self.record = record
        ranked_by = [record.outcome] if record.outcome else list(record.child_outcomes.values())
        self.order = np.argsort(mean_of(ranked_by, lambda o: o.low + o.high), kind="stable")
        strips = min(len(record), _MOST_STRIPS)
        self.strip_of_row = np.empty(len(record), np.intp)
        self.strip_of_row[self.order] = np.arange(len(record)) * strips // len(record)
        self.sizes = np.bincount(self.strip_of_row)

    def applicable(self, outcome: Outcome) -> Floats:
        """How many of each strip's rows apply."""
        return np.bincount(self.strip_of_row, weights=outcome.applies).astype(float)

    def strip_means(self, outcome: Outcome) -> Floats:
        """Each strip's mean score, or NaN where most of the rows that apply have none."""
        scores = outcome.score
        known = np.bincount(self.strip_of_row, weights=~np.isnan(scores))
        totals = np.bincount(self.strip_of_row, weights=np.fmax(scores, 0.0))
        return np.where(
            2 * known >= self.applicable(outcome).clip(1), totals / np.maximum(known, 1), np.nan
        )

    def to_frame(self) -> pd.DataFrame:
        scores = dict(zip(self.record.children, self.record.scores, strict=True))
        return pd.DataFrame(scores, index=self.record.frame.index).iloc[self.order]


@dataclass(frozen=True, eq=False)
class Tag:
    """One category or choice of one child, and the rows that have it."""

    child: str
    text: str
    rows: int
    by_group: list[int]
    selection: Selection


class Tally:
    """Counts of the categories that children gave rows, or of the choices that they picked."""

    def __init__(
        self,
        record: Record,
        of: Literal["categories", "choices"],
        by: Columns | None = None,
        every: Period | None = None,
    ) -> None:
        require_rows(record)
        self.record, self.of = record, of
        self.groups = None if by is None else group_rows(record.frame, by, every)
        self.tags: list[Tag] = []
        self.rows_of: dict[str, int] = {}  # The rows that each child's shares are of.
        for child in record.composite.children:
            cells = record.children[child.name].cells
            # A choice may itself say that the child does not apply.
            counted = record.child_outcomes[child.name].applies.copy()
            if of == "choices":
                counted[~counted] = cells.labels[~counted].astype(bool)
            self.rows_of[child.name] = max(int(counted.sum()), 1)
            if of == "categories":
                self.tags += self._count(child.name, cells.categories)
            elif child.eval.output_type == "choices":
                judge = child.eval if isinstance(child.eval, Judge) else None
                self.tags += self._count(child.name, cells.labels, judge)

    def _count(self, child: str, texts: np.ndarray, judge: Judge | None = None) -> list[Tag]:
        codes, found = pd.factorize(texts)
        groups = len(self.groups) if self.groups else 1
        codes_of: dict[str, list[int]] = {choice: [] for choice in (judge and judge.choices) or ()}
        for code, text in enumerate(found):
            for part in text.split(", ") if judge and judge.multiple else (text,):
                codes_of.setdefault(part, []).append(code)
        tagged = np.flatnonzero(codes >= 0)
        cells = codes[tagged] * groups + (self.groups.codes[tagged] if self.groups else 0)
        if len(found) * groups > _MOST_COUNTS:
            raise ValueError(
                f"{child} has {len(found):,} different {self.of} in {groups:,} groups, too many "
                "to count. Group by a column with fewer values."
            )
        counts = np.bincount(cells, minlength=len(found) * groups).reshape(-1, groups)
        tags = []
        for text, own in codes_of.items():
            by_group = counts[own].sum(axis=0).tolist()
            selection = with_code(f"{child}: {text}", codes, own)
            tags.append(Tag(child, text, sum(by_group), by_group, selection))
        return tags if judge else sorted(tags, key=lambda tag: -tag.rows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each child and category or choice, and a column for each group."""
        index = pd.MultiIndex.from_arrays(
            [[tag.child for tag in self.tags], [tag.text for tag in self.tags]],
            names=["child", "category" if self.of == "categories" else "choice"],
        )
        columns = self.groups.keys if self.groups else ["rows"]
        return pd.DataFrame([tag.by_group for tag in self.tags], index, columns, dtype=int)
