"""What a served app's visitor may do, with every request sent straight to its handler."""

import contextlib
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.runtime.blocking import run_in_background
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.state import serving
from composite_widget.widget.state.session import Area
from tests.support.scripted_server import HANG, Completion, ScriptedServer, default_reply
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import child_ids, new_composite, simulate, try_row, upload
from tests.support.widget_runs import run_all, settled, wait_until

ROWS = pd.DataFrame({"output": [f"Reply {n}" for n in range(40)]})
WARM = cw.Judge("warm", "Is {{output}} warm?")
CHECK = "def short(output: str) -> bool:\n    return len(output) < 50\n"
NEW_CODE = "def mine(output: str) -> bool:\n    open('ran', 'w')\n    return True\n"


def visitor(composite=None, **arguments):
    return Client(cw.Builder(ROWS, composite, trusted=False, **arguments))


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def server():
    """Each call costs a cent."""
    usage = {"prompt_tokens": 50, "completion_tokens": 100, "total_tokens": 150}
    with ScriptedServer(lambda seen: Completion(default_reply(seen), usage=usage)) as server:
        server.model = cw.Model("openai:judge", base_url=server.base_url, price=(0, 100))
        yield server


def test_voila_is_detected_and_trusted_overrides_it_either_way(monkeypatch):
    def is_trusted(**arguments):
        return Client(cw.Builder(**arguments)).state("shell")["trusted"]

    assert (is_trusted(), is_trusted(trusted=False)) == (True, False)
    monkeypatch.setenv("VOILA_PREHEAT", "False")
    assert (is_trusted(), is_trusted(trusted=True)) == (False, True)
    with pytest.raises(ValueError, match="trusted"):
        cw.Builder(trusted="no")


def test_a_new_request_is_the_owners_unless_it_says_otherwise():
    class Later(Area):
        name = "later"

        @request
        def anything(self):
            return "done"

    ask = visitor()
    ask.builder._session.areas["later"] = Later(ask.builder._session)
    with pytest.raises(RequestFailed, match="Only this app's author"):
        ask("later.anything")


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("single.write", {"source": NEW_CODE}),
        ("single.choose_editor", {"editor": "check"}),
        ("dataset.load", {"name": "private.csv"}),
        ("tracing.load", {"name": "private.csv"}),
        ("export.write", {"path": "out", "suffix": "csv"}),
        ("cache.clear", {}),
        ("model.choose", {"name": "openai:costly"}),
        ("model.choose", {"name": "local:private.csv"}),
        ("model.choose", {"name": "openai:judge", "endpoint": "http://127.0.0.1:9"}),
        ("model.confirm", {"name": "openai:judge", "key_variable": "HOME"}),
        ("model.providers", {}),
        ("versions.delete", {"name": "short"}),
        ("versions.rename", {"name": "short", "new_name": "mine"}),
        ("versions.restore", {"name": "short", "version": 1}),
    ],
)
def test_forbidden_requests_are_refused(method, params):
    Path("private.csv").write_text("output,n\nprivate,1\n")
    cw.Library().save(cw.Check.from_source(CHECK))
    ask = visitor("short")
    with pytest.raises(RequestFailed, match="Only this app's author"):
        ask(method, **params)
    assert ask.builder.composite.source == CHECK


def test_no_other_way_leads_to_new_code():
    ask = visitor("contains")
    ask("single.set_param", path=["text"], value="x")
    with pytest.raises(RequestFailed, match="write a Python check"):
        ask("single.copy_builtin")
    ask = new_composite(ask.builder, child_type="code")
    ask("shell.create_child")
    ask("single.edit", path=["source"], value=NEW_CODE)
    assert ask.state("single")["editor"] == "judge"

    result = cw.Check.from_source(NEW_CODE).run(ROWS)
    result.export("result.parquet")
    Path("ran").unlink()
    ask = visitor("is_json")
    upload(ask, "dataset", "result.parquet", Path("result.parquet").read_bytes(), piece=10**6)
    assert run_all(ask)["error"] is None
    assert "mine" not in [entry["name"] for entry in ask("evals.listing")["evals"]]
    assert not Path("ran").exists()


