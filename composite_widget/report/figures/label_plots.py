"""Figures of agreement with labels, fitted weights and the corrected pass rate."""

import numpy as np

from composite_widget.analysis import selection
from composite_widget.analysis.explore import weight_shares
from composite_widget.analysis.selection import Selection, Verdict
from composite_widget.report import numbers
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import Chart
from composite_widget.report.label_views import AgreementView, CorrectedView, FitView
from composite_widget.report.view import Theme


def draw_agreement(view: AgreementView, theme: Theme, width: int) -> Chart:
    names = list(view.coefficients)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    note = marks.first_of(len(view.coefficients), "evals")
    if view.verdicts:
        _draw_confusion(chart, view, names, note)
    else:
        found = [view.coefficients[name] for name in names]
        lengths = [value or 0.0 for value in found]
        span = (-1.0 if min(lengths) < 0 else 0.0, 1.0)
        values = list(map(numbers.coefficient, found))
        axes = marks.named_panel(chart, "Rank correlation with the ratings", names, values, span)
        ticks = marks.round_ticks(*span, 5)
        chart.scale(axes, "x", ticks, list(map(numbers.tick, ticks)))
        marks.bars(axes, 0, lengths, chart.palette.score)
        marks.legend(chart, {}, note)
    if names[0] not in view.record.children:
        chart.set_apart_first_line()
    return chart


def _draw_confusion(chart: Chart, view: AgreementView, names: list[str], note: str) -> None:
    palette = chart.palette
    # Each part's count, its legend and colour, and the verdict and label of its rows.
    parts: list[tuple[str, str, str, Verdict, int | None]] = [
        ("true_passes", "true pass", palette.passed, "passed", 1),
        ("true_fails", "true fail", palette.score, "failed", 0),
        ("undecided", "undecided", palette.undecided, "undecided", None),
        ("false_fails", "false fail", palette.doubtful, "failed", 1),
        ("false_passes", "false pass", palette.failed, "passed", 0),
    ]
    counts = np.array([[getattr(view.verdicts[n], part[0]) for n in names] for part in parts])
    values = [f"kappa {numbers.coefficient(view.verdicts[name].kappa)}" for name in names]
    axes = marks.named_panel(chart, "Verdicts against labels", names, values, (0, view.labelled))
    ticks = marks.round_ticks(0, view.labelled, 4, integer=True)
    chart.scale(axes, "x", ticks, list(map(numbers.compact, ticks)))
    edges = marks.stack(axes, [(rows, part[2]) for rows, part in zip(counts, parts, strict=True)])
    for at, (_, _, _, verdict, label) in enumerate(parts):
        labelled = _labelled(view.labels, label)
        for line, name in enumerate(names):
            rows = selection.with_verdict(verdict, name if name in view.record.children else None)
            across = edges[at, line], edges[at + 1, line]
            marks.mark_line(chart, axes, line, rows & labelled, counts[at, line], across)
    seen = zip(parts, map(np.any, counts), strict=True)
    marks.legend(chart, {part[1]: part[2] for part, present in seen if present}, note)


def _labelled(labels: np.ndarray, label: int | None) -> Selection:
    if label is None:
        return Selection("labelled", lambda _: ~np.isnan(labels))
    return Selection(f"labelled {'pass' if label else 'fail'}", lambda _: labels == label)


def draw_fit(view: FitView, theme: Theme, width: int) -> Chart:
    names = list(view.weights)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    was, now = (weight_shares(c)[: len(names)] for c in (view.current, view.composite))
    values = [
        " → ".join(map(numbers.short_percent, pair if view.changed else pair[:1]))
        for pair in zip(was, now, strict=True)
    ]
    most = max(*was, *now, 0.01)
    axes = marks.named_panel(chart, "Share of the weight", names, values, (0, most))
    ticks = marks.round_ticks(0, most, 4)
    chart.scale(axes, "x", ticks, list(map(numbers.percent, ticks)))
    colours = {"current": chart.palette.undecided, "fitted": chart.palette.score}
    if view.changed:
        lines = np.arange(len(names))
        marks.boxes(axes, (0, was), (lines - 0.36, lines - 0.02), colours["current"])
        marks.boxes(axes, (0, now), (lines + 0.02, lines + 0.36), colours["fitted"])
    else:
        colours = {"current, kept": chart.palette.score}
        marks.bars(axes, 0, was, chart.palette.score)
    marks.legend(chart, colours, marks.first_of(len(view.weights), "children"))
    return chart


def draw_correction(view: CorrectedView, theme: Theme, width: int) -> Chart:
    rates = list(view.estimates.values())
    chart = marks.lines_chart(theme, width, len(rates), view.sentence)
    palette = chart.palette
    values = [numbers.value(rate, numbers.percent) for rate in rates]
    axes = marks.named_panel(chart, "Pass rate", list(map(str.capitalize, view.estimates)), values)
    chart.scale(axes, "x", (0, 0.5, 1), ("0", "50%", "100%"))
    marks.bars(axes, 0, [1] * len(rates), palette.track)
    marks.bars(axes, 0, [rate.best for rate in rates], palette.undecided)
    marks.bars(axes, 0, [r.worst for r in rates], [palette.score, palette.score, palette.passed])
    marks.whiskers(chart, axes, rates)
    marks.legend(chart, {}, "Whiskers are 95% intervals.")
    return chart
