"""`when=` and `cw.NOT_APPLICABLE`: which cells apply, however the rows arrive."""

import datetime

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.api.python_code import as_python
from composite_widget.evals.keys import definition_key
from composite_widget.library.spec import to_spec
from tests.support.judging import POLITE, model_at, rows
from tests.support.scripted_server import ScriptedServer, verdict

NA = cw.NOT_APPLICABLE
TOOL_USE = cw.Judge(
    "tool_use",
    "Was the tool used well in {{output}}?",
    "choices",
    {"good": 1, "bad": 0, "none": NA},
)


def only(when, child="is_json", **more):
    return cw.Composite("quality", [cw.Child(child, when=when, **more)])


def marks(result, child=None):
    """A letter for each row: s for scored, - for not applicable and ? for unknown."""
    name = child or result.composite.names[0]
    known = np.where(result.children[name].notna(), "s", "?")
    return "".join(np.where(result.applies[name], known, "-"))


def with_column(cells):
    return pd.DataFrame({"output": "{}", "c": cells})


def containers(frame, folder):
    yield "frame", frame
    frame.to_csv(folder / "rows.csv", index=False)
    frame.to_excel(folder / "rows.xlsx", index=False)
    frame.to_json(folder / "rows.jsonl", orient="records", lines=True)
    frame.to_parquet(folder / "rows.parquet")
    for suffix in ("csv", "xlsx", "jsonl", "parquet"):
        yield suffix, cw.read_table(folder / f"rows.{suffix}")


READINGS = [
    (["Paris", None, "", "  ", "None"], "c", "s---s"),
    ([True, False, None], "c", "s-?"),
    (["true", "FALSE", "True", "", " false "], "c", "s-s?-"),
    ([1, 0, None], "c", "s-?"),
    (["1", "0", "1.0", None], "c", "s-s?"),
    ([0, 1, 2, None], "c", "sss-"),
    (["0", "1", "1", "7"], "c", "ssss"),
    ([None, None], "c", "--"),
    (["query", "chat", None, " query", "Query", ""], {"c": ["query"]}, "s-?s-?"),
    ([1, 2, None, 3], {"c": ["1", 3]}, "s-?s"),
    (["1", "2", "x", "3.0"], {"c": [1, 3]}, "s--s"),
    (["007", "7", "x"], {"c": 7}, "-s-"),
    (["007", "7", "x"], {"c": "007"}, "s--"),
    (["1.10", "1.1", "2"], {"c": "1.1"}, "-s-"),
    (["1.10", "1.1", "2"], {"c": "1.10"}, "s--"),
    (["0.50", "0.25"], {"c": "0.50"}, "s-"),
    ([True, False, None], {"c": "false"}, "-s?"),
    (["yes", "no", None], {"c": ["yes"]}, "s-?"),
    ([["a"], ["b", "c"]], {"c": "a"}, "??"),
]


@pytest.mark.parametrize(("cells", "when", "expected"), READINGS)
def test_a_condition_reads_the_same_from_every_container(cells, when, expected, tmp_path):
    for name, frame in containers(with_column(cells), tmp_path):
        assert marks(only(when).run(frame)) == expected, name


@pytest.mark.parametrize(
    ("cells", "when", "expected"),
    [
        (pd.array([True, False, None], dtype="boolean"), "c", "s-?"),
        (pd.array([1, 0, None], dtype="Int64"), "c", "s-?"),
        (pd.array([True, False, None], dtype="bool[pyarrow]"), "c", "s-?"),
        (pd.Categorical(["true", "false", None]), "c", "s-?"),
        (pd.Categorical(["a", "b", None]), {"c": "a"}, "s-?"),
        (pd.array(["a", " ", "", None], dtype="string[pyarrow]"), "c", "s---"),  # As in Dask.
        (pd.array(["true", "false", None], dtype="string[pyarrow]"), "c", "s-?"),
        (pd.array(["a", "b", None], dtype="string[pyarrow]"), {"c": "a"}, "s-?"),
        (np.array([0.1, 0.2], dtype=np.float32), {"c": 0.1}, "s-"),
        ([2**60, 2**60 + 1], {"c": str(2**60)}, "s-"),
        ([[], ["a"], None], "c", "ss-"),
        (pd.to_datetime(["2026-01-01", "2026-01-02", None]), {"c": "2026-01-01"}, "s-?"),
        ([datetime.date(2026, 1, 1), "2026-01-01", 3], {"c": "2026-01-01"}, "ss-"),
        ([{"sql": True}, {"sql": False}, {}], "c.sql", "s-?"),
    ],
)
def test_other_types_of_column(cells, when, expected):
    assert marks(only(when).run(with_column(cells))) == expected


