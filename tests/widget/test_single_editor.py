import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget import catalog
from composite_widget.widget.editors.builtin_copy import editable_copy
from composite_widget.widget.state.single_draft import SingleDraft
from tests.support.scripted_server import ScriptedServer
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import undo
from tests.support.widget_runs import run_all

ROWS = pd.DataFrame({"question": ["Where is it?", "Why?"], "response": ["Order 12 ships.", "No"]})
BUILT_INS = catalog.builtins()


def new_eval(**arguments):
    ask = Client(cw.Builder(ROWS, **arguments))
    ask("shell.create")
    ask("shell.describe", name="mine")
    return ask


def opened(name, data=ROWS):
    ask = Client(cw.Builder(data))
    ask("evals.open", origin="builtin" if name in BUILT_INS else "saved", name=name)
    return ask


def edit(ask, *path, to):
    ask("single.edit", path=list(path), value=to)


def faults(ask):
    return ask.state("shell")["faults"]


def variables(ask):
    return {v["variable"]: v["column"] for v in ask.state("data_pane")["variables"]}


def test_variables_follow_the_instructions_while_another_field_is_at_fault():
    ask = new_eval()
    edit(ask, "output", to="choices")
    edit(ask, "choices", 0, "score", to=7)
    edit(ask, "instructions", to="Is {{output}} right")
    assert variables(ask) == {"output": "response"}
    edit(ask, "instructions", to="Is {{output}} right for {{input}} in {{region}}? {a} {{oops")
    assert variables(ask) == {"input": "question", "output": "response", "region": None}
    assert list(faults(ask)) == ["choices.0.score"]


def test_a_choices_judge_with_an_example_is_saved_as_typed():
    ask = new_eval()
    edit(ask, "instructions", to="Label {{output}} given {{context}}.")
    ask("single.set_optional", variable="context", optional=True)
    edit(ask, "output", to="choices")
    edit(ask, "multiple", to=True)
    ask("single.add", part="choices")
    edit(ask, "choices", 2, "label", to="so-so")
    ask("single.add", part="examples")
    edit(ask, "examples", 0, "values", "output", to="Hm")
    edit(ask, "examples", 0, "label", to="bad, so-so")
    ask("shell.save")
    assert cw.Library().get("mine") == cw.Judge(
        "mine",
        "Label {{output}} given {{context}}.",
        "choices",
        {"good": 1, "bad": 0, "so-so": 0.5},
        multiple=True,
        optional=["context"],
        examples=[{"values": {"output": "Hm"}, "label": "bad, so-so"}],
    )


def test_every_fault_shows_at_its_field_and_nothing_typed_is_lost():
    ask = new_eval()
    edit(ask, "instructions", to="Rate {{output}} and {{input}}.")
    ask("single.add", part="examples")
    edit(ask, "examples", 0, "values", "input", to="Hello")
    edit(ask, "instructions", to="Rate {{the output}}.")
    edit(ask, "output", to="choices")
    edit(ask, "choices", 1, "label", to="good")
    edit(ask, "choices", 1, "score", to="")
    assert set(faults(ask)) == {
        *("instructions", "choices.1.label", "choices.1.score"),
        *("examples.0", "examples.0.values.input", "examples.0.label"),
    }
    with pytest.raises(RequestFailed, match="not a variable's name"):
        ask("shell.save")
    ask("single.choose_editor", editor="check")
    assert not faults(ask)
    ask("single.choose_editor", editor="judge")
    edit(ask, "output", to="pass_fail")
    edit(ask, "instructions", to="Rate {{input}}.")
    assert ask.builder.composite.examples[0]["values"] == {"input": "Hello"}
    assert ask.state("single")["choices"][1] == {"id": 2, "label": "good", "score": ""}


@pytest.mark.parametrize("name", [n for n, found in BUILT_INS.items() if found.kind == "judge"])
def test_a_copied_judge_is_the_built_in_under_another_name_even_after_a_restart(name):
    draft, restored = SingleDraft(), SingleDraft()
    draft.load(editable_copy(BUILT_INS[name], "copy", {}))
    restored.restore(json.loads(json.dumps(draft.dump())))
    restored.description, restored.tags = draft.description, draft.tags
    assert restored.editor == "judge"
    # Its questions are now the user's own, so a hosted model is sent them.
    assert restored.build(name).eval == BUILT_INS[name].replace(send_questions=True)


