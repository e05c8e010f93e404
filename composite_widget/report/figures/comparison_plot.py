"""Each eval's difference between two runs, with its interval."""

from composite_widget.report import numbers
from composite_widget.report.comparison_view import ComparisonView
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import Chart
from composite_widget.report.view import Theme


def draw(view: ComparisonView, theme: Theme, width: int) -> Chart:
    names = list(view.means)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    palette = chart.palette
    panels = [
        ("Change in mean score", view.means, numbers.change, 1),
        ("Change in pass rate, points", view.pass_rates, numbers.points, 100),
    ][: 2 if chart.width >= 760 else 1]
    values = [
        [numbers.value(changes[name].difference, show) for name in names]
        for _, changes, show, _ in panels
    ]
    x = marks.room_for_names(names, chart.width)
    each = (chart.width - x - sum(map(marks.room_for_values, values))) / len(panels)
    colours = {1: palette.passed, -1: palette.failed, 0: palette.undecided}

    for (title, changes, _, unit), texts in zip(panels, values, strict=True):
        gaps = [changes[name].difference for name in names]
        reach = 1.05 * max(max(-gap.low, gap.high) for gap in gaps)
        axes = marks.lines_panel(chart, x, each, len(names), title, (-reach, reach))
        ticks = marks.round_ticks(-reach, reach, 5 if each > 240 else 3)
        chart.scale(axes, "x", ticks, [numbers.tick(tick * unit) for tick in ticks])
        starts, ends = [min(g.worst, 0) for g in gaps], [max(g.best, 0) for g in gaps]
        directions = [changes[name].direction * view.is_comparable(name) for name in names]
        marks.bars(axes, starts, ends, [colours[direction] for direction in directions])
        axes.axvline(0, color=palette.muted, linewidth=1)
        marks.whiskers(chart, axes, gaps)
        marks.values_beside(chart, axes, texts)
        x += each + marks.room_for_values(texts)

    marks.name_lines(chart, chart.axes[0], names)
    if view.has_overall:
        chart.set_apart_first_line()
        improved, regressed = view.flips
        axes = chart.axes[-1]
        low, high = axes.get_xlim()
        marks.mark_line(chart, axes, 0, view.regressed, regressed.sum(), (low, 0))
        marks.mark_line(chart, axes, 0, view.improved, improved.sum(), (0, high))
    before, after = (
        numbers.shortened(name, 18 if chart.width >= 760 else 10) for name in view.names
    )
    key = {
        f"{after} higher": colours[1],
        f"{before} higher": colours[-1],
        "not detectable" + ", or another rule" * bool(view.differences): colours[0],
    }
    marks.legend(
        chart, key, marks.first_of(len(view.means), "evals"), "Whiskers are 95% intervals."
    )
    return chart
