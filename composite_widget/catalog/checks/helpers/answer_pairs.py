"""Pairing an output with what is expected, before a check measures the two texts.

A value has many spellings: 3 is "3.0" after pandas, and a dict is its repr after a CSV file. Cells
that hold the same value reach the check as the same text. A list of answers is tried one by one.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np

from composite_widget.catalog.checks.helpers.check_scores import Scores, cause_of
from composite_widget.catalog.checks.helpers.column_types import (
    Expected,
    Prose,
    Texts,
    is_squad_answer,
)
from composite_widget.catalog.checks.helpers.json_values import comparable
from composite_widget.text.errors import FixableError
from composite_widget.text.remedies import Remedy
from composite_widget.values.cell_text import checked_text, composed
from composite_widget.values.literals import spelled_value
from composite_widget.values.objects import SEQUENCES, describe, is_null, to_json

CHARACTERS_AT_ONCE = 1_000_000  # The output is copied for each of its answers.
_LONGEST_NUMBER = 5000

_decode = msgspec.json.Decoder().decode
# As JSON writes a number, so that an id such as 007 stays text.
_is_numeral = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?").fullmatch


@dataclass
class AnswerPairs:
    """Each output with its first answer, respelt alike where they hold the same value."""

    output: Texts
    expected: Texts
    choices: dict[int, list[str]] = field(default_factory=dict)  # Rows with several answers.
    errors: dict[int, str] = field(default_factory=dict)


def compare(
    measure: Callable[[Texts, Texts], Scores], pairs: AnswerPairs, most_repeated: int
) -> Scores:
    """`measure` on each pair. A row with several answers gets its best score, unless its output,
    counted once for each further answer, passes `most_repeated` characters."""
    first = measure(pairs.output, pairs.expected)
    if not pairs.choices and not pairs.errors:
        return first
    values, reasons = np.array(first.values, dtype=float), first.reason_for_each()
    errors = first.errors | pairs.errors
    for row, choices in pairs.choices.items():
        if (length := len(pairs.output.cells[row])) * len(choices) > most_repeated:
            errors[row] = (
                f"expected lists {len(choices) + 1:,} answers. For an output of {length:,} "
                f"characters the limit is {most_repeated // length + 1:,}."
            )
    for rows, answers in _in_parts(pairs, skipped=set(errors)):
        scores = measure(pairs.output.take(np.array(rows)), Texts(answers))
        errors |= {rows[position]: cause for position, cause in scores.errors.items()}
        for row, value, reason in zip(rows, scores.values, scores.reason_for_each(), strict=True):
            if value >= values[row]:
                values[row], reasons[row] = value, reason
    return type(first)(values, reasons, errors=errors)


def _in_parts(pairs: AnswerPairs, skipped: set[int]) -> Iterator[tuple[list[int], list[str]]]:
    """Each row's further answers, with the row that each is for."""
    rows, answers, size = [], [], 0
    for row, choices in pairs.choices.items():
        for answer in () if row in skipped else choices:
            rows.append(row)
            answers.append(answer)
            size += len(pairs.output.cells[row]) + len(answer)
            if size > CHARACTERS_AT_ONCE:
                yield rows, answers
                rows, answers, size = [], [], 0
    if rows:
        yield rows, answers


def pair_up(output: Texts, expected: Expected, any_of: bool) -> AnswerPairs:
    pairs = AnswerPairs(output, expected)
    # Only these rows can be more than two plain texts.
    rows = {*output.values, *expected.values, *expected.bracketed.tolist()}
    two_apart = np.flatnonzero(abs(output.lengths - expected.lengths) == len(".0")).tolist()
    rows.update(n for n in two_apart if ".0" in (output.cells[n][-2:], expected.cells[n][-2:]))
    made, wanted = {}, {}
    for row in sorted(rows):
        text, given = output.cells[row], expected.cells[row]
        if not any_of and (text == given or _are_different_json(text, given)):
            continue
        try:
            text, answers = _pair(output, expected, row, any_of)
        except (ValueError, RecursionError) as error:
            pairs.errors[row], text, answers = cause_of(error), "", [""]
        if text != output.cells[row]:
            made[row] = text
        if answers[0] != given:
            wanted[row] = answers[0]
        if len(answers) > 1:
            pairs.choices[row] = answers[1:]
    pairs.output, pairs.expected = output.replaced(made), expected.replaced(wanted)
    return pairs


