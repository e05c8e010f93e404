"""A summary in words and tables, and the display of a whole result."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from composite_widget.analysis.cases import Clusters
from composite_widget.analysis.summary import Stats, Summary, unscored_causes
from composite_widget.report import numbers
from composite_widget.report.checklist_view import failing_items_table
from composite_widget.report.configuration import rule_sentence, run_sentence
from composite_widget.report.figures import Theme
from composite_widget.report.numbers import percent, score
from composite_widget.report.provenance_text import (
    covered_rows,
    has_intervals,
    member_failure_causes,
    provenance,
    rate_interval_name,
    reading_sentence,
)
from composite_widget.report.view import MOST_TABLE_ROWS, WIDTH, Picture, TextTable, View
from composite_widget.results.record import Record
from composite_widget.text.phrases import count, listed, shortened, whole
from composite_widget.text.remedies import Remedy

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart

_NOT_APPLICABLE = "Not applicable"
STATS_HEADER = (
    *("Passed", "Failed", "Undecided", "Pass rate", "95% interval"),
    *("Mean", "95% interval", "Unscored", _NOT_APPLICABLE),
)
STOPPED_EARLY = "The run stopped early."
ANYTIME_VALID = (
    "An anytime-valid interval is for the pass rate of all the rows, scored or not, and holds "
    "wherever the run stopped. The sample's own figures lean away from the minimum, and its means "
    "have no interval."
)
_MOST_CAUSES = 5


def stats_cells(stats: Stats) -> list[str]:
    return [
        *map(whole, (stats.passed, stats.failed, stats.undecided)),
        numbers.value(stats.pass_rate, percent),
        numbers.interval(stats.pass_rate, percent),
        numbers.value(stats.mean, score),
        numbers.interval(stats.mean, score),
        whole(stats.unscored),
        whole(stats.not_applicable),
    ]


def stats_table(record: Record, table: TextTable) -> TextTable:
    """`table`, less the columns that do not hold for these rows, or would say nothing."""
    if all(child.not_applicable is None for child in record.child_outcomes.values()):
        table = table.without(_NOT_APPLICABLE)
    if record.coverage.stopping:
        header = list(table.header)
        header[header.index("95% interval", table.text_columns)] = rate_interval_name(record)
        table = replace(table, header=header)
    return table if has_intervals(record) else table.without("95% interval")


def cluster_note(*sides: Clusters | None, kinds: Sequence[Hashable] = ()) -> list[str]:
    """Notes on how intervals treat related rows: as clusters, or, for `kinds`, one by one."""
    notes, clustered = [], [clusters for clusters in sides if clusters]
    if clustered:
        columns = listed([str(name) for name in clustered[0].columns])
        noun, one = ("case", "trials of one") if clustered[0].found else ("cluster", "one")
        sizes = " and ".join(count(clusters.count, noun) for clusters in clustered)
        rows, largest = len(clustered[0].codes), np.bincount(clustered[0].codes).max()
        if largest > max(rows / 10, 5 * rows / clustered[0].count):
            sizes += f", the largest with {count(largest, 'row')}"
        notes.append(f"Intervals treat rows with the same {columns} as {one} {noun} ({sizes}).")
    if kinds:
        notes.append(
            f"Rows with the same {' or '.join(map(str, kinds))} are too many or too varied to be "
            "trials of one case. Intervals count them one by one, and hold only for these values."
        )
    return notes


class SummaryView(Summary, View):
    title = "Breakdown"

    @property
    def sentence(self) -> str:
        return self._across_groups() or self._in_all()

    def _across_groups(self) -> str:
        if self.groups is None or self.overall is None or len(self.groups) < 2:
            return ""
        measured, groups = self.by_group[self.overall.name], self.groups
        rates = measured.pass_rate
        rated = measured.counts["rows"] > 0
        if rated.sum() < 2:
            return ""
        lowest, highest = int(np.nanargmin(rates.worst)), int(np.nanargmax(rates.worst))
        start = f"By {groups.title}, the pass rate of {self.record.composite.name}"
        if lowest == highest and np.ptp(rates.best[rated]) == 0:
            every = "every group" if rated.all() else "every group that it applies to"
            return f"{start} is {numbers.value(rates.at(lowest), percent)} in {every}."
        if lowest == highest:
            return ""
        ends = (
            f"{numbers.value(rates.at(group), percent)} "
            f"({shortened(groups.label(group), 60)}, "
            f"{count(measured.counts['rows'][group], 'row')})"
            for group in (lowest, highest)
        )
        overlaps = rate_interval_name(self.record) and rates.high[lowest] >= rates.low[highest]
        overlap = ", and their intervals overlap" if overlaps else ""
        return f"{start} runs from {' to '.join(ends)}{overlap}."

    def _in_all(self) -> str:
        name, rows, overall = self.record.composite.name, len(self.record), self.overall
        if self.record.coverage.kind != "all":
            name = f"{name}, on {covered_rows(self.record)}"
        if overall is None:
            children = count(len(self.children), "child", "children")
            return f"{name}: {children} side by side on {count(rows, 'row')}."
        if not overall.rows:
            return f"{name}: no child applies to any of the {count(rows, 'row')}."
        rows = overall.rows
        if overall.unscored == overall.undecided == rows:
            return f"{name}: no row has a score or a verdict ({whole(rows)} undecided)."
        interval = rate_interval_name(self.record)
        return (
            f"{name}: {whole(overall.passed)} of {count(rows, 'row')} passed, "
            f"{whole(overall.failed)} failed, {whole(overall.undecided)} undecided. "
            f"Pass rate {numbers.with_interval(overall.pass_rate, percent, name=interval)}."
        )

    @property
    def notes(self) -> list[str]:
        return [*provenance(self.record), *self.method_notes]

    @property
    def method_notes(self) -> list[str]:
        """The notes on the figures themselves, for a page that gives the provenance elsewhere."""
        notes = []
        if any(stats.unscored for stats in self.stats.values()):
            notes.append("A range takes the unscored rows at their worst and at their best.")
        if has_intervals(self.record):
            notes += cluster_note(self.clusters, kinds=self.kinds)
        if self.record.coverage.stopping:
            notes.append(ANYTIME_VALID)
        shown = self.shown_groups(self._most_table_groups)
        if self.groups is not None and len(shown) < len(self.groups):
            notes.append(
                f"The table shows the {whole(len(shown))} {self.shown_first} of "
                f"{count(len(self.groups), 'group')}; " + Remedy.SEE_ALL_ROWS() + "."
            )
        return notes

    @property
    def _most_table_groups(self) -> int:
        return max(MOST_TABLE_ROWS // len(self._grouped_evals), 1)

    @property
    def _grouped_evals(self) -> list[str]:
        """The evals listed under each group: all, or just the composite if they are too many."""
        fits = self.groups is None or len(self.groups) * len(self.stats) <= MOST_TABLE_ROWS
        return list(self.stats) if fits or self.overall is None else [self.overall.name]

    @property
    def tables(self) -> list[TextTable]:
        return [stats_table(self.record, self._table)]

    @property
    def _table(self) -> TextTable:
        if self.groups is None:
            rows = [[name, *stats_cells(stats)] for name, stats in self.stats.items()]
            return TextTable("", ("Eval", *STATS_HEADER), rows)
        rows = [
            [self.groups.label(group), name, *stats_cells(self.by_group[name].at(group))]
            for group in self.shown_groups(self._most_table_groups)
            for name in self._grouped_evals
        ]
        return TextTable("", (self.groups.title, "Eval", *STATS_HEADER), rows, text_columns=2)

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import summary_plots

        if self.groups is None:
            return summary_plots.draw_overview(self, self.sentence, theme, width)
        return summary_plots.draw_breakdown(self, self.groups, theme, width)


def causes_table(record: Record, *, messages: bool = True) -> TextTable | None:
    causes = unscored_causes(record, messages=messages)
    if not causes:
        return None
    rows = [
        [cause.child, shortened(cause.message, 300), whole(cause.cells)]
        for cause in causes[:_MOST_CAUSES]
    ]
    if rest := causes[_MOST_CAUSES:]:
        others = f"{count(len(rest), 'other cause')}; " + Remedy.SEE_ALL_CAUSES()
        rows.append(["", others, whole(sum(cause.cells for cause in rest))])
    return TextTable("Why cells have no score", ("Child", "Cause", "Cells"), rows, text_columns=2)


class ResultView(View):
    """What a result shows when printed or displayed."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.summary = SummaryView(record) if len(record) else None

    @property
    def sentence(self) -> str:
        return self.summary.sentence if self.summary else f"{self.record.composite.name}: no rows."

    @property
    def notes(self) -> list[str]:
        record = self.record
        notes = [
            record.stopped and "The run stopped early: " + record.stopped,
            *member_failure_causes(record),
            *(self.summary.notes if self.summary else ()),
            reading_sentence(record, quoting=True),
            rule_sentence(record.composite),
            run_sentence(record),
        ]
        return [note for note in notes if note]

    @property
    def tables(self) -> list[TextTable]:
        if self.summary is None:
            return []
        more = failing_items_table(self.record), causes_table(self.record)
        return [*self.summary.tables, *filter(None, more)]

    def picture(self, theme: Theme = "light") -> Picture | None:
        return self.summary.picture(theme) if self.summary else None
