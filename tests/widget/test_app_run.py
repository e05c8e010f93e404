import json
import threading
import time
from pathlib import Path

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.widget.shell import drafts
from composite_widget.widget.shell.draft_file import NotebookCell
from tests.support.scripted_server import Completion, ScriptedServer
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import undo, upload
from tests.support.widget_runs import run_all, wait_until

CASES = pd.DataFrame({"question": ["secret-a", "b", "c"], "output": "old"})
BLANK = {"trials": 1, "concurrency": "", "timeout": "", "mapping": {}}


def builder(app, data=CASES, **arguments):
    return Client(cw.Builder(data, cw.Composite("c", ["is_json"]), app=app, **arguments))


def run_app(ask, **settings):
    ask("app.keep", settings=BLANK | settings)
    ask("app.start")
    return ended(ask)


def ended(ask):
    wait_until(lambda: ask.state("app")["phase"] == "idle")
    with ask.builder._session.lock:  # The rest of that update.
        return ask.builder._session.frame


def answer(question, folder="docs"):
    if question == "secret-a":
        raise KeyError(question)
    return json.dumps({"in": folder})


def test_the_apps_answers_are_scored_and_it_always_runs_on_the_rows_given():
    ask = builder(answer)
    assert run_app(ask, trials=2)["previous_output"].tolist() == ["old"] * 6
    assert "KeyError: 'secret-a'" in ask("app.outcome")["sentence"]
    assert "secret-a" not in json.dumps(ask.builder.get_state())
    run_all(ask)
    assert ask.builder.result.score.tolist() == [0, 0, 1, 1, 1, 1]
    assert len(run_app(ask)) == 3
    undo(ask, "app")
    assert len(ended(ask)) == 6
    ask("app.remove_output")
    pd.testing.assert_frame_equal(ended(ask), CASES)

    upload(ask, "dataset", "more.csv", b"q,n\nx,1\n")
    assert "needs question" in ask("app.form")["arguments"][0]["fault"]
    assert run_app(ask, mapping={"question": "q"})["output"].tolist() == ['{"in": "docs"}']
    ask("dataset.go_back")
    pd.testing.assert_frame_equal(ended(ask), CASES)
    with pytest.raises(RequestFailed, match="trials"):
        run_app(ask, trials=0)


@pytest.mark.parametrize("how", ["cancel", "run the cell again"])
def test_stopping_keeps_the_finished_rows(how, monkeypatch):
    Path("a.ipynb").touch()
    monkeypatch.setattr(drafts, "this_place", lambda: NotebookCell("a.ipynb", "1"))
    reached = threading.Event()

    def app(question):
        while question == "c":
            reached.set()
            time.sleep(0.01)
        return "{}"

    ask = builder(app)
    ask("app.start")
    assert reached.wait(30)
    ask("app.poll")
    assert ask.state("app")["progress"][1:] == [2, 3]
    if how == "cancel":
        ask("app.cancel")
    else:
        ask = builder(lambda question: "new")
    assert ended(ask)["app_unfinished"].notna().tolist() == [False, False, True]
    assert ("defined again" in ask("app.outcome")["sentence"]) == (how != "cancel")
    ask.builder.close()


def test_a_visitor_sets_no_parameter_or_limit_and_has_so_many_calls():
    def app(question, folder="docs"):
        return folder

    ask = builder(app, CASES.assign(folder="other"), trusted=False)
    for settings in ({"mapping": {"folder": "question"}}, {"concurrency": 8}, {"timeout": 9}):
        with pytest.raises(RequestFailed, match="Only this app's author"):
            run_app(ask, **settings)
    assert [argument["name"] for argument in ask("app.form")["arguments"]] == ["question"]
    assert set(run_app(ask, trials=60)["output"]) == {"docs"}
    with pytest.raises(RequestFailed, match="20 left of 200"):
        run_app(ask, trials=7)


def test_a_prompt_spends_the_builders_allowance():
    reply = Completion("{}", usage={"prompt_tokens": 10, "completion_tokens": 1000})
    with ScriptedServer(lambda seen: reply) as server:
        model = cw.Model("openai:writer", base_url=server.base_url, price=(0, 200))
        ask = builder("Answer {{input}}", model=model, trusted=False)
        assert run_app(ask)["output"].count() == 2
        assert "Stopped at the cost limit, $0.50" in ask("app.outcome")["sentence"]
        assert run_app(ask)["output"].count() == 2
        assert ask("app.outcome")["tone"] == "bad"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "leave",
    [
        lambda ask: upload(ask, "dataset", "two.csv", b"question\ny\n"),
        lambda ask: ask("dataset.read_again", options={"text_columns": "question"}),
        lambda ask: ask("dataset.go_back"),
    ],
)
def test_leaving_a_file_loses_no_answers(leave):
    ask = builder(answer)
    upload(ask, "dataset", "one.csv", b"question\nx\n")
    first = run_app(ask)
    leave(ask)
    second = run_app(ask, trials=2)
    undo(ask, "app")
    assert ended(ask) is first
    assert (ask.state("dataset")["file"], ask.state("dataset")["options"]) == ("one.csv", {})
    if "previous_output" in second:
        ask("dataset.go_back")
    else:
        undo(ask, "app")
    assert ended(ask) is second


def test_undoing_across_files_keeps_the_data_passed_in():
    ask = builder(answer)
    upload(ask, "dataset", "one.csv", b"question\nx\n")
    run_app(ask)
    ask("app.remove_output")
    upload(ask, "dataset", "two.csv", b"question\ny\n")
    undo(ask, "app")
    upload(ask, "dataset", "three.csv", b"question\nz\n")
    ask("dataset.go_back")
    pd.testing.assert_frame_equal(ended(ask), CASES)


def test_answers_behind_a_file_outlast_running_the_cell_again(monkeypatch):
    Path("a.ipynb").touch()
    monkeypatch.setattr(drafts, "this_place", lambda: NotebookCell("a.ipynb", "1"))
    ask = builder(answer)
    passed_in = run_app(ask)
    upload(ask, "dataset", "one.csv", b"question\nx\n")
    loaded = run_app(ask)
    ask = builder(answer)
    assert ended(ask) is loaded
    ask("dataset.go_back")
    assert ended(ask) is passed_in
