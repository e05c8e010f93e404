"""One cell as the value that a check needs, or an error that says what it holds instead."""

import math
import re
from datetime import timedelta
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

from composite_widget.values.cells import SEQUENCES, describe, fields_of, is_null, items_of
from composite_widget.values.literals import unpacked
from composite_widget.values.text import as_list, as_text

_NUMBER = re.compile(
    r"(?:(?<!\w)([-−])[$€£¥]?)?"
    r"((?:\d{1,3}(?:,\d{3})++(?!\d)|\d++)(?:\.\d++)?|(?<!\w)\.\d++)([eE][-+]?\d++)?"
)
_TEXT_FIELDS = ("page_content", "content", "text")
_ID_FIELDS = ("id", "doc_id", "document_id")


def prose(cell: object, variable: str) -> str:
    if isinstance(cell, SEQUENCES) and len(items := items_of(cell)) == 1:
        cell = items[0]
    if isinstance(cell, (*SEQUENCES, dict, set, frozenset)):
        raise ValueError(f"{variable} holds {describe(cell)}, and this check reads one text.")
    return as_text(cell, variable)


def alternatives(cell: object, variable: str) -> list[str]:
    value = unpacked(cell)
    if isinstance(value, dict) and "text" in value:  # SQuAD's own form of its answers
        value = value["text"]
    elif isinstance(cell, str) and not _is_texts(value):
        return [cell]
    if not isinstance(value, (*SEQUENCES, set, frozenset)):
        return [prose(value, variable)]
    # In SQuAD, a question with no answer is met by the empty text.
    return [prose(item, variable) for item in as_list(value)] or [""]


def number(cell: object, variable: str) -> float:
    value = math.nan
    if isinstance(cell, str):
        first, second = next(found := _NUMBER.finditer(cell), None), next(found, None)
        if first and not second:
            minus, digits, exponent = first.groups("")
            value = float(f"{minus and '-'}{digits.replace(',', '')}{exponent}")
    elif isinstance(cell, float | int | Real | Decimal) and not isinstance(cell, bool):
        value = float(cell)
    if not math.isfinite(value):
        raise ValueError(f"{variable} holds {describe(cell)}, which is not one number.")
    return value


def duration(cell: object, variable: str) -> float | timedelta:
    if isinstance(cell, timedelta | np.timedelta64):
        return pd.Timedelta(cell)
    # A unit in the text, as in "2 s", may not be the column's.
    if isinstance(cell, str) and not _NUMBER.fullmatch(cell.strip()):
        raise ValueError(f"{variable} holds {describe(cell)}, which is not a plain number.")
    return number(cell, variable)


def ranked(cell: object, variable: str) -> list[tuple[str, ...]]:
    return [(item,) if type(item) is str else _names(item) for item in as_list(cell)]


def relevant(cell: object, variable: str) -> dict[str, float]:
    value = unpacked(cell)
    if not isinstance(value, dict):
        return {names[0]: 1.0 for names in ranked(value, variable) if names}
    grades = {
        as_text(item, "item"): number(grade, f"{variable}'s grade")
        for item, grade in value.items()
        if not is_null(grade)
    }
    return {name: grade for name, grade in grades.items() if grade > 0}


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _names(item: object) -> tuple[str, ...]:
    fields = fields_of(item) or {}
    named = [fields.get(key) for key in (*_TEXT_FIELDS, *_ID_FIELDS)]
    values = [value for value in named if not is_null(value)] or [item]
    return tuple(as_text(value, "item") for value in values if not is_null(value))
