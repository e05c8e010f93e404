"""Which rows a run may work on: all at once, or a few at a time until its gates are settled."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import numpy as np

from composite_widget.engine.nested import current_outcome
from composite_widget.engine.task import Task
from composite_widget.evals.composite import Composite
from composite_widget.runtime.control import Control
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.scoring.cells import Status
from composite_widget.scoring.combine import Outcome, combine
from composite_widget.scoring.sequential import DrawTally, StoppingRule

# Rows may be started this far past the last one counted. It bounds what is paid for in vain, and
# grows with the count, so that a run near the line still reaches the endpoint's full speed.
LEAST_ROWS_AHEAD = 32
SHARE_AHEAD = 0.25
LOOK_SECONDS = 0.01


class Draw:
    """Hands out every row at once, in the input's order."""

    is_over = False  # No more work is to be started.

    def __init__(self, rows: int) -> None:
        self._order = np.arange(rows)

    async def batches(self, after: Sequence[Task] = ()) -> AsyncIterator[Positions]:
        """The rows to work on, each once, and only when the tasks in `after` have finished it."""
        yield self._order

    def give_up(self) -> None:
        """Hear that a row which was handed out will never be finished."""

    def covered(self) -> Positions:
        """The rows that the result stands on, in the input's order."""
        return self._order


class SequentialDraw(Draw):
    """Hands out rows in a random order, and counts them in that order, however they finish.

    Counting them as they finish would favour whichever verdict is quicker to reach.
    """

    def __init__(
        self,
        rule: StoppingRule,
        composite: Composite,
        tasks: Sequence[Task],
        crashed: Flags | None,
        control: Control,
    ) -> None:
        self.rule, self._composite, self._tasks = rule, composite, tasks
        self._crashed, self._control = crashed, control
        self._leaves = [leaf for task in tasks for leaf in task.leaves()]
        self._order = rule.order(len(tasks[0].cells))
        self._tallies = [
            DrawTally.of(none, len(self._order)) for none in self._gated(self._order[:0])
        ]
        self.counted = 0
        self._is_settled = False

    async def batches(self, after: Sequence[Task] = ()) -> AsyncIterator[Positions]:
        given = 0
        while given < len(self._order):
            self._look()
            if self.is_over or self._control.stopped:
                return
            rows = _finished_first(after, self._order[given : self._reach])
            given += len(rows)
            if len(rows):
                yield rows
            else:
                await asyncio.sleep(LOOK_SECONDS)

    def give_up(self) -> None:
        self.is_over = True

    @asynccontextmanager
    async def counting(self) -> AsyncIterator[None]:
        """Held while rows are worked on. It also counts those that finish as the run ends."""

        async def watch() -> None:
            while not self.is_over:
                await asyncio.sleep(LOOK_SECONDS)
                self._look()

        watching = asyncio.create_task(watch())
        try:
            yield
        finally:
            watching.cancel()
            self._look()

    def _look(self) -> None:
        """Count the rows that are next in order and finished, up to the one that settles it."""
        while not self._is_settled:
            rows = _finished_first(self._leaves, self._order[self.counted : self._reach])
            if not len(rows):
                break
            outcomes = zip(self._tallies, self._gated(rows), strict=True)
            self._tallies = [tally.continued(outcome) for tally, outcome in outcomes]
            stops = self.rule.stops(self._tallies)
            self._is_settled = bool(stops.any())
            self.counted += int(stops.argmax()) + 1 if self._is_settled else len(rows)
        self.is_over |= self._is_settled or self.counted == len(self._order)

    def covered(self) -> Positions:
        """The rows that were counted, or else all of them if none is left to score."""
        is_whole = len(_finished_first(self._leaves, self._order)) == len(self._order)
        return np.sort(self._order if is_whole else self._order[: self.counted])

    @property
    def _reach(self) -> int:
        return self.counted + max(LEAST_ROWS_AHEAD, int(SHARE_AHEAD * self.counted))

    def _gated(self, rows: Positions) -> list[Outcome]:
        """Each gate's verdicts on some rows."""
        children = [current_outcome(task, rows) for task in self._tasks]
        outcomes: dict[str | None, Outcome] = dict(
            zip(self._composite.names, children, strict=True)
        )
        if rule := self._composite.rule:
            outcomes[None] = combine(children, rule)
        crashed = None if self._crashed is None else self._crashed[rows]
        return [outcomes[gate.child].failing(crashed) for gate in self.rule.gates]


def _finished_first(leaves: Sequence[Task], rows: Positions) -> Positions:
    """`rows`, up to the first in which some leaf's cell is pending."""
    for leaf in leaves:
        pending = leaf.cells.status[rows] == Status.PENDING.value
        if pending.any():
            rows = rows[: pending.argmax()]
    return rows
