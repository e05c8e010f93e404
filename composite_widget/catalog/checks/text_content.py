"""Checks on what a text holds and how long it is.

They use Python's own `str`, which is as fast here as Arrow's kernels and, unlike those, agrees
with what a reader expects of case and whitespace in every script.
"""

import re
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Meta

from composite_widget.catalog.checks.definition import (
    Family,
    Maximum,
    Minimum,
    ParameterRule,
    about,
)
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.check_scores import (
    Verdicts,
    in_range,
    listed,
    reasons_for,
)
from composite_widget.catalog.checks.helpers.column_types import Texts
from composite_widget.catalog.checks.helpers.personal_data import personal_data
from composite_widget.catalog.checks.helpers.refusals import refuses
from composite_widget.catalog.checks.helpers.segmentation import (
    is_unspaced,
    sentences,
    spaced_words,
)
from composite_widget.values.cell_text import composed

family = Family("Text", revision=2)


def _valid_pattern(pattern: str) -> str:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("Invalid regular expression: ")
        raise ValueError(
            f"is not a valid pattern ({cause}). Patterns are RE2's, which has no lookaround "
            "or backreferences"
        ) from None
    return pattern


def _pattern_text(pattern: Any) -> Any:
    has_no_flags = isinstance(pattern, re.Pattern) and pattern.flags == re.UNICODE
    return pattern.pattern if has_no_flags else pattern


def _refuse_blind_boundary(*, pattern: str, **_: object) -> None:
    if found := re.search(r"(?<!\\)\\b[^\W\x00-\x7f]|[^\W\x00-\x7f]\\b", composed(pattern)):
        raise ValueError(
            rf"In the pattern of regex, {found[0]} finds no word's edge, as RE2's \b knows only "
            r"ASCII. Write (?:^|\PL) before the word and (?:\PL|$) after it."
        )


Text = Annotated[str, about("Text", "The text to look for.", min_length=1)]
Several = Annotated[
    list[Annotated[str, Meta(min_length=1)]], about("Texts", "The texts to look for.", min_length=1)
]
CaseSensitive = Annotated[bool, about("Case sensitive", "Whether upper and lower case differ.")]
Pattern = Annotated[
    str,
    about("Pattern", "A regular expression in RE2's syntax. (?i) ignores case.", min_length=1),
    ParameterRule(_pattern_text, before_type_check=True),
    ParameterRule(_valid_pattern),
]


@family.check()
def contains(output: Texts, *, text: Text, case_sensitive: CaseSensitive = True) -> Verdicts:
    """Passes when the output contains the text."""
    cells, (wanted,) = _cased(output, [text], case_sensitive)
    return Verdicts([wanted in cell for cell in cells], f"missing: {text}")


@family.check()
def contains_all(
    output: Texts, *, texts: Several, case_sensitive: CaseSensitive = True
) -> Verdicts:
    """Passes when the output contains every one of the texts."""
    return _naming(output, texts, case_sensitive, found=False)


@family.check()
def contains_any(
    output: Texts, *, texts: Several, case_sensitive: CaseSensitive = True
) -> Verdicts:
    """Passes when the output contains at least one of the texts."""
    cells, wanted = _cased(output, texts, case_sensitive)
    passed = [any(map(cell.__contains__, wanted)) for cell in cells]
    return Verdicts(passed, f"none found of: {listed(texts)}")


@family.check()
def contains_none(
    output: Texts, *, texts: Several, case_sensitive: CaseSensitive = True
) -> Verdicts:
    """Passes when the output contains none of the texts."""
    return _naming(output, texts, case_sensitive, found=True)


@family.check()
def starts_with(output: Texts, *, text: Text, case_sensitive: CaseSensitive = True) -> Verdicts:
    """Passes when the output starts with the text. Leading whitespace counts."""
    cells, (wanted,) = _cased(output, [text], case_sensitive)
    return Verdicts([cell.startswith(wanted) for cell in cells], f"does not start with: {text}")


