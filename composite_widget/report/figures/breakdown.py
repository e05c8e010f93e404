"""Mean and pass rate by group, or over time."""

from typing import Any

import numpy as np

from composite_widget.analysis import selection
from composite_widget.analysis.grouping import Groups
from composite_widget.analysis.selection import Selection, Verdict
from composite_widget.report import numbers
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import ABOVE, BELOW, FOOT, MARGIN, Chart
from composite_widget.report.figures.panels import MOST_LINES
from composite_widget.report.figures.summary_plots import draw_stats
from composite_widget.report.provenance_text import has_intervals
from composite_widget.report.summary_views import SummaryView
from composite_widget.report.view import Theme

_TREND_HEIGHT = 120
_MOST_PERIODS = 400
_MOST_TRENDS = 8


def draw(summary: SummaryView, groups: Groups, theme: Theme, width: int) -> Chart:
    """Of the combined score; side by side, of each child."""
    names = [summary.overall.name] if summary.overall else list(summary.stats)
    if groups.period and len(groups.keys.dropna()) > 1:
        return _over_time(summary, groups, names, theme, width)
    return _by_group(summary, groups, names[:MOST_LINES], theme, width)


def _in_group(groups: Groups, group: int) -> Selection:
    return selection.with_code(f"{groups.title}: {groups.label(group)}", groups.codes, group)


def _by_group(
    summary: SummaryView, groups: Groups, names: list[str], theme: Theme, width: int
) -> Chart:
    shown = summary.shown_groups(MOST_LINES // len(names))
    lines = [(group, name) for name in names for group in shown]
    stats = [summary.by_group[name].at(group) for group, name in lines]
    labels = [
        f"{name + ': ' if len(names) > 1 else ''}{groups.label(group)} ({numbers.whole(s.rows)})"
        for (group, name), s in zip(lines, stats, strict=True)
    ]

    def select(line: int, verdict: Verdict) -> Selection:
        group, name = lines[line]
        return _in_group(groups, group) & selection.with_verdict(
            verdict, None if summary.overall else name
        )

    note = ""
    if len(shown) < len(groups):
        note = f"The {len(shown)} {summary.shown_first} of {numbers.whole(len(groups))} groups."
    description = f"Mean score and pass rate by {groups.title}. {note}".strip()
    chart = marks.lines_chart(theme, width, len(lines), description)
    draw_stats(
        chart,
        labels,
        stats,
        select,
        lambda line: _in_group(groups, lines[line][0]),
        note,
        whiskers=has_intervals(summary.record),
    )
    return chart


def _over_time(
    summary: SummaryView, groups: Groups, names: list[str], theme: Theme, width: int
) -> Chart:
    dated = np.flatnonzero(groups.keys.notna())[-_MOST_PERIODS:]
    times = groups.keys[dated].to_numpy().astype("datetime64[s]").astype(float)
    half_step = np.diff(times).min() / 2
    panels = [(name, "pass_rate") for name in names[:_MOST_TRENDS]]
    if len(names) == 1:
        panels.append((names[0], "mean"))
    pitch, left = ABOVE + _TREND_HEIGHT + BELOW, 56
    description = f"Pass rate and mean score by {groups.title}."
    chart = Chart(theme, width, len(panels) * pitch + FOOT, description)
    palette, width = chart.palette, chart.width
    ticks = _spread_out(times, 150 / (width - left))

    for position, (name, measure) in enumerate(panels):
        is_rate = measure == "pass_rate"
        title = f"{'Pass rate' if is_rate else 'Mean score'} of {name} by {groups.title}"
        top, across = ABOVE + position * pitch, width - left - 3 * MARGIN
        axes = chart.panel(left, top, across, _TREND_HEIGHT, title)
        axes.set(xlim=(times[0] - half_step, times[-1] + half_step), ylim=(0, 1))
        chart.scale(axes, "y", (0, 0.5, 1), ("0", "50%", "100%") if is_rate else ("0", "0.5", "1"))
        chart.scale(axes, "x", times[ticks].tolist(), [groups.label(dated[at]) for at in ticks])
        stats = summary.by_group[name]
        worst, best, low, high = (ends[dated] for ends in getattr(stats, measure))
        if has_intervals(summary.record):
            axes.fill_between(times, low, high, color=palette.score, alpha=0.45, linewidth=0)
        style: dict[str, Any] = {"color": palette.text, "linewidth": 1.2, "clip_on": False}
        axes.plot(times, worst, marker="o" if len(times) <= 60 else "", markersize=3, **style)
        if (best > worst).any():
            axes.plot(times, best, linestyle=":", **style)
        for time, group in zip(times, dated.tolist(), strict=True):
            box = (time - half_step, time + half_step), (0, 1)
            chart.mark(axes, *box, _in_group(groups, group), stats.counts["rows"][group])

    left_out = len(summary.record) - summary.by_group[names[0]].counts["rows"][dated].sum()
    notes = [
        any(summary.stats[n].unscored for n in names) and "Solid: at worst. Dotted: at best.",
        left_out and f"Not shown: {numbers.count(left_out, 'earlier or undated row')}.",
        len(names) > _MOST_TRENDS and f"The first {_MOST_TRENDS} of {len(names)} children.",
    ]
    key = {"95% interval": palette.score} if has_intervals(summary.record) else {}
    marks.legend(chart, key, *(str(note) for note in notes if note))
    return chart


def _spread_out(times: np.ndarray, least_share: float) -> list[int]:
    """Positions far enough apart for their labels not to touch."""
    least_gap, kept = (times[-1] - times[0]) * least_share, [0]
    for position, time in enumerate(times):
        if time - times[kept[-1]] >= least_gap:
            kept.append(position)
    return kept
