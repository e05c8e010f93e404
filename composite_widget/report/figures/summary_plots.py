"""Each eval's mean and pass rate, above the distribution of the combined score."""

from collections.abc import Callable, Sequence

import numpy as np

from composite_widget.analysis import selection
from composite_widget.analysis.findings import outcome_under
from composite_widget.analysis.selection import BINS, VERDICTS, Selection, Verdict
from composite_widget.analysis.summary import Stats
from composite_widget.report import numbers
from composite_widget.report.configuration import FUNCTION_NAMES
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import ABOVE, BELOW, FOOT, LINE, MARGIN, Chart
from composite_widget.report.figures.lettering import SMALL
from composite_widget.report.findings_views import FunctionsView
from composite_widget.report.provenance_text import has_intervals
from composite_widget.report.summary_views import SummaryView
from composite_widget.report.view import Theme
from composite_widget.scoring.combine import Outcome

_HISTOGRAM_HEIGHT = 110
_ROOM_FOR_UNSCORED = 700


def draw(summary: SummaryView, theme: Theme, width: int) -> Chart:
    record, stats = summary.record, list(summary.stats.values())[: marks.MOST_LINES]
    bars_end = ABOVE + len(stats) * LINE
    histogram_top = bars_end + BELOW + ABOVE - 6
    bottom = histogram_top + _HISTOGRAM_HEIGHT if record.outcome else bars_end
    description = f"Mean score and pass rate of each eval. {summary.sentence}"
    chart = Chart(theme, width, bottom + BELOW + FOOT, description)

    def select(line: int, verdict: Verdict) -> Selection:
        name = stats[line].name
        return selection.with_verdict(verdict, name if name in record.children else None)

    note = marks.first_of(len(summary.stats), "evals")
    draw_stats(
        chart, [s.name for s in stats], stats, select, note=note, whiskers=has_intervals(record)
    )
    if record.outcome:
        if stats[0].name not in record.children:
            chart.set_apart_first_line()
        _draw_histogram(chart, record.outcome, record.composite.threshold, histogram_top)
    return chart


def draw_functions(view: FunctionsView, theme: Theme, width: int) -> Chart:
    chart = marks.lines_chart(theme, width, len(view.stats), view.sentence)

    def select(line: int, verdict: Verdict) -> Selection:
        function = list(view.stats)[line]
        return Selection(
            f"{verdict.capitalize()} under {FUNCTION_NAMES[function]}",
            lambda record: getattr(outcome_under(record, function), verdict),
        )

    draw_stats(
        chart, view.labels, list(view.stats.values()), select, whiskers=has_intervals(view.record)
    )
    return chart


def draw_stats(
    chart: Chart,
    names: Sequence[str],
    stats: Sequence[Stats],
    select: Callable[[int, Verdict], Selection],
    select_line: Callable[[int], Selection] | None = None,
    note: str = "",
    *,
    whiskers: bool,
) -> None:
    """Two panels with a line for each of `stats`.

    A click on a mean selects the line's failures, unless `select_line` says otherwise.
    """
    palette = chart.palette
    means = [numbers.value(s.mean, numbers.short_score) for s in stats]
    rates = [numbers.value(s.pass_rate, numbers.short_percent) for s in stats]
    if chart.width >= _ROOM_FOR_UNSCORED:
        means = [
            f"{text} ({numbers.compact(s.unscored)} unscored)" if s.unscored else text
            for text, s in zip(means, stats, strict=True)
        ]
    left = marks.room_for_names(names, chart.width)
    gaps = marks.room_for_values(means), marks.room_for_values(rates)
    each = max((chart.width - left - sum(gaps)) / 2, 30)

    axes = marks.lines_panel(chart, left, each, len(stats), "Mean score")
    marks.name_lines(chart, axes, names)
    chart.scale(axes, "x", (0, 0.5, 1), ("0", "0.5", "1"))
    parts = np.diff([(0, s.mean.worst, s.mean.best, 1) for s in stats]).T
    marks.stack(
        axes, list(zip(parts, (palette.score, palette.undecided, palette.track), strict=True))
    )
    marks.whiskers(chart, axes, [s.mean for s in stats if whiskers])
    marks.values_beside(chart, axes, means)
    for line, s in enumerate(stats):
        rows = (select_line(line), s.rows) if select_line else (select(line, "failed"), s.failed)
        marks.mark_line(chart, axes, line, *rows)

    axes = marks.lines_panel(chart, left + each + gaps[0], each, len(stats), "Pass rate")
    chart.scale(axes, "x", (0, 0.5, 1), ("0", "50%" if each > 90 else "", "100%"))
    edges = marks.stack(
        axes, [([getattr(s, v) / s.rows for s in stats], getattr(palette, v)) for v in VERDICTS]
    )
    for part, verdict in enumerate(VERDICTS):
        for line, s in enumerate(stats):
            across = edges[part, line], edges[part + 1, line]
            marks.mark_line(chart, axes, line, select(line, verdict), getattr(s, verdict), across)
    marks.whiskers(chart, axes, [s.pass_rate for s in stats if whiskers])
    marks.values_beside(chart, axes, rates)

    colours = {"passed": palette.passed, "failed": palette.failed}
    if any(s.unscored for s in stats):
        colours["undecided or unscored"] = palette.undecided
    marks.legend(chart, colours, note, "Whiskers are 95% intervals." * whiskers)


def _draw_histogram(chart: Chart, outcome: Outcome, threshold: float, top: float) -> None:
    palette, bins = chart.palette, selection.score_bins(outcome)
    kinds = bins * 3 + outcome.passed + outcome.undecided * np.uint8(2)
    counts = np.bincount(kinds, minlength=3 * (BINS + 1)).reshape(-1, 3)
    totals = counts.sum(axis=1)
    starts = np.append(np.arange(BINS), BINS + 2) / BINS
    ticks, labels = [0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"]
    if totals[BINS]:
        ticks.append(starts[BINS] + 0.5 / BINS)
        labels.append("no score" if chart.width >= _ROOM_FOR_UNSCORED else "none")

    left = max(marks.left_of(chart, chart.axes[0]), 48)
    width = chart.width - left - 2 * MARGIN
    axes = chart.panel(left, top, width, _HISTOGRAM_HEIGHT, "Rows by score")
    ceiling = totals.max() * 1.18
    axes.set(xlim=(0, starts[BINS] + 1 / BINS if totals[BINS] else 1), ylim=(0, ceiling))
    chart.scale(axes, "x", ticks, labels)
    axes.xaxis.grid(False)
    levels = marks.round_ticks(0, totals.max(), 3, integer=True)
    chart.scale(axes, "y", levels, [numbers.compact(level) for level in levels])

    base = np.zeros(BINS + 1)
    across = (starts + 0.04 / BINS, starts + 0.96 / BINS)
    for kind, colour in enumerate((palette.failed, palette.passed, palette.undecided)):
        marks.boxes(axes, across, (base, base + counts[:, kind]), colour)
        base = base + counts[:, kind]
    for number, start in enumerate(starts):
        box = (start, start + 1 / BINS), (0, ceiling)
        chart.mark(axes, *box, selection.in_bin(number), totals[number])

    axes.axvline(threshold, color=palette.text, linewidth=1, linestyle=(0, (4, 3)), clip_on=False)
    side = "left" if threshold < 0.6 else "right"
    lettering = chart.lettering(fontsize=SMALL, ha=side, va="top")
    axes.text(threshold, ceiling, f"  passes at {threshold:g}  ", **lettering)
