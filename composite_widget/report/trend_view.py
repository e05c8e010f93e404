"""An eval's recorded runs in words, as a table and as a figure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import pandas as pd

from composite_widget.analysis.recorded_run import LAST, RecordedRun, RunChange
from composite_widget.analysis.summary import estimates_frame
from composite_widget.report import numbers
from composite_widget.report.figures import Theme
from composite_widget.report.numbers import percent, score
from composite_widget.report.view import MOST_TABLE_ROWS, WIDTH, TextTable, View
from composite_widget.text.phrases import count, listed, shortened, whole

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart

RUN_HEADER = (
    *("Run", "Status", "Rows", "Pass rate", "Interval", "Mean score", "Interval"),
    *("Time (UTC)", "Commit"),
)
_MOST_NOTED = 5


class TrendView(View):
    """`entries` are oldest first. `problems` says why each other run cannot be read, by its id."""

    title = "Runs"

    def __init__(
        self, name: str, entries: Sequence[RecordedRun], problems: Mapping[str, str]
    ) -> None:
        self.name, self.entries, self.problems = name, list(entries), dict(problems)
        # The position of the newest whole run that passed its gates.
        self.last_at = max((at for at, run in enumerate(entries) if run.can_be_last), default=None)

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def labels(self) -> list[str]:
        """Each run's name, followed by its position if another run has that name too."""
        uses = Counter(run.name for run in self.entries)
        return [r.name + f" [{at}]" * (uses[r.name] > 1) for at, r in enumerate(self.entries)]

    @cached_property
    def changes(self) -> list[RunChange]:
        """For each run, how its measure differs from that of the one before."""
        return [now.change_from(was) for was, now in pairwise(self.entries[:1] + self.entries)]

    @property
    def sentence(self) -> str:
        if not self.entries:
            return f"No run of {self.name} is recorded."
        latest, runs = self.entries[-1], f"{self.name} has {count(len(self), 'recorded run')}."
        if latest.overall is None or latest.overall.pass_rate.is_empty:
            return f"{runs} The latest is {latest.name}."
        interval = "95% interval" if latest.coverage.kind == "all" else ""
        rate = numbers.with_interval(latest.overall.pass_rate, percent, name=interval)
        part = "" if latest.is_whole else " It is not a whole run."
        return f"{runs} The latest, {latest.name}, has a pass rate of {rate}.{part}"

    @property
    def notes(self) -> list[str]:
        notes = [self._last_note] if self.entries else []
        changed = []
        for name, change in zip(self.labels, self.changes, strict=True):
            if change.rule:
                changed.append(f"At {name} the composite changed: {'; '.join(change.rule)}.")
            if change.scorers:
                children = listed(change.scorers)
                changed.append(f"At {name} another model or revision scored {children}.")
        for said, noun in ((changed, "change"), (list(self.problems.values()), "unreadable run")):
            if len(said) > _MOST_NOTED:
                notes.append(f"The latest {_MOST_NOTED} of {count(len(said), noun)} follow.")
            notes += said[-_MOST_NOTED:]
        return notes

    @property
    def _last_note(self) -> str:
        if self.last_at is None:
            return f"No whole run has passed its gates, so none is “{LAST}”."
        name = self.labels[self.last_at]
        return f"“{LAST}”, the newest whole run that passed its gates, is {name}."

    def cells(self, at: int) -> list[str]:
        """One run's line of the table, under `RUN_HEADER`."""
        run, figures = self.entries[at], [""] * 4
        if run.overall:
            figures = [
                write(estimate, show)
                for estimate, show in ((run.overall.pass_rate, percent), (run.overall.mean, score))
                for write in (numbers.value, numbers.interval)
            ]
        commit, dirty, _ = (run.commit or "").partition("-dirty")
        return [
            shortened(self.labels[at], 60),
            run.standing + f", {LAST}" * (at == self.last_at),
            whole(run.rows),
            *figures,
            f"{run.time:%Y-%m-%d %H:%M}",
            commit[:7] + dirty,
        ]

    @property
    def tables(self) -> list[TextTable]:
        shown = range(len(self))[-MOST_TABLE_ROWS:]
        title = f"The latest {len(shown)} runs" if len(shown) < len(self) else ""
        return [TextTable(title, RUN_HEADER, list(map(self.cells, shown)), 2)] if shown else []

    def to_frame(self) -> pd.DataFrame:
        """A row for each run, oldest first. A child's figures begin with its name."""
        runs = self.entries
        facts = ("name", "time", "commit", "metadata", "rows", "cost")
        frame = pd.DataFrame({fact: [getattr(run, fact) for run in runs] for fact in facts}).assign(
            status=[run.standing for run in runs],
            passed=pd.array([run.passed for run in runs], "boolean"),
            last=[at == self.last_at for at in range(len(runs))],
            changed=["; ".join(change.rule) for change in self.changes],
        )
        measured = {"": {at: run.overall for at, run in enumerate(runs) if run.overall}}
        for at, run in enumerate(runs):
            for name, stats in run.children.items():
                measured.setdefault(f"{name}_", {})[at] = stats
        figures = [
            estimates_frame(prefix + measure, {at: getattr(s, measure) for at, s in of.items()})
            for prefix, of in measured.items()
            for measure in ("pass_rate", "mean")
            if of
        ]
        return pd.concat([frame, *figures], axis=1)

    @property
    def has_figure(self) -> bool:
        return bool(self.entries)

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        """The score and each child over the runs, with a line wherever the composite changed."""
        from composite_widget.report.figures import trend_plot

        if not self.entries:
            raise ValueError(f"{self.sentence} So there is nothing to plot.")
        return trend_plot.draw_trend(self.entries, self.changes, self.sentence, theme, width)
