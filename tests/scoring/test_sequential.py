from fractions import Fraction
from math import perm

import numpy as np
import pytest

from composite_widget.scoring.sequential import RISK, DrawTally, Gate, RateTest, StoppingRule


def rate_test(minimum):
    return StoppingRule((Gate(None, minimum),)).test_of(None)


def every_count(rows, undrawn):
    passed = np.arange(rows + 1.0)
    return DrawTally(
        passed, rows - passed, np.full(rows + 1, float(rows)), np.full(rows + 1, undrawn)
    )


def chance_of_ever(verdict, passing, total, assumed_total=None):
    """Exactly, over every order of the rows, when one looks after each row."""
    alive, reached = np.ones(1), 0.0
    for drawn in range(total):
        passes = np.clip((passing - np.arange(drawn + 1)) / (total - drawn), 0, 1)
        alive = np.append(alive * (1 - passes), 0) + np.append(0, alive * passes)
        stops = verdict(every_count(drawn + 1, (assumed_total or total) - drawn - 1.0))
        reached += alive[stops].sum()
        alive[stops] = 0
    return reached


@pytest.mark.parametrize("minimum", [0.02, 0.5, 0.9, 0.99])
@pytest.mark.parametrize("rows_that_do_not_apply", [0, 100, 50_000])
def test_a_wrong_verdict_is_within_the_risk_at_the_line(minimum, rows_that_do_not_apply):
    test, at_line, assumed = rate_test(minimum), round(600 * minimum), 600 + rows_that_do_not_apply
    assert chance_of_ever(lambda t: test.fails(t, minimum), at_line, 600, assumed) <= RISK
    assert chance_of_ever(lambda t: test.holds(t, minimum), at_line - 1, 600, assumed) <= RISK


def test_the_evidence_is_the_prior_over_the_posterior():
    """By Bayes' rule in exact fractions, with every number of passing rows equally likely."""
    total, drawn = 60, 25
    for passing in (12, 30, 45):
        shown = RateTest(RISK, (1, 1)).holds(
            every_count(drawn, total - drawn), (passing + 1e-6) / total
        )
        for passed in range(drawn + 1):
            chances = [perm(k, passed) * perm(total - k, drawn - passed) for k in range(total + 1)]
            is_ruled_out = Fraction(chances[passing], sum(chances)) * (total + 1) <= RISK
            assert shown[passed] == (is_ruled_out and passed / drawn > passing / total)


@pytest.mark.parametrize("minimum", [0.02, 0.3, 0.9, 0.99])
def test_what_holds_if_all_undrawn_rows_apply_holds_if_fewer_do(minimum):
    test = rate_test(minimum)
    for drawn in (1, 3, 10, 40, 200):
        for verdict in (test.holds, test.fails):
            by_undrawn = [verdict(every_count(drawn, n), minimum) for n in (0, 1, 7, 60, 900, 1e6)]
            assert (np.diff(np.array(by_undrawn, int), axis=0) <= 0).all()


@pytest.mark.parametrize("minimum", [0, 0.25, 0.7, 0.9, 1])
def test_with_every_row_drawn_it_is_the_ordinary_gate(minimum):
    test, tally = rate_test(minimum), every_count(40, 0.0)
    ordinary = [Gate(None, minimum).is_met_by(passed / 40) for passed in range(41)]
    assert test.holds(tally, minimum).tolist() == ordinary
    assert (~test.fails(tally, minimum)).tolist() == ordinary
    assert np.allclose(test.interval(tally), tally.passed / 40)


def test_a_gate_is_settled_just_when_the_interval_leaves_out_its_minimum():
    test, tally = rate_test(0.9), every_count(300, 19_700.0)
    low, high = test.interval(tally)
    assert (test.holds(tally, 0.9) == (low >= 0.9)).all()
    assert (test.fails(tally, 0.9) == (high < 0.9)).all()
    assert ((low <= tally.passed / 300 + 1e-9) & (tally.passed / 300 <= high + 1e-9)).all()


def test_several_gates_share_the_risk():
    rule = StoppingRule((Gate(None, 0.9), Gate("a", 0.5), Gate("b", 0.5), Gate("c", 1)))
    assert sum(rule.test_of(gate.child).risk for gate in rule.gates) == pytest.approx(RISK)
