"""Rows under the header that are not cases: units above them, and totals below."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from composite_widget.sources.tables.header import ROWS_TO_INSPECT, Row, filled
from composite_widget.values.numbers import readings

# Symbols, which are the same in every language.
_UNIT = re.compile(
    r"[(\[（]?(?:[mµμn]?s|sec|min|h|[kMG]B|[%$€£¥₹₽#]|USD|EUR|GBP|[01] ?(?:[-–]|\.\.) ?\d+)[)\]）]?"
)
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
    return (
        any(map(_UNIT.fullmatch, words))
        or all(map(_BRACKETED.fullmatch, [*words, *others]))
        or (not others and _texts_lacked(body[0], body[1:]) > 1)
    )


def _texts_lacked(row: Row, cases: Sequence[Row]) -> int:
    """In how many columns the row is empty, and most cases hold text."""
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
    has_label_among_numbers = any(
        cell.strip() and not _is_number(cell) and _holds_numbers(cells)
        for cell, cells in zip(row, _columns(cases[:ROWS_TO_INSPECT]), strict=False)
    )
    return bool(cases and (has_label_among_numbers or _texts_lacked(row, cases))) and sums_up(
        row, cases
    )


def sums_up(row: Row, cases: Sequence[Row]) -> bool:
    """Whether a row holds only a label and the sums or means of the cases."""
    row = [cell.strip() for cell in row]
    labels = [at for at, cell in enumerate(row) if cell and not _is_number(cell)]
    figures = [at for at, cell in enumerate(row) if _is_number(cell)]
    if len(cases) < 2 or len(labels) > 1 or not figures or (labels and labels[0] > figures[0]):
        return False
    is_new = False
    for at in figures:
        cells = Counter(case[at].strip() for case in cases)
        if not _is_sum_or_mean(row[at], cells):
            return False
        # A figure that also stands above may be a case's own, as in a column of ones.
        is_new |= row[at] not in cells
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