def test_each_dask_partition_reads_a_column_as_the_whole_table_does():
    # Alone, the first partition's counts would be a flag, and its nulls would be no flag.
    frame = pd.DataFrame({"output": "{}", "n": [0, 1, 5, None], "flag": [None, None, 1, 0]})
    children = [cw.Child("is_json", name=name, when=name) for name in ("n", "flag")]
    composite = cw.Composite("quality", children)
    found = composite.run(dd.from_pandas(frame, npartitions=2)).compute(scheduler="sync")
    pd.testing.assert_frame_equal(found, composite.run(frame).to_frame(), check_dtype=False)
    assert found["score"].fillna(-1).tolist() == [-1, -1, 1, -1]
    assert found["passed"].fillna(False).tolist() == [True, True, True, False]


def _unless_empty(output):
    return True if output else cw.NOT_APPLICABLE


def test_a_plain_frame_and_dask_tell_not_applicable_from_unknown():
    @cw.check
    def own(output: str) -> bool:
        return True if output else cw.NOT_APPLICABLE

    frame = pd.DataFrame({"output": ["1", "1", "", None], "c": [1, 1, 0, None]})
    composite = cw.Composite("quality", [cw.Child("is_json", when="c"), own])
    pieces = dd.from_pandas(frame, npartitions=2)
    for found in (composite.run(frame).to_frame(), composite.run(pieces).compute(scheduler="sync")):
        assert found["score"].isna().tolist() == [False, False, True, True]
        for name in ("applies", "is_json_applies", "own_applies"):
            assert found[name].tolist() == [True, True, False, True]
    assert list(only(None).run(frame).to_frame()) == [*frame, "is_json", "score", "passed"]

    @cw.check
    def hidden(output: str) -> bool:
        return _unless_empty(output)

    assert hidden.run(frame).to_frame()["hidden_applies"].tolist() == [True, True, False, True]
    with pytest.raises(ValueError, match="in the check's own body"):
        hidden.run(pieces).compute(scheduler="sync")


def test_verdict_only_takes_choices_from_a_column():
    frame = rows(2).assign(key=[{"good": 0}, {"good": "not_applicable"}])
    child = cw.Child(TOOL_USE, params={"choices": cw.col("key")})
    model = cw.Model.from_function(lambda messages: verdict("good"), name="mine")
    result = cw.Composite("quality", [child]).run(frame, model=model, verdict_only=True)
    assert marks(result) == "s-"


def test_several_columns_must_all_match_and_a_miss_outweighs_a_null():
    frame = pd.DataFrame(
        {"output": "{}", "a": ["x", "x", None, None, "y"], "b": [1, 2, 1, 2, None]}
    )
    result = only({"a": "x", "b": 1}).run(frame)
    assert marks(result) == "s-?--"
    assert result.reasons.iloc[1, 0] == "Applies only where a is x and b is 1."
    assert result.errors.iloc[:, 0].dropna().tolist() == [
        "Applies only where a is x and b is 1, and a is null."
    ]


def test_a_null_variable_is_no_error_where_the_child_does_not_apply():
    frame = pd.DataFrame({"output": ["a", "b", "c", None], "expected": ["a", "x", None, None]})
    result = only("expected", "equals", required=True).run(frame.set_axis(list("wxyz")))
    assert marks(result) == "ss--"
    assert result.errors.isna().all(axis=None)
    assert result.applies.index.tolist() == list("wxyz")
    assert result.summary().overall.pass_rate.value == 0.5


def test_a_reference_or_a_score_of_zero_is_a_value():
    frame = pd.DataFrame({"output": "1", "gold": [1, 0, None], "human": [True, False, None]})
    assert marks(only("expected", "equals").run(frame)) == "ss-"
    assert marks(only("human", cw.Column("human")).run(frame)) == "ss-"


@pytest.mark.parametrize(
    ("frame", "when", "message"),
    [
        (with_column([1]), "kind", "'kind', which the data does not have"),
        (with_column([1]), {"c": 1, "outpt": "x"}, "Did you mean 'output'"),
        (with_column([{"a": 1}]), "c.b", "'c.b', which the data does not have"),
        (with_column([1]).assign(**{"a b": 1, "a_b": 0}), "AB", "could be 'a b' or 'a_b'"),
        (with_column([1]).iloc[:, [0, 1, 1]], "c", "Several columns are named 'c'"),
        (with_column(["yes", "no"]), "c", "mostly says yes or no"),
        (with_column([True, False, "maybe"]), "c", "mostly says yes or no"),
        (pd.DataFrame({"output": ["true", "false"]}), "output", "the child also reads it"),
    ],
)
def test_a_missing_or_ambiguous_column_is_refused(frame, when, message):
    with pytest.raises(ValueError, match=message):
        only(when).run(frame)


def test_the_run_can_map_a_conditions_column():
    assert marks(only({"kind": "a"}).run(with_column(["a", "b"]), {"kind": "c"})) == "s-"


