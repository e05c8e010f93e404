"""Checks on numbers, JSON values, answers, style and latency."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from tests.support.checks import outcome, run_check, score


@pytest.mark.parametrize(
    ("output", "expected", "wanted"),
    [
        (90, 100, 0.9),
        (0, 0.0, 1),
        (-1, 1, 0),
        (1e308, -1e308, 0),
        ("It costs $1,200.50.", 1200.5, 1),
        ("-$5", np.int64(-5), 1),
        ("about .5", "5e-1", 1),
        ("3 or 4", 3, None),
        ("1,5", 1.5, 1),
        ("none", 0, None),
        (True, 1, None),
        (float("inf"), 1, None),
        ([1, 2], 1, None),
        ("5 billion", "5 million", 0.001),
        ("$5M", "$5", 1e-6),
        ("2 km", "2 m", 0.001),
        ("10⁶", "10³", 0.001),
        ("–7", "7", 0),
        ("minus 7", 7, 0),
        ("$-7", -7, 1),
        ("1.5 million", 1500000, 1),
        ("**2.5** Millionen Euro", "€2,500,000", 1),
        ("3万", 30000, 1),
        ("5k", 5000, 1),
        ("$2.1bn", 2.1e9, 1),
        ("0,125", 0.125, 1),
        ("1.234,5 €", 1234.5, 1),
        ("about 1 200 000", 1.2e6, 1),
        ("1,200", 1200, 1),
        ("3 × 10^8 m/s", 3e8, 1),
        ("1.5 x 10⁻³", 0.0015, 1),
        ("2½ hours", "150 minutes", 1),
        ("2 kilometres", "2000 m", 1),
        ("She has 18 dollars left.", "$18", 1),
        ("42 is the answer", "42 apples", 1),
        (r"$\boxed{42}$", "$42$", 1),
        ("50%", 50, 1),
        ("20 m²", 20, 1),
        ("5 mm", "5 m", 0.001),
        ("$18 per day", "18 dollars a day", 1),
        ("5 mW", "5 MW", None),
        ("5 square km", "5 square m", None),
        ("5 km per hour", "5 km per second", None),
        ("5 degrees Celsius", "5 degrees Fahrenheit", None),
        ("—7", -7, None),
        ("5 kg", "5 km", None),
        ("20°C", "20 °F", None),
        ("$5", "€5", None),
        ("3 pm", "3 am", None),
        ("50%", 0.5, None),
        ("1,200", 1.2, None),
        ("1.500 Euro", 1500, None),
        ("5m", 5e6, None),
        ("(500)", -500, None),
        ("1/2", 1, None),
        ("√2", 2, None),
        ("2 and a half", 2, None),
        ("9^999", 9, None),
    ],
)
def test_numeric_similarity(output, expected, wanted):
    assert score("numeric_similarity", output, expected) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("output", "expected", "wanted"),
    [
        ('{"b": 2.0, "a": 1}', {"a": 1, "b": 2}, (1, None)),
        ('{"a": 1}', "{'a': 1}", (1, None)),
        ("{'a': 1, 'b': 3}", {"a": 1, "b": 2, "c": None}, (0.5, "b is 3, expected 2")),
        ('{"a" 1}', {"a": 1}, (0, "not JSON: expecting ':' delimiter (character 5)")),
        ("{}", "{}", (1, None)),
        ("{}", "[]", (0, "the value is {}, expected []")),
        ('{"a": [1, 5]}', '{"a": [1, 2]}', (0.5, "a[1] is 5, expected 2")),
        ('{"a": true}', '{"a": 1}', (0, "a is True, expected 1")),
        ('{"a": 1}', '{"a": 1, "b": null}', (1, None)),
        ('{"a": 1, "b": [1, 2, 3]}', '{"a": 1}', (0.25, "b is [1, 2, 3], expected absent")),
        ("NaN", "1", (0, "not JSON: NaN is not a JSON value")),
        ("1", "oops", (None, "expected is not JSON: expecting value (character 0).")),
    ],
)
def test_json_diff(output, expected, wanted):
    assert outcome("json_diff", output, expected) == wanted


@pytest.mark.parametrize(
    ("output", "expected", "wanted"),
    [
        ("The cat, the HAT.", "hat cat bat", 0.5),
        ("我喜欢猫", "我喜欢狗", 0.6),
        ("👍", "👎", 0),
        ("", "", 1),
        ("", "a", 0),
    ],
)
def test_jaccard(output, expected, wanted):
    assert score("jaccard_similarity", output, expected) == wanted


def test_squad_takes_the_best_of_several_answers():
    answers = [["Lyon", "the city of Paris", "Paris."], "['Rome', 'paris']", {"text": ["Paris"]}]
    assert run_check("squad_score", ["paris"] * 3, answers).scores.tolist() == [1, 1, 1]
    assert run_check("f1_score", ["", "no"], [[], []]).scores.tolist() == [1, 0]


def test_a_list_is_not_measured_as_if_it_were_prose():
    assert score("bleu_score", "a b", ["a b"]) == 1
    for cells in ((["a b", "c"], "a b"), ("['a b', 'c']", "a b"), ("a b", {"answer": "a b"})):
        assert outcome("bleu_score", *cells)[1].endswith("and this check reads one text.")


def test_repetition():
    loop = "Go on, go on, go on."
    assert score("type_token_ratio", loop) == pytest.approx(2 / 6)
    assert outcome("distinct_n", loop) == (2 / 5, "2 different phrases in 5")
    assert score("repetition_rate", loop) == 2 / 4
    assert score("type_token_ratio", "好好学习") == 3 / 4
    assert [score(name, "") for name in ("distinct_n", "repetition_rate")] == [0, 1]
    assert score("distinct_n", "Yes") == 1


def test_readability_is_flesch_reading_ease():
    text = "The customer wanted a simple table. We liked making these boxes."
    ease = 206.835 - 1.015 * 11 / 2 - 84.6 * 18 / 11
    assert score("readability_score", text) == pytest.approx(ease / 100)
    assert score("readability_score", "The cat sat.") == 1
    assert score("readability_score", "Institutional interoperability necessitates it.") == 0
    assert score("readability_score", "") == 0
    assert score("readability_score", "我喜欢猫") is None


@pytest.mark.parametrize(
    ("name", "values", "params"),
    [
        ("latency_ms", [1100, 1101], {}),
        ("durationMs", ["1100", "1,101"], {}),
        ("Latency (s)", [1.1, 1.101], {}),
        ("latency", [1.1, 1.101], {"unit": "s"}),
        ("latency", ["0 days 00:00:01.100000", "0:00:01.101000"], {}),
        ("latency_s", ["1,1", "1.101"], {}),
        ("latency", pd.to_timedelta([1100, 1101], unit="ms"), {}),
        ("latency", np.array([timedelta(seconds=1.1), timedelta(seconds=1.101)]), {"unit": "ns"}),
    ],
)
def test_latency_in_a_stated_unit(name, values, params):
    cells = run_check("latency_check", pd.Series(values, name=name), max_ms=1100, **params)
    assert cells.scores.tolist() == [1, 0]
    assert cells.reasons[1] == "1,101 ms; the maximum is 1,100 ms"


@pytest.mark.parametrize("name", ["latency", "items", "tokens_per_second", "agent's"])
def test_a_latency_unit_is_never_guessed(name):
    with pytest.raises(ValueError, match="cannot tell the unit"):
        run_check("latency_check", pd.Series([0.5], name=name), max_ms=1000)


@pytest.mark.parametrize("cell", [-1, "2 s", "", True])
def test_a_latency_that_is_no_length_of_time_gets_no_verdict(cell):
    assert score("latency_check", cell, max_ms=1000, unit="ms") is None


def test_a_comma_in_seconds_is_not_taken_for_thousands():
    assert "may be 1200 or 1.2" in outcome("latency_check", "1,200", max_ms=5000, unit="s")[1]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        *[("$5/month", "$5/year"), ("$5 CAD", "$5 USD"), ("C$5", "US$5"), ("₩5000", "$5000")],
        *[("CHF 5", "USD 5"), ("5 yen", "5 yuan"), ("5 Mio. USD", "5 Mio. EUR"), ("5 Gb", "5 GB")],
        *[("down 5%", "up 5%"), ("<5", ">5"), ("10 a.m.", "10 p.m."), ("40°N", "40°S")],
        *[("AD 300", "300 BC"), ("3π", 3), ("3i", 3), ("5 mil", 5000), ("fell 5%", -5)],
    ],
)
def test_one_numeral_for_two_quantities_gets_no_score(output, expected):
    assert score("numeric_similarity", output, expected) is None


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        *[("CHF 5m", 5e6), ("$5 USD", "5 dollars"), ("¥5", "5 yen"), ("5 mil millones", 5e9)],
        *[(r"5\,\text{km}", "5000 m"), ("$5$ km", "5000 m"), ("5 (in millions)", 5e6)],
        *[("3 tenths", 0.3), ("5 juta", 5e6), ("5 degrees below zero", -5), ("fell 5%", "5%")],
        *[("12 months", "1 year"), ("She lost 5 apples", 5), ("up 5%", "rose by 5%")],
    ],
)
def test_two_spellings_of_one_quantity_are_equal(output, expected):
    assert score("numeric_similarity", output, expected) == pytest.approx(1)


def test_a_missing_answer_among_others_is_left_out():
    assert score("equals", "Oslo", [np.nan, "Oslo"], any_of=True) == 1


def test_data_whose_type_is_model_is_no_message():
    made, wanted = ({"type": "model", "content": "a", "id": n} for n in (1, 2))
    assert score("equals", made, wanted) == 0


@pytest.mark.parametrize("text", ["[1, 2]", '["Oslo", "Bergen"]', '[{"a": "b c"}, {"a": "d"}]'])
def test_json_has_a_full_f1_against_itself(text):
    assert score("f1_score", text, text) == 1


def test_squads_own_list_of_answers_is_read():
    answers = [{"text": "Christiania", "answer_start": 3}, {"text": "Oslo", "answer_start": 9}]
    assert score("f1_score", "Oslo", answers) == 1
