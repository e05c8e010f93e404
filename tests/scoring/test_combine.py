"""The five functions and the unknown-score rule, against exact arithmetic."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from composite_widget.scoring.combine import AGGREGATIONS, Rule, child_outcome, combine
from composite_widget.scoring.working import show_score, working

NAN = math.nan


def rule(aggregation, weights, threshold=0.5, required=None):
    count = len(weights)
    return Rule(
        aggregation, threshold, tuple(weights), (0.5,) * count, required or (False,) * count
    )


def exact(aggregation, scores, weights, thresholds, required, threshold):
    passes = [score >= own for score, own in zip(scores, thresholds, strict=True)]
    if any(needed and not ok for needed, ok in zip(required, passes, strict=True)):
        return Fraction(0), False
    value = {
        "weighted_avg": sum(w * s for w, s in zip(weights, scores, strict=True)) / sum(weights),
        "avg": sum(scores) / len(scores),
        "min": min(scores),
        "max": max(scores),
        "pass_rate": Fraction(sum(passes), len(scores)),
    }[aggregation]
    return value, value >= threshold


@pytest.mark.parametrize("aggregation", AGGREGATIONS)
@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_every_way_of_filling_the_unknowns(aggregation, seed):
    rng = random.Random(seed)

    def tenth(most=10):
        return Fraction(rng.choice([0, most, rng.randint(0, most)]), 10)

    count = rng.randint(1, 5)
    weights = [tenth(100) for _ in range(count)]
    weights[0] += Fraction(1, 10) * (not any(weights))
    thresholds = [tenth() for _ in range(count)]
    required = [rng.random() < 0.2 for _ in range(count)]
    threshold = Fraction(rng.randint(0, 10), 10)
    rows = [[None if rng.random() < 0.2 else tenth() for _ in range(count)] for _ in range(30)]

    matrix = np.array([[NAN if s is None else float(s) for s in row] for row in rows])
    floats = (tuple(map(float, weights)), tuple(map(float, thresholds)), tuple(required))
    outcome = combine(list(matrix.T), Rule(aggregation, float(threshold), *floats))

    guesses = [Fraction(0), Fraction(1, 2), Fraction(1)]
    for index, row in enumerate(rows):
        fillings = itertools.product(*(guesses if s is None else [s] for s in row))
        results = [
            exact(aggregation, f, weights, thresholds, required, threshold) for f in fillings
        ]
        values, verdicts = {value for value, _ in results}, {verdict for _, verdict in results}
        assert outcome.low[index] == pytest.approx(min(values), abs=1e-12)
        assert outcome.high[index] == pytest.approx(max(values), abs=1e-12)
        assert math.isnan(outcome.score[index]) == (len(values) > 1)
        assert outcome.passed[index] == (verdicts == {True})
        assert outcome.failed[index] == (verdicts == {False})


def test_float_error_does_not_miss_a_threshold():
    outcome = combine(
        list(np.array([[1.0], [1.0], [0.0]])), rule("weighted_avg", [0.1, 0.7, 0.2], 0.8)
    )
    assert outcome.passed[0]


def test_a_failed_required_child_fails_even_at_threshold_zero():
    outcome = combine([np.array([0.0, NAN])], rule("max", [1], 0, (True,)))
    assert outcome.failed.tolist() == [True, False]
    assert outcome.undecided.tolist() == [False, True]


@pytest.mark.parametrize(
    ("aggregation", "scores", "expected"),
    [
        ("weighted_avg", [1, 0], "(2 × 1 + 1 × 0) / 3 = 0.667"),
        ("weighted_avg", [1, NAN], "(2 × 1 + 1 × ?) / 3 = 0.667–1"),
        ("avg", [1, 0.5], "(1 + 0.5) / 2 = 0.75"),
        ("min", [0, NAN], "min(0, ?) = 0"),
        ("pass_rate", [1, NAN], "1–2 of 2 children pass = 0.5–1"),
    ],
)
def test_the_sum_is_written_out(aggregation, scores, expected):
    assert (
        working(
            ["a", "b"],
            [child_outcome(np.array([s], float), 0.5) for s in scores],
            rule(aggregation, [2, 1]),
        )
        == expected
    )


def test_a_failing_score_is_not_rounded_up_to_its_threshold():
    assert show_score(0.49996, threshold=0.5) == "0.49996"
