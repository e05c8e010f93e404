"""pass^k and pass@k: the chance that all of k trials of a task pass, and that any does.

With c passes in n trials, C(c, k) / C(n, k) and 1 - C(n - c, k) / C(n, k) are unbiased for them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from composite_widget.analysis.cases import Cluster
from composite_widget.analysis.grouping import Columns, slices_of
from composite_widget.analysis.intervals import Estimate, Sample
from composite_widget.analysis.summary import combined_outcome, estimates_frame, require_fixed_size
from composite_widget.analysis.tasks import Tasks, Trials
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Floats, Positions

MOST_TRIALS = 100  # The largest k.


class AtK(NamedTuple):
    k: int
    tasks: int  # With at least k trials. The others are in the figures too, as bounds.
    all_pass: Estimate
    any_pass: Estimate


class Reliability:
    """`curves` has the figures for k = 1, 2, …, by the slice's position."""

    def __init__(
        self,
        record: Record,
        on: Columns | None = None,
        by: Columns | None = None,
        *,
        cluster: Cluster = None,
    ) -> None:
        require_fixed_size(record, "Reliability")
        self.record, self.outcome = record, combined_outcome(record, "Reliability")
        self.tasks = tasks = Tasks(record, on, cluster, [])
        self.groups = None if by is None else slices_of(record.frame, by)
        self.counted: Flags = tasks.known & self.outcome.applies
        if not self.counted.any():
            raise ValueError("No row that the eval applies to names a task.")
        self.variants = tasks.variants(self.counted, *([self.groups.codes] if self.groups else []))
        keys = [tasks.codes, *map(tasks.codes_in, self.variants)]
        slices = [np.arange(len(record))] if self.groups is None else self.groups.rows()
        self.trials = {
            group: Trials.of(counted, *keys)
            for group, rows in enumerate(slices)
            if len(counted := rows[self.counted[rows]])
        }
        self.curves = {group: list(self._curve(trials)) for group, trials in self.trials.items()}

    def _curve(self, trials: Trials) -> Iterator[AtK]:
        sizes, first = trials.sizes, trials.first_rows
        sample = Sample(len(first), clusters=self.tasks.independent[first])
        passed, failed = trials.total(self.outcome.passed), trials.total(self.outcome.failed)
        # The chance that k trials all pass, at worst and at best, then that they all fail.
        alike = np.array([passed, sizes - failed, failed, sizes - passed])
        chances = np.ones_like(alike)
        for k in range(1, min(int(sizes.max()), MOST_TRIALS) + 1):
            chances *= _next_draw(alike, sizes, k)
            yield AtK(
                k,
                int(np.count_nonzero(sizes >= k)),
                sample.mean(chances[0], chances[1]).at(0),
                sample.mean(1 - chances[3], 1 - chances[2]).at(0),
            )

    def to_frame(self) -> pd.DataFrame:
        """A line for each k. `all_pass` is pass^k and `any_pass` is pass@k."""
        frames = {group: _curve_frame(curve) for group, curve in self.curves.items()}
        return frames[0] if self.groups is None else self.groups.stacked(frames)


def _next_draw(alike: Floats, sizes: Positions, k: int) -> Floats:
    """The chance that the k-th trial drawn is like those before it.

    A task with fewer trials is not left out, as which tasks have more may depend on how they went.
    Its missing trial is unknown: the chance is 0 at worst and 1 at best.
    """
    drawn = np.maximum(alike - (k - 1), 0) / np.maximum(sizes - (k - 1), 1)
    return np.where(sizes >= k, drawn, np.array([[0.0], [1.0], [0.0], [1.0]]))


def _curve_frame(curve: list[AtK]) -> pd.DataFrame:
    parts = (
        estimates_frame(part, {point.k: getattr(point, part) for point in curve})
        for part in ("all_pass", "any_pass")
    )
    frame = pd.concat(parts, axis=1).assign(tasks=[point.tasks for point in curve])
    return frame.rename_axis("k")
