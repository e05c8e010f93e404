"""Column names, and what the usual ones say about a column's type."""

import re
from collections.abc import Iterable, Sequence

from composite_widget.evals.validation import FieldError
from composite_widget.sources.tables.table_options import Options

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


def _has(words: re.Pattern[str], name: str) -> bool:
    return any(words.fullmatch(word.lower()) for word in _WORD.findall(name))


def names_a_measure(name: str) -> bool:
    return _has(_MEASURE_WORDS, name)


def names_an_answer(name: str) -> bool:
    """Or an input or a reference."""
    return _has(_ANSWER_WORDS, name) and not (_has(_ABOUT_WORDS, name) or names_a_measure(name))


def column_names(header: Iterable[object]) -> list[str]:
    """Trimmed and distinct, with pandas' spelling for a blank or repeated name."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, cell in enumerate(header):
        text = str(cell).strip(_PADDING).encode(errors="backslashreplace").decode()
        name = stem = text or f"Unnamed: {position}"
        while name in names:
            repeats[stem] = repeats.get(stem, 0) + 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def check_text_columns(names: Sequence[str], options: Options) -> None:
    for name in options.text_columns:
        if name not in names:
            raise FieldError(
                f"text_columns names {name!r}, but the columns are {list(names)}.", "text_columns"
            )