def test_an_uploads_name_and_options_reach_no_file():
    Path("private.csv").write_text("output,n\nprivate,1\n")
    ask = visitor("is_json")
    with pytest.raises(RequestFailed):
        ask("dataset.load", name="private.csv", upload="u", size=0)
    upload(ask, "dataset", "private.csv", b"output,n\nmine,1\n")
    with pytest.raises(RequestFailed, match="unknown field"):
        ask("dataset.read_again", options={"path": "private.csv", "name": "private.csv"})
    assert ask.builder._session.frame["output"].tolist() == ["mine"]


def test_what_a_visitor_saves_and_scores_is_theirs_alone_and_ends_with_the_visit(server):
    cw.Library().save(cw.Composite("authors", [WARM]))
    before = files_in(".")
    first = visitor("authors", model=server.model)
    first("composite.configure", threshold=0.9)
    first("shell.save")
    first("versions.copy", name="authors", new_name="mine")
    try_row(first)
    try_row(first)
    assert len(server.requests) == 1

    second = visitor("authors", model=server.model)
    assert second.builder.composite.threshold == 0.5
    assert "mine" not in [entry["name"] for entry in second("evals.listing")["evals"]]
    assert try_row(second)["cached"] == 0
    assert files_in(".") == before
    folder = first.builder._session.library.path.parent
    first.builder.close()
    assert not folder.exists()


def test_a_model_that_only_a_file_names_is_not_used(server):
    cw.Library().save(cw.Composite("authors", [cw.Child(WARM, model="openai:costly")]))
    ask = visitor("authors", model=server.model)
    with pytest.raises(RequestFailed, match="send rows to openai:costly"):
        ask("trial.start")
    with pytest.raises(RequestFailed, match="choose a model"):
        simulate(ask, prompt="Help.", agentModel="openai:costly")
    assert not server.requests


def test_a_visitor_sees_no_address_or_keys_variable():
    model = cw.Model("openai:judge", "http://127.0.0.1:9/v1", api_key_env="GATEWAY_KEY")
    ask = visitor(cw.Composite("given", [cw.Child(WARM, model=model)]), model=model)
    ask("composite.expand", child=child_ids(ask)[0])
    shown = ask("shell.code") + str(ask.builder.get_state())
    assert "GATEWAY_KEY" not in shown
    assert "127.0.0.1" not in shown


def test_spending_is_capped_over_tests_simulations_and_runs(server):
    ask = visitor(WARM, model=server.model, max_cost=0.25)
    for row in range(3):
        ask("shell.show_row", row=row)
        try_row(ask)
    scenario = {"name": "", "persona": "", "goal": "Help", "max_turns": 2}
    simulate(ask, prompt="Help.", scenarios=[scenario])
    assert len(server.requests) == 7
    ask("shell.show_source", source="dataset")
    assert "limit of $0.25" in run_all(ask, max_cost=100)["stopped"]
    assert 20 <= len(server.requests) <= 25

    assert "cost limit" in simulate(ask, scenarios=[scenario] * 50)["error"]
    ask("shell.show_source", source="dataset")
    ask("shell.show_row", row=39)
    for attempt in range(10):
        ask("single.edit", path=["instructions"], value=f"Is {{{{output}}}} kind? {attempt}")
        with contextlib.suppress(RequestFailed):
            try_row(ask)
    with pytest.raises(RequestFailed, match="limit"):
        try_row(ask)
    assert len(server.requests) <= 25


def test_a_visit_has_a_small_cap_unless_the_author_lifts_it(server):
    unpriced = server.model.replace(price=None)
    assert visitor().builder._session.allowance.left == 0.5
    ask = visitor(WARM, model=unpriced)
    with pytest.raises(RequestFailed, match="no price is known"):
        try_row(ask)
    assert "no price is known" in simulate(ask, prompt="Help.")["error"]
    assert not server.requests
    assert try_row(visitor(WARM, model=unpriced, max_cost=math.inf))["overall"]