@pytest.mark.parametrize("keep", [True, False])
def test_copied_questions_are_never_silently_kept_against_new_instructions(keep):
    ask = opened("is_helpful")
    ask("single.copy_builtin")
    assert ask.state("shell")["name"] == "my_is_helpful"
    edit(ask, "instructions", to="Is {{output}} in the language of {{input}}?")
    with pytest.raises(RequestFailed, match="questions written for the earlier ones"):
        ask("shell.save")
    ask("single.review", keep=keep)
    ask("shell.save")
    original = BUILT_INS["is_helpful"].questions
    assert cw.Library().get("my_is_helpful").questions == (original if keep else {})
    edit(ask, "use_questions", to=True)
    assert ask.builder.composite.questions == original


def test_questions_and_their_rule_can_be_written():
    ask = new_eval()
    edit(ask, "instructions", to="Is {{output}} kind and true?")
    edit(ask, "use_questions", to=True)
    edit(ask, "questions", 0, "text", to="Is {{output}} kind?")
    ask("single.add", part="questions")
    edit(ask, "questions", 1, "text", to="Does {{output}} contradict {{context}}?")
    ask("single.add", part="rule")
    assert set(faults(ask)) == {"questions.1", "rule.1"}
    edit(ask, "questions", 1, "text", to="Is {{output}} false?")
    edit(ask, "rule", 1, "when", "question_2", to=False)
    assert ask.builder.composite.rule == (
        {"when": {"question_1": True}, "label": "pass"},
        {"when": {"question_2": False}, "label": "pass"},
        {"label": "fail"},
    )
    ask("single.remove", part="questions", entry=ask.state("single")["questions"][1]["id"])
    assert set(faults(ask)) == {"rule.1"}
    undo(ask, "questions")
    assert ask.builder.composite.rule[1] == {"when": {"question_2": False}, "label": "pass"}


def test_a_repeated_removal_takes_one_choice_and_can_be_undone():
    choices = {"a": 1, "b": 0.7, "c": 0.3, "d": 0}
    ask = Client(cw.Builder(None, cw.Judge("tone", "{{output}}?", "choices", choices)))
    second = ask.state("single")["choices"][1]["id"]
    ask("single.remove", part="choices", entry=second)
    ask("single.remove", part="choices", entry=second)
    assert list(ask.builder.composite.choices) == ["a", "c", "d"]
    undo(ask, "choices")
    assert list(ask.builder.composite.choices.items()) == list(choices.items())


def test_the_preview_is_what_the_model_is_sent(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-tests")
    with ScriptedServer() as server:
        ask = new_eval(model=cw.Model("openai:judge", base_url=server.base_url))
        edit(ask, "instructions", to="Is {{output}} brief?")
        ask("shell.show_row", row=1)
        preview = ask("single.prompt")
        assert not server.requests
        run_all(ask)
    assert preview["whyNotExact"] is None
    assert [m["content"] for m in preview["messages"]] in [s.messages for s in server.requests]
    assert "\nNo\n" in preview["messages"][1]["content"]


def test_the_preview_needs_neither_rows_nor_a_model():
    ask = Client(cw.Builder(None, cw.Judge("brief", "Is {{output}} brief?")))
    preview = ask("single.prompt")
    assert "no rows" in preview["whyNotExact"]
    assert "Is <output> brief?" in preview["messages"][-1]["content"]


def test_code_runs_when_it_is_tested_and_not_when_typed_saved_listed_or_compared():
    source = "open('ran', 'w').close()\n\ndef f(output: str) -> bool:\n    return len(output) > 2\n"
    ask = new_eval()
    ask("single.choose_editor", editor="check")
    for text in (source, source + "# Again.\n"):
        ask("single.write", source=text)
        ask("shell.save")
    ask("shell.code")
    ask("versions.history", name="mine")
    ask = opened("mine")
    assert ask.state("single")["source"].startswith(source)
    assert not Path("ran").exists()
    run_all(ask)
    assert ask.builder.result.children["mine"].tolist() == [1, 0]
    assert Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("import re\n\ndef f(output):\n    return (\n", 4),
        ("def f(output):\nreturn 1", 2),
        ("\ndef f(*rows):\n    return 1", 2),
        ("def f(output):\n    x = 1\n\n    return re.search(x, output)", 4),
        ("\n@cw.check(concurrency=n)\ndef f(output): ...", 2),
        ("x = 1", None),
        ("x = '\0'", None),
        ("x = " + "-" * 100_000 + "1", None),
        ("x = '\ud800'", None),
    ],
    ids=[
        "bracket",
        "indent",
        "star",
        "undefined",
        "option",
        "no function",
        "null",
        "deep",
        "surrogate",
    ],
)
def test_a_fault_in_the_code_has_its_line_and_keeps_the_variables(source, line):
    ask = new_eval()
    ask("single.choose_editor", editor="check")
    ask("single.write", source=source)
    assert ask.state("single")["faultLine"] == line
    assert faults(ask)["source"].startswith(f"Line {line}: " if line else "")
    assert variables(ask) == {"output": "response"}


