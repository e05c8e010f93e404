"""Parameters that come from a column."""

import json
import random
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget import catalog
from composite_widget.api.python_code import as_python
from composite_widget.catalog.checks.helpers import batch_scoring
from composite_widget.cli import main
from composite_widget.report.provenance_text import columns_sentence
from tests.support.judging import run
from tests.support.scripted_server import verdict
from tests.support.widget_client import Client
from tests.support.widget_forms import child_ids, new_composite, try_row

SAYS = cw.Composite("says", [cw.Child("contains", params={"text": cw.col("must_say")})])
ROWS = pd.DataFrame({"output": ["a cat", "a dog", "a cow"], "must_say": ["cat", "cat", "cow"]})


def scores(result):
    return [None if np.isnan(score) else score for score in result.children.iloc[:, 0]]


def by_row(name, parameter, values, outputs, **typed):
    frame = pd.DataFrame({"output": outputs, "given": pd.Series(values, dtype=object)})
    return catalog.builtin(name).run(frame, params={parameter: cw.col("given"), **typed})


@cw.check(version=1)
def at_most(output: str, words: int = 100) -> bool:
    return len(output.split()) <= words


CHOICES = {
    "contains": {"text": ["a", "B", "zz"], "case_sensitive": [True, False]},
    "contains_all": {"texts": [["a"], ["a", "b"], ["zz", "1"]]},
    "regex": {"pattern": ["^a", r"\d", "(?i)B$"]},
    "length_between": {"min": [0, 2], "max": [2, 5]},
    "json_schema": {"schema": [{"type": "number"}, {"type": "array", "maxItems": 0}]},
    "equals": {"any_of": [True, False]},
    "latency_check": {"max_ms": [1, 2500.5], "unit": ["s", "ms"]},
}


@pytest.mark.parametrize("name", CHOICES)
def test_each_row_scores_as_if_its_values_were_typed(name):
    draw, check = random.Random(1), catalog.builtin(name)
    given = [{k: draw.choice(v) for k, v in CHOICES[name].items()} for _ in range(30)]
    frame = pd.DataFrame(given).assign(
        output=draw.choices(["a b", "12", "[]", "[1]", "Ab", "b"], k=30),
        expected=draw.choices(['["12", "b"]', "b"], k=30),
        latency=draw.choices([0.5, 2, 3], k=30),
    )
    together = check.run(frame, params={key: cw.col(key) for key in CHOICES[name]})
    assert {0, 1} <= set(scores(together))
    for row, params in enumerate(given):
        alone = check.run(frame.iloc[[row]], params=params)
        for part in ("children", "reasons", "errors"):
            assert getattr(together, part).iloc[[row]].equals(getattr(alone, part))


def test_rows_with_equal_values_are_scored_together(monkeypatch):
    calls, call = [], batch_scoring._call
    monkeypatch.setattr(batch_scoring, "_call", lambda *a: calls.append(1) or call(*a))
    result = by_row("contains_any", "texts", [["a"], ["b"]] * 500, ["a"] * 1000)
    assert scores(result) == [1, 0] * 500
    assert len(calls) < 200


