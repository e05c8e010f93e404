"""Rows under the header that are not cases: units above them, and totals below."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from composite_widget.sources.tables.header import ROWS_TO_INSPECT, Row, filled
from composite_widget.values.cell_number import readings

# Symbols, which are the same in every language.
_UNIT = re.compile(
    r"[(\[（]?(?:[mµμn]?s|sec|min|h|[kMG]B|[%$€£¥₹₽#]|USD|EUR|GBP|[01] ?(?:[-–]|\.\.) ?\d+)[)\]）]?"
)
_LABEL = re.compile(r"[^\d\s?？!]{1,25}(?: [^\d\s?？!]{1,25}){0,2}")
_BRACKETED = re.compile(r"\(.{2,}\)|（.+）")


def _is_number(cell: str) -> bool:
    return len(cell) < 40 and bool(readings(cell))


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    return [filled(column) for column in zip(*rows, strict=True)]


def _holds_numbers(cells: list[str]) -> bool:
    return bool(cells) and 2 * sum(map(_is_number, cells)) >= len(cells)


def words_over_numbers(body: Sequence[Row]) -> list[str]:
    """The first row's cells in the columns of numbers, unless one of them is a number too."""
    if len(body) < 2:
        return []
    columns = zip(body[0], _columns(body[1:ROWS_TO_INSPECT]), strict=True)
    cells = filled([cell for cell, below in columns if _holds_numbers(below)])
    return [] if any(map(_is_number, cells)) else cells


def starts_with_units(body: Sequence[Row]) -> bool:
    words = words_over_numbers(body)
    if not words or len(body[0]) < 2 or max(map(len, filled(body[0]))) > 25:
        return False
    others = [cell for cell in filled(body[0]) if cell not in words and any(map(str.isalnum, cell))]
    if not others and _texts_lacked(body[0], body[1:]) > 1:
        return True
    # A column that has other words among its numbers may have an answer such as `s`.
    return all(
        _UNIT.fullmatch(cell) or _BRACKETED.fullmatch(cell) for cell in words + others
    ) and all(
        all(map(_is_number, below))
        for cell, below in zip(body[0], _columns(body[1:ROWS_TO_INSPECT]), strict=True)
        if cell.strip() in words
    )


def _texts_lacked(row: Row, cases: Sequence[Row]) -> int:
    """How many columns are empty in `row`, though they hold text in most of the `cases`."""
    top = cases[:ROWS_TO_INSPECT]
    return sum(
        not cell.strip() and 2 * len(cells) > len(top) and not _holds_numbers(cells)
        for cell, cells in zip(row, _columns(top), strict=True)
    )


def is_footnote(row: Row, cases: Sequence[Row]) -> bool:
    """Whether a row, which is set apart from the table, is one text that stands alone."""
    return len(filled(row)) == 1 and all(len(filled(case)) > 1 for case in cases[-ROWS_TO_INSPECT:])


def is_totals(row: Row, cases: Sequence[Row]) -> bool:
    """Whether a row sums up the cases above it, and cannot be a case itself."""
    figures = _figures(row, cases)
    if not figures:
        return False
    lacks_text = _texts_lacked(row, cases)
    is_below_ids = bool(row[0].strip()) and _are_row_numbers([case[0] for case in cases])
    if is_below_ids and lacks_text:
        return True
    return (is_below_ids or lacks_text > 0) and _sums_up(row, figures, cases)


def may_be_totals(row: Row, cases: Sequence[Row]) -> bool:
    figures = _figures(row, cases)
    return bool(figures and (_texts_lacked(row, cases) or _sums_up(row, figures, cases)))


def _figures(row: Row, cases: Sequence[Row]) -> list[int]:
    """Where the figures are, in a row that has no id, and at most a short label before them."""
    row = [cell.strip() for cell in row]
    figures = [at for at, cell in enumerate(row) if _is_number(cell.rstrip(" %"))]
    labels = [at for at, cell in enumerate(row) if cell and at not in figures]
    if len(cases) < 2 or len(labels) > 1 or not figures or figures[0] <= max(labels, default=0):
        return []
    for at in labels:
        if not _LABEL.fullmatch(row[at]) or any(case[at].strip() == row[at] for case in cases):
            return []
    return figures


def _are_row_numbers(cells: list[str]) -> bool:
    top = [cell.strip() for cell in cells[:ROWS_TO_INSPECT]]
    if not all(cell.isdecimal() and len(cell) < 20 for cell in top):
        return False
    return all(int(first) < int(second) for first, second in pairwise(top))


def _sums_up(row: Row, figures: list[int], cases: Sequence[Row]) -> bool:
    is_new = False
    for at in figures:
        figure, cells = row[at].strip(), Counter(case[at].strip() for case in cases)
        if not _is_sum_or_mean(figure, cells):
            return False
        # A figure that also stands above may be a case's own, as in a column of ones.
        is_new |= figure not in cells
    return is_new


def _is_sum_or_mean(figure: str, cells: Counter[str]) -> bool:
    numbers = [(readings(cell), count) for cell, count in cells.items()]
    for mark, shown in readings(figure).items():
        if counted := [(number[mark], count) for number, count in numbers if mark in number]:
            total = sum(value * count for value, count in counted)
            mean = total / sum(count for _, count in counted)
            places = len(figure.partition(mark)[2])
            rounding = 0.51 * 10**-places if places else 0.0
            if any(math.isclose(shown, each, abs_tol=rounding) for each in (total, mean)):
                return True
    return False
