"""Figures of agreement with labels, fitted weights and the corrected pass rate."""

import numpy as np

from composite_widget.analysis import selection
from composite_widget.analysis.agreement import Agreement
from composite_widget.analysis.correction import CorrectedPassRate
from composite_widget.analysis.explore import weight_shares
from composite_widget.analysis.fitting import Fit
from composite_widget.analysis.selection import Selection, Verdict
from composite_widget.report import numbers
from composite_widget.report.figures import Theme, panels
from composite_widget.report.figures.chart import Chart


def draw_agreement(agreement: Agreement, description: str, theme: Theme, width: int) -> Chart:
    names = list(agreement.coefficients)[: panels.MOST_LINES]
    chart = panels.lines_chart(theme, width, len(names), description)
    note = panels.first_of(len(agreement.coefficients), "evals")
    if agreement.verdicts:
        _draw_confusion(chart, agreement, names, note)
    else:
        found = [agreement.coefficients[name] for name in names]
        lengths = [value or 0.0 for value in found]
        span = (-1.0 if min(lengths) < 0 else 0.0, 1.0)
        values = list(map(numbers.coefficient, found))
        axes = panels.named_panel(chart, "Rank correlation with the ratings", names, values, span)
        ticks = panels.round_ticks(*span, 5)
        chart.scale(axes, "x", ticks, list(map(numbers.tick, ticks)))
        panels.bars(axes, 0, lengths, chart.palette.score)
        panels.legend(chart, {}, note)
    if names[0] not in agreement.record.children:
        chart.set_apart_first_line()
    return chart


def _draw_confusion(chart: Chart, agreement: Agreement, names: list[str], note: str) -> None:
    palette = chart.palette
    # Each part's count, its legend and colour, and the verdict and label of its rows.
    parts: list[tuple[str, str, str, Verdict, int | None]] = [
        ("true_passes", "true pass", palette.passed, "passed", 1),
        ("true_fails", "true fail", palette.score, "failed", 0),
        ("undecided", "undecided", palette.undecided, "undecided", None),
        ("false_fails", "false fail", palette.doubtful, "failed", 1),
        ("false_passes", "false pass", palette.failed, "passed", 0),
    ]
    counts = np.array([[getattr(agreement.verdicts[n], part[0]) for n in names] for part in parts])
    values = [f"kappa {numbers.coefficient(agreement.verdicts[name].kappa)}" for name in names]
    axes = panels.named_panel(
        chart, "Verdicts against labels", names, values, (0, agreement.labelled)
    )
    ticks = panels.round_ticks(0, agreement.labelled, 4, integer=True)
    chart.scale(axes, "x", ticks, list(map(numbers.compact, ticks)))
    edges = panels.stack(axes, [(rows, part[2]) for rows, part in zip(counts, parts, strict=True)])
    for at, (_, _, _, verdict, label) in enumerate(parts):
        labelled = _labelled(agreement.labels, label)
        for line, name in enumerate(names):
            rows = selection.with_verdict(
                verdict, name if name in agreement.record.children else None
            )
            across = edges[at, line], edges[at + 1, line]
            panels.mark_line(chart, axes, line, rows & labelled, counts[at, line], across)
    seen = zip(parts, map(np.any, counts), strict=True)
    panels.legend(chart, {part[1]: part[2] for part, present in seen if present}, note)


def _labelled(labels: np.ndarray, label: int | None) -> Selection:
    if label is None:
        return Selection("labelled", lambda _: ~np.isnan(labels))
    return Selection(f"labelled {'pass' if label else 'fail'}", lambda _: labels == label)


def draw_fit(fit: Fit, description: str, theme: Theme, width: int) -> Chart:
    names = list(fit.weights)[: panels.MOST_LINES]
    chart = panels.lines_chart(theme, width, len(names), description)
    was, now = (weight_shares(c)[: len(names)] for c in (fit.current, fit.composite))
    values = [
        " → ".join(map(numbers.short_percent, pair if fit.changed else pair[:1]))
        for pair in zip(was, now, strict=True)
    ]
    most = max(*was, *now, 0.01)
    axes = panels.named_panel(chart, "Share of the weight", names, values, (0, most))
    ticks = panels.round_ticks(0, most, 4)
    chart.scale(axes, "x", ticks, list(map(numbers.percent, ticks)))
    colours = {"current": chart.palette.undecided, "fitted": chart.palette.score}
    if fit.changed:
        lines = np.arange(len(names))
        panels.boxes(axes, (0, was), (lines - 0.36, lines - 0.02), colours["current"])
        panels.boxes(axes, (0, now), (lines + 0.02, lines + 0.36), colours["fitted"])
    else:
        colours = {"current, kept": chart.palette.score}
        panels.bars(axes, 0, was, chart.palette.score)
    panels.legend(chart, colours, panels.first_of(len(fit.weights), "children"))
    return chart


def draw_correction(
    corrected: CorrectedPassRate, description: str, theme: Theme, width: int
) -> Chart:
    rates = list(corrected.estimates.values())
    chart = panels.lines_chart(theme, width, len(rates), description)
    palette = chart.palette
    values = [numbers.value(rate, numbers.percent) for rate in rates]
    axes = panels.named_panel(
        chart, "Pass rate", list(map(str.capitalize, corrected.estimates)), values
    )
    chart.scale(axes, "x", (0, 0.5, 1), ("0", "50%", "100%"))
    panels.bars(axes, 0, [1] * len(rates), palette.track)
    panels.bars(axes, 0, [rate.best for rate in rates], palette.undecided)
    panels.bars(axes, 0, [r.worst for r in rates], [palette.score, palette.score, palette.passed])
    panels.whiskers(chart, axes, rates)
    panels.legend(chart, {}, "Whiskers are 95% intervals.")
    return chart
