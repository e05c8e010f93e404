"""Which verdicts differ from those that were on screen when the last run started."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from composite_widget.analysis.selection import RowVerdict, verdict_at
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.scoring.cells import Status
from composite_widget.scoring.combine import Outcome


def verdict_codes(outcome: Outcome, rows: Positions) -> NDArray[np.int64]:
    """A number for each row, equal where the verdicts are."""
    return (
        outcome.passed[rows]
        + 2 * outcome.undecided[rows].astype(np.int64)
        + 3 * outcome.failed[rows]
    )


class Changes:
    """The verdicts that differ between two runs.

    `earlier_row` gives each row of `after` its position in `before`, or -1.
    """

    def __init__(self, before: Record, after: Record, earlier_row: Positions) -> None:
        self._before, self._after, self._earlier_row = before, after, earlier_row

    @cached_property
    def compared(self) -> Flags:
        """The rows that both runs have finished."""
        known = self._earlier_row >= 0
        reached = _reached(self._before)[self._earlier_row] & _reached(self._after)
        return known & reached & bool(self._pairs)

    @cached_property
    def changed(self) -> Flags:
        rows = np.arange(len(self._after))
        differs = np.zeros(len(rows), bool)
        for before, after in self._pairs:
            differs |= verdict_codes(before, self._earlier_row) != verdict_codes(after, rows)
        return differs & self.compared

    def earlier_verdict(self, row: int) -> RowVerdict | None:
        """The row's combined verdict in the earlier run, or None if it has not changed."""
        if not (self._before.outcome and self._after.outcome and self.changed[row]):
            return None
        return verdict_at(self._before.outcome, self._earlier_row[row])

    @cached_property
    def _pairs(self) -> list[tuple[Outcome, Outcome]]:
        if self._before.outcome and self._after.outcome:
            return [(self._before.outcome, self._after.outcome)]
        before, after = self._before.child_outcomes, self._after.child_outcomes
        return [(before[name], after[name]) for name in after if name in before]


def _reached(record: Record) -> Flags:
    statuses = [child.cells.status for child in record.children.values()]
    reached: Flags = np.logical_and.reduce([s != Status.PENDING.value for s in statuses])
    return reached
