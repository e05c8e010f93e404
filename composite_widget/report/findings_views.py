"""Findings as plain sentences, and the five functions side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from composite_widget.analysis.findings import NEAR, Functions, Kind, Observation, observe
from composite_widget.analysis.selection import Selection
from composite_widget.report import numbers
from composite_widget.report.configuration import FUNCTION_NAMES
from composite_widget.report.figures import Theme
from composite_widget.report.numbers import percent
from composite_widget.report.summary_views import STATS_HEADER, stats_cells, stats_table
from composite_widget.report.view import WIDTH, TextTable, View
from composite_widget.results.record import Record
from composite_widget.scoring.working import show_score
from composite_widget.text.phrases import count, listed, whole

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    children: tuple[str, ...]
    sentence: str
    selection: Selection | None

    def __repr__(self) -> str:
        return self.sentence


def _sentence(found: Observation, record: Record) -> str:
    names, rows = listed(found.children), count(found.rows, "row")
    match found.kind:
        case "not_applicable":
            return f"{names} applies to no row, so it counts for nothing. Check its condition."
        case "unscored":
            return f"{names} has no score on any row."
        case "constant":
            return (
                f"{names} gives all {rows} that it scored the same {show_score(found.figure)}, "
                "so it tells none of them apart."
            )
        case "duplicate":
            at_least = "at least " if len(found.children) > 2 and found.figure < 0.999 else ""
            return (
                f"{names} duplicate each other (correlation {at_least}"
                f"{numbers.coefficient(found.figure)} on {rows}), so one of them may be enough."
            )
        case "powerless":
            return (
                f"{names} never changes a verdict: each row gets the same one whether it scores "
                "0 or 1."
            )
        case "redundant":
            return f"{names} never changes a verdict here: all {rows} get the same one without it."
        case "near_threshold":
            assert record.outcome
            share = percent(found.rows / record.outcome.applies.sum())
            return (
                f"{rows} ({share}) scored within {NEAR:g} of the "
                f"threshold {record.composite.threshold:g}, so a small change can flip them."
            )


class FindingsView(View):
    """Possible faults in a composite, seen in its scores. It is a sequence of `Finding`s."""

    title = "Findings"

    def __init__(self, record: Record) -> None:
        self.record = record
        self.items = [
            Finding(found.kind, found.children, _sentence(found, record), found.selection)
            for found in observe(record)
        ]

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, position: int) -> Finding:
        return self.items[position]

    @property
    def sentence(self) -> str:
        name, rows = self.record.composite.name, count(len(self.record), "row")
        if not self.items:
            return f"Nothing to question about {name} on {rows}."
        return f"{count(len(self.items), 'finding')} about {name} on {rows}."

    @property
    def notes(self) -> list[str]:
        return [finding.sentence for finding in self.items]

    @property
    def has_figure(self) -> bool:
        return len(self.record.children) > 1

    def to_frame(self) -> pd.DataFrame:
        rows = [(finding.kind, finding.children, finding.sentence) for finding in self.items]
        return pd.DataFrame(rows, columns=["kind", "children", "sentence"])

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        """How closely each pair of children agrees."""
        from composite_widget.report.figures import explore_plots

        return explore_plots.draw_correlations(self.record, theme, width)


class FunctionsView(Functions, View):
    title = "The five functions"

    @property
    def sentence(self) -> str:
        rated = [function for function, stats in self.stats.items() if stats.rows]
        if not rated:
            return "No child applies to any row."
        ranked = sorted(rated, key=lambda function: self.stats[function].pass_rate.worst)
        lowest, highest = (
            numbers.value(self.stats[function].pass_rate, percent)
            for function in (ranked[0], ranked[-1])
        )
        start = f"At threshold {self.record.composite.threshold:g} the pass rate"
        if lowest == highest:
            return f"{start} is {lowest} under every function."
        return (
            f"{start} runs from {lowest} under {FUNCTION_NAMES[ranked[0]]} "
            f"to {highest} under {FUNCTION_NAMES[ranked[-1]]}."
        )

    @property
    def labels(self) -> list[str]:
        current = self.record.composite.aggregation
        return [FUNCTION_NAMES[f] + (" (current)" if f == current else "") for f in self.stats]

    @property
    def tables(self) -> list[TextTable]:
        rows = [
            [label, *stats_cells(stats), *([whole(self.changed[f])] if self.changed else [])]
            for label, (f, stats) in zip(self.labels, self.stats.items(), strict=True)
        ]
        changed = ["Verdicts changed"] if self.changed else []
        return [
            stats_table(self.record, TextTable("", ("Function", *STATS_HEADER, *changed), rows))
        ]

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import summary_plots

        return summary_plots.draw_functions(self, self.labels, self.sentence, theme, width)
