"""The error rates of speech recognition, as jiwer defines them. Case and punctuation count."""

import re
from functools import partial

import numpy as np

from composite_widget.catalog.checks.definition import Family
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.check_scores import Scores, count_reasons, share
from composite_widget.catalog.checks.helpers.column_types import Counts, Expected, Prose
from composite_widget.catalog.checks.helpers.segmentation import unsplit
from composite_widget.catalog.checks.helpers.token_arrays import TokenArrays, score_pairs, spaced

family = Family("Transcript", "speech", max_characters=check_limits.QUADRATIC, revision=2)

_one_space = partial(re.compile(r"\s\s+").sub, " ")


@family.check()
def word_error_rate(output: Prose, expected: Expected) -> Scores:
    """1 minus the word error rate, floored at 0. The rate is the words to insert, delete or
    replace, over the expected words. 1 means no error."""
    return _error_rate(*_words(output, expected).as_strings(), "word")


@family.check()
def character_error_rate(output: Prose, expected: Expected) -> Scores:
    """1 minus the character error rate, floored at 0. The rate is the characters to insert, delete
    or replace, over the expected characters. 1 means no error. It suits any script."""
    return _error_rate([*map(str.strip, output)], [*map(str.strip, expected)], "character")


@family.check()
def match_error_rate(output: Prose, expected: Expected) -> Scores:
    """1 minus the match error rate: the words that are right, as a share of the right words plus
    the errors. 1 means no error."""
    right, errors = _right_and_wrong(_words(output, expected))
    return Scores(
        share(right, right + errors, of_nothing=1),
        count_reasons("words right: {}; errors: {}", right, errors),
    )


@family.check()
def word_info_lost(output: Prose, expected: Expected) -> Scores:
    """1 minus the word information lost, so that higher is better. That makes it the same number
    as `word_info_preserved`. 1 means nothing is lost."""
    return word_info_preserved(output, expected)


@family.check()
def word_info_preserved(output: Prose, expected: Expected) -> Scores:
    """The share of the expected words that are right, times the share of the output's words that
    are right. 1 means no error."""
    tokens = _words(output, expected)
    made, wanted = tokens.sides
    right, _ = _right_and_wrong(tokens)
    return Scores(
        np.where(made + wanted == 0, 1, share(right * right, made * wanted)),
        count_reasons("{} of {} words are right", right, np.maximum(made, wanted)),
    )


def _words(output: Prose, expected: Expected) -> TokenArrays:
    """Words as jiwer splits them: at spaces and runs of whitespace, not at one tab or newline."""

    def tidied(text: str) -> str:
        return text if text.isprintable() else _one_space(text).strip()

    sides = (side.mapped(tidied) for side in spaced(output, expected))
    return TokenArrays.of(*sides, split=unsplit, separator=" ")


def _error_rate(made: list[str], wanted: list[str], unit: str) -> Scores:
    from rapidfuzz.distance import Levenshtein

    errors = score_pairs(Levenshtein.distance, made, wanted)
    lengths = np.fromiter(map(len, wanted), np.int64, len(wanted))
    return Scores(
        np.maximum(1 - errors / np.maximum(lengths, 1), 0),
        count_reasons(f"errors: {{}}; expected {unit}s: {{}}", errors, lengths),
    )


def _right_and_wrong(tokens: TokenArrays) -> tuple[Counts, Counts]:
    from rapidfuzz.distance import Levenshtein

    made, wanted = tokens.as_strings()
    edits = list(map(Levenshtein.editops, wanted, made))
    right = [sum([block.size for block in edit.as_matching_blocks()]) for edit in edits]
    return np.array(right), np.array(list(map(len, edits)))
