"""One cell as the value that a check needs, or an error that says what it holds instead."""

import math
import re
from datetime import timedelta
from fractions import Fraction
from typing import Any, cast

import numpy as np
import pandas as pd

from composite_widget.catalog.checks.quantities import Quantity, quantities_in
from composite_widget.values.cell_text import checked_text, composed
from composite_widget.values.literals import spelled_value
from composite_widget.values.numbers import NotANumber, as_number, readings
from composite_widget.values.objects import describe, is_null, to_json

# How pandas and Python print a timedelta, which is what a CSV file keeps of one.
_is_printed_duration = re.compile(r"(?:\d+ days?,? )?\d+:\d\d:\d\d(?:\.\d+)?|\d+ days").fullmatch


def prose(cell: object, variable: str) -> str:
    """JSON that a model wrote is its text, but a list or dict is not, nor is the repr of one."""
    text = composed(checked_text(cell, variable))
    value, is_json = spelled_value(text)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return composed(value[0])
    is_live = value is not None and not isinstance(cell, str) and text == composed(to_json(cell))
    if is_live or (value is not None and not is_json and "'" in text):
        raise ValueError(f"{variable} holds {describe(value)}, and this check reads one text.")
    return text


def alternatives(cell: object, variable: str) -> list[str]:
    text = checked_text(cell, variable)
    value: Any = spelled_value(text)[0]
    if is_squad_answer(value):
        text = value = value["text"]
    items = [item for item in value if not is_null(item)] if isinstance(value, list) else [text]
    return [composed(checked_text(item, variable)) for item in items] or [""]


def is_squad_answer(value: Any) -> bool:
    """SQuAD's own form of its answers: {"text": [...], "answer_start": [...]}."""
    is_short = isinstance(value, dict) and value.keys() <= {"text", "answer_start"}
    return is_short and isinstance(value.get("text"), list | str)


def quantities(cell: object, variable: str) -> list[Quantity]:
    if (type(cell) is float and math.isfinite(cell)) or isinstance(cell, Fraction):
        return [Quantity(float(cell))]
    text = checked_text(cell, variable)
    value = spelled_value(text)[0]
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        text = value[0]
    if found := quantities_in(composed(text)):
        return found
    raise ValueError(f"{variable} holds {describe(cell)}, which is not one number.")


def number(cell: object, variable: str) -> float:
    try:
        return as_number(cell)
    except NotANumber as held:
        raise ValueError(f"{variable} holds {held}.") from None


def duration(cell: object, variable: str) -> float | str | timedelta:
    """Text stays text, since the unit decides what a comma in it may mean."""
    if is_duration(cell):
        return pd.Timedelta(cast(str, cell))
    # A unit in the text, as in "2 s", may not be the column's.
    if isinstance(cell, bool | np.bool_) or (isinstance(cell, str) and not readings(cell)):
        raise ValueError(f"{variable} holds {describe(cell)}, which is not a plain number.")
    return cell if isinstance(cell, str) else number(cell, variable)


def is_duration(cell: object) -> bool:
    if isinstance(cell, str):
        return _is_printed_duration(cell) is not None
    return isinstance(cell, timedelta | np.timedelta64)
