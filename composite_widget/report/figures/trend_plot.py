"""The mean score and the pass rate of a composite and each child, over recorded runs."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from composite_widget.analysis.recorded_run import RecordedRun, RunChange
from composite_widget.analysis.summary import Stats
from composite_widget.evals import validation
from composite_widget.report import numbers
from composite_widget.report.figures import Theme, panels
from composite_widget.report.figures.chart import (
    ABOVE,
    BELOW,
    FOOT,
    MARGIN,
    NARROWEST,
    SMALL,
    Chart,
    fitted,
    text_width,
)

_MOST_RUNS, _MOST_CHILDREN = 100, 12
_TALL, _SHORT = 110, 64  # The first line of panels, and the others.
_LEFT, _RIGHT = 48, 30  # The latest run's name stands out to the right.
_WIDEST_NAME = 110
_PADDING = 0.03
_MEASURES = (("mean", "mean score", numbers.tick), ("pass_rate", "pass rate", numbers.percent))


class _Series(NamedTuple):
    title: str
    stats: list[Stats | None]  # For each run. None where it had no such child.
    breaks: list[bool]  # The runs at which its own measure changed.


def draw_trend(
    runs: Sequence[RecordedRun], changes: Sequence[RunChange], said: str, theme: Theme, width: int
) -> Chart:
    validation.positive_number(width, "width")
    total, runs, changes = len(runs), runs[-_MOST_RUNS:], changes[-_MOST_RUNS:]
    children = list(dict.fromkeys(name for run in reversed(runs) for name in run.children))
    series = [
        _Series(
            name,
            [run.children.get(name) for run in runs],
            [name in change.scorers or name not in change.alike for change in changes],
        )
        for name in children[:_MOST_CHILDREN]
    ]
    # The score of a lone child's composite only repeats the child's.
    if any(run.overall and run.overall.name not in run.children for run in runs):
        breaks = [bool(change.rule or change.scorers) for change in changes]
        series.insert(0, _Series("Overall", [run.overall for run in runs], breaks))

    heights = [_TALL] + [_SHORT] * (len(series) - 1)
    tops = np.cumsum([ABOVE, *(height + ABOVE + 16 for height in heights)])
    key = _wrapped(_key(runs, changes, total, len(children)), max(width, NARROWEST))
    chart = Chart(theme, width, tops[-2] + heights[-1] + BELOW + FOOT * (len(key) + 0.3), said)
    across = (chart.width - 2 * _LEFT - MARGIN - _RIGHT) / 2
    ticks, names = _named_ticks(runs, across)
    for line, top, height in zip(series, tops, heights, strict=False):
        for side, (measure, words, show) in enumerate(_MEASURES):
            left = _LEFT + side * (across + _LEFT + MARGIN)
            title = f"{fitted(line.title, across / 1.15 - 80)}: {words}"
            axes = chart.panel(left, top, across, height, title)
            levels = panels.round_ticks(*_draw_series(chart, axes, runs, line, measure), 3)
            chart.scale(axes, "y", levels, list(map(show, levels)))
            chart.scale(axes, "x", ticks, names)
            axes.xaxis.grid(False)
            _mark_changes(chart, axes, changes)
    lettering = chart.lettering(color=chart.palette.muted, fontsize=SMALL, va="center")
    for number, text in enumerate(reversed(key)):
        y = (13 + FOOT * number) / chart.height
        chart.text(MARGIN / chart.width, y, text, **lettering)
    return chart


def _draw_series(
    chart: Chart, axes: Axes, runs: Sequence[RecordedRun], line: _Series, measure: str
) -> tuple[float, float]:
    """Returns the range of the panel's y axis."""
    palette, x = chart.palette, np.arange(len(runs))
    ends = np.array([astuple(getattr(s, measure)) if s else (np.nan,) * 4 for s in line.stats])
    worst, best, low, high = ends.T
    known = ends[~np.isnan(ends)] if not np.isnan(ends).all() else np.array([0, 1])
    span = max(known.min() - _PADDING, 0), min(known.max() + _PADDING, 1)
    axes.set(xlim=(-0.5, len(runs) - 0.5), ylim=span)
    size = 6 if len(runs) <= 30 else 3
    axes.vlines(x, low, high, palette.score, linewidth=size / 2, clip_on=False)
    is_range = best - worst > 1e-9
    axes.vlines(x[is_range], worst[is_range], best[is_range], palette.muted, linewidth=size)
    value, is_whole = np.where(is_range, np.nan, worst), np.array([run.is_whole for run in runs])
    # A line joins only whole runs that were measured alike.
    for stretch in np.split(x, np.flatnonzero(line.breaks)):
        joined = stretch[is_whole[stretch]]
        axes.plot(joined, value[joined], color=palette.text, linewidth=1, clip_on=False)
    failed = np.array([run.passed is False for run in runs])
    edges = np.where(failed, palette.failed, palette.text)
    faces = np.where(is_whole, edges, palette.background)
    axes.scatter(x, value, size**2, list(faces), edgecolors=list(edges), zorder=3, clip_on=False)
    return span


def _mark_changes(chart: Chart, axes: Axes, changes: Sequence[RunChange]) -> None:
    for dashes, places in (
        ((4, 3), [at for at, change in enumerate(changes) if change.rule]),
        ((1, 2), [at for at, change in enumerate(changes) if change.scorers and not change.rule]),
    ):
        between, colour = np.array(places) - 0.5, chart.palette.muted
        axes.vlines(between, *axes.get_ylim(), colour, linestyles=(0, dashes), linewidth=1)


def _named_ticks(runs: Sequence[RecordedRun], width: float) -> tuple[list[int], list[str]]:
    """As many runs as there is room to name, counting back from the latest."""
    pitch = width / len(runs)
    wanted = min(max(text_width(run.name, SMALL) for run in runs), _WIDEST_NAME) + 8
    step = int(np.ceil(min(wanted, 70) / pitch))
    ticks = list(range(len(runs) - 1, -1, -step))[::-1]
    room = min(step * pitch - 8, _WIDEST_NAME, pitch + 2 * _RIGHT)
    return ticks, [fitted(runs[at].name, room, SMALL) for at in ticks]


def _key(
    runs: Sequence[RecordedRun], changes: Sequence[RunChange], total: int, children: int
) -> list[str]:
    """Sentences that explain the marks in use."""
    has_range = any(stats.unscored for run in runs for stats in run.children.values())
    stopped_early = any(run.coverage.stopping for run in runs)
    notes = [
        "Bars are 95% intervals" + ", anytime-valid if early-stopped" * stopped_early + ".",
        has_range and "Grey: unscored rows, from worst to best.",
        any(change.rule for change in changes) and "Dashed: the composite changed.",
        any(c.scorers and not c.rule for c in changes) and "Dotted: another model or revision.",
        any(run.passed is False for run in runs) and "Orange: did not pass its gates.",
        not all(run.is_whole for run in runs) and "Hollow: not a whole run.",
        total > len(runs) and f"The latest {len(runs)} of {total:,} runs.",
        children > _MOST_CHILDREN and f"The first {_MOST_CHILDREN} of {children} children.",
    ]
    return [note for note in notes if isinstance(note, str)]


def _wrapped(sentences: list[str], width: int) -> list[str]:
    lines = sentences[:1]
    for sentence in sentences[1:]:
        if text_width(lines[-1], SMALL) + text_width(f" {sentence}", SMALL) < width - 2 * MARGIN:
            lines[-1] += f" {sentence}"
        else:
            lines.append(sentence)
    return lines
