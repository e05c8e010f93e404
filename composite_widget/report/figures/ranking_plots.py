"""A ranking as each one's gap to the first, and pass^k and pass@k for each k."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from composite_widget.analysis.intervals import Estimate
from composite_widget.analysis.ranking import Ranking
from composite_widget.analysis.reliability import Reliability
from composite_widget.analysis.selection import Selection
from composite_widget.analysis.standings import Candidate, Pair
from composite_widget.report import numbers
from composite_widget.report.figures import Theme, panels
from composite_widget.report.figures.chart import MARGIN, Chart, text_width
from composite_widget.report.provenance_text import has_intervals
from composite_widget.scoring.arrays import Positions
from composite_widget.text.phrases import shortened, whole

_NOTHING = Estimate(*[np.nan] * 4)
_LEAST_PANEL = 120
_USUAL_KS = (1, 2, 3, 4, 5, 8, 10, 20, 50)


class _Line(NamedTuple):
    name: str
    text: str = ""
    candidate: Candidate | None = None  # None on a slice's heading.
    pair: Pair | None = None
    ranks: str = ""
    where: str = ""  # Its slice.


def _ranking_lines(ranking: Ranking) -> list[_Line]:
    lines = []
    for group, standings in ranking.standings.items():
        where = ""
        if ranking.groups is not None:
            lines.append(_Line(ranking.groups.label(group)))
            where = f" in {lines[-1].name}"
        for at, each in enumerate(standings.candidates):
            pair, is_placed = standings.behind_first.get(each.name), at < len(standings.order)
            text = "not placed" if not is_placed else "no shared task" if at else "first"
            lines.append(
                _Line(
                    f"{standings.ranks[each.name]}. {each.name}" if is_placed else str(each.name),
                    numbers.value(pair.difference, numbers.change) if pair else text,
                    each,
                    pair,
                    numbers.span(*standings.possible_ranks(each.name), whole),
                    where,
                )
            )
    return lines


def draw_ranking(
    ranking: Ranking,
    expenses: Callable[[Candidate], list[str]],
    description: str,
    theme: Theme,
    width: int,
) -> Chart:
    every_line = _ranking_lines(ranking)
    lines = every_line[: panels.MOST_LINES]
    chart = panels.lines_chart(theme, width, len(lines), description)
    palette, names = chart.palette, [line.name for line in lines]
    titles = ["Could rank", "Own mean", *map(str, ranking.expenses), "Tasks"]
    cells = [
        [line.ranks, numbers.value(each.mean, numbers.score), *expenses(each), whole(each.tasks)]
        if (each := line.candidate)
        else [""] * len(titles)
        for line in lines
    ]
    left, values = panels.room_for_names(names, chart.width), [line.text for line in lines]
    room = chart.width - left - panels.room_for_values(values)
    beside = []
    for title, texts in zip(titles, zip(*cells, strict=True), strict=True):
        needs = MARGIN + 4 + max(1.2 * text_width(title), *map(text_width, texts))
        if room - needs >= _LEAST_PANEL:
            beside.append((title, texts, needs))
            room -= needs

    gaps = [line.pair.difference if line.pair else _NOTHING for line in lines]
    ends = [end for gap in gaps if not gap.is_empty for end in (gap.low, gap.high)]
    span = 1.05 * min([-0.02, *ends]), 1.05 * max([0.02, *ends])
    axes = panels.lines_panel(chart, left, room, len(lines), "Gap to the first", span)
    ticks = panels.round_ticks(*span, 5 if room > 240 else 3)
    chart.scale(axes, "x", ticks, list(map(numbers.tick, ticks)))
    holds = [line.pair is not None and line.pair.better is not None for line in lines]
    worst, best = np.nan_to_num([(gap.worst, gap.best) for gap in gaps]).T
    colours = [palette.failed if held else palette.undecided for held in holds]
    panels.bars(axes, np.minimum(worst, 0), np.maximum(best, 0), colours)
    axes.axvline(0, color=palette.muted, linewidth=1)
    panels.whiskers(chart, axes, gaps)
    panels.name_lines(chart, axes, names)
    panels.values_beside(chart, axes, values)
    for at, (line, label) in enumerate(zip(lines, axes.get_yticklabels(), strict=True)):
        if line.candidate is None:
            label.set_fontweight("bold")
        else:
            rows = line.candidate.rows
            chosen = _rows(f"{ranking.column} = {line.candidate.name}{line.where}", rows)
            panels.mark_line(chart, axes, at, chosen, len(rows))

    x = left + room + panels.room_for_values(values)
    for title, texts, needs in beside:
        column = panels.lines_panel(chart, x, needs, len(lines), title)
        for at, text in enumerate(texts):
            column.text(0, at, text, va="center", **chart.lettering())
        x += needs
    panels.legend(
        chart,
        {"holds": palette.failed, "may be chance": palette.undecided},
        panels.first_of(len(every_line), "lines"),
        "In mean score, on shared tasks.",
        "Whiskers are 95% intervals for one pair.",
    )
    return chart


def _rows(label: str, rows: Positions) -> Selection:
    return Selection(shortened(label, 80), lambda record: np.isin(np.arange(len(record)), rows))


def draw_reliability(reliability: Reliability, description: str, theme: Theme, width: int) -> Chart:
    groups = reliability.groups
    every_line = [
        (f"{groups.label(group)}, k = {point.k}" if groups else f"k = {point.k}", point)
        for group, curve in reliability.curves.items()
        for point in curve
        if len(curve) <= 10 or point.k in (*_USUAL_KS, len(curve))
    ]
    names, points = zip(*every_line[: panels.MOST_LINES], strict=True)
    chart = panels.lines_chart(theme, width, len(names), description)
    palette, intervals = chart.palette, has_intervals(reliability.record)
    measures = {
        "All pass (pass^k)": [point.all_pass for point in points],
        "Any passes (pass@k)": [point.any_pass for point in points],
    }
    values = [[numbers.value(e, numbers.short_percent) for e in each] for each in measures.values()]
    x = panels.room_for_names(names, chart.width)
    each = max((chart.width - x - sum(map(panels.room_for_values, values))) / 2, 30)
    for (title, rates), texts in zip(measures.items(), values, strict=True):
        axes = panels.lines_panel(chart, x, each, len(names), title)
        ticks = [0, 0.5, 1] if each > 120 else [0, 1]
        chart.scale(axes, "x", ticks, list(map(numbers.short_percent, ticks)))
        worst, best = np.array([(rate.worst, rate.best) for rate in rates]).T
        panels.stack(axes, [(worst, palette.passed), (best - worst, palette.undecided)])
        if intervals:
            panels.whiskers(chart, axes, rates)
        panels.values_beside(chart, axes, texts)
        x += each + panels.room_for_values(texts)
    panels.name_lines(chart, chart.axes[0], names)
    has_unknown = any(rate.value is None for rates in measures.values() for rate in rates)
    panels.legend(
        chart,
        {"passes": palette.passed} | ({"unknown": palette.undecided} if has_unknown else {}),
        panels.first_of(len(every_line), "lines"),
        "Whiskers are 95% intervals." * intervals,
    )
    return chart
