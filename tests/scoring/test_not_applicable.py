"""Every mix of scored, unknown and not-applicable cells, against exact arithmetic."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.scoring.combine import AGGREGATIONS, Rule, child_outcome
from composite_widget.scoring.working import working

UNKNOWN, LEFT_OUT = "unknown", "left out"
LEAVES = "abcd"


def fraction(number):
    return Fraction(round(number * 10), 10)


def exact(composite, row):
    """The score and the verdict of a row with no unknown cell, or None if nothing applies."""
    counted = []
    for child in composite.children:
        if isinstance(child.eval, cw.Composite):
            found = None if row[child.name] == LEFT_OUT else exact(child.eval, row)
        else:
            found = None if row[child.name] == LEFT_OUT else (row[child.name], None)
        if found:
            has_own = child.threshold is not None
            counted.append(
                (child, found[0], found[0] >= fraction(child.threshold) if has_own else found[1])
            )
    weighted = composite.aggregation == "weighted_avg"
    total = sum(fraction(child.weight) if weighted else 1 for child, _, _ in counted)
    if not total:
        return None
    if any(child.required and not passes for child, _, passes in counted):
        return Fraction(0), False
    scores = [score for _, score, _ in counted]
    value = {
        "weighted_avg": sum(fraction(child.weight) * score for child, score, _ in counted) / total,
        "avg": sum(scores) / len(scores),
        "min": min(scores),
        "max": max(scores),
        "pass_rate": Fraction(sum(passes for _, _, passes in counted), len(scores)),
    }[composite.aggregation]
    return value, value >= fraction(composite.threshold)


def random_composite(rng, name, aggregation, evals):
    def tenth(most=10):
        return rng.choice([0, most, *(rng.randint(0, most) for _ in range(3))]) / 10

    weights = [tenth(100) for _ in evals]
    weights[0] += not any(weights)
    children = [
        cw.Child(
            each,
            weight,
            None if isinstance(each, cw.Composite) and rng.random() < 0.5 else tenth(),
            required=rng.random() < 0.25,
            when=f"{each.name}_applies",
        )
        for each, weight in zip(evals, weights, strict=True)
    ]
    return cw.Composite(name, children, aggregation, tenth())


@pytest.mark.parametrize("inner", [None, *AGGREGATIONS])
@pytest.mark.parametrize("outer", AGGREGATIONS)
def test_agrees_with_exact_arithmetic_on_every_mix(outer, inner):
    rng = random.Random(f"{outer} {inner}")
    for _ in range(3):
        evals = [cw.Column(name) for name in LEAVES]
        if inner:
            evals[2:] = [random_composite(rng, "inner", inner, evals[2:])]
        composite = random_composite(rng, "outer", outer, evals)
        rows = [
            {
                name: kind or Fraction(rng.randint(0, 10), 10)
                for name, kind in zip(LEAVES, mix, strict=True)
            }
            | {"inner": LEFT_OUT if rng.random() < 0.15 else None, "crashed": rng.random() < 0.05}
            for mix in itertools.product([None, UNKNOWN, LEFT_OUT], repeat=len(LEAVES))
        ]
        check(composite.run(as_frame(rows), progress=False), rows)


def as_frame(rows):
    return pd.DataFrame(
        {name: math.nan if isinstance(row[name], str) else float(row[name]) for name in LEAVES}
        | {f"{name}_applies": row[name] != LEFT_OUT for name in (*LEAVES, "inner")}
        | {"app_error": "Boom" if row["crashed"] else None}
        for row in rows
    )


def check(result, rows):
    outcome, lows, verdicts_of_rows = result.record.outcome, [], []
    for at, row in enumerate(rows):
        fillings = itertools.product(*([0, 1] if v == UNKNOWN else [v] for v in row.values()))
        found = {exact(result.composite, dict(zip(row, f, strict=True))) for f in fillings}
        if row["crashed"]:
            found = {(0, False)}
        assert outcome.applies[at] == (found != {None})
        if found == {None}:
            assert np.isnan([outcome.low[at], outcome.high[at], outcome.score[at]]).all()
            assert not (outcome.passed | outcome.failed | outcome.undecided)[at]
            continue
        values, verdicts = (set(part) for part in zip(*found, strict=True))
        assert abs(outcome.low[at] - min(values)) < 1e-12
        assert abs(outcome.high[at] - max(values)) < 1e-12
        assert math.isnan(outcome.score[at]) == (len(values) > 1)
        assert (outcome.passed[at], outcome.failed[at]) == (verdicts == {True}, verdicts == {False})
        lows.append(min(values))
        verdicts_of_rows.append(verdicts)
    overall = result.summary().overall
    assert (overall.rows, overall.not_applicable) == (len(lows), len(rows) - len(lows))
    assert overall.mean.worst == pytest.approx(float(sum(lows) / len(lows)))
    assert overall.pass_rate.worst == pytest.approx(verdicts_of_rows.count({True}) / len(lows))
    assert overall.pass_rate.best == pytest.approx(1 - verdicts_of_rows.count({False}) / len(lows))
    parts = result.contributions().parts.values()
    assert sum(part.earned for part in parts) == pytest.approx(overall.mean.worst)
    assert sum(part.earned + part.unknown + part.lost for part in parts) == pytest.approx(1)


@pytest.mark.parametrize(
    ("scores", "weights", "expected"),
    [
        ([1, None, 0], (2, 5, 1), "(2 × 1 + 1 × 0) / 3 = 0.667, without b"),
        ([None, None, None], (2, 5, 1), "No child applies, so there is no score"),
        ([1, None, None], (0, 5, 1), "No child with a weight applies, so there is no score"),
    ],
)
def test_the_sum_leaves_out_what_does_not_apply(scores, weights, expected):
    children = [child_outcome(np.array([s], float), 0.5, np.array([s is None])) for s in scores]
    rule = Rule("weighted_avg", 0.5, weights, (0.5,) * 3, (False, True, False))
    assert working("abc", children, rule) == expected
