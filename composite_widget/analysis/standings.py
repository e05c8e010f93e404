"""Which of a ranking's differences hold, given how many were tested, and the order they leave.

Two claims each run a 5% risk over the whole call: that a pair differs, and that a slice has a
winner. Pairs take Holm's correction. A winner must beat every other, which is an
intersection-union test: more rivals make that harder, so it is corrected only for the slices.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from composite_widget.analysis.intervals import TAIL, Estimate
from composite_widget.analysis.summary import estimates_frame
from composite_widget.scoring.arrays import Positions

RISK = 2 * TAIL
_NO_ESTIMATE = Estimate(*[np.nan] * 4)


class Pair(NamedTuple):
    """`difference` is in mean score on the shared tasks: `first` minus `second`.

    Its interval and `p_value` are for this pair alone.
    """

    first: Any
    second: Any
    tasks: int
    difference: Estimate
    p_value: float
    better: Any  # One of the two, or None unless the difference holds.

    def reversed(self) -> "Pair":
        gap = self.difference
        mirrored = Estimate(*(0 - end for end in (gap.best, gap.worst, gap.high, gap.low)))
        return self._replace(first=self.second, second=self.first, difference=mirrored)


def corrected(slices: Sequence[tuple[list[Any], list[Pair]]]) -> list[list[Pair]]:
    """Each slice's pairs, with `better` kept only where it survives the correction.

    A slice is its candidates' names, and its pairs as each was judged alone.
    """
    limit = _holm_limit([pair.p_value for _, pairs in slices for pair in pairs])
    contests = sum(bool(pairs) for _, pairs in slices)
    kept = []
    for names, pairs in slices:
        wins = Counter(pair.better for pair in pairs if pair.p_value * contests < RISK)
        winner = [name for name in names if wins[name] == len(names) - 1]
        kept.append(
            [
                p if p.p_value < limit or p.better in winner else p._replace(better=None)
                for p in pairs
            ]
        )
    return kept


def _holm_limit(p_values: list[float]) -> float:
    """The first p-value, from the smallest up, that Holm's procedure does not reject."""
    rising = np.sort(p_values)
    too_large = rising[rising * np.arange(len(rising), 0, -1) >= RISK]
    return float(too_large.min(initial=1))


class Expense(NamedTuple):
    """A column's mean over the `rows` that have a value in it."""

    mean: float
    rows: int


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model or a prompt. Its figures are on its own tasks, each counted once."""

    name: Any
    rows: Positions
    tasks: int
    mean: Estimate
    pass_rate: Estimate
    expenses: dict[Hashable, Expense]


class Standings:
    """The ranking within one slice. `pairs` has those that share a task, the higher one first.

    `order` runs from best to worst. It leaves out the `unplaced`: those with no score, or with no
    chain of shared tasks to the others. `ranks` has each one's place, which exact ties share.
    """

    def __init__(
        self, candidates: list[Candidate], pairs: list[Pair], fitted: dict[Any, float]
    ) -> None:
        self._beaten_by: dict[Any, set[Any]] = {each.name: set() for each in candidates}
        for pair in pairs:
            if pair.better is not None:
                loser = pair.second if pair.better == pair.first else pair.first
                self._beaten_by[loser].add(pair.better)
        self.order, self.has_cycle = self._honouring_differences(list(fitted))
        self.ranks: dict[Any, int] = {}
        level: list[Any] = []
        for at, name in enumerate(self.order):
            ties = (
                level
                and fitted[name] == fitted[level[0]]
                and self._beaten_by[name].isdisjoint(level)
            )
            level = [*level, name] if ties else [name]
            self.ranks[name] = at + 2 - len(level)
        self.unplaced = [each.name for each in candidates if each.name not in fitted]
        place = {name: at for at, name in enumerate([*self.order, *self.unplaced])}
        self.candidates = sorted(candidates, key=lambda each: place[each.name])
        ahead_first = (p if place[p.first] < place[p.second] else p.reversed() for p in pairs)
        self.pairs = sorted(ahead_first, key=lambda p: (place[p.first], place[p.second]))

    def _honouring_differences(self, fitted: list[Any]) -> tuple[list[Any], bool]:
        """`fitted` with none above one that beats it, and whether a circle prevented that."""
        left, order, has_cycle = list(fitted), [], False
        while left:
            unbeaten = (at for at, n in enumerate(left) if self._beaten_by[n].isdisjoint(left))
            at = next(unbeaten, None)
            has_cycle |= at is None
            order.append(left.pop(at or 0))
        return order, has_cycle

    def beats(self, name: Any) -> list[Any]:
        return [each.name for each in self.candidates if name in self._beaten_by[each.name]]

    def possible_ranks(self, name: Any) -> tuple[int, int]:
        """The best and the worst place that the differences that hold leave open."""
        return 1 + len(self._beaten_by[name]), len(self.candidates) - len(self.beats(name))

    @property
    def winner(self) -> Any:
        """The one that is detectably better than every other, or None."""
        is_earned = self.order and self.possible_ranks(self.order[0]) == (1, 1)
        return self.order[0] if is_earned else None

    @cached_property
    def behind_first(self) -> dict[Any, Pair]:
        """Each other one against the first in the order, where the two share a task."""
        return {p.second: p.reversed() for p in self.pairs if [p.first] == self.order[:1]}

    @property
    def met_the_same_tasks(self) -> bool:
        size = len(self.candidates)
        counts = {each.tasks for each in self.candidates} | {pair.tasks for pair in self.pairs}
        return len(counts) == 1 and 2 * len(self.pairs) == size * (size - 1)

    def to_frame(self) -> pd.DataFrame:
        lines = self.candidates
        ranks = np.array([self.possible_ranks(each.name) for each in lines])
        counts = {
            "rank": pd.array([self.ranks.get(each.name) for each in lines], dtype="Int64"),
            "rank_best": ranks[:, 0],
            "rank_worst": ranks[:, 1],
            "tasks": [each.tasks for each in lines],
            "rows": [len(each.rows) for each in lines],
        }
        figures = (
            estimates_frame(part, {at: getattr(each, part) for at, each in enumerate(lines)})
            for part in ("mean", "pass_rate")
        )
        spent = {name: [each.expenses[name].mean for each in lines] for name in lines[0].expenses}
        frame = pd.concat([pd.DataFrame(counts), *figures, pd.DataFrame(spent)], axis=1)
        return frame.set_axis(pd.Index([each.name for each in lines], tupleize_cols=False))

    def pairs_frame(self) -> pd.DataFrame:
        gaps = {at: pair.difference for at, pair in enumerate(self.pairs)} or {0: _NO_ESTIMATE}
        frame = pd.DataFrame(self.pairs, columns=list(Pair._fields)).drop(columns="difference")
        frame["better"] = pd.Series([pair.better for pair in self.pairs], dtype=object)
        frame["holds"] = np.array([pair.better is not None for pair in self.pairs], bool)
        return frame.join(estimates_frame("difference", gaps)).set_index(["first", "second"])
