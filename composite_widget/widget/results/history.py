"""The runs of one builder, and which of their scores fit what the form shows now."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd

from composite_widget.engine.reuse import cell_key
from composite_widget.engine.task import Task
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.results.provenance import Coverage
from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.arrays import Positions
from composite_widget.scoring.sequential import Gate
from composite_widget.widget.state.session import Table

_KEPT_OF_EACH_KIND = 5


@dataclass(frozen=True, eq=False)
class Scope:
    """The rows that a run covered. Runs over the very same rows share one."""

    table: Table
    positions: Positions  # In `table`, ascending.
    coverage: Coverage
    number: int = field(default_factory=count().__next__)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.table.frame.iloc[self.positions] if self.is_part else self.table.frame

    @property
    def is_part(self) -> bool:
        return len(self.positions) < len(self.table.frame)

    @property
    def is_random(self) -> bool:
        """Whether these rows stand for the whole table."""
        return not self.is_part or self.coverage.kind == "sample"

    def rows_at(self, positions: Positions) -> Positions:
        """Where some of the table's rows are among these, or -1."""
        rows = np.searchsorted(self.positions, positions).clip(max=len(self.positions) - 1)
        return np.where(self.positions[rows] == positions, rows, -1)

    def row_numbered(self, number: int) -> int:
        row = int(self.rows_at(np.array([number - 1]))[0])
        if row < 0:
            raise ValueError(f"Row {number} is not in the result any more.")
        return row

    def holds_the_rows_of(self, other: "Scope") -> bool:
        return (
            self.table is other.table
            and self.is_random == other.is_random
            and self.coverage.stopping == other.coverage.stopping
            and np.array_equal(self.positions, other.positions)
        )


@dataclass(eq=False)
class PastRun:
    """One run of the builder. While it goes on, `record` is replaced by each new snapshot."""

    scope: Scope
    record: Record
    gates: tuple[Gate, ...] = ()  # What Run until sure was asked.

    def as_match(self) -> "Match":
        sources = [Source(self, child) for child in self.record.composite.children]
        return Match(self.scope, sources, self)


@dataclass(frozen=True)
class Source:
    """Where a child's scores come from."""

    run: PastRun
    child: Child

    @property
    def scores(self) -> ChildRecord:
        return self.run.record.children[self.child.name]


@dataclass(frozen=True)
class Match:
    """A source for each child of the form, in order."""

    scope: Scope
    sources: list[Source]
    latest: PastRun

    def record(self, composite: Composite) -> Record:
        scores = dict(zip(composite.names, (s.scores for s in self.sources), strict=True))
        return replace(self.latest.record, composite=composite, children=scores)


@dataclass
class History:
    runs: list[PastRun] = field(default_factory=list)  # Newest first.

    @property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs]

    def shared(self, scope: Scope) -> Scope:
        known = dict.fromkeys(run.scope for run in self.runs)
        return next((other for other in known if other.holds_the_rows_of(scope)), scope)

    def add(self, run: PastRun) -> None:
        """Keep the newest few samples and, apart from them, the newest few full runs."""
        self.runs.insert(0, run)
        alike = [other for other in self.runs if other.scope.is_part == run.scope.is_part]
        for old in alike[_KEPT_OF_EACH_KIND:]:
            self.runs.remove(old)

    def match(self, table: Table, tasks: list[Task]) -> Match | None:
        """The newest rows of `table` on which every child has been run."""
        for scope in dict.fromkeys(run.scope for run in self.runs if run.scope.table is table):
            sources = [source for task in tasks if (source := self.source(scope, task))]
            if len(sources) == len(tasks):
                latest = min((source.run for source in sources), key=self.runs.index)
                return Match(scope, sources, latest)
        return None

    def source(self, scope: Scope, task: Task) -> Source | None:
        """The newest scores on these rows that may be shown for the task's child."""
        key, child = cell_key(task), task.child
        sources = self._sources(scope)
        return next((s for s in sources if key.allows_showing(s.scores.key, child, s.child)), None)

    def _sources(self, scope: Scope) -> Iterator[Source]:
        for run in self.runs:
            if run.scope is scope:
                yield from run.as_match().sources
