"""The same value scores the same however its cell spells it."""

import json
import unicodedata
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from openai.types.chat import ChatCompletionMessage

from composite_widget.catalog.checks import builtin_checks
from tests.support.checks import outcome, run_check, score

WITH_ANY_OF = [
    name
    for name, check in builtin_checks().items()
    if "any_of" in check.params_schema()["properties"]
]
SPELLINGS = [lambda value: value, json.dumps, repr, np.array, lambda value: str(np.array(value))]
DECOMPOSED = unicodedata.normalize("NFD", "crème brûlée")


@pytest.mark.parametrize("name", ["equals", "levenshtein_similarity"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (DECOMPOSED, "crème brûlée"),
        ("3.0", 3.0),
        ("3", "3.0"),
        ("2.50", 2.5),
        ("2.5", Decimal("2.50")),
        ("true", np.True_),
        ("2024-05-28", datetime(2024, 5, 28)),
        ("2024-05-28T00:00:00", pd.Timestamp("2024-05-28")),
        ('{"n":5}', {"n": 5}),
        ('{"n":5}', "{'n': 5}"),
        ('\n{"a": 1, "b": [2]}', {"b": np.array([2.0]), "a": 1, "padding": None}),
        ('{"1": "a"}', "{1: 'a'}"),
        ('["a","b"]', "['a' 'b']"),
    ],
)
def test_spellings_of_one_value_are_equal(name, first, second):
    assert score(name, first, second) == score(name, second, first) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1.10", "1.1"),
        ("007", 7),
        ("a", "a "),
        ("x²", "x2"),
        (1, True),
        ({"a": 1}, {"a": True}),
        (["a", "b"], ["b", "a"]),
        ("(0, 1)", "[0, 1]"),
        ("[1 2]", "[1, 2]."),
        ('{"a": 1,}', {"a": 1}),
        ('{"a": 1 "b": 2}', {"a": 1, "b": 2}),
        (str(2**64 + 1), 2**64),
    ],
)
def test_different_values_are_not(first, second):
    assert score("equals", first, second) == 0


def test_a_float32_is_read_as_it_prints():
    assert run_check("equals", ["0.1"], pd.Series([0.1], dtype="float32")).scores.tolist() == [1]


@pytest.mark.parametrize("name", [*WITH_ANY_OF, "f1_score", "squad_score"])
def test_a_list_of_answers_in_any_spelling(name):
    params = {"any_of": True} if name in WITH_ANY_OF else {}
    outputs = ["old Oslo town", "old Oslo city"]
    alone = run_check(name, outputs, ["old Oslo town"] * 2).scores
    for spelled in SPELLINGS:
        one, two = spelled(["old Oslo town"]), spelled(["Bergen", "old Oslo town"])
        assert run_check(name, outputs, [one] * 2).scores == pytest.approx(alone, abs=1e-6)
        best = run_check(name, outputs, [two] * 2, **params).scores
        assert best == pytest.approx(alone, abs=1e-6)
        if params:
            assert "any_of=True" in outcome(name, outputs[0], two)[1]


def test_ten_thousand_answers_are_scored_or_refused_by_the_work_they_take():
    answers = [f"answer {number}" for number in range(10_000)]
    assert score("f1_score", "it is answer 9999", answers) == pytest.approx(2 / 3)
    assert "10,000 answers" in outcome("f1_score", "word " * 20_000, answers)[1]


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("contains", {"text": DECOMPOSED}),
        ("contains", {"text": "CRÈME", "case_sensitive": False}),
        ("ends_with", {"text": "lée"}),
        ("regex", {"pattern": "^cr.me brû"}),
        ("length_between", {"max": 12}),
    ],
)
def test_accents_are_composed(name, params):
    assert run_check(name, [DECOMPOSED, "crème brûlée"], **params).scores.tolist() == [1, 1]


def test_endless_accents_are_refused():
    assert "accents" in outcome("one_line", "a" + "\u0301\u0316" * 200_000)[1]


MESSAGE = {"role": "assistant", "content": "not\njson"}


@pytest.mark.parametrize(
    "cell",
    [
        MESSAGE,
        json.dumps(MESSAGE),
        repr([MESSAGE]),
        ChatCompletionMessage(**MESSAGE),
        {"id": "1", "choices": [{"index": 0, "message": MESSAGE}]},
        {"role": "assistant", "content": [{"type": "text", "text": "not\njson"}]},
        [{"type": "text", "text": "not\njson"}],
        {"status_code": 200, "request_id": "1", "body": {"choices": [{"message": MESSAGE}]}},
        {"custom_id": "1", "result": {"type": "succeeded", "message": MESSAGE}},
        {"output": {"message": MESSAGE}, "stopReason": "end_turn"},
        {"model": "small", "response": "not\njson", "done": True},
        {"role": "model", "parts": [{"text": "not\njson"}]},
        "AIMessage(content='not\\njson', additional_kwargs={})",
    ],
)
def test_a_message_is_read_as_what_it_says(cell):
    assert score("is_json", cell) == score("one_line", cell) == 0
    assert score("equals", cell, "not\njson") == 1


@pytest.mark.parametrize(
    "record", [{"role": "assistant", "name": "Kim"}, {"message": "Hi"}, {"choices": ["a"]}]
)
def test_a_record_that_is_no_message_stays_json(record):
    assert score("is_json", record) == score("is_json", json.dumps(record)) == 1


def test_what_is_not_one_text_gets_no_score():
    call = {"id": "1", "function": {"name": "refund", "arguments": "{}"}}
    assert "tool calls" in outcome("is_json", {"role": "assistant", "tool_calls": [call]})[1]
    failed = {"status_code": 429, "request_id": "1", "body": {"error": {"message": "Slow down"}}}
    assert "status 429" in outcome("is_json", json.dumps(failed))[1]
    assert "not text" in outcome("one_line", object())[1]


@pytest.mark.parametrize("name", ["equals", "json_diff", "f1_score", "hit_rate"])
def test_a_deep_cell_or_half_an_emoji_affects_no_other(name):
    deep = []
    for _ in range(5000):
        deep = [deep]
    good = ["a"] if name in ("json_diff", "hit_rate") else "a"
    for odd in (deep, "[" * 5000 + "]" * 5000, "half \ud83d"):
        for columns in (([good, odd, good], [good] * 3), ([good] * 3, [good, odd, good])):
            cells = run_check(name, *columns)
            assert cells.scores[[0, 2]].tolist() == [1, 1]
            assert cells.scores[1] == 0 or cells.errors[1].encode()
