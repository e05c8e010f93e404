"""Cells in CSV files and sheets, where `42` may be a text or a number and `=A1` a formula."""

import operator
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, Self, TypedDict

import numpy as np
import pandas as pd

from composite_widget.values.cell_number import DecimalMark, as_number, decimal_mark, readings
from composite_widget.values.objects import is_null

_LONGEST_NUMBER = 40
_TRUTH_VALUES = ("true", "false")
# What a spreadsheet would take for a formula. A signed number is harmless and is left alone.
# Text that already looks guarded is guarded again, so that one apostrophe can always come off.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+(?![+-]\d+(?:\.\d+)?\Z)[=+\-@])")


class Spelling(TypedDict, total=False):
    """How a file wrote a column that was read as numbers or truth values.

    The column may still be an answer, so this is kept in the frame's `attrs`, and an eval that
    reads the column as text gets the file's own.
    """

    decimal: str  # The decimal mark, if it is not a point.
    thousands: str
    places: int  # The fewest decimals in any cell.
    exceptions: dict[str, str]  # A cell's text, under the `str` of its float or bool.


def note_spellings(frame: pd.DataFrame, spellings: dict[str, Spelling]) -> pd.DataFrame:
    if spellings:
        frame.attrs["spellings"] = spellings
    return frame


def has_untyped_cells(frame: pd.DataFrame) -> bool:
    """Whether the frame is from a file whose `42` may have been a text or a number."""
    return frame.attrs.get("reading", {}).get("format") in ("csv", "xlsx")


def as_written(frame: pd.DataFrame, name: str) -> "pd.Series[Any] | None":
    """A column as its file's text, indexed by position. None if no reader gave it a type."""
    spelling = frame.attrs.get("spellings", {}).get(name)
    if spelling is None or name not in frame or not isinstance(frame[name], pd.Series):
        return None
    return pd.Series([_spelled(cell, spelling) for cell in frame[name].tolist()], dtype=object)


def _spelled(cell: object, spelling: Spelling) -> object:
    if is_null(cell):
        return None
    exceptions = spelling.get("exceptions", {})
    if isinstance(cell, bool):
        return exceptions.get(str(cell), str(cell))
    if not isinstance(cell, int | float):
        return cell
    if written := exceptions.get(str(float(cell))):
        return written
    whole, _, fraction = np.format_float_positional(cell, trim="-").partition(".")
    if "thousands" in spelling and np.isfinite(cell):
        whole = f"{float(whole):,.0f}".replace(",", spelling["thousands"])
    fraction = fraction.ljust(spelling.get("places", 0), "0")
    return whole + spelling.get("decimal", ".") + fraction if fraction else whole


def _spells_number(cell: object) -> bool:
    return (
        isinstance(cell, str)
        and len(cell) <= _LONGEST_NUMBER
        and (bool(readings(cell)) or cell.lower() in _TRUTH_VALUES)
    )


def _on_numbers(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Any:
    def method(self: "NumberText", other: object) -> Any:
        if _spells_number(other):
            other = (other if isinstance(other, NumberText) else NumberText(other)).number
        elif not isinstance(other, Real | np.bool_):
            return NotImplemented
        return operation(other, self.number) if reflected else operation(self.number, other)

    return method


class NumberText(str):
    """The file's text, which acts as its number in arithmetic, in ordering, and beside a number.

    A plain text would make "10" < "9", and a plain number would never equal "42". A use that
    could mean either is an error.
    """

    mark: DecimalMark | None = None
    is_among_numbers = False

    @property
    def number(self) -> float:
        return int(self) if self.isdecimal() else as_number(str(self), self.mark)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Real | np.bool_):
            return bool(self.number == other)
        if isinstance(other, NumberText):  # pandas writes 4 as 4.0 once a cell is missing.
            return self.removesuffix(".0") == other.removesuffix(".0")
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        if self.is_among_numbers and not self.number:
            raise self._unclear("is true as a text and false as a value")
        return True

    def __add__(self, other: Any) -> Any:
        if isinstance(other, NumberText):
            raise self._unclear("can be joined to another cell or added to it")
        return (str(self) if isinstance(other, str) else self.number) + other

    def __radd__(self, other: Any) -> Any:
        return other + (str(self) if isinstance(other, str) else self.number)

    def __float__(self) -> float:
        return float(as_number(str(self), self.mark))

    def __int__(self) -> int:
        return int(str(self))

    def __abs__(self) -> float:
        return abs(self.number)

    def __deepcopy__(self, _: object) -> Self:
        return self

    def _unclear(self, how: str) -> TypeError:
        return TypeError(f"The file's {self!r} {how}. Annotate the argument as str or float.")

    __hash__ = str.__hash__
    __lt__, __le__ = _on_numbers(operator.lt), _on_numbers(operator.le)
    __gt__, __ge__ = _on_numbers(operator.gt), _on_numbers(operator.ge)
    __sub__, __rsub__ = _on_numbers(operator.sub), _on_numbers(operator.sub, reflected=True)
    __mul__ = __rmul__ = _on_numbers(operator.mul)
    __mod__ = _on_numbers(operator.mod)
    __truediv__ = _on_numbers(operator.truediv)
    __rtruediv__ = _on_numbers(operator.truediv, reflected=True)


def with_number_texts(cells: Sequence[object]) -> list[object]:
    """A column's cells, with each text that spells a number or a truth value as a `NumberText`."""
    distinct = {cell for cell in cells if isinstance(cell, str) and len(cell) <= _LONGEST_NUMBER}
    texts = {text: NumberText(text) for text in distinct if _spells_number(text)}
    marked = [texts.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
    mark = decimal_mark(texts)
    numbers = sum(isinstance(cell, NumberText) for cell in marked)
    are_most = 2 * numbers > sum(isinstance(cell, str) for cell in marked)
    for text in texts.values():
        text.mark, text.is_among_numbers = mark, are_most
    return marked


def guarded(text: str) -> str:
    """The text for a CSV export, with an apostrophe before it if a spreadsheet would run it."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_our_export(header: Sequence[str]) -> bool:
    """An export has a child's reason beside its error. Other files keep their apostrophes."""
    return any(
        reason.endswith("_reason") and error.endswith("_error") and reason[:-7] in header
        for reason, error in pairwise(header)
    )
