"""Grids of colour: the rows × children heat map, and correlations between children."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from composite_widget.analysis import selection
from composite_widget.analysis.findings import child_correlations
from composite_widget.analysis.summary import outcomes
from composite_widget.report import numbers
from composite_widget.report.explore_views import HeatMapView
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import MARGIN, Chart
from composite_widget.report.figures.lettering import SMALL
from composite_widget.report.view import Theme
from composite_widget.results.record import Record

_WIDEST_CELL, _NARROWEST_WRITTEN_CELL = 70, 34
_MOST_WRITTEN = 15


def _fill(chart: Chart, axes: Axes, values: np.ndarray, low: float, colours: list[str]) -> None:
    shades = LinearSegmentedColormap.from_list("", colours)
    axes.pcolormesh(
        np.arange(values.shape[1] + 1),
        np.arange(values.shape[0] + 1) - 0.5,
        np.ma.masked_invalid(values),
        cmap=shades.with_extremes(bad=chart.palette.muted),
        vmin=low,
        vmax=1,
    )
    gaps = np.arange(1, len(values)) - 0.5
    axes.hlines(gaps, 0, values.shape[1], color=chart.palette.background, linewidth=2)


def draw_heat_map(view: HeatMapView, theme: Theme, width: int) -> Chart:
    evals = outcomes(view.record)
    names = list(evals)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    palette, strips = chart.palette, len(view.sizes)
    axes = marks.named_panel(chart, "Scores, lowest rows first", names, [], (0, strips))
    means = np.array([view.strip_means(evals[name].score) for name in names])
    _fill(chart, axes, means, 0, [palette.failed, palette.track, palette.passed])
    rows = len(view.record)
    ticks = marks.round_ticks(0, rows, 4, integer=True)
    chart.scale(axes, "x", [t * strips / rows for t in ticks], list(map(numbers.compact, ticks)))
    ends = np.cumsum(view.sizes)
    for strip, (size, end) in enumerate(zip(view.sizes, ends, strict=True)):
        ranks = numbers.span(end - size + 1, end, numbers.whole)
        chosen = selection.with_code(f"Ranked {ranks} from the lowest", view.strip_of_row, strip)
        chart.mark(axes, (strip, strip + 1), axes.get_ylim(), chosen, size)
    colours = {"0": palette.failed, "0.5": palette.track, "1": palette.passed}
    if np.isnan(means).any():
        colours["no score"] = palette.muted
    marks.legend(chart, colours, marks.first_of(len(evals), "evals"), *view.notes)
    return chart


def draw_correlations(record: Record, theme: Theme, width: int) -> Chart:
    names = [f"{name} [{at}]" for at, name in enumerate(record.children, 1)][: marks.MOST_LINES]
    size, title = len(names), "Correlation between children"
    chart = marks.lines_chart(theme, width, size, f"{title}.")
    palette, left = chart.palette, marks.room_for_names(names, chart.width)
    cell = min((chart.width - left - MARGIN) / size, _WIDEST_CELL)
    axes = marks.lines_panel(chart, left, cell * size, size, title, (0, size))
    marks.name_lines(chart, axes, names)
    correlations = child_correlations(record)[0][:size, :size]
    _fill(chart, axes, correlations, -1, [palette.failed, palette.track, palette.score])
    numbered = range(0, size, 1 if cell > 18 else 5)
    chart.scale(axes, "x", [at + 0.5 for at in numbered], [str(at + 1) for at in numbered])
    axes.xaxis.grid(False)
    if cell >= _NARROWEST_WRITTEN_CELL and size <= _MOST_WRITTEN:
        centred = chart.lettering(fontsize=SMALL, ha="center", va="center")
        for line, at in zip(*np.tril_indices(size, -1), strict=True):
            if not np.isnan(value := correlations[line, at]):
                axes.text(at + 0.5, int(line), numbers.coefficient(value), **centred)
    colours = {"−1": palette.failed, "0": palette.track, "1": palette.score}
    if np.isnan(correlations).any():
        colours["does not vary"] = palette.muted
    marks.legend(chart, colours, marks.first_of(len(record.children), "children"))
    return chart
