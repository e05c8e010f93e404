"""A cell as a number: how numbers are spelled, and which decimal mark a column uses."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Real
from typing import Literal

import numpy as np

from composite_widget.values.objects import describe

DecimalMark = Literal[".", ","]

MINUS_SIGNS = "-−–‐‑‒﹣－"
GROUPING_SPACES = " \xa0\u2009\u202f"
_TRUTH = {"true": 1.0, "false": 0.0}


class NotANumber(ValueError):
    """A cell cannot be read as a number. The message completes "<column> holds …"."""


def _spelling(mark: str, separator: str) -> str:
    grouped = [
        rf"[1-9]\d{{0,2}}(?:[{between}]\d{{3}})+" for between in (separator, GROUPING_SPACES, "'’")
    ]
    if mark == ".":
        grouped.append(r"[1-9]\d?(?:,\d\d)+,\d{3}")  # lakhs and crores
    whole = "|".join([r"\d+", *grouped])
    return rf"[{MINUS_SIGNS}+]?(?:(?:{whole})(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


# A whole text that is a number, under each decimal mark. Both `re` and Arrow's RE2 read these.
SPELLINGS: dict[DecimalMark, str] = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_SPELLS = {mark: re.compile(spelling).fullmatch for mark, spelling in SPELLINGS.items()}
_SIGNS_AND_GAPS = dict.fromkeys(MINUS_SIGNS, "-") | dict.fromkeys(f"{GROUPING_SPACES}'’", "")
_TO_PYTHON = {
    ".": str.maketrans(_SIGNS_AND_GAPS | {",": ""}),
    ",": str.maketrans(_SIGNS_AND_GAPS | {".": "", ",": "."}),
}


def readings(text: str) -> dict[DecimalMark, float]:
    """The number that the text spells, under each decimal mark that fits. "1,200" has two."""
    text = text.strip().removesuffix(".")
    return {
        mark: float(text.translate(_TO_PYTHON[mark]))
        for mark, spells in _SPELLS.items()
        if spells(text)
    }


def decimal_mark(cells: Iterable[object]) -> DecimalMark | None:
    """The mark that a column's texts show, as "4,5" and "0.25" do. None if they show neither, or
    both."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    shown = {mark for found in map(readings, texts) if len(found) == 1 for mark in found}
    return shown.pop() if len(shown) == 1 else None


def as_number(cell: object, mark: DecimalMark | None = None) -> float:
    """A number, true or false, or text that spells one of those. Raises `NotANumber`.

    `mark` settles a text with two readings. Without it "1.200" is 1.2, as every program writes
    it, and "1,200" is refused.
    """
    number = math.nan
    if isinstance(cell, str):
        found = readings(cell)
        if mark is None and "," in cell and len(set(found.values())) > 1:
            raise NotANumber(f"{cell!r}, which may be {found['.']:.15g} or {found[',']:.15g}")
        fitting = [*found.values(), _TRUTH.get(cell.strip().lower(), math.nan)]
        number = found.get(mark or ".", fitting[0])
    elif isinstance(cell, Real | Decimal | np.bool_) and not isinstance(cell, np.timedelta64):
        try:
            number = float(cell)
        except OverflowError:
            raise NotANumber("a number that is too large") from None
    if not math.isfinite(number):
        held = describe(cell).removeprefix("the text ")
        raise NotANumber(f"{held}, which is not a number")
    return number