def test_code_that_defines_its_names_in_any_way_is_accepted_with_its_decorators_options():
    ask = new_eval()
    ask("single.choose_editor", editor="check")
    source = """
import os.path
from math import pi as half_turn
try:
    import json
except ImportError as error:
    print(error)
SQUARES = [(last := n * n) for n in range(3)]
class Box:
    size = 2
    double = size * 2
def prepare():
    global ready
    ready = True
@cw.check(concurrency=1, tags=["mine"])
async def f(output: str) -> bool:
    return bool(os.path and half_turn and json and last and Box and ready and prepare and __name__)
"""
    ask("single.write", source=source)
    assert not faults(ask)
    assert (ask.builder.composite.concurrency, ask.builder.composite.tags) == (1, ("mine",))


def test_typing_code_prints_no_warning():
    ask = new_eval()
    ask("single.choose_editor", editor="check")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        ask("single.write", source="def f(output) -> bool:\n    return output is '\\d'")
    assert not caught
    assert not faults(ask)


def test_a_function_that_needs_its_notebook_runs_and_says_why_it_cannot_be_edited():
    limit = 3

    @cw.check
    def short(output: str) -> bool:
        return len(output) < limit

    ask = Client(cw.Builder(ROWS, short))
    assert "uses limit" in ask.state("single")["whyFixed"]
    run_all(ask)
    assert ask.builder.result.children["short"].tolist() == [0, 1]


def test_a_built_in_check_is_tested_with_its_parameters_and_copied_with_them():
    ask = opened("regex")
    assert "def regex(" in ask.state("single")["code"]
    with pytest.raises(RequestFailed, match="pattern"):
        ask("single.copy_builtin")
    ask("single.set_param", path=["pattern"], value=r"\d+ [\"']?")
    run_all(ask)
    assert ask.builder.result.children["regex"].tolist() == [1, 0]
    ask("single.copy_builtin")
    ask("shell.save")
    assert cw.Library().get("my_regex").run(ROWS).children["my_regex"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "params", "columns"),
    [
        ("levenshtein_similarity", {}, {"output": ["kitten", "", 12, None], "expected": "sitting"}),
        ("is_json", {}, {"output": ['{"a": 1}', "{", {"a": [1]}, "NaN"]}),
        ("contains_all", {"texts": ["é", "b"]}, {"output": ["éb", "b", ["é", "b"]]}),
        ("latency_check", {"max_ms": 1500, "unit": "s"}, {"latency": [1, 2.5, np.nan, -1]}),
    ],
)
def test_a_copied_check_gives_the_same_scores_and_reasons(name, params, columns):
    frame = pd.DataFrame(columns)
    original = cw.Library().get(name).run(frame, params=params)
    copy = cw.Library().save(editable_copy(BUILT_INS[name], "copy", params)).run(frame)
    assert original.children[name].nunique() > 1
    np.testing.assert_array_equal(copy.children["copy"], original.children[name])
    assert copy.reasons["copy"].fillna("").tolist() == original.reasons[name].fillna("").tolist()


def test_a_check_that_reads_its_unit_from_the_column_name_is_not_copied_without_it():
    ask = opened("latency_check", pd.DataFrame({"latency_s": [1.0, 3.0]}))
    ask("single.set_param", path=["max_ms"], value=2000)
    with pytest.raises(RequestFailed, match="unit"):
        ask("single.copy_builtin")
    ask("single.set_param", path=["unit"], value="s")
    ask("single.copy_builtin")
    run_all(ask)
    assert ask.builder.result.children.iloc[:, 0].tolist() == [1, 0]