def _are_different_json(text: str, given: str) -> bool:
    """Whether both are JSON objects that plainly differ, so that neither needs respelling."""
    try:
        made, wanted = _decode(text), _decode(given)
        are_dicts = type(made) is type(wanted) is dict
        return are_dicts and made != wanted and "null" not in text and "null" not in given
    except (ValueError, RecursionError):
        return False


def _pair(output: Texts, expected: Expected, row: int, any_of: bool) -> tuple[str, list[str]]:
    """The output's text, and one or more answers to measure it against."""
    text, made = _read(output, row)
    given, wanted = _read(expected, row)
    if is_squad_answer(wanted) and (any_of or not isinstance(made, dict)):
        wanted = [wanted["text"]] if isinstance(wanted["text"], str) else wanted["text"]
    if isinstance(wanted, list) and any_of and isinstance(output, Prose):
        wanted = [item["text"] if is_squad_answer(item) else item for item in wanted]
        # Rows of data are no answers in words, and nor is the output's own list.
        any_of = made != wanted and not any(isinstance(item, dict) for item in wanted)
    if isinstance(wanted, list) and any_of:
        # In SQuAD, a question with no answer is met by the empty text.
        items = [item for item in wanted if not is_null(item)] or [""]
    elif isinstance(wanted, list) and not isinstance(made, list) and _lists_answers(wanted, text):
        if len(wanted) > 1:
            raise FixableError(
                f"expected holds {describe(wanted)}, and the output is one text.",
                Remedy.ACCEPT_ANY_ANSWER(),
            )
        items = wanted
    elif isinstance(output, Prose) and isinstance(made, str) and _is_data(expected, row, given):
        raise ValueError(f"expected holds {describe(wanted)}, and this check reads one text.")
    else:
        return text, [text if _is_among(made, [wanted]) else given]
    if _is_among(made, items):
        return text, [text]
    return text, list(dict.fromkeys(composed(checked_text(item, "expected")) for item in items))


def _read(column: Texts, row: int) -> tuple[str, Any]:
    """A cell's text, with a repr written as JSON, and the value that it holds or spells."""
    text = column.cells[row]
    value, is_json = spelled_value(text)
    if value is None:
        return text, column.values.get(row, text)
    if is_json:
        return text, value
    text = to_json(value)
    return text, spelled_value(text)[0] or value  # Read again, so that keys are text, as in JSON.


def _is_data(column: Texts, row: int, text: str) -> bool:
    """Whether the cell is a list or dict, or the repr of one, rather than JSON written as text."""
    return isinstance(column.values.get(row), (dict, *SEQUENCES)) or text != column.cells[row]


def _lists_answers(wanted: list[Any], output: str) -> bool:
    """Whether the list holds answers, and not rows of data or an interval such as [0, 1]."""
    if not wanted or any(isinstance(item, list | dict) for item in wanted):
        return False
    return any(isinstance(item, str) for item in wanted) or not output.startswith(("(", "["))


def _is_among(made: Any, items: list[Any]) -> bool:
    if isinstance(made, list | dict):
        return comparable(made) in map(comparable, items)
    return any(_is_same(made, item) for item in items)


def _is_same(made: Any, wanted: Any) -> bool:
    if isinstance(made, str) and isinstance(wanted, str):
        # pandas writes whole numbers with ".0" as soon as one is missing.
        short, long = sorted((made, wanted), key=len)
        return short == long or (long == f"{short}.0" and bool(_is_numeral(long)))
    if isinstance(made, str) or isinstance(wanted, str):
        return _spells(*((made, wanted) if isinstance(made, str) else (wanted, made)))
    return isinstance(made, bool) == isinstance(wanted, bool) and bool(made == wanted)


def _spells(text: str, value: object) -> bool:
    if isinstance(value, bool):
        return text.lower() == str(value).lower()
    if isinstance(value, float | int | Decimal):
        return (
            len(text) < _LONGEST_NUMBER
            and bool(_is_numeral(text))
            and Decimal(text) == Decimal(str(value))
        )
    return isinstance(value, datetime) and text in (str(value), value.isoformat())
