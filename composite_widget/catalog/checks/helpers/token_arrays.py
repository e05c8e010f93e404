"""A batch of texts as arrays of token ids, and the n-grams in them.

Arrow splits the texts at whitespace. A metric's own tokenizer then runs once for each distinct
word, not once for each occurrence, and all counting is done on integers.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from composite_widget.catalog.checks.helpers.column_types import Counts, Texts
from composite_widget.catalog.checks.helpers.segmentation import is_unspaced, spaced_out

SplitWord = Callable[[str], Sequence[str]]

# Above any token's id. A power of two would crowd the keys into few of the hash table's slots.
_ODD_BASE = 2_654_435_761
_MOST_WORDS_KEPT = 100_000
_LONGEST_WORD_KEPT = 24


class _SplitCache(dict[str, Sequence[str]]):
    """A tokenizer's answers for short words, which mostly come again in the next batch."""

    def __init__(self, split: SplitWord) -> None:
        self._split = split

    def __missing__(self, word: str) -> Sequence[str]:
        parts = tuple(self._split(word)) if word else ()
        if len(self) >= _MOST_WORDS_KEPT:
            self.clear()
        if len(word) <= _LONGEST_WORD_KEPT:
            self[word] = parts
        return parts


_split_cache = lru_cache(maxsize=4)(_SplitCache)


@dataclass(frozen=True)
class TokenArrays:
    """The tokens of many texts. With two variables, all outputs come first, then all expected."""

    ids: Counts  # Of every text, end to end.
    counts: Counts  # For each text.
    vocabulary: Sequence[str] = ()

    @classmethod
    def of(cls, *columns: Texts, split: SplitWord, separator: str | None = None) -> Self:
        texts = pa.chunked_array([column.arrow for column in columns]).combine_chunks()
        lists = pc.split_pattern(texts, separator) if separator else pc.utf8_split_whitespace(texts)
        words = lists.flatten().dictionary_encode()
        distinct = words.dictionary.to_numpy(zero_copy_only=False).tolist()
        parts = list(map(_split_cache(split).__getitem__, distinct))
        # Not pd.factorize, which in pandas 2 reads a string only as far as a null character.
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        part_ids = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(parts)), np.int64)
        sizes = np.fromiter(map(len, parts), np.int64, len(parts))

        word_ids = words.indices.to_numpy().astype(np.int64)
        repeats = sizes[word_ids]
        edges = np.concatenate([[0], np.cumsum(repeats)])
        shifts = (np.cumsum(sizes) - sizes)[word_ids] - edges[:-1]
        ids = part_ids[np.repeat(shifts, repeats) + np.arange(edges[-1])]
        return cls(ids, np.diff(edges[lists.offsets.to_numpy()]), list(vocabulary))

    @property
    def sides(self) -> tuple[Counts, Counts]:
        """The number of tokens in each output, and in each expected text."""
        pairs = len(self.counts) // 2
        return self.counts[:pairs], self.counts[pairs:]

    @cached_property
    def owners(self) -> Counts:
        """For each token, the text that it is in."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def _tokens_left(self) -> Counts:
        """For each token, the length of the longest n-gram that starts at it."""
        return np.repeat(np.cumsum(self.counts), self.counts) - np.arange(len(self.ids))

    def as_strings(self) -> tuple[list[str], list[str]]:
        """Outputs and expected texts with a character for each token: rapidfuzz's fastest input."""
        if len(self.vocabulary) > sys.maxunicode:
            raise ValueError("The texts hold too many different words.")
        joined = self.ids.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
        ends = np.cumsum(self.counts).tolist()
        texts = [joined[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        return texts[: len(texts) // 2], texts[len(texts) // 2 :]

    def shared_ngrams(self, longest: int) -> Counts:
        """For each length from 1 and each pair, the n-grams that both texts have, with a repeated
        one counted as often as the text with fewer has it."""
        pairs, outputs_end = len(self.counts) // 2, self.sides[0].sum()
        shared = np.zeros((longest, pairs), dtype=np.int64)
        starts, groups, pair_of = np.arange(len(self.ids)), self.owners % pairs, np.arange(pairs)
        for length in range(longest):
            groups, parents = self._extended(groups, starts + length)
            pair_of = pair_of[parents]
            in_output, in_expected = np.split(groups, [np.searchsorted(starts, outputs_end)])
            both = np.minimum(
                np.bincount(in_output, minlength=len(pair_of)),
                np.bincount(in_expected, minlength=len(pair_of)),
            )
            shared[length] = np.bincount(pair_of, both, pairs)
            if length + 1 < longest:
                # An n-gram that is not shared cannot start a longer one that is.
                grows = (both > 0)[groups] & (self._tokens_left[starts] > length + 1)
                starts, groups = starts[grows], groups[grows]
        return shared

    def distinct_ngrams(self, n: int) -> Counts:
        """For each text, how many different n-grams it has."""
        starts = np.flatnonzero(self._tokens_left >= n)
        groups, text_of = self.owners[starts], np.arange(len(self.counts))
        for length in range(n):
            groups, parents = self._extended(groups, starts + length)
            text_of = text_of[parents]
        return np.bincount(text_of, minlength=len(self.counts))

    def distinct_in_pairs(self) -> Counts:
        """For each pair, how many different tokens its two texts have between them."""
        pairs = len(self.counts) // 2
        _, pair_of = self._extended(self.owners % pairs, np.arange(len(self.ids)))
        return np.bincount(pair_of, minlength=pairs)

    def _extended(self, groups: Counts, positions: Counts) -> tuple[Counts, Counts]:
        """Split groups of equal n-grams by their next token: the new groups, and their parents."""
        numbered, keys = pd.factorize(groups * _ODD_BASE + self.ids[positions])
        return numbered, keys // _ODD_BASE


def spaced(
    output: Texts, expected: Texts, always: bool = False, split: Callable[[str], str] = spaced_out
) -> tuple[Texts, Texts]:
    """Both columns with Chinese, Japanese or Thai split into characters: in every row if `always`,
    and otherwise where both texts are written without spaces."""
    rows = [
        row
        for row, text in enumerate(expected)
        if always or (not text.isascii() and is_unspaced(text) and is_unspaced(output.cells[row]))
    ]
    made, wanted = ({row: split(side.cells[row]) for row in rows} for side in (output, expected))
    return output.replaced(made), expected.replaced(wanted)


def score_pairs(scorer: Any, first: list[str], second: list[str], dtype: type = np.int64) -> Any:
    """A rapidfuzz measure of each pair, worked out without the GIL."""
    from rapidfuzz.process import cpdist

    return cpdist(first, second, scorer=scorer, dtype=dtype)


def ngram_counts(counts: Counts, longest: int) -> Counts:
    """For each length from 1, the n-grams in texts of `counts` tokens."""
    ngrams: Counts = np.maximum(counts - np.arange(longest)[:, np.newaxis], 0)
    return ngrams
