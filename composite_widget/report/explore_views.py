"""Contributions, failures, the heat map and counts of categories, in words and tables."""

from typing import TYPE_CHECKING

import numpy as np

from composite_widget.analysis.explore import Contributions, Failures, HeatMap, Tally
from composite_widget.analysis.grouping import Columns, Period
from composite_widget.report import numbers
from composite_widget.report.figures import Theme
from composite_widget.report.numbers import percent, score
from composite_widget.report.view import MOST_TABLE_ROWS, WIDTH, TextTable, View
from composite_widget.results.record import Record
from composite_widget.scoring.combine import TOLERANCE
from composite_widget.text.phrases import count, listed, shortened, whole
from composite_widget.text.remedies import Remedy

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart

_MOST_GROUPS = 10


class ContributionsView(Contributions, View):
    title = "What each child contributes"

    @property
    def sentence(self) -> str:
        if not self.rows:
            return "No child applies to any row."
        parts = self.parts
        earned = sum(part.earned for part in parts.values())
        unknown = sum(part.unknown for part in parts.values())
        if unknown >= 1 - TOLERANCE:
            return "No row has a score, so no child contributes anything yet."
        top = max(parts, key=lambda name: parts[name].earned)
        costliest = max(parts, key=lambda name: parts[name].lost)
        mean = f"Of the mean score of {numbers.span(earned, earned + unknown, score)}"
        loses = f"{costliest} loses the most ({score(parts[costliest].lost)})"
        if parts[top].earned <= TOLERANCE:
            return f"{mean}, no child earns anything, and {loses}."
        earns = f"{mean}, {top} earns the most ({score(parts[top].earned)})"
        if parts[costliest].lost <= TOLERANCE:
            return f"{earns}."
        return f"{earns}, and {loses.replace(top, 'also', 1) if top == costliest else loses}."

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.record.composite.aggregation in ("min", "max"):
            notes.append("Each row counts for the child that sets its score; ties share it.")
        if any(child.required for child in self.record.composite.children):
            notes.append("A row that a required child fails is lost to every child.")
        if any(child.not_applicable is not None for child in self.record.child_outcomes.values()):
            notes.append("Where a child does not apply, the others take its share.")
        return notes

    @property
    def tables(self) -> list[TextTable]:
        rows = [
            [name, *map(score, (p.earned, p.lost, p.unknown, p.earned + p.lost + p.unknown))]
            for name, p in self.parts.items()
        ]
        return [TextTable("", ("Child", "Earned", "Lost", "Unscored", "Out of"), rows)]

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import explore_plots

        return explore_plots.draw_contributions(self, self.sentence, theme, width)


class FailuresView(Failures, View):
    title = "Which children fail"

    @property
    def sentence(self) -> str:
        if not self.failed:
            return "No row failed."
        failed, top = count(self.failed, "failed row"), next(iter(self.failing))
        if not self.failing[top]:
            return f"No child fails its own threshold on the {failed}."
        alone = self.alone[top]
        company = f"and on {whole(alone)} no other child does" if alone else "never alone"
        return f"{top} fails on {whole(self.failing[top])} of the {failed}, {company}."

    @property
    def notes(self) -> list[str]:
        if self.record.outcome is None:
            return ["Side by side, a failed row is one that any child fails."]
        if self.unexplained:
            return [f"On {count(self.unexplained, 'failed row')} no child fails its own threshold."]
        return []

    @property
    def tables(self) -> list[TextTable]:
        if not self.failed:
            return []
        rows = [
            [name, whole(rows), percent(rows / self.failed), whole(self.alone[name])]
            for name, rows in self.failing.items()
        ]
        return [TextTable("", ("Child", "Failed rows it fails", "Share", "Fails alone"), rows)]

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import explore_plots

        return explore_plots.draw_failures(self, self.sentence, theme, width)


class HeatMapView(HeatMap, View):
    title = "Heat map"

    @property
    def sentence(self) -> str:
        rows = count(len(self.record), "row")
        return f"Each child's score on {rows}, from the lowest-scoring row to the highest."

    @property
    def notes(self) -> list[str]:
        if self.sizes.max() == 1:
            return []
        return [f"Each strip is the mean of up to {whole(self.sizes.max())} rows."]

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import explore_plots

        return explore_plots.draw_heat_map(self, self.notes, self.sentence, theme, width)


class TallyView(Tally, View):
    @property
    def noun(self) -> str:
        return "category" if self.of == "categories" else "choice"

    @property
    def sentence(self) -> str:
        if not any(tag.rows for tag in self.tags):
            return f"No child gave any row a {self.noun}."
        top = max(self.tags, key=lambda tag: tag.rows)
        return (
            f"The commonest {self.noun} is “{shortened(top.text, 80)}”, from {top.child}, "
            f"on {whole(top.rows)} of {count(self.rows_of[top.child], 'row')}."
        )

    @property
    def shown_groups(self) -> list[int]:
        """The positions of the groups that have the most tagged rows, in order."""
        if self.groups is None or not self.tags:
            return []
        totals = np.sum([tag.by_group for tag in self.tags], axis=0)
        return sorted(np.argsort(-totals, kind="stable")[:_MOST_GROUPS].tolist())

    @property
    def notes(self) -> list[str]:
        cut = []
        if len(self.tags) > MOST_TABLE_ROWS:
            cut.append(f"the first {MOST_TABLE_ROWS} of {whole(len(self.tags))} {self.of}")
        if self.tags and self.groups and len(self.groups) > _MOST_GROUPS:
            cut.append(f"the {_MOST_GROUPS} of {whole(len(self.groups))} groups that have most")
        return [f"Shown: {listed(cut)}; " + Remedy.SEE_ALL_ROWS() + "."] if cut else []

    @property
    def tables(self) -> list[TextTable]:
        if not self.tags:
            return []
        shown = self.shown_groups
        rows = [
            [tag.child, tag.text, whole(tag.rows), percent(tag.rows / self.rows_of[tag.child])]
            + [whole(tag.by_group[group]) for group in shown]
            for tag in self.tags[:MOST_TABLE_ROWS]
        ]
        groups = [self.groups.label(group) for group in shown] if self.groups else []
        header = ("Child", self.noun.capitalize(), "Rows", "Share of rows", *groups)
        return [TextTable(f"By {self.groups.title}" if self.groups else "", header, rows, 2)]

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        from composite_widget.report.figures import explore_plots

        return explore_plots.draw_tally(self, self.noun, self.sentence, theme, width)

    @property
    def has_figure(self) -> bool:
        return bool(self.tags)


class CategoriesView(TallyView):
    title = "Why rows fail"

    def __init__(
        self, record: Record, by: Columns | None = None, *, every: Period | None = None
    ) -> None:
        super().__init__(record, "categories", by, every)


class ChoicesView(TallyView):
    title = "Choices"

    def __init__(
        self, record: Record, by: Columns | None = None, *, every: Period | None = None
    ) -> None:
        super().__init__(record, "choices", by, every)
