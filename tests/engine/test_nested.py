"""A composite as a child, and rows on which the app crashed."""

import itertools
import math
import random

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.scoring.combine import AGGREGATIONS
from tests.support.scripted_server import ScriptedServer

A, B, C, D = (cw.Column(name) for name in "abcd")
STRICT = cw.Composite("strict", [A, B, C], threshold=0.9)


def test_it_passes_exactly_when_it_passes_alone_unless_given_a_threshold():
    rows = [{"a": 1, "b": 1, "c": 0, "d": 1}]
    assert STRICT.run(rows).passed.tolist() == [False]
    result = cw.Composite("outer", [cw.Child(STRICT, required=True), D]).run(rows)
    assert (result.passed[0], result.score[0]) == (False, 0)
    assert result.children["strict"][0] == pytest.approx(2 / 3)
    assert result.rescore(thresholds={"strict": 0.5}).passed[0]


def test_its_bounds_reach_the_parent_and_the_saved_result():
    rows = [{"a": 1, "b": 1, "c": None, "d": 0}]
    result = cw.Composite("outer", [STRICT, D], threshold=0.3).run(rows)
    for opened in (result, cw.Result.load(result.save("r.parquet"))):
        assert opened.bounds.loc[0].tolist() == pytest.approx([1 / 3, 1 / 2])
        assert opened.passed[0]
        assert math.isnan(opened.children["strict"][0])


@pytest.mark.parametrize("threshold", [None, 0.5, 0.7])
def test_its_threshold_survives_a_save(threshold):
    cw.Library().save(cw.Composite("outer", [cw.Child(STRICT, threshold=threshold)]))
    assert cw.Library().get("outer").children[0].threshold == threshold


@pytest.mark.parametrize("seed", range(40))
def test_bounds_and_verdicts_agree_with_every_way_of_filling_the_unknowns(seed):
    rng = random.Random(seed)

    def composite(name, evals):
        children = [
            cw.Child(e, rng.randint(1, 3), rng.choice([None, None, 0.3, 0.8]), rng.random() < 0.3)
            for e in evals
        ]
        return cw.Composite(name, children, rng.choice(AGGREGATIONS), rng.choice([0, 0.5, 0.9]))

    inner = composite("inner", [A, composite("innermost", [B, C])])
    outer = composite("outer", [inner, D])
    rows = pd.DataFrame(itertools.product([0, 0.6, 1, math.nan], repeat=4), columns=list("abcd"))
    result, worst, best = (outer.run(r) for r in (rows, rows.fillna(0), rows.fillna(1)))
    assert result.bounds["low"].tolist() == pytest.approx(worst.score.tolist())
    assert result.bounds["high"].tolist() == pytest.approx(best.score.tolist())
    assert result.passed.equals(worst.passed.where(worst.passed == best.passed))
    only_child = cw.Composite("only", [inner], "pass_rate")
    assert only_child.run(rows).passed.equals(inner.run(rows).passed)


@pytest.mark.parametrize("no_error", [None, "", False, "False"])
def test_a_crashed_row_fails_under_any_rule_and_no_judge_is_asked(no_error):
    rows = [
        {"output": "Fine.", "app_error": no_error, "error": "means nothing"},
        {"output": "Half an ans", "app_error": "KeyError: 'order'"},
        {"output": None, "app_error": "Timeout"},
    ]
    judge = cw.Judge("kind", "Is {{output}} kind?")
    composite = cw.Composite("c", [cw.Composite("inner", ["one_line"]), judge], threshold=0)
    with ScriptedServer() as server:
        result = composite.run(rows, model=cw.Model("openai:judge", base_url=server.base_url))
    assert result.usage.calls == 1
    assert result.reasons["kind"].tolist()[1:] == ["KeyError: 'order'", "Timeout"]
    assert result.errors.isna().all(axis=None)
    for opened in (result, cw.Result.load(result.save("r.parquet")).rescore(aggregation="max")):
        assert opened.passed.tolist() == [True, False, False]


def test_a_crash_is_neither_reused_nor_hidden_by_reuse():
    one_line = cw.Library().get("one_line")
    fine, crashed = [{"output": "Hi"}], [{"output": "Hi", "app_error": "Timeout"}]
    assert one_line.run(fine, reuse=one_line.run(crashed)).score.tolist() == [1]
    assert one_line.run(crashed, reuse=one_line.run(fine)).score.tolist() == [0]


def test_an_exception_is_a_crash_even_with_no_message():
    rows = [{"output": "a", "app_error": cell} for cell in (TimeoutError(), KeyError(0), [], {})]
    result = cw.Library().get("one_line").run(rows)
    assert result.passed.tolist() == [False, False, True, True]
    assert result.reasons["one_line"].tolist()[:2] == ["TimeoutError", "KeyError: 0"]
