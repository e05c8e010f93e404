"""A table's header: finding it below any title or notes, and what its names say of a column."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from unicodedata import east_asian_width

from composite_widget.sources.input_file import ReadingError
from composite_widget.text.phrases import encodable

ROWS_TO_INSPECT = 30
_LONGEST_NAME = 100
_FIGURE = re.compile(r"[-+]?\d[\d.,:/ -]*")  # a number, date or time
_DATE = re.compile(r"\d{1,4}([-./])\d{1,2}\1\d{1,4}")
_SHORT_NAME = re.compile(r"(?!(?:NA|NaN)$)[^\W\d][\w-]+(?: [\w-]+){0,2}")
_SENTENCE_ENDS = tuple(".!?。！？")
_PADDING = " \t\r\n\u00a0\u200b\ufeff\u3000"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_ANSWER_WORDS = re.compile(
    "(input|output|expected|actual|answer|question|query|prompt|response|completion|reference|"
    "truth|gold|target|prediction|predicted|pred|generation|solution|text|context|conversation|"
    "message|reply|summary|keyword|hypothesis|candidate|ideal|content|transcript)s?"
)
_MEASURE_WORDS = re.compile(
    "(score|rating|reward|grade|weight|latency|cost|price|token|count|length|ms|second|duration|"
    "confidence|probability|similarity|accuracy|precision|recall|relevance|relevancy|groundedness|"
    "faithfulness|coherence|fluency|helpfulness|correctness|quality|overall|rate)s?"
)
# These turn `answer` into something about an answer: `answer_id`, `is_answer_ok`.
_ABOUT_WORDS = re.compile("(id|index|number|num|no|is|has|time)s?")

Row = Sequence[str]


class _AmbiguousHeader(Exception):
    """The row may be the header, and so may the one `distance` filled rows below it."""

    def __init__(self, distance: int) -> None:
        self.distance = distance


def _has(words: re.Pattern[str], name: str) -> bool:
    return any(words.fullmatch(word.lower()) for word in _WORD.findall(name))


def names_a_measure(name: str) -> bool:
    return _has(_MEASURE_WORDS, name)


def names_an_answer(name: str) -> bool:
    """Whether the name is that of an input, an output or a reference, whose cells stay text."""
    return _has(_ANSWER_WORDS, name) and not (_has(_ABOUT_WORDS, name) or names_a_measure(name))


def column_names(header: Iterable[object]) -> list[str]:
    """Trimmed and distinct, with pandas' spelling for a blank or repeated name."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, cell in enumerate(header):
        text = encodable(str(cell).strip(_PADDING))
        name = stem = text or f"Unnamed: {position}"
        while name in names:
            repeats[stem] = repeats.get(stem, 0) + 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def find_header(rows: Sequence[Row]) -> int:
    """The position of the first row with content that is not plainly a title or a note."""
    used: list[int] = []
    for position, row in enumerate(rows):
        if any(map(str.strip, row)):
            used.append(position)
        if len(used) == ROWS_TO_INSPECT:
            break
    if not used:
        raise ValueError("It is empty.")
    rank = 0
    try:
        # The header has a row under it, unless it is the only row.
        while rank < len(used) - 2 and _is_note(
            rows[used[rank]], [rows[at] for at in used[rank + 1 :]], _is_set_apart(used, rank)
        ):
            rank += 1
        if rank and not _may_be_names(rows[used[rank]]):
            distance, rank = rank, 0
            raise _AmbiguousHeader(distance)
    except _AmbiguousHeader as doubt:
        first, second = used[rank], used[rank + doubt.distance]
        raise ReadingError(
            f"The header may be row {first + 1} ({_preview(rows[first])}) "
            f"or row {second + 1} ({_preview(rows[second])}).",
            "header_row",
            [first + 1, second + 1],
        ) from None
    return used[rank]


def _preview(row: Row) -> str:
    return ", ".join(repr(cell[:30]) for cell in filled(row)[:4])


def _is_set_apart(used: list[int], rank: int) -> bool:
    """Whether an empty row follows, in a file that does not have one after every row."""
    return used[rank + 1] > used[rank] + 1 and used[-1] - used[rank + 1] < 2 * (
        len(used) - rank - 2
    )


def _columns(row: Row) -> set[int]:
    return {position for position, cell in enumerate(row) if cell.strip()}


def _usual_columns(rows: Sequence[Row]) -> set[int]:
    """The columns that most rows fill, from the fullest row down."""
    columns = [_columns(row) for row in rows]
    table = columns[columns.index(max(columns, key=len)) :]
    counts = Counter(position for row in table for position in row)
    return {position for position, count in counts.items() if 2 * count > len(table)}


