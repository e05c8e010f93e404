"""Measures of how a text reads."""

import re
from typing import Annotated

import numpy as np

from composite_widget.catalog.checks.definition import Family, about
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.check_scores import Scores, count_reasons, share
from composite_widget.catalog.checks.helpers.column_types import Prose
from composite_widget.catalog.checks.helpers.segmentation import plain_words, sentences
from composite_widget.catalog.checks.helpers.token_arrays import TokenArrays, ngram_counts

family = Family("Style", max_characters=check_limits.PARSED, revision=2)

N = Annotated[int, about("n", "How many words make a phrase.", ge=1, le=10)]

_VOWELS = re.compile(r"[aeiouy]+")
_SILENT_ENDING = re.compile(r"(?:[^aeiouyl]|[aeiouyl]l)(?:e|(?<![sxzcgh])es|(?<![td])ed)$")
_LATIN_OR_DIGIT = re.compile(r"[0-9a-zà-ɏ]")


@family.check()
def readability_score(output: Prose) -> Scores:
    """Flesch reading ease divided by 100 and held within 0 to 1. Higher is easier: 0.6 is plain
    English and 0.3 is academic. Syllables are estimated from spelling, for English only."""
    tokens = TokenArrays.of(output, split=_spoken_words)
    words = tokens.counts
    of_word = np.array(list(map(_syllables, tokens.vocabulary)), dtype=np.int64)[tokens.ids]
    latin = np.bincount(tokens.owners, of_word > 0, len(output))
    per_word = share(np.bincount(tokens.owners, of_word, len(output)), latin)
    per_sentence = share(words, np.array([len(sentences(text)) for text in output]))
    ease = (206.835 - 1.015 * per_sentence - 84.6 * per_word) * (words > 0)
    rounded = (np.rint(mean).astype(np.int64) for mean in (per_sentence, 100 * per_word))
    reasons = count_reasons("{} words a sentence, {} syllables in 100 words", *rounded)
    foreign = np.flatnonzero(2 * latin < words).tolist()
    cause = "Flesch reading ease is for English, and most of this text is in another script."
    return Scores(np.clip(ease / 100, 0, 1), reasons, errors=dict.fromkeys(foreign, cause))


@family.check("repetition")
def distinct_n(output: Prose, *, n: N = 2) -> Scores:
    """The different phrases of `n` words, as a share of all such phrases. 1 means none repeats. A
    text with no words scores 0."""
    tokens = TokenArrays.of(output, split=plain_words)
    distinct, total = tokens.distinct_ngrams(n), ngram_counts(tokens.counts, n)[-1]
    return Scores(
        share(distinct, total, of_nothing=1) * (tokens.counts > 0),
        count_reasons(
            f"{{}} different {'words' if n == 1 else 'phrases'} in {{}}", distinct, total
        ),
    )


@family.check("repetition")
def type_token_ratio(output: Prose) -> Scores:
    """The different words, as a share of all words. 1 means none repeats, and a text with no words
    scores 0. It falls as texts grow, so compare texts of like length."""
    return distinct_n(output, n=1)


@family.check("repetition")
def repetition_rate(output: Prose, *, n: N = 3) -> Scores:
    """1 minus the share of phrases of `n` words that repeat an earlier one. 1 means no repetition,
    and a model stuck in a loop scores near 0."""
    tokens = TokenArrays.of(output, split=plain_words)
    total = ngram_counts(tokens.counts, n)[-1]
    repeats = total - tokens.distinct_ngrams(n)
    return Scores(
        1 - share(repeats, total), count_reasons("repeats: {} of {} phrases", repeats, total)
    )


def _spoken_words(chunk: str) -> list[str]:
    return [word for word in plain_words(chunk) if word[0].isalnum()]


def _syllables(word: str) -> int:
    """An estimate from English spelling, or 0 for a word in another script."""
    if not _LATIN_OR_DIGIT.match(word):
        return 0
    return max(1, len(_VOWELS.findall(word)) - bool(_SILENT_ENDING.search(word)))
