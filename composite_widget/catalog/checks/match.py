"""Checks on how closely the output matches the expected value."""

import operator
from itertools import product
from typing import Any

import numpy as np

from composite_widget.catalog.checks.definition import Family
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.check_scores import (
    Scores,
    Verdicts,
    count_reasons,
    listed,
    reasons_for,
    share,
)
from composite_widget.catalog.checks.helpers.column_types import (
    Answers,
    Expected,
    Prose,
    Quantities,
    Texts,
)
from composite_widget.catalog.checks.helpers.json_values import compare_leaves
from composite_widget.catalog.checks.helpers.quantities import Quantity, in_one_unit
from composite_widget.catalog.checks.helpers.segmentation import (
    plain_words,
    spaced_words,
    squad_words,
)
from composite_widget.catalog.checks.helpers.token_arrays import TokenArrays, score_pairs, spaced
from composite_widget.catalog.checks.parsers.strict_json import NotJson, parse_strictly
from composite_widget.text import phrases
from composite_widget.values.literals import parse_json, spelled_value
from composite_widget.values.objects import to_json

family = Family("Match", max_characters=check_limits.QUADRATIC, revision=2)


@family.check(max_characters=check_limits.LINEAR)
def equals(output: Texts, expected: Expected) -> Verdicts:
    """Passes when the output is exactly the expected text, case and whitespace included. Numbers,
    lists and dicts are compared by value."""
    same = np.fromiter(map(operator.eq, output, expected), bool, len(output))
    return Verdicts(same, "differs from the expected text")


@family.check("similarity")
def fuzzy_match(output: Texts, expected: Expected) -> Scores:
    """rapidfuzz's `ratio` divided by 100: the share of both texts' characters that they have in
    common, in order. 1 means identical."""
    from rapidfuzz.distance import Indel

    apart = score_pairs(Indel.distance, output.cells, expected.cells)
    return Scores(
        1 - share(apart, output.lengths + expected.lengths),
        reasons_for(
            lambda count: f"{phrases.count(count, 'character')} to insert or delete", apart
        ),
    )


@family.check("similarity")
def levenshtein_similarity(output: Texts, expected: Expected) -> Scores:
    """1 minus the characters to insert, delete or replace to reach the expected text, as a share
    of the longer text. 1 means identical."""
    from rapidfuzz.distance import Levenshtein

    return _closeness(Levenshtein, output, expected, "edit")


@family.check("similarity")
def jaro_winkler_similarity(output: Texts, expected: Expected) -> Scores:
    """The Jaro-Winkler similarity, which favours a shared beginning and suits names and other
    short texts. 1 means identical."""
    from rapidfuzz.distance import JaroWinkler

    scores = score_pairs(JaroWinkler.similarity, output.cells, expected.cells, np.float64)
    return Scores(scores, "differs from the expected text")


@family.check("similarity", max_characters=check_limits.LINEAR)
def hamming_similarity(output: Texts, expected: Expected) -> Scores:
    """The share of positions at which both texts have the same character. Those past the end of
    the shorter text differ. 1 means identical."""
    from rapidfuzz.distance import Hamming

    return _closeness(Hamming, output, expected, "substitution")


@family.check("similarity", max_characters=check_limits.PARSED)
def jaccard_similarity(output: Texts, expected: Expected) -> Scores:
    """The different words that both texts have, as a share of those that either has. Case,
    punctuation and order are ignored. 1 means the same words."""
    tokens = TokenArrays.of(output, expected, split=plain_words)
    either = tokens.distinct_in_pairs()
    both = tokens.distinct_ngrams(1).reshape(2, -1).sum(axis=0) - either
    return Scores(
        share(both, either, of_nothing=1), count_reasons("{} of {} words shared", both, either)
    )


@family.check("similarity")
def numeric_similarity(output: Quantities, expected: Quantities) -> Scores:
    """1 minus the difference between two numbers as a share of the larger in size, floored at 0.
    1 means equal. A text must hold exactly one number, as in "about $1.2 million". Its sign, scale
    and unit count, and units that do not convert get no score."""

    def score(made: list[Quantity], wanted: list[Quantity]) -> tuple[float, str]:
        reason = f"{made[0]}, expected {wanted[0]}"
        usual = _nearness(made[0], wanted[0])
        if usual is None:
            raise ValueError(f"The units or directions differ: {reason}.")
        for pair in product(made, wanted) if len(made) + len(wanted) > 2 else ():
            drops_a_unit = made[0].unit and wanted[0].unit and not (pair[0].unit and pair[1].unit)
            if not drops_a_unit and (_nearness(*pair) or 0) > usual + 0.5:
                raise ValueError(f"Two readings fit: {reason}; or {pair[0]}, expected {pair[1]}.")
        return usual, reason

    return Scores.each(score, output, expected)


@family.check("json", max_characters=check_limits.PARSED)
def json_diff(output: Texts, expected: Texts) -> Scores:
    """The share of the values in two JSON documents that are equal at the same path. The order of
    keys is ignored, that of lists is not, and a null field is an absent one. An output that is
    neither JSON nor a printed list or dict scores 0."""

    def score(made: str, wanted: str) -> tuple[float, str]:
        try:
            reference = _document(wanted)
        except NotJson as fault:
            raise ValueError(f"expected is {fault}.") from None
        try:
            equal, unequal, examples = compare_leaves(_document(made), reference)
        except NotJson as fault:
            return 0, str(fault)
        return equal / (equal + unequal), listed(examples, "; ")

    return Scores.each(score, output, expected)


@family.check("similarity", "question answering", max_characters=check_limits.PARSED)
def f1_score(output: Prose, expected: Answers) -> Scores:
    """SQuAD's F1 of the words shared with the expected answer, ignoring case, order, ASCII
    punctuation and English articles. With a list of answers, the best counts."""
    return _squad(output, expected, exact_share=0)


@family.check("question answering", max_characters=check_limits.PARSED)
def squad_score(output: Prose, expected: Answers) -> Scores:
    """The mean of SQuAD's exact match and its F1, so only an exact match scores above 0.5. With a
    list of answers, the best counts."""
    return _squad(output, expected, exact_share=0.5)


def _closeness(metric: Any, output: Texts, expected: Texts, step: str) -> Scores:
    steps = score_pairs(metric.distance, output.cells, expected.cells)
    return Scores(
        1 - share(steps, np.maximum(output.lengths, expected.lengths)),
        reasons_for(lambda count: f"{phrases.count(count, step)} apart", steps),
    )


def _nearness(made: Quantity, wanted: Quantity) -> float | None:
    if (values := in_one_unit(made, wanted)) is None:
        return None
    first, second = values
    larger = max(abs(first), abs(second))
    return max(0.0, 1 - abs(first / larger - second / larger)) if larger else 1


def _squad(output: Texts, expected: Texts, exact_share: float) -> Scores:
    tokens = TokenArrays.of(*spaced(output, expected, split=spaced_words), split=squad_words)
    made, wanted = tokens.sides
    (shared,) = tokens.shared_ngrams(1)
    scores = (1 - exact_share) * share(2 * shared, made + wanted, of_nothing=1)
    if exact_share:
        scores += exact_share * np.array(list(map(operator.eq, *tokens.as_strings())))
    return Scores(scores, count_reasons("{} of {} words match", shared, np.maximum(made, wanted)))


def _document(text: str) -> Any:
    try:
        return parse_strictly(text)
    except NotJson:
        saved, is_json = spelled_value(text)  # pandas saves a dict to CSV as its repr.
        if saved is None or is_json:
            raise
        return parse_json(to_json(saved))