@pytest.mark.parametrize(
    "when", ["", 3, True, ["a"], {}, {"c": []}, {"c": [None]}, {"c": " "}, {1: "a"}, len]
)
def test_a_bad_condition_is_refused(when):
    with pytest.raises(ValueError, match=r"when|at least one value"):
        cw.Child("is_json", when=when)


def test_a_condition_is_keyed_and_stored_only_when_set(tmp_path):
    plain, conditional = only(None), only({"c": ["b", "a", 2]})
    assert "when" not in to_spec(plain)["children"][0]
    keys = [definition_key(each.children[0]) for each in (plain, conditional)]
    assert keys[0] != keys[1] == definition_key(cw.Child("is_json", when={"c": {"a", 2, "b"}}))
    whole = conditional.replace(
        children=[
            *conditional.children,
            cw.Child(TOOL_USE, when="c", params={"choices": {"bad": NA}}),
        ]
    )
    library, names = cw.Library(tmp_path), {}
    library.save(whole)
    exec(as_python(whole), names)
    assert library.get("quality") == whole == names["composite"]
    assert library.get("quality").children[1].settings["choices"]["bad"] is NA


def test_a_nested_composites_condition_reaches_its_children():
    inner = cw.Composite("inner", [cw.Child("is_json", when="b"), cw.Child("one_line", weight=0)])
    frame = pd.DataFrame({"output": "{}", "a": [1, 1, 0, None, None], "b": [1, 0, 1, 1, 0]})
    result = only("a", inner).run(frame)
    assert marks(result) == "s--?-"
    assert result.reasons["inner"][2] == "Applies only where a is true."


def test_a_crashed_row_fails_whatever_the_condition_says():
    result = only("c").run(with_column([0, 0, None]).assign(app_error=["Boom", None, "Boom"]))
    assert marks(result) == "s-s"
    assert result.passed.tolist() == [False, pd.NA, False]
    assert result.reasons.iloc[0, 0] == "Boom"


def test_a_check_says_so_itself_and_can_be_saved(tmp_path):
    from composite_widget import NOT_APPLICABLE

    @cw.check
    def short(output: str) -> bool:
        if output == "text":
            return "not_applicable"
        return (
            (NOT_APPLICABLE, "empty")
            if not output
            else cw.NOT_APPLICABLE
            if output == "-"
            else True
        )

    library = cw.Library(tmp_path)
    library.save(short)
    for check in (short, library.get("short")):
        result = check.run(pd.DataFrame({"output": ["a", "", "-", "text"]}))
        assert marks(result) == "s--?"
        assert result.reasons["short"][1] == "empty"


def test_a_choice_can_score_not_applicable():
    frame = pd.DataFrame({"output": ["good", "bad", "none", "good none"]})

    def answer(messages):
        shown = next(m["content"] for m in messages if "<output" in m["content"][:12])
        labels = [label for label in TOOL_USE.choices if label in shown.split()]
        return str({"reason": "seen", "labels": labels, "label": labels}).replace("'", '"')

    model = cw.Model.from_function(answer, name="echo")
    result = TOOL_USE.replace(multiple=True).run(frame, model=model, cache=False)
    assert marks(result) == "ss-s"
    assert result.score.dropna().tolist() == [1, 0, 1]
    assert (result.choices.iloc[2, 0], result.reasons.iloc[2, 0]) == ("none", "seen")
    with pytest.raises(ValueError, match="At least one choice needs a score"):
        TOOL_USE.replace(choices={"a": NA, "b": NA})


def test_no_call_is_made_or_estimated_where_a_judge_does_not_apply():
    frame = rows(10).assign(c=[1, 0, 0, None, 1] * 2)
    with ScriptedServer(lambda seen: verdict("pass")) as server:
        composite, options = only("c", POLITE), {"model": model_at(server), "cache": False}
        assert composite.estimate(frame, **options).calls == 4
        assert composite.run(frame, **options).usage.calls == 4


@pytest.mark.parametrize("is_nested", [False, True])
def test_reuse_follows_the_condition_and_not_only_the_inputs(is_nested, tmp_path):
    calls = []

    @cw.check(version=1)
    def seen(output: str) -> bool:
        calls.append(output)
        return cw.NOT_APPLICABLE if output == "d" else True

    composite = only("c", cw.Composite("inner", [seen]) if is_nested else seen)
    frame = pd.DataFrame({"output": list("abcd"), "c": [1, 0, 1, 1]})
    first = composite.run(frame)
    calls.clear()
    assert marks(composite.run(frame.assign(c=[1, 1, 0, 1]), reuse=first)) == "ss--"
    assert calls == ["b"]
    loaded = cw.Result.load(first.save(tmp_path / "first.parquet"))
    assert marks(loaded) == "s-s-"
    assert loaded.passed.equals(first.passed)
