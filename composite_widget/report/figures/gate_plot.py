"""Where each gate's pass rate can lie, against its minimum."""

from collections.abc import Sequence

import numpy as np

from composite_widget.analysis.gates import PassRateDecision, conclusion
from composite_widget.report import numbers
from composite_widget.report.figures import Theme, panels
from composite_widget.report.figures.chart import Chart
from composite_widget.report.provenance_text import rate_interval_name

_PADDING = 0.02
_THINNEST = 0.004  # Of the panel's width, so that an exact rate still shows.


def draw_gates(gates: Sequence[PassRateDecision], sentence: str, theme: Theme, width: int) -> Chart:
    shown, record = gates[: panels.MOST_LINES], gates[0].record
    chart = panels.lines_chart(theme, width, len(shown), sentence)
    palette = chart.palette
    colours = {"holds": palette.passed, "fails": palette.failed, "unknown": palette.undecided}
    low, high, minimum = np.array(
        [(gate.pass_rate.low, gate.pass_rate.high, gate.gate.minimum) for gate in shown]
    ).T
    # With the minimums first, the NaN of a gate over no rows is passed over.
    span = max(min(*minimum, *low) - _PADDING, 0), min(max(*minimum, *high) + _PADDING, 1)
    values = [numbers.rate_against(gate.pass_rate, gate.gate.minimum) for gate in shown]
    names = [gate.name for gate in shown]
    axes = panels.named_panel(chart, "Pass rate of all the rows", names, values, span)
    ticks = panels.round_ticks(*span, max(chart.width // 130, 2))
    chart.scale(axes, "x", ticks, list(map(numbers.percent, ticks)))
    verdicts, edge = [conclusion([gate]) for gate in shown], _THINNEST * (span[1] - span[0]) / 2
    panels.bars(axes, low - edge, high + edge, [colours[verdict] for verdict in verdicts])
    lines = np.arange(len(shown))
    axes.vlines(minimum, lines - 0.5, lines + 0.5, palette.text, linewidth=1.5, clip_on=False)
    panels.legend(
        chart,
        {verdict: colour for verdict, colour in colours.items() if verdict in verdicts},
        "A line marks the minimum.",
        f"Each bar is a {rate_interval_name(record)}." if record.coverage.stopping else "",
        panels.first_of(len(gates), "gates"),
    )
    return chart
