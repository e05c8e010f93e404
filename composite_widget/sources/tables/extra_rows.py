"""Rows under the header that are not cases: units above them, and totals below."""

import math
import re
from collections.abc import Sequence

from composite_widget.sources.tables.header import ROWS_TO_INSPECT, Row, filled
from composite_widget.values.numbers import readings

# Symbols, which are the same in every language.
_UNIT = re.compile(
    r"\(.{1,20}\)|\[[^'\"{]{1,20}\]|（.{1,20}）|[mµμn]?s|sec|min|h|[kMG]B|[%$€£¥₹₽#]|USD|EUR|GBP"
    r"|[01] ?(?:[-–/]|\.\.) ?\d+"
)


def _is_number(cell: str) -> bool:
    return len(cell) < 40 and bool(readings(cell))


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    return [filled(column) for column in zip(*rows, strict=True)]


def _holds_numbers(cells: list[str]) -> bool:
    return bool(cells) and all(map(_is_number, cells))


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
    has_only_words = not others and len(words) < len(body[0])
    return has_only_words or any(map(_UNIT.fullmatch, words))


def is_totals(row: Row, cases: Sequence[Row]) -> bool:
    """Whether a row holds only a label and the sums or means of the cases above it."""
    row = [cell.strip() for cell in row]
    labels = [at for at, cell in enumerate(row) if cell and not _is_number(cell)]
    figures = [at for at, cell in enumerate(row) if cell and at not in labels]
    if len(cases) < 2 or len(labels) > 1 or not figures or (labels and labels[0] > figures[0]):
        return False
    top = _columns(cases[:ROWS_TO_INSPECT])
    lacks_text = any(
        not cell and 2 * len(cells) > min(len(cases), ROWS_TO_INSPECT) and not _holds_numbers(cells)
        for cell, cells in zip(row, top, strict=True)
    )
    if not (lacks_text or any(_holds_numbers(top[at]) for at in labels)):
        return False
    columns = {at: filled([case[at] for case in cases]) for at in figures}
    # A figure that also stands above may be a case's own, as in a column of ones.
    return any(row[at] not in columns[at] for at in figures) and all(
        _sums_up(row[at], columns[at]) for at in figures
    )


def _sums_up(figure: str, cells: list[str]) -> bool:
    numbers = [readings(cell) for cell in cells]
    for mark, shown in readings(figure).items():
        if values := [number[mark] for number in numbers if mark in number]:
            total, places = math.fsum(values), len(figure.partition(mark)[2])
            rounding = 0.51 * 10**-places if places else 0.0
            if any(
                math.isclose(shown, summary, abs_tol=rounding)
                for summary in (total, total / len(values))
            ):
                return True
    return False
