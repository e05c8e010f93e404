"""Giving types to columns that a file holds as text.

The cells decide. Only where they could be answers as well as numbers does a usual name settle
the type. Checks read numbers from text too, so scores need no such name.
"""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from composite_widget.sources.input_file import ReadingError
from composite_widget.sources.tables.header import names_a_measure, names_an_answer
from composite_widget.sources.tables.table_options import TableOptions
from composite_widget.values.cell_number import GROUPING_SPACES, DecimalMark, readings
from composite_widget.values.spelling import Spelling, note_spellings

Column = Any  # an Arrow array

# No leading zero or plus sign, and few enough digits to be exact as a float.
_WHOLE = r"-?(?:0|[1-9]\d{0,14})"
_SEPARATORS = {".": ",", ",": "." + GROUPING_SPACES}
_TWO_READINGS = r"-?[1-9]\d{0,2}[.,]\d{3}"
_TRUE, _FALSE = ["True", "TRUE", "true"], ["False", "FALSE", "false"]
_NO_NUMBER = pa.array(
    [
        *("-", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "None"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!"),
    ]
)
_MAY_BE_TYPED = re.compile(rf"[-+\d.,eE{GROUPING_SPACES}]+|true|false", re.IGNORECASE)
_FIRST_CELLS = 32
_MAX_EXCEPTIONS = 100


def typed_frame(
    columns: Mapping[str, Column],
    options: TableOptions,
    delimiter: str | None,
    stored: Collection[str],
) -> pd.DataFrame:
    """Numbers or booleans where every cell is one, and text elsewhere. A blank cell is missing."""
    typed = {name: _without(column, pc.equal(column, "")) for name, column in columns.items()}
    open_to_types = [n for n in typed if n not in options.text_columns and not names_an_answer(n)]
    # Ratings repeat, so each distinct cell is looked at once.
    coded = {
        name: _trimmed(typed[name]).dictionary_encode()
        for name in open_to_types
        if _may_be_typed(typed[name])
    }
    shown = cache(lambda: _mark_shown([coded[n].dictionary for n in coded if n not in stored]))

    def mark_of(name: str, cells: Column) -> DecimalMark | None:
        return "." if name in stored else options.decimal or _mark(name, cells, shown, delimiter)

    found: dict[str, tuple[Column, Spelling | None]] = {}
    for name, column in coded.items():
        cells, is_measure = column.dictionary, names_a_measure(name)
        if is_measure:
            cells = _without(cells, pc.is_in(cells, _NO_NUMBER))
        if read := _booleans(cells) or _numbers(cells, mark_of(name, cells), is_measure):
            found[name] = read
    texts = [column for name, column in typed.items() if name not in found]
    spellings: dict[str, Spelling] = {}
    for name, (values, spelling) in found.items():
        if spelling and not names_a_measure(name) and _is_matched(typed[name], texts):
            continue
        typed[name] = values.take(coded[name].indices)
        if spelling:
            spellings[name] = spelling
    frame = pa.table(typed).to_pandas()
    for name in [name for name in open_to_types if name not in found]:
        if mixed := _numbers_among_words(typed[name], partial(mark_of, name)):
            frame[name], spellings[name] = pd.Series(mixed[0], dtype=object), mixed[1]
    return note_spellings(frame, spellings)


def _numbers_among_words(
    column: Column, mark_of: Callable[[Column], DecimalMark | None]
) -> tuple[list[object], Spelling] | None:
    """The cells and spelling of a column with decimal commas and some words, else None.

    A German `1.253` beside `k.A.` cannot stay text, which would later be read as a fraction.
    """
    first = _trimmed(column[:_FIRST_CELLS]).drop_null()
    if 2 * len(_matching(first, _pattern(",", may_group=True))) < len(first):
        return None
    cells = _trimmed(column)
    numerals = _matching(pc.unique(cells), f"{_pattern(',', True)}|{_pattern('.', True)}")
    if not len(_matching(numerals, _TWO_READINGS)) or mark_of(numerals) != ",":
        return None
    if not (read := _numbers(numerals, ",", is_measure=False)):
        return None
    numbers = dict(zip(numerals.to_pylist(), read[0].to_pylist(), strict=True))
    return [numbers.get(cell, cell) for cell in cells.to_pylist()], read[1] or {}


def _is_matched(cells: Column, texts: list[Column]) -> bool:
    """Whether a cell such as `0,5` stands in a text column of its row too, as an answer does."""
    return _holds(cells, ",") and any(_holds(cells.filter(pc.equal(cells, t)), ",") for t in texts)


def _without(cells: Column, is_missing: Column) -> Column:
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells


def _trimmed(cells: Column) -> Column:
    cells = pc.ascii_trim_whitespace(cells)
    return _without(cells, pc.equal(cells, ""))


def _may_be_typed(column: Column) -> bool:
    """Whether the first cells look like numbers or booleans, so that prose is skipped quickly."""
    first = _trimmed(column[:_FIRST_CELLS])
    texts = _without(first, pc.is_in(first, _NO_NUMBER)).drop_null().to_pylist()
    return column.null_count < len(column) and all(map(_MAY_BE_TYPED.fullmatch, texts))


def _holds(cells: Column, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _matching(cells: Column, pattern: str) -> Column:
    if len(cells) > _FIRST_CELLS:
        return cells.filter(pc.match_substring_regex(cells, f"^(?:{pattern})$"))
    # Arrow compiles a pattern afresh on each call, which is slow for a short, wide table.
    texts = filter(re.compile(pattern, re.ASCII).fullmatch, filter(None, cells.to_pylist()))
    return pa.array(list(texts), cells.type)


def _all_match(cells: Column, pattern: str) -> bool:
    if len(cells) > _FIRST_CELLS:
        first = cells[:_FIRST_CELLS]
        if len(_matching(first, pattern)) < len(first) - first.null_count:
            return False
    return bool(0 < len(_matching(cells, pattern)) == len(cells) - cells.null_count)


def _pattern(mark: DecimalMark, may_group: bool) -> str:
    grouped = rf"|-?[1-9]\d{{0,2}}(?:[{_SEPARATORS[mark]}]\d{{3}}){{1,4}}" if may_group else ""
    return rf"(?:{_WHOLE}{grouped})(?:[{mark}]\d{{1,20}})?(?:[eE][-+][12]?\d\d?)?"


def _own_mark(cells: Column) -> DecimalMark | None:
    """The one decimal mark under which every cell is a number."""
    cells = _without(cells, pc.is_in(cells, _NO_NUMBER))
    marks: tuple[DecimalMark, ...] = (".", ",")
    fitting = [mark for mark in marks if _all_match(cells, _pattern(mark, may_group=True))]
    return fitting[0] if len(fitting) == 1 else None


def _mark_shown(columns: list[Column]) -> DecimalMark | None:
    shown = {mark for cells in columns if (mark := _own_mark(cells))}
    return shown.pop() if len(shown) == 1 else None


def _mark(
    name: str, cells: Column, shown: Callable[[], DecimalMark | None], delimiter: str | None
) -> DecimalMark | None:
    """A column's decimal mark, by its own cells or else by the one `shown` in the other columns."""
    if delimiter == "," and _holds(cells, ","):
        # Between commas, "1,2" may be a list and "1,200" an answer, unless the column is a measure.
        mark = _own_mark(cells) or shown()
        return (mark or ".") if names_a_measure(name) or mark == "." else None
    cells = _without(cells, pc.is_in(cells, _NO_NUMBER))
    doubtful = _matching(cells, _TWO_READINGS)
    if not len(doubtful) or not _all_match(cells, rf"{_WHOLE}|{_TWO_READINGS}"):
        return _own_mark(cells)
    # Between commas, or with nothing but its like, 1.253 is what a program writes when it rounds.
    is_rounded = delimiter == "," or (delimiter != ";" and _all_match(cells, r"-?\d+\.\d{3}"))
    if is_rounded and shown() != ",":
        return "."
    if shown() and not is_rounded:
        return shown()
    text = doubtful[0].as_py()
    low, high = sorted(readings(text).values(), key=abs)
    raise ReadingError(
        f"Column {name!r} holds {text}, which may be {high:g} or {low:g}.", "decimal", [".", ","]
    )


def _booleans(cells: Column) -> tuple[Column, Spelling | None] | None:
    if not len(cells) or cells[0].as_py() not in (*_TRUE, *_FALSE, None):
        return None
    words = pc.unique(cells).drop_null().to_pylist()
    if not words or not set(words) <= {*_TRUE, *_FALSE}:
        return None
    is_true = pc.if_else(cells.is_null(), None, pc.is_in(cells, pa.array(_TRUE)))
    return is_true, {"exceptions": {word.title(): word for word in words}}


def _numbers(
    cells: Column, mark: DecimalMark | None, is_measure: bool
) -> tuple[Column, Spelling | None] | None:
    """The numbers and how they were spelled, unless a cell may be a code or an answer."""
    if _all_match(cells, _WHOLE):
        return cells.cast(pa.int64()), None
    mark, may_group = mark or ".", mark is not None
    spelling: Spelling = {} if mark == "." else {"decimal": mark}
    if is_measure:  # As people type them: +1 and .5
        cells = pc.replace_substring_regex(pc.utf8_ltrim(cells, "+"), r"^(-?)([.,])", r"\10\2")
    if not _all_match(cells, _pattern(mark, may_group)):
        return None
    plain = cells
    for separator in _SEPARATORS[mark] if may_group else "":
        if _holds(plain, separator):
            spelling["thousands"], plain = separator, pc.replace_substring(plain, separator, "")
    if _all_match(plain, _WHOLE):
        return plain.cast(pa.int64()), spelling
    numbers = (plain if mark == "." else pc.replace_substring(plain, ",", ".")).cast(pa.float64())
    padded = _matching(cells, rf".*[{mark}]\d+0")
    # 1.10 may be a version or an answer, whereas 0.50 is a share.
    if mark == "." and not is_measure and len(padded) > len(_matching(padded, r"0\..*|1\.0+")):
        return None
    # pandas writes whole numbers as 4.0 once one is missing, which is nobody's spelling.
    if _all_match(cells, rf"{_WHOLE}[{mark}]0"):
        return numbers, None
    written = _decimal_spelling(cells, numbers, mark, spelling)
    if written is None and mark == "," and not is_measure:
        return None
    return numbers, written


def _decimal_spelling(
    cells: Column, numbers: Column, mark: DecimalMark, spelling: Spelling
) -> Spelling | None:
    """How decimals are written. None if a number is written in two ways, or many are irregular."""
    at = pc.find_substring(cells, mark)
    after = pc.subtract(pc.subtract(pc.binary_length(cells), at), 1)
    places = pc.min(pc.if_else(pc.less(at, 0), 0, after)).as_py()
    odd = pc.unique(_matching(cells, rf".*(?:[{mark}]\d{{{places},}}0|[eE].*)|.{{21,}}"))
    if len(odd) > _MAX_EXCEPTIONS:
        return None
    if len(odd) and pc.count_distinct(numbers) != pc.count_distinct(cells):
        return None
    exceptions = {str(readings(text)[mark]): text for text in odd.to_pylist()}
    return {**spelling, "places": places, "exceptions": exceptions}
