"""The quote that decided a label: asking for it, and finding it in the row."""

import json
import re
from collections.abc import Mapping
from itertools import islice

from composite_widget.scoring.cells import Evidence

# It goes in the reason, so that the reply's schema is the one that the row's other judges use.
ASK_FOR_QUOTE = (
    "End the reason with the words that did most to decide your label, as <quote NAME>words"
    "</quote>, where NAME is the piece of material that holds them. Copy one unbroken run of at "
    "most 40 words exactly, long enough to occur only once. If what decided it is that something "
    "is absent, give no quote."
)
QUOTE_TOKENS = 40
# Words that occur in several places are marked in each, since the model did not say which.
_MOST_PLACES = 5

_QUOTE = re.compile(r"\s?<quote\b([^<>]{0,80})>((?:(?!</?quote\b).)*+)</quote[^<>]{0,80}>", re.S)
_JUDGED_FIRST = ("output", "conversation")
_LOOKALIKES = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


def take_quotes(reason: str, texts: Mapping[str, str]) -> tuple[str, tuple[Evidence, ...]]:
    """The reason without its quotes, and those of them that are really in `texts`."""
    found: list[Evidence] = []
    for tag, words in _QUOTE.findall(reason)[:_MOST_PLACES]:
        named = re.findall(r"[\w.]+", tag)
        order = sorted(texts, key=lambda name: (name not in named, name not in _JUDGED_FIRST))
        found += next(filter(None, (_places(words, name, texts[name]) for name in order)), [])
    return _QUOTE.sub("", reason).strip(), tuple(dict.fromkeys(found))


def _places(words: str, variable: str, text: str) -> list[Evidence]:
    # A list is shown as JSON, whose escapes a model may copy or read through.
    for spelling in (words, json.dumps(words, ensure_ascii=False)[1:-1], words.strip(' "“”')):
        if not re.search(r"[^\s\u200b]", spelling):
            continue
        if matches := list(islice(_pattern(spelling).finditer(text), _MOST_PLACES)):
            return [Evidence(match[0], variable, *match.span()) for match in matches]
    return []


def _pattern(words: str) -> re.Pattern[str]:
    """Matches whole words, whatever their spacing and the style of their quotation marks."""
    # The prompt breaks up control tokens with a zero-width space.
    parts = [
        "".join(_LOOKALIKES.get(c) or ("\u200b?" if c == "\u200b" else re.escape(c)) for c in word)
        for word in words.split()
    ]
    starts, ends = (re.match(r"[A-Za-z0-9]", words.strip()[at]) for at in (0, -1))
    before = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))" if starts else ""
    return re.compile(before + r"\s+".join(parts) + ("(?![A-Za-z0-9])" if ends else ""))
