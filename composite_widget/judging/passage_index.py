"""Finding the parts of a context that bear on a claim, by the rare words that they share."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from composite_widget.values.sentences import sentence_spans, tidy, without_markup

PASSAGE_TOKENS = 96
PREMISE_TOKENS = 160
MIN_PREMISE_TOKENS = 40
MIN_GAIN = 0.05
# A longer span is halved without being counted, so that the work stays linear.
_MOST_CHARACTERS_A_TOKEN = 16

_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s|ly)$")
_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENDS_OF_TENS = ["", *(f"-{unit}" for unit in _UNITS.split())]
_NUMBER_WORDS = f"{_UNITS} {_TEENS}".split() + [t + u for t in _TENS.split() for u in _ENDS_OF_TENS]
# "One" is seldom a number.
_DIGITS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS[1:], 2)}
_WORD = re.compile(
    rf"\d+(?:[.,]\d+)*|(?:{'|'.join(_TENS.split())})-(?:{'|'.join(_UNITS.split())})\b|[^\W\d_]+"
)
_COMMON_WORDS = (
    "a an the and or but of to in on at by for with from as is are was were be been being has have "
    "had do does did it its this that these those s t there which who also will can"
)
_FUNCTION_WORDS = frozenset(_COMMON_WORDS.split())


def terms(text: str) -> list[str]:
    """Words without case, accents or common endings, and numbers without separators."""
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return [
        word
        if word in _FUNCTION_WORDS
        else _DIGITS.get(word) or _ENDING.sub("", word.replace(",", ""))
        for word in _WORD.findall(text)
    ]


def content(words: Sequence[str]) -> list[str]:
    """The distinct words that carry meaning, in order."""
    return [word for word in dict.fromkeys(words) if word not in _FUNCTION_WORDS]


def pieces(
    text: str, start: int, end: int, limit: int, count: Callable[[str], int]
) -> Iterator[tuple[int, int]]:
    """Spans of at most `limit` tokens that cover text[start:end]. A span that is too long is
    halved, at the end of a clause if there is one near the middle, or else at a space."""
    if end - start <= limit * _MOST_CHARACTERS_A_TOKEN and count(tidy(text[start:end])) <= limit:
        yield start, end
        return
    middle, reach = (start + end) // 2, (end - start) // 4
    cut = middle
    for mark in ("; ", ", ", " "):
        if (found := text.rfind(mark, middle - reach, middle + reach // 2)) > start:
            cut = found + len(mark)
            break
    yield from pieces(text, start, cut, limit, count)
    yield from pieces(text, cut, end, limit, count)


@dataclass(frozen=True)
class Excerpt:
    """A sentence of the context, or a part of a long one."""

    start: int
    end: int
    text: str
    tokens: int


class PassageIndex:
    def __init__(self, context: str, count: Callable[[str], int]) -> None:
        # Retrieved chunks overlap, so a sentence that repeats is kept once.
        unique: dict[str, Excerpt] = {}
        plain = without_markup(context)
        words = terms(plain)
        self.length, self.words, self.pairs = len(words), set(words), set(pairwise(words))
        for span in sentence_spans(plain, 0, len(plain)):
            for start, end in pieces(plain, *span, PASSAGE_TOKENS, count):
                text = tidy(plain[start:end])
                unique.setdefault(text, Excerpt(start, end, text, count(text)))
        self.passages = list(unique.values())
        self._tokens = np.array([passage.tokens for passage in self.passages])
        holders: dict[str, list[int]] = defaultdict(list)
        for number, passage in enumerate(self.passages):
            for word in content(terms(passage.text)):
                holders[word].append(number)
        self._holders = {word: np.array(numbers) for word, numbers in holders.items()}

    def search(self, claim: str) -> list[Excerpt]:
        """Passages that fit in one premise, best first. Each adds most to what the earlier ones
        cover of the claim, so that a claim drawn from several places finds them all."""
        size = len(self.passages)
        words = content(terms(claim))
        holds = np.zeros((size, len(words)), dtype=bool)
        for column, word in enumerate(words):
            holds[self._holders.get(word, []), column] = True
        rarity = np.log1p(size / np.maximum(holds.sum(axis=0), 1))
        rarity /= rarity.sum() or 1
        overlap = holds @ rarity
        uncovered = rarity.copy()
        free = np.ones(size, dtype=bool)
        chosen: list[Excerpt] = []
        used = 0
        while (free := free & (self._tokens <= PREMISE_TOKENS - used)).any():
            gain = holds @ uncovered
            best = int(np.argmax(np.where(free, gain + 0.1 * overlap, -1)))
            if gain[best] < MIN_GAIN and used >= MIN_PREMISE_TOKENS:
                break
            chosen.append(self.passages[best])
            used += self.passages[best].tokens
            free[best] = False
            uncovered[holds[best]] = 0
        return chosen
