"""Bars for contributions, failures and counts of categories."""

import numpy as np
from matplotlib.axes import Axes

from composite_widget.analysis import selection
from composite_widget.report import numbers
from composite_widget.report.explore_views import ContributionsView, FailuresView, TallyView
from composite_widget.report.figures import panels as marks
from composite_widget.report.figures.chart import Chart
from composite_widget.report.view import Theme

# Mid tones, which show on light and dark alike.
_GROUP_COLOURS = ("#5b8fd9", "#e69f4a", "#4aab96", "#c77bb5", "#a5a53f", "#d9705b")


def _counts_panel(chart: Chart, title: str, names: list[str], counts: list[int]) -> Axes:
    most = max([1, *counts])
    axes = marks.named_panel(chart, title, names, list(map(numbers.whole, counts)), (0, most))
    ticks = marks.round_ticks(0, most, 4, integer=True)
    chart.scale(axes, "x", ticks, list(map(numbers.compact, ticks)))
    return axes


def draw_contributions(view: ContributionsView, theme: Theme, width: int) -> Chart:
    names = list(view.parts)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    palette = chart.palette
    parts = np.array([(p.earned, p.unknown, p.lost) for p in map(view.parts.__getitem__, names)])
    shares = parts.sum(axis=1)
    values = [
        f"{numbers.short_score(earned)} of {numbers.short_score(share)}"
        for earned, share in zip(parts[:, 0], shares, strict=True)
    ]
    most = max(shares.max(), 0.01)
    axes = marks.named_panel(chart, "Part of the mean score", names, values, (0, most))
    ticks = marks.round_ticks(0, most, 4)
    chart.scale(axes, "x", ticks, list(map(numbers.tick, ticks)))
    colours = {"earned": palette.passed, "unscored": palette.undecided, "lost": palette.failed}
    edges = marks.stack(axes, list(zip(parts.T, colours.values(), strict=True)))
    for line, name in enumerate(names):
        for part, verdict in enumerate(selection.VERDICTS):
            rows = getattr(view.record.child_outcomes[name], verdict).sum()
            across = edges[part, line], edges[part + 1, line]
            marks.mark_line(chart, axes, line, selection.with_verdict(verdict, name), rows, across)
    if not parts[:, 1].any():
        del colours["unscored"]
    marks.legend(chart, colours, marks.first_of(len(view.parts), "children"))
    return chart


def draw_failures(view: FailuresView, theme: Theme, width: int) -> Chart:
    names = list(view.failing)[: marks.MOST_LINES]
    chart = marks.lines_chart(theme, width, len(names), view.sentence)
    failing = [view.failing[name] for name in names]
    title = f"Fails among {numbers.count(view.failed, 'failed row')}"
    axes = _counts_panel(chart, title, names, failing)
    alone = np.array([view.alone[name] for name in names])
    parts = (alone, np.array(failing) - alone)
    colours = {"alone": chart.palette.failed, "with other children": chart.palette.score}
    edges = marks.stack(axes, list(zip(parts, colours.values(), strict=True)))
    for line, name in enumerate(names):
        for part, rows in enumerate(parts):
            across = edges[part, line], edges[part + 1, line]
            chosen = view.selection(name, alone=part == 0)
            marks.mark_line(chart, axes, line, chosen, rows[line], across)
    marks.legend(chart, colours, marks.first_of(len(view.failing), "children"))
    return chart


def draw_tally(view: TallyView, theme: Theme, width: int) -> Chart:
    tags, groups = view.tags[: marks.MOST_LINES], view.groups
    chart = marks.lines_chart(theme, width, len(tags), view.sentence)
    children = list(dict.fromkeys(tag.child for tag in tags))
    names = [f"{tag.child}: {tag.text}" if len(children) > 1 else tag.text for tag in tags]
    title = f"Rows by {view.noun}" + (f" of {children[0]}" if len(children) == 1 else "")
    axes = _counts_panel(chart, title, names, [tag.rows for tag in tags])
    note = marks.first_of(len(view.tags), view.of) if tags else view.sentence
    if groups is None or not tags:
        marks.bars(axes, 0, [tag.rows for tag in tags], chart.palette.score)
        for line, tag in enumerate(tags):
            marks.mark_line(chart, axes, line, tag.selection, tag.rows)
        marks.legend(chart, {}, note)
        return chart

    counts = np.array([tag.by_group for tag in tags])
    most = min(len(_GROUP_COLOURS), chart.width // 140)
    shown = sorted(np.argsort(-counts.sum(axis=0), kind="stable")[:most].tolist())
    members = {groups.label(group): [group] for group in shown}
    colours = list(_GROUP_COLOURS[: len(members)])
    if others := sorted(set(range(len(groups))) - set(shown)):
        members["(others)"] = others
        colours.append(chart.palette.undecided)
    parts = [counts[:, own].sum(axis=1) for own in members.values()]
    edges = marks.stack(axes, list(zip(parts, colours, strict=False)))
    for part, (label, own) in enumerate(members.items()):
        in_group = selection.with_code(f"{groups.title}: {label}", groups.codes, own)
        for line, tag in enumerate(tags):
            across = edges[part, line], edges[part + 1, line]
            marks.mark_line(chart, axes, line, tag.selection & in_group, parts[part][line], across)
    labels = (numbers.shortened(label, 16) for label in members)
    marks.legend(chart, dict(zip(labels, colours, strict=False)), note)
    return chart