def test_the_parameters_of_the_authors_checks_stay_the_authors():
    source = "def listed(output: str, path: str = 'allowed.txt') -> bool:\n    return True\n"
    cw.Library().save(cw.Check.from_source(source))
    ask = visitor("listed")
    with pytest.raises(RequestFailed, match="Only this app's author"):
        ask("single.set_param", path=["path"], value="private.csv")
    ask = new_composite(ask.builder)
    with pytest.raises(RequestFailed, match="Only this app's author"):
        ask("data_pane.map", variable="path", column="output")
    ask("composite.add", origin="saved", name="listed")
    with pytest.raises(RequestFailed, match="Only this app's author"):
        ask("composite.set_param", child=child_ids(ask)[0], path=["path"], value="private.csv")
    assert [v["variable"] for v in ask.state("data_pane")["variables"]] == ["output"]


def test_the_builders_of_one_visit_share_its_cap(server, monkeypatch):
    def left():
        return cw.Builder(ROWS, max_cost=1)._session.allowance.left

    monkeypatch.setenv("VOILA_KERNEL_ID", "one visit")
    try_row(Client(cw.Builder(ROWS, WARM, model=server.model)))
    assert left() == pytest.approx(0.99)
    monkeypatch.setenv("VOILA_KERNEL_ID", "another")
    assert left() == 1


def test_under_marimo_a_visits_folder_goes_with_its_thread(monkeypatch):
    monkeypatch.setattr(serving, "_visit_id", lambda: "marimo")
    with ThreadPoolExecutor(1) as thread:
        folder = thread.submit(cw.Builder).result()._session.library.path.parent
        assert folder.exists()
    assert not folder.exists()


def test_abandoning_a_call_does_not_make_it_free(server):
    server.reply = lambda seen: HANG
    ask = visitor(WARM, model=server.model, max_cost=1)
    ask("runs.start", rows="sample", size=5)
    wait_until(lambda: server.requests)
    ask("runs.cancel")
    ask("runs.abandon")
    settled(ask)
    assert ask.builder._session.allowance.left < 1


def test_a_namesakes_parameters_do_not_pass_to_the_authors_check():
    source = "def listed(output: str, path: str = 'allowed.txt') -> bool:\n    return True\n"
    cw.Library().save(cw.Check.from_source(source))
    ask = new_composite(visitor().builder)
    upload(ask, "dataset", "mine.csv", b"output,listed\nYes,1\nNo,0\n")
    ask("composite.add", origin="column", name="listed")
    ask("versions.copy", name="groundedness", new_name="mine")
    ask("shell.show", screen="editor", mode="composite")
    ask("composite.add", origin="saved", name="mine")
    ask("versions.delete", name="mine")
    ask("versions.copy", name="listed", new_name="mine")
    assert len(child_ids(ask)) == 2
    for child in child_ids(ask):
        ask("composite.set_param", child=child, path=["path"], value="private.csv")
        with pytest.raises(RequestFailed, match="no newer version"):
            ask("composite.update", child=child)


def test_editing_an_example_leaves_the_authors_judge_alone():
    chat = [{"role": "user", "content": "Hi"}]
    judge = WARM.replace(examples=[{"values": {"output": chat}, "label": "pass"}])
    visitor(judge)("single.edit", path=["examples", 0, "values", "output", 0, "content"], value="x")
    assert judge.examples[0]["values"]["output"][0]["content"] == "Hi"


def test_calls_still_out_when_a_job_leaves_are_charged(server):
    server.reply = lambda seen: HANG
    session = visitor(WARM, model=server.model, max_cost=1).builder._session
    with session.allowance.run(session.runnable(), ROWS, session.run_options()) as run:
        outcome = run_in_background(run.execute())
        wait_until(lambda: server.requests)
        run.cancel()
    run.cancel()
    outcome.result()
    assert session.allowance.left < 1


def test_replies_that_turn_long_pass_the_cap_by_one_call_at_most(server):
    def reply(seen):
        usage = {"prompt_tokens": 50, "completion_tokens": 10 if seen.number < 40 else 1000}
        return Completion(default_reply(seen), usage=usage)

    server.reply, server.latency = reply, 0.05
    model = server.model.replace(price=(0, 10), concurrency=200)
    rows = pd.DataFrame({"output": [f"Reply {n}" for n in range(400)]})
    ask = Client(cw.Builder(rows, WARM, model=model, trusted=False, max_cost=0.5))
    assert "$0.50" in run_all(ask)["stopped"]
    assert 0.4 < 40 * 0.0001 + (server.count - 40) * 0.01 <= 0.51
