"""A cell as a condition reads it: blank, true or false, or equal to a value.

A file may hold any of these as text, so `True`, `"true"`, `1` and `"1.0"` are all the same.
"""

import datetime
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from composite_widget.scoring.arrays import Flags
from composite_widget.values.literals import parse_saved
from composite_widget.values.series import Values

_TRUTH = {"true": 1, "false": 0}
_YES_OR_NO = {"yes", "no", "y", "n", "t", "f", "on", "off"}
# With a leading zero or a plus sign it is a code, as the readers of files also take it.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,39})(\.[0-9]{1,40})?")
_MAY_BE_A_VERSION = re.compile(r"[1-9][0-9]*\.[0-9]*[1-9]0+")  # 1.10 is not 1.1.
_LONGEST_FLAG = 16
_SEVERAL = object()  # Stands for a list, a dict or any other object.


class Census(NamedTuple):
    """How many of a column's cells are of each kind. Those of a table's pieces add up."""

    filled: int = 0
    flags: int = 0  # True or false, 1 or 0.
    words: int = 0  # Such as yes and no.
    numbers: int = 0  # The flags among them.

    @classmethod
    def of(cls, values: Values) -> Self:
        filled = int(np.count_nonzero(~values.blank))
        if _is_plain_numeric(values):
            return cls(filled, int(values.series.isin([0, 1]).sum()), 0, filled)
        kinds = (lambda c: _number(c) in (0, 1), _is_yes_or_no, lambda c: _number(c) is not None)
        return cls(filled, *(int(rows.sum()) for rows in _where(_short_cells(values), *kinds)))

    @property
    def is_flag(self) -> bool:
        return 0 < self.filled == self.flags

    @property
    def is_unclear(self) -> bool:
        """Most cells say yes or no, but not all as a flag does. A column of counts is clear."""
        return self.numbers < self.filled < 2 * (self.flags + self.words)


def says_yes_or_no(values: Values) -> Flags:
    """The cells that hold such a word, which is not one of the spellings of a flag."""
    return _where(_short_cells(values), _is_yes_or_no)[0]


def holds_one_of(values: Values, wanted: Sequence[str | float]) -> tuple[Flags, Flags]:
    """The cells that equal one of `wanted`, and those that hold a list or a dict instead."""
    texts = {value.strip() for value in wanted if isinstance(value, str)}
    numbers = {_number(value) for value in wanted} - {None}
    numbers_for_text = {_number(v) for v in wanted if not _may_be_a_version(v)} - {None}
    given_as_numbers = {_number(value) for value in wanted if not isinstance(value, str)}

    def is_wanted(cell: object) -> bool:
        if isinstance(cell, datetime.date):
            return not texts.isdisjoint(_spellings(cell))
        if not isinstance(cell, str):
            return _number(cell) in numbers
        alike = given_as_numbers if _may_be_a_version(cell) else numbers_for_text
        return cell.strip() in texts or _number(cell) in alike

    def is_several(cell: object) -> bool:
        is_saved = isinstance(cell, str) and not is_wanted(cell) and parse_saved(cell) is not None
        return is_saved or cell is _SEVERAL

    matches, several = _where(_hashable(values.series), is_wanted, is_several)
    return matches, several


def _where(cells: "pd.Series[Any]", *tests: Callable[[object], bool]) -> list[Flags]:
    """The rows that meet each test, which sees each distinct cell once and no missing one."""
    codes, found = pd.factorize(cells)
    # tolist would widen a float32's 0.1 to 0.10000000149.
    distinct = list(found.to_numpy()) if cells.dtype.kind == "f" else found.tolist()
    return [np.array([*map(test, distinct), False], dtype=bool)[codes] for test in tests]


def _is_plain_numeric(values: Values) -> bool:
    return isinstance(values.series.dtype, np.dtype) and values.series.dtype.kind in "iuf"


def _hashable(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    is_nested = isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.pyarrow_dtype.num_fields
    if not (is_nested or pd.api.types.is_object_dtype(cells)):
        return cells
    plain = (cell if pd.api.types.is_scalar(cell) else _SEVERAL for cell in cells.tolist())
    return pd.Series(np.fromiter(plain, object), dtype=object)


def _short_cells(values: Values) -> "pd.Series[Any]":
    """The cells, less any prose, which is slow to tell apart and is no flag."""
    cells = values.series
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.where(cells.str.len().le(_LONGEST_FLAG).fillna(False))
    return _hashable(cells)


def _is_yes_or_no(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in _YES_OR_NO


def _may_be_a_version(cell: object) -> bool:
    return isinstance(cell, str) and bool(_MAY_BE_A_VERSION.fullmatch(cell.strip()))


def _number(cell: object) -> float | None:
    """The number that a cell is or plainly spells, with whole ones exact."""
    if isinstance(cell, str):
        text = cell.strip()
        if spelled := _NUMBER.fullmatch(text):
            return float(text) if spelled[1] else int(text)
        return _TRUTH.get(text.lower()) if len(text) <= _LONGEST_FLAG else None
    if isinstance(cell, Integral | np.bool_):
        return int(cell)
    if isinstance(cell, np.floating):
        return float(str(cell))
    return float(cell) if isinstance(cell, Real | Decimal) else None


def _spellings(moment: datetime.date) -> set[str]:
    spellings = {str(moment), moment.isoformat()}
    if isinstance(moment, datetime.datetime) and moment.time() == datetime.time():
        spellings.add(moment.date().isoformat())
    return spellings