def _is_note(row: Row, below: Sequence[Row], set_apart: bool) -> bool:
    own, usual = _columns(row), _usual_columns([row, *below])
    # pandas leaves the first column, its index, unnamed.
    named = usual - {0} if len(usual) > 1 else usual
    if named <= own:
        return _is_wide_note(row, below, set_apart)
    fuller = (
        distance
        for distance, later in enumerate(below[:-1])
        if named <= _columns(later) and len(filled(later)) > len(own)
    )
    if (distance := next(fuller, None)) is None:
        return False
    candidate, body = below[distance], below[distance + 1 :]
    is_padded = len(row) >= len(candidate)
    if not (is_padded or set_apart) and _is_split_sentence(candidate):
        return False
    stands_out = _stands_out(candidate, body)
    if len(own) == 1 and (is_padded or set_apart or stands_out or " " in filled(row)[0]):
        return True
    if not _are_names(candidate):
        return False
    is_scattered = len(own) <= max(own) - min(own)
    is_sparse = len(own) <= max(2, len(usual) / 2)
    if set_apart or stands_out or _is_label(row) or (is_sparse and is_scattered):
        return True
    raise _AmbiguousHeader(distance + 1)


def _is_wide_note(row: Row, below: Sequence[Row], set_apart: bool) -> bool:
    """Whether a row that spans the whole table is a note all the same."""
    candidate = below[0]
    is_label = _is_label(row) and not all(cell.endswith(":") for cell in filled(row))
    if is_label and _is_label(candidate):
        return any(_are_names(later) and not _is_label(later) for later in below[:-1][:5])
    # A title spans the table if the table's other columns are mostly empty.
    is_title = _columns(row) == {0} and len(row) >= len(candidate) and len(filled(candidate)) > 1
    if (is_label or is_title) and _are_names(candidate):
        if set_apart or _stands_out(candidate, below[1:]):
            return True
        raise _AmbiguousHeader(1)
    if set_apart and len(filled(row)) == 1 < len(filled(candidate)):
        return _are_names(candidate)
    if not _are_names(candidate) or len(filled(candidate)) < len(filled(row)):
        return False
    if not set_apart and _may_be_title(row) and may_be_header(candidate, below[1:]):
        if len(filled(row)) > 1 and (_are_answer_names(row) or _are_answer_names(candidate)):
            return not _are_answer_names(row)
        raise _AmbiguousHeader(1)
    if len(filled(row)) == 1:
        is_phrase = set_apart and " " in filled(row)[0]
        if is_phrase and not (candidate[-1].isidentifier() and candidate[-1].islower()):
            raise _AmbiguousHeader(1)
        return is_phrase
    if set_apart and _is_split_sentence(row) and not _is_split_sentence(candidate):
        return True
    if set_apart and _stands_out(candidate, below[1:]):
        raise _AmbiguousHeader(1)
    return False


def may_be_header(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row reads as the header of one or two columns, where a title is just as wide."""
    names = filled(row)
    if len(body) < 2 or not 0 < len(names) <= 2 or len(_usual_columns(body)) > len(names):
        return False
    is_short = all(_SHORT_NAME.fullmatch(name) for name in names)
    is_new = not any(name in later for name in names for later in body)
    return (
        is_short
        and is_new
        and _are_names(row)
        and (_are_answer_names(row) or _stands_out(row, body))
    )


def _are_answer_names(row: Row) -> bool:
    return all(map(names_an_answer, filled(row)))


def _may_be_title(row: Row) -> bool:
    """Whether the first cell has several words. Chinese and Japanese write them with no space."""
    first = filled(row)[0]
    return " " in first or (len(first) > 3 and east_asian_width(first[0]) == "W")


def _is_split_sentence(row: Row) -> bool:
    """Whether the row is one cell that lacks its quotes, such as `Good, fast`."""
    return any(cell.startswith(" ") and cell.strip() for cell in row[1:])


def _is_label(row: Row) -> bool:
    """Whether the row is a caption, such as `Run by:` before a name, or a title and a date."""
    cells = filled(row)
    return cells[0].endswith((":", "：")) or (len(cells) <= 3 and bool(_DATE.match(cells[-1])))


def _may_be_names(row: Row) -> bool:
    cells = filled(row)
    figures = sum(bool(_FIGURE.fullmatch(cell)) for cell in cells)
    return 2 * figures < len(cells) and max(map(len, cells)) <= _LONGEST_NAME


def _are_names(row: Row) -> bool:
    return _may_be_names(row) and not any(
        _FIGURE.fullmatch(cell) or (cell.endswith((".", "!", "。")) and " " in cell)
        for cell in filled(row)
    )


def _stands_out(row: Row, body: Sequence[Row]) -> bool:
    """Whether some cell is of another kind than all those under it, as a column's name is."""
    for position in _columns(row):
        name = row[position].strip()
        cells = filled([later[position] for later in body if position < len(later)])
        if cells and (
            (not _FIGURE.fullmatch(name) and all(map(_FIGURE.fullmatch, cells)))
            or (
                not name.endswith(_SENTENCE_ENDS)
                and all(cell.endswith(_SENTENCE_ENDS) for cell in cells)
            )
            or (len(cells) > 1 and 2 * len(name) <= min(map(len, cells)))
        ):
            return True
    return False
