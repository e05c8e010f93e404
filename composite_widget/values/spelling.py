"""How a file spelled a column that was read as numbers or truth values.

Under a name that we do not know, such a column may still be an answer. The reader notes its
spelling in the frame's `attrs`, and an eval that reads it as an answer gets the file's text.
"""

from typing import Any, TypedDict

import numpy as np
import pandas as pd

from composite_widget.values.objects import is_null


class Spelling(TypedDict, total=False):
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
