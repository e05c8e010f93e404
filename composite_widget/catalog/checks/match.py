"""Checks on how closely the output matches the expected value."""

import operator
from itertools import chain
from typing import Any

import numpy as np

from composite_widget.catalog.checks import limits
from composite_widget.catalog.checks.arithmetic import pairwise, share
from composite_widget.catalog.checks.columns import Alternatives, Numbers, Prose, Texts
from composite_widget.catalog.checks.definition import Family
from composite_widget.catalog.checks.json_values import NotJson, compare_leaves, parse_strictly
from composite_widget.catalog.checks.results import (
    Scores,
    Verdicts,
    counted,
    listed,
    out_of,
    phrased,
)
from composite_widget.catalog.checks.tokens import Tokens
from composite_widget.catalog.checks.words import plain_words, squad_words
from composite_widget.values.literals import parse_json, parse_saved

family = Family("Match", max_characters=limits.QUADRATIC)


@family.check(max_characters=limits.LINEAR)
def equals(output: Texts, expected: Texts) -> Verdicts:
    """Passes when the output is exactly the expected text, case and whitespace included. Two lists
    or dicts are compared by value."""
    same = np.fromiter(map(operator.eq, output, expected), bool, len(output))
    for row in sorted(output.structured & expected.structured):
        made, wanted = (parse_json(column.cells[row]) for column in (output, expected))
        same[row] |= compare_leaves(made, wanted)[1] == 0
    return Verdicts(same, "differs from the expected text")


@family.check("similarity")
def fuzzy_match(output: Texts, expected: Texts) -> Scores:
    """rapidfuzz's `ratio` divided by 100: the share of both texts' characters that they have in
    common, in order. 1 means identical."""
    from rapidfuzz.distance import Indel

    apart = pairwise(Indel.distance, output.cells, expected.cells)
    return Scores(
        1 - share(apart, output.lengths + expected.lengths),
        phrased(lambda count: f"{counted(count, 'character')} to insert or delete", apart),
    )


@family.check("similarity")
def levenshtein_similarity(output: Texts, expected: Texts) -> Scores:
    """1 minus the characters to insert, delete or replace to reach the expected text, as a share
    of the longer text. 1 means identical."""
    from rapidfuzz.distance import Levenshtein

    return _closeness(Levenshtein, output, expected, "edit")


@family.check("similarity")
def jaro_winkler_similarity(output: Texts, expected: Texts) -> Scores:
    """The Jaro-Winkler similarity, which favours a shared beginning and suits names and other
    short texts. 1 means identical."""
    from rapidfuzz.distance import JaroWinkler

    scores = pairwise(JaroWinkler.similarity, output.cells, expected.cells, np.float64)
    return Scores(scores, "differs from the expected text")


@family.check("similarity", max_characters=limits.LINEAR)
def hamming_similarity(output: Texts, expected: Texts) -> Scores:
    """The share of positions at which both texts have the same character. Those past the end of
    the shorter text differ. 1 means identical."""
    from rapidfuzz.distance import Hamming

    return _closeness(Hamming, output, expected, "substitution")


@family.check("similarity", max_characters=limits.PARSED)
def jaccard_similarity(output: Texts, expected: Texts) -> Scores:
    """The different words that both texts have, as a share of those that either has. Case,
    punctuation and order are ignored. 1 means the same words."""
    tokens = Tokens.of(output, expected, split=plain_words)
    either = tokens.distinct_in_pairs()
    both = tokens.distinct_ngrams(1).reshape(2, -1).sum(axis=0) - either
    return Scores(share(both, either, of_nothing=1), out_of("{} of {} words shared", both, either))


@family.check("similarity")
def numeric_similarity(output: Numbers, expected: Numbers) -> Scores:
    """1 minus the difference between two numbers as a share of the larger in size, floored at 0.
    1 means equal. A text must hold exactly one number, as in "about $1,200.50"."""
    made, wanted = np.array(output.cells), np.array(expected.cells)
    larger = np.maximum(abs(made), abs(wanted))
    return Scores(
        np.maximum(1 - abs(share(made, larger) - share(wanted, larger)), 0),
        list(map("{:.15g}, expected {:.15g}".format, output, expected)),
    )


@family.check("json", max_characters=limits.PARSED)
def json_diff(output: Texts, expected: Texts) -> Scores:
    """The share of the values in two JSON documents that are equal at the same path. The order of
    keys is ignored, and that of lists is not. An output that is not JSON scores 0."""

    def score(made: str, wanted: str) -> tuple[float, str]:
        reference = _expected_json(wanted)
        try:
            equal, unequal, examples = compare_leaves(parse_strictly(made), reference)
        except NotJson as fault:
            return 0, str(fault)
        return equal / (equal + unequal), listed(examples, "; ")

    return Scores.each(score, output, expected)


@family.check("similarity", "question answering", max_characters=limits.PARSED)
def f1_score(output: Prose, expected: Alternatives) -> Scores:
    """SQuAD's F1 of the words shared with the expected answer, ignoring case, order, ASCII
    punctuation and English articles. With a list of answers, the best counts."""
    return _against_best_answer(output, expected, exact_share=0)


@family.check("question answering", max_characters=limits.PARSED)
def squad_score(output: Prose, expected: Alternatives) -> Scores:
    """The mean of SQuAD's exact match and its F1, so only an exact match scores above 0.5. With a
    list of answers, the best counts."""
    return _against_best_answer(output, expected, exact_share=0.5)


def _closeness(metric: Any, output: Texts, expected: Texts, step: str) -> Scores:
    steps = pairwise(metric.distance, output.cells, expected.cells)
    return Scores(
        1 - share(steps, np.maximum(output.lengths, expected.lengths)),
        phrased(lambda count: f"{counted(count, step)} apart", steps),
    )


def _against_best_answer(output: Prose, expected: Alternatives, exact_share: float) -> Scores:
    choices = np.array(list(map(len, expected)))
    rows = np.repeat(np.arange(len(output)), choices)
    tokens = Tokens.of(output.take(rows), Texts([*chain(*expected)]), split=squad_words)
    made, wanted = tokens.sides
    (shared,) = tokens.shared_ngrams(1)
    scores = (1 - exact_share) * share(2 * shared, made + wanted, of_nothing=1)
    if exact_share:
        scores += exact_share * np.array(list(map(operator.eq, *tokens.as_strings())))
    best = np.lexsort((scores, rows))[np.cumsum(choices) - 1]
    reasons = out_of("{} of {} words match", shared[best], np.maximum(made, wanted)[best])
    return Scores(scores[best], reasons)


def _expected_json(text: str) -> Any:
    try:
        return parse_strictly(text)
    except NotJson as fault:
        if (saved := parse_saved(text)) is None:  # pandas saves a dict to CSV as its repr.
            raise ValueError(f"expected is {fault}.") from None
        return saved
