"""The report's table of rows. It reads without a script, which only sorts and filters it."""

from collections.abc import Hashable, Iterable, Iterator
from html import escape
from numbers import Integral

import numpy as np
import pandas as pd

from composite_widget.analysis.grouping import (
    Columns,
    cell_text,
    column,
    column_names,
    identifier_columns,
)
from composite_widget.analysis.selection import VERDICTS, Verdict
from composite_widget.analysis.summary import is_single
from composite_widget.report import rendering as markup
from composite_widget.report.numbers import count, whole
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Positions
from composite_widget.scoring.combine import Outcome
from composite_widget.scoring.working import show_range
from composite_widget.values.cell_text import as_text
from composite_widget.values.objects import is_null

DEFAULT_ROWS = 1000
MOST_ROWS = 20_000
MOST_CHARACTERS = 20_000  # In one cell; fewer where the cells would pass the total.
_TOTAL_CHARACTERS = 30_000_000
_PREVIEW = 120


def most_rows(rows: object) -> int:
    if isinstance(rows, bool | np.bool_):
        return DEFAULT_ROWS if rows else 0
    if not isinstance(rows, Integral) or int(rows) < 0:
        raise ValueError(f"rows is True, False or the most rows to list, not {rows!r}.")
    return min(int(rows), MOST_ROWS)


def rows_html(
    record: Record,
    most: int,
    columns: Columns | None,
    also: list[Hashable],
    row_numbers: Positions | None = None,
) -> str:
    """Unless `columns` says otherwise: identifiers, `also`, and what the children read."""
    if not most:
        return markup.paragraph("The rows are left out of this report.")
    total, positions = len(record), _worst_first(record)[:most]
    names = column_names(columns)
    if columns is None:
        scored = {c.eval.name for c in record.composite.children if c.eval.kind == "column"}
        read = [name for name in record.input_columns if name not in scored]
        names = list(dict.fromkeys([*identifier_columns(record.frame), *also, *read]))
    shown = record.take(positions)
    limit = min(MOST_CHARACTERS, _TOTAL_CHARACTERS // (len(shown) * max(len(names), 1)))
    inputs = [_input_cells(shown, name, limit) for name in names]
    leading = [*_name_columns(record, positions, row_numbers), *_score_columns(shown)]
    headers = [*(header for header, _ in leading), *map(str, names)]
    lines = zip(_verdicts(shown), *(cells for _, cells in leading), *inputs, strict=True)
    body = "".join(f'<tr data-verdict="{line[0]}">{"".join(line[1:])}</tr>\n' for line in lines)
    head = "".join(f'<th scope="col"><button>{escape(text)}</button></th>' for text in headers)
    said = f"All {count(total, 'row')}, worst first."
    if len(shown) < total:
        said = (
            f"Only {whole(len(shown))} of the {whole(total)} rows are listed, worst first: failed, "
            "then undecided, then passed. The figures above cover every row."
        )
    options = "".join(f"<option>{verdict}</option>" for verdict in VERDICTS)
    return (
        f'{markup.paragraph(said)}<div id="controls" hidden>'
        '<label>Filter <input id="filter" type="search"></label><label>Verdict '
        f'<select id="verdict"><option value="">any</option>{options}</select></label>'
        '<span id="showing" role="status"></span></div>'
        '<div class="scroller" tabindex="0" role="region" aria-label="Table of rows">'
        f'<table id="rows"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
    )


def _name_columns(
    record: Record, positions: Positions, row_numbers: Positions | None
) -> Iterator[tuple[str, list[str]]]:
    """A row's number in the data, from 1, and its label where the index says more than that.

    Without `row_numbers`, a sample or a filter knows only its rows' labels.
    """

    def cells(texts: Iterable[object]) -> list[str]:
        return [
            f'<th scope="row" data-sort="{position}">{escape(str(text))}</th>'
            for position, text in zip(positions, texts, strict=True)
        ]

    index = record.frame.index
    if row_numbers is None and record.coverage.kind == "all":
        row_numbers = np.arange(len(record)) + 1
    if row_numbers is not None:
        yield "Row", cells(row_numbers[positions])
    if row_numbers is None or index.name is not None or not index.equals(pd.Index(row_numbers - 1)):
        yield str(index.name or "Index"), cells(index[positions].tolist())


def _deciding(record: Record) -> list[Outcome]:
    """Side by side, a row has failed if any child has, and passed if all have."""
    return [record.outcome] if record.outcome else list(record.child_outcomes.values())


def _standing(record: Record) -> Positions:
    """0 for failed, 1 for undecided and 2 for passed."""
    standing: Positions = np.min([2 * o.passed + o.undecided for o in _deciding(record)], axis=0)
    return standing


def _worst_first(record: Record) -> Positions:
    return np.lexsort((np.sum([o.low for o in _deciding(record)], axis=0), _standing(record)))


def _verdicts(record: Record) -> list[Verdict]:
    return [VERDICTS[2 - standing] for standing in _standing(record)]


def _score_columns(record: Record) -> Iterator[tuple[str, list[str]]]:
    if outcome := record.outcome:
        yield "Verdict", [f'<td><b class="{v}">{v}</b></td>' for v in _verdicts(record)]
        if not is_single(record):
            threshold = record.composite.threshold
            cells = [
                f'<td class="score" data-sort="{low}">{show_range(low, high, threshold)}</td>'
                for low, high in zip(outcome.low, outcome.high, strict=True)
            ]
            yield "Score", cells
    for child in record.composite.children:
        yield child.name, list(_child_cells(record, child.name, child.pass_mark))


def _child_cells(record: Record, name: str, threshold: float) -> Iterator[str]:
    cells, outcome = record.children[name].cells, record.child_outcomes[name]
    for row, cause in enumerate(cells.causes()):
        low, high = outcome.low[row], outcome.high[row]
        if (low, high) == (0, 1):
            order, head = -1.0, '<b class="undecided">no score</b>'
        else:  # A nested composite may have only bounds, and still a verdict.
            verdict = next(v for v in VERDICTS if getattr(outcome, v)[row])
            order, head = low, f'<b class="{verdict}">{show_range(low, high, threshold)}</b>'
        tags = " · ".join(filter(None, (cells.labels[row], cells.categories[row])))
        why = "\n".join(filter(None, (cause, cells.reasons[row])))
        yield f'<td data-sort="{order}">{head} {escape(tags)}{_text(why, MOST_CHARACTERS)}</td>'


def _input_cells(record: Record, name: Hashable, limit: int) -> list[str]:
    variables = {c: v for child in record.children.values() for v, c in child.columns.items()}
    variable = variables.get(str(name), str(name)).rpartition("/")[2]
    return [
        f"<td>{_text(_readable(cell, variable), limit)}</td>" for cell in column(record.frame, name)
    ]


def _readable(cell: object, variable: str) -> str:
    try:
        return "" if is_null(cell) else as_text(cell, variable)
    except ValueError:  # What a judge could not read is still worth seeing.
        return cell_text(cell)


def _text(text: str, limit: int) -> str:
    if len(text) <= 2 * _PREVIEW:
        return f'<div class="text">{escape(text)}</div>' if text else ""
    cut = f"\n[{count(len(text) - limit, 'more character')} not shown]" if len(text) > limit else ""
    return (
        f"<details><summary>{escape(text[:_PREVIEW])}…</summary>"
        f'<div class="text">{escape(text[:limit])}{cut}</div></details>'
    )