@pytest.mark.parametrize(
    ("name", "parameter", "good", "bad", "cause"),
    [
        ("contains", "text", "1", None, "text is null (column 'given')"),
        ("contains", "text", "1", "", "not empty"),
        ("contains", "text", 1.0, ["1"], "where one text is needed"),
        ("contains", "text", "1", "['1', '2']", "where one text is needed"),
        ("contains", "text", "1", "1" * 1_000_001, "over 1,000,000 characters"),
        ("contains_all", "texts", np.array([1]), "1", "not a list"),
        ("contains_all", "texts", "['1']", [], "one or more"),
        ("regex", "pattern", "1", "(?=1)", "not a valid pattern"),
        ("regex", "pattern", "1", r"\bé", "finds no word's edge"),
        ("length_between", "max", 1, True, "not a number"),
        ("length_between", "max", "1", 1.5, "a whole number"),
        ("length_between", "max", 1.0, "1,200", "may be 1200 or 1.2"),
        ("json_schema", "schema", '{"type": "number"}', {"typ": "number"}, "accept anything"),
        ("json_schema", "schema", "{'type': 'number'}", "schema.json", "not a dict"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_is_that_cells_error(name, parameter, good, bad, cause):
    result = by_row(name, parameter, [good, bad, good], ["1"] * 3)
    assert scores(result) == [1, None, 1]
    assert cause in result.errors.iat[1, 0]


def test_values_that_only_look_alike_are_kept_apart():
    arrays = [np.array([n]) for n in range(20)]
    assert scores(by_row("contains_all", "texts", arrays, ["7"] * 20)) == [
        n == 7 for n in range(20)
    ]
    assert scores(by_row("length_between", "max", [1, True], ["a"] * 2)) == [1, None]


@pytest.mark.parametrize("argument", ["on: bool", "on: bool | None = None", "on=True"])
def test_a_switch_of_ones_own_check_is_read_as_true_or_false(argument):
    is_on = cw.Check.from_source(f"def is_on(output: str, {argument}) -> bool: return bool(on)")
    frame = pd.DataFrame({"output": "a", "given": ["false", 1, "maybe", "0", None]})
    assert scores(is_on.run(frame, params={"on": cw.col("given")})) == [0, 1, None, 0, None]


def test_a_variable_or_an_apps_argument_typed_bool_is_read_so_too():
    def is_on(on: bool) -> bool:
        return on

    frame = pd.DataFrame({"on": ["false", "TRUE"]})
    assert scores(cw.check(is_on).run(frame)) == [0, 1]
    assert cw.generate(frame, is_on)["output"].tolist() == [False, True]


def test_a_schema_that_pandas_padded_is_read_or_refused_but_fails_no_row():
    def read_back(*schemas):
        pd.DataFrame({"given": schemas}).to_parquet("rows.parquet")
        padded = pd.read_parquet("rows.parquet")["given"].tolist()
        return by_row("json_schema", "schema", padded, ['{"a": 1}'] * len(padded))

    only = [{"properties": {key: {"maximum": 1}}, "additionalProperties": False} for key in "ab"]
    assert scores(read_back(*only, {"maxProperties": 0}, {"required": ["a"]})) == [1, 0, 0, 1]
    unclear = read_back({"type": "object"}, {"type": "string", "const": "b"})
    assert scores(unclear) == [None, 0]
    assert "Pass a Parquet file by its path" in unclear.errors.iat[0, 0]
    assert scores(read_back({"enum": [{"a": 1}]}, {"enum": [{"b": 1}]})) == [None, None]


def test_a_rows_range_is_checked():
    result = by_row("length_between", "max", [5, 1], ["abc"] * 2, min=2)
    assert scores(result) == [1, None]
    assert "above its max" in result.errors.iat[1, 0]


def test_a_rows_schema_reads_no_file_and_fetches_nothing(server):
    Path("number.json").write_text('{"type": "number"}')
    places = [Path("number.json").absolute().as_uri(), f"{server.base_url}/number.json"]
    schemas = [{key: place, "minimum": 0} for place in places for key in ("$ref", "$schema")]
    result = by_row("json_schema", "schema", schemas, ["1"] * 4)
    assert scores(result) == [None] * 4
    assert server.requests == []


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_every_container_gives_the_same_scores(suffix):
    frame = pd.DataFrame(
        {
            "output": ["007 it's", '{"a": 1}', "7"],
            "code": ["007", "1", "007"],
            "words": [["it's", "007"], ["a", "b"], None],
            "most": [2, None, 0],
            "cased": [True, False, None],
            "shape": [{"type": "number"}, {"required": ["a"]}, {"enum": [7, 8]}],
        }
    )
    children = [
        cw.Child("contains", params={"text": cw.col("code"), "case_sensitive": True}),
        cw.Child("starts_with", params={"text": "0", "case_sensitive": cw.col("cased")}),
        cw.Child("contains_all", params={"texts": cw.col("words")}),
        cw.Child("word_count_in_range", params={"max": cw.col("most")}),
        cw.Child("json_schema", params={"schema": cw.col("shape")}),
        cw.Child(at_most, params={"words": cw.col("most")}),
    ]
    composite, path = cw.Composite("all", children), f"rows.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    expected = [[1, 1, 1, 1, 0, 1], [1, 0, 0, -1, 1, -1], [0, -1, -1, 0, 1, 0]]
    for data in (frame, path):
        assert composite.run(data).children.fillna(-1).to_numpy().tolist() == expected


def test_what_is_wrong_on_every_row_is_refused():
    with pytest.raises(ValueError, match=r"comes from the column 'must_say'.*'must_says'"):
        SAYS.run(ROWS.rename(columns={"must_say": "must_says"}))
    with pytest.raises(ValueError, match="cannot stand for a part"):
        cw.Child(at_most, params={"words": [cw.col("a")]})
    with pytest.raises(ValueError, match="cannot tell the unit"):
        cw.Child("latency_check", params={"max_ms": 1}).eval.run(
            [{"latency": 1, "limit": 2}], params={"max_ms": cw.col("limit")}
        )


def test_it_is_saved_copied_named_and_run_on_dask():
    own = cw.Child(at_most, params={"words": cw.col("limits.words")})
    composite, copied = SAYS.replace(children=[*SAYS.children, own]), {}
    frame = ROWS.assign(limits=[{"words": n} for n in (1, 2, 3)])
    cw.Library().save(composite)
    exec(as_python(composite), copied)
    assert cw.Library().get("says") == copied["composite"] == composite
    result = composite.run(frame)
    assert result.children.to_numpy().tolist() == [[1, 0], [0, 1], [1, 1]]
    assert "text parameter from “must_say”" in columns_sentence(result.record)
    assert cw.Result.load(result.save("result.parquet")).composite == composite
    lazy = composite.run(dd.from_pandas(frame, npartitions=2))
    assert lazy.compute(scheduler="synchronous")["score"].tolist() == result.score.tolist()


def test_reuse_follows_the_value():
    changed = ROWS.assign(must_say=["cat", "dog", "cow"])
    again = SAYS.run(changed, reuse=SAYS.run(ROWS))
    assert (scores(again), again.usage.reused) == ([1, 1, 1], 2)


def test_a_judge_takes_its_scores_and_evidence_from_the_row(server):
    server.reply = lambda seen: verdict("a")
    judge = cw.Judge("pick", "Which of {{choices}}?", "choices", {"a": 1, "b": 0})
    frame = pd.DataFrame(
        {"choices": list("xyz"), "key": [{"a": 0.25}, '{"a": 1}', {"c": 1}], "quote": [0, 1, 0]}
    )
    params = {"choices": cw.col("key"), "evidence": cw.col("quote")}
    result = run(server, frame, judge, params=params)
    assert scores(result) == [0.25, 1, None]
    assert "no choice 'c'" in result.errors.iat[2, 0]
    asked = {seen.messages[1].split("\n")[1]: "quote" in seen.text for seen in server.requests}
    assert asked == {"x": False, "y": True}


def test_the_command_line_names_the_column_or_redirects_it(capsys):
    ROWS.rename(columns={"must_say": "word"}).to_csv("rows.csv", index=False)
    cw.Library().save(SAYS)
    for name, *flags in (
        ["contains", "--param-column", "text=word"],
        ["says", "--map", "must_say=word"],
    ):
        assert main(["run", name, "rows.csv", *flags]) == 0
        assert "2 of 3 rows passed" in capsys.readouterr().out


def test_the_form_takes_a_column_and_its_draft_keeps_it():
    builder = cw.Builder(ROWS)
    ask = new_composite(builder, "contains")
    (child,) = child_ids(ask)
    ask("composite.set_param", child=child, path=["text"], value="", as_column=True)
    assert "Choose the column" in ask.state("shell")["faults"][f"{child}.params.text"]
    ask("composite.set_param", child=child, path=["text"], value="must_say", as_column=True)
    (card,) = ask.state("composite")["children"]
    assert card["settings"]["paramColumns"] == {"text": "must_say"}
    assert card["summary"] == "text: from must_say"
    assert try_row(ask)["overall"]["verdict"] == "passed"
    draft = builder._session.composite
    restored = type(draft)()
    restored.restore(json.loads(json.dumps(draft.dump())))
    assert restored.built().eval.children == SAYS.children
    with pytest.raises(Exception, match="nothing at must_say"):
        try_row(Client(cw.Builder(ROWS[["output"]], SAYS)))
