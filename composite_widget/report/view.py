"""What every analysis shows: a sentence, notes, tables and a figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from composite_widget.report import numbers, rendering

if TYPE_CHECKING:
    from composite_widget.report.figures.chart import Chart

Theme = Literal["light", "dark"]

WIDTH = 900
MOST_TABLE_ROWS = 60


@dataclass(frozen=True)
class TextTable:
    """Cells are text, ready to show. The first `text_columns` hold words, the rest numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def without(self, heading: str) -> "TextTable":
        kept = [at for at, text in enumerate(self.header) if text != heading]
        header, *rows = ([line[at] for at in kept] for line in (self.header, *self.rows))
        return replace(self, header=header, rows=rows)

    def as_text(self) -> str:
        lines = [[numbers.shortened(c, 200) for c in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        aligned = (
            "  ".join(
                cell.ljust(width) if position < self.text_columns else cell.rjust(width)
                for position, (cell, width) in enumerate(zip(line, widths, strict=True))
            ).rstrip()
            for line in lines
        )
        return "\n".join(filter(None, (self.title, *aligned)))

    def as_html(self) -> str:
        return rendering.table(self.title, self.header, self.rows, self.text_columns)


class View:
    title = ""  # Its heading in a report.

    @property
    def sentence(self) -> str:
        """The conclusion."""
        raise NotImplementedError

    @property
    def notes(self) -> list[str]:
        """Further sentences: what qualifies the conclusion, and how it was reached."""
        return []

    @property
    def tables(self) -> list[TextTable]:
        return []

    def plot(self, *, theme: Theme = "light", width: int = WIDTH) -> "Chart":
        """A matplotlib Figure, `width` pixels wide."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.as_text()

    def as_text(self, said: Sequence[str] = ()) -> str:
        """Without the notes that were already `said`."""
        words = "\n".join([self.sentence, *(note for note in self.notes if note not in said)])
        return "\n\n".join([words, *(table.as_text() for table in self.tables)])

    @property
    def has_figure(self) -> bool:
        """Whether `plot` has anything to show."""
        return True

    def figure_html(self) -> str:
        if not self.has_figure:
            return ""
        chart = self.plot()
        return rendering.image(chart.png(), chart.description, chart.width)

    def _repr_html_(self) -> str:
        return rendering.block(
            rendering.paragraph(self.sentence, strong=True),
            *map(rendering.paragraph, self.notes),
            self.figure_html(),
            *(table.as_html() for table in self.tables),
        )