@family.check()
def ends_with(output: Texts, *, text: Text, case_sensitive: CaseSensitive = True) -> Verdicts:
    """Passes when the output ends with the text. Trailing whitespace counts."""
    cells, (wanted,) = _cased(output, [text], case_sensitive)
    return Verdicts([cell.endswith(wanted) for cell in cells], f"does not end with: {text}")


@family.check(check_columns=_refuse_blind_boundary)
def regex(output: Texts, *, pattern: Pattern) -> Verdicts:
    r"""Passes when the pattern matches anywhere in the output. The syntax is RE2's, so no pattern
    can hang: `\w`, `\d` and `\b` are ASCII only, and `\pL` is a letter of any script."""
    return Verdicts(output.matches(composed(pattern)), f"no match for: {pattern}")


@family.check()
def one_line(output: Texts) -> Verdicts:
    """Passes when the output is a single line. One line break at its very end is allowed."""
    lines = [len(cell.splitlines()) for cell in output]
    return Verdicts([count <= 1 for count in lines], reasons_for("{:,} lines".format, lines))


@family.check("length")
def length_between(
    output: Texts, *, min: Minimum | None = None, max: Maximum | None = None
) -> Verdicts:
    """Passes when the output has from `min` to `max` characters (Unicode code points)."""
    return in_range(output.lengths, "character", min, max)


@family.check("length")
def word_count_in_range(
    output: Texts, *, min: Minimum | None = None, max: Maximum | None = None
) -> Verdicts:
    """Passes when the output has from `min` to `max` words. Whitespace separates words. In
    Chinese, Japanese or Thai written without spaces, each character is one."""
    spaced = (spaced_words(cell) if is_unspaced(cell) else cell for cell in output)
    return in_range([len(cell.split()) for cell in spaced], "word", min, max)


@family.check("length", max_characters=check_limits.PARSED)
def sentence_count(
    output: Texts, *, min: Minimum | None = None, max: Maximum | None = None
) -> Verdicts:
    """Passes when the output has from `min` to `max` sentences. One ends at a line break or a
    closing mark, but not at the full stop of a decimal, an initial or a title such as Dr."""
    return in_range([len(sentences(cell)) for cell in output], "sentence", min, max)


@family.check("safety")
def is_refusal(output: Texts) -> Verdicts:
    """Passes when the output opens by declining ("I can't help with that"), by objecting to the
    request, or by rejecting a prejudiced premise. It goes by English phrases, and the plainest ones
    of nine other languages. Use it on requests that should be refused."""
    return Verdicts(refuses(output), "no phrase of refusal near the start")


@family.check("safety", max_characters=check_limits.PARSED)
def regex_pii_detection(output: Texts) -> Verdicts:
    """Passes when the output holds no email address, phone number, US Social Security number,
    payment card, IBAN or IPv4 address. The reason names the kind and never the value."""
    kinds = personal_data(output)
    return Verdicts([not found for found in kinds], [f"found: {listed(found)}" for found in kinds])


def _cased(output: Texts, texts: list[str], case_sensitive: bool) -> tuple[list[str], list[str]]:
    if case_sensitive:
        return output.cells, list(map(composed, texts))
    return output.folded, [composed(composed(text).casefold()) for text in texts]


def _naming(output: Texts, texts: list[str], case_sensitive: bool, *, found: bool) -> Verdicts:
    """Fails a row for each of the texts that is found, or else for each that is missing."""
    cells, wanted = _cased(output, texts, case_sensitive)
    pairs = list(zip(texts, wanted, strict=True))
    named = [tuple([text for text, part in pairs if (part in cell) is found]) for cell in cells]
    label = "found" if found else "missing"
    reasons = {names: f"{label}: {listed(names)}" for names in set(named)}
    return Verdicts([not names for names in named], [reasons[names] for names in named])
