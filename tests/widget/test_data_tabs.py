import contextlib
import json
import threading

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.scripted_server import ScriptedServer, error
from tests.support.small_traces import spans_of
from tests.support.tiny_model import tiny_gguf
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import simulate, undo, upload
from tests.support.widget_runs import run_all, wait_until

PASSED_IN = pd.DataFrame({"output": ["a", "b", "c"]})


def tab(source, data=None, **arguments):
    ask = Client(cw.Builder(data, cw.Library().get("is_json"), **arguments))
    ask("shell.show_source", source=source)
    return ask


def rows(ask):
    return ask.builder._session.frame


def synced(ask):
    return json.dumps({k: v for k, v in ask.builder.get_state().items() if k != "_esm"})


def test_a_file_replaces_the_frame_until_the_user_goes_back(tmp_path):
    (path := tmp_path / "answers.csv").write_text("output\nsecret-cell\n")
    ask = tab("dataset", PASSED_IN)
    ask("dataset.load", name=f' "{path}" ')
    assert rows(ask)["output"].tolist() == ["secret-cell"]
    assert "secret-cell" not in synced(ask)
    assert str(tmp_path) not in synced(ask)
    upload(ask, "dataset", "more.csv", "output;n\nété;1,5\nNone;2\n".encode())
    assert rows(ask).to_dict("list") == {"output": ["été", "None"], "n": [1.5, 2]}
    ask("dataset.go_back")
    pd.testing.assert_frame_equal(rows(ask), PASSED_IN)
    assert not ask.state("dataset")["canGoBack"]


def test_what_cannot_be_read_leaves_the_rows_as_they_were():
    ask = tab("dataset", PASSED_IN)
    for name, cause in (("", "path"), ("gone.csv", "no file"), (".", "Cannot read")):
        with pytest.raises(RequestFailed, match=cause):
            ask("dataset.load", name=name)
    with pytest.raises(RequestFailed, match="empty"):
        upload(ask, "dataset", "empty.csv", b"")
    ask("dataset.receive", upload="u", size=20, offset=0, buffers=[b"output\nx\n"])
    with pytest.raises(RequestFailed, match="interrupted"):
        ask("dataset.load", name="cut.csv", upload="u", size=20)
    with pytest.raises(RequestFailed, match="limit"):
        ask("dataset.receive", upload="v", size=10**12, offset=0, buffers=[b"x"])
    pd.testing.assert_frame_equal(rows(ask), PASSED_IN)


def test_an_upload_is_read_again_with_the_readers_options():
    ask = tab("dataset")
    with contextlib.suppress(RequestFailed):  # An older chardet refuses to guess the encoding.
        upload(ask, "dataset", "x.csv", "a|b\noutput|n\nда|10\n".encode("koi8-r"))
    options = {"header_row": 2, "delimiter": "|", "encoding": "koi8-r", "text_columns": "n, "}
    ask("dataset.read_again", options=options | {"sheet": ""})
    assert rows(ask).to_dict("list") == {"output": ["да"], "n": ["10"]}
    with pytest.raises(RequestFailed, match="“Header row”"):
        ask("dataset.read_again", options={"header_row": 0.5})
    assert not ask.state("dataset")["canGoBack"]


def test_a_workbook_offers_its_sheets():
    with pd.ExcelWriter("book.xlsx") as book:
        for sheet in ("May", "June"):
            pd.DataFrame({"output": [sheet], "n": [1]}).to_excel(
                book, sheet_name=sheet, index=False
            )
    ask = tab("dataset")
    with pytest.raises(RequestFailed, match="'May', 'June'"):
        ask("dataset.load", name="book.xlsx")
    assert ask.state("dataset")["sheets"] == ["May", "June"]
    ask("dataset.read_again", options={"sheet": "May"})
    ask("dataset.read_again", options={"sheet": "May", "header_row": 1})
    ask("dataset.read_again", options={"sheet": "June", "header_row": 1})
    assert ask.state("dataset")["options"] == {"sheet": "June"}
    assert rows(ask)["output"].tolist() == ["June"]


def test_traces_are_read_at_each_level_with_the_tree_of_the_row_in_view():
    content = json.dumps(spans_of([("First?", "secret-answer"), ("Second?", "{}")])).encode()
    ask = tab("tracing")
    upload(ask, "tracing", "spans.json", content, piece=500)
    pd.testing.assert_frame_equal(rows(ask), cw.read_traces(content))
    tree = ask("tracing.tree")["spans"]
    assert [(s["name"], s["depth"], s["offset"], s["share"]) for s in tree] == [
        ("handle", 0, 0, 1),
        ("look_up", 1, 0, 0.25),
        ("reply", 1, 0.25, 0.75),
    ]
    ask("tracing.set_level", level="span")
    ask("shell.show_row", row=4)
    for span in ask("tracing.tree")["spans"]:
        assert rows(ask)["span_id"][span["row"]] == span["span_id"]
    ask("tracing.set_level", level="session")
    assert (len(rows(ask)), ask("tracing.tree")["total"]) == (1, 6)
    with pytest.raises(RequestFailed, match="no spans"):
        upload(ask, "tracing", "table.csv", b"a,b\n1,2\n")
    ask("tracing.set_level", level="trace")
    assert len(rows(ask)) == 2
    assert "secret-answer" not in synced(ask)


def test_every_real_trace_has_a_tree_at_every_level(shared_data):
    ask = tab("tracing")
    for path in sorted((shared_data / "traces").iterdir()):
        ask("tracing.load", name=str(path))
        for level in ("trace", "session", "span"):
            ask("tracing.set_level", level=level)
            spans = ask("tracing.tree")["spans"]
            assert all(0 <= s["offset"] <= s["offset"] + s["share"] <= 1 + 1e-9 for s in spans)
        assert [span["span_id"] for span in spans] == rows(ask)["span_id"].tolist()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-tests")
    with ScriptedServer() as server:
        server.model = cw.Model("openai:customer", base_url=server.base_url)
        yield server


def scenario(name, max_turns=2):
    return {"name": name, "persona": "", "goal": f"secret-goal {name}", "max_turns": max_turns}


def start(ask, **changes):
    ask("simulation.start", setup=ask("simulation.form")["setup"] | changes)


def finish(ask):
    wait_until(lambda: ask.state("simulation")["phase"] == "idle")
    return ask("simulation.outcome")


def test_the_shipped_scenarios_play_against_a_prompt_on_the_endpoint_that_was_named(server):
    ask = tab("simulation", model=server.model)
    with pytest.raises(RequestFailed, match="system prompt"):
        start(ask)
    assert not server.requests
    start(ask, prompt="secret-prompt", agentModel="openai:agent")
    assert finish(ask)["row"] == {
        "row": 0,
        "scenario": "late_order",
        "ended": "turn_limit",
        "error": None,
    }
    assert {seen.model for seen in server.requests if "secret-prompt" in seen.text} == {"agent"}
    assert set(rows(ask)["agent_prompt"]) == {"secret-prompt"}
    run_all(ask)
    assert ask.builder.result.children["is_json"].tolist() == [0] * 5
    for text in ("secret-prompt", "tell me more", server.base_url):
        assert text not in synced(ask)


def test_turns_can_be_watched_and_cancelling_keeps_what_finished(server):
    release = threading.Event()

    def agent(messages):
        if len(messages) > 3:
            release.wait(60)
        return "secret-reply"

    ask = tab("simulation", model=server.model, agent=agent)
    start(ask, scenarios=[scenario("short", 1), scenario("long", 5)])
    wait_until(lambda: ask("simulation.poll") or ask.state("simulation")["turns"] == [2, 5])
    assert ask("simulation.watch", position=1)["turns"][3]["text"] == "secret-reply"
    assert "secret" not in synced(ask)
    with pytest.raises(RequestFailed, match="in progress"):
        start(ask)
    ask("simulation.cancel")
    assert finish(ask)["cancelled"] == {"kept": 1, "of": 2}
    release.set()
    assert rows(ask)["scenario"].tolist() == ["short"]


def test_faults_name_their_field_and_a_refused_key_keeps_the_earlier_rows(server):
    ask = tab("simulation", model=server.model)
    for changes, field in [
        ({"agent": "function"}, "agent"),
        ({"agentModel": "gpt"}, "agentModel"),
        ({"scenarios": []}, "scenarios"),
        ({"scenarios": [scenario("a"), scenario("b", "")]}, "scenarios.1.max_turns"),
        ({"scenarios": [scenario("a") | {"goal": " "}]}, "scenarios.0.goal"),
    ]:
        with pytest.raises(RequestFailed) as refusal:
            start(ask, **{"agent": "prompt", "prompt": "Help.", "agentModel": ""} | changes)
        assert refusal.value.field == field
    ask.builder.agent = lambda messages: 1 / 0
    start(ask, agent="function", scenarios=[scenario("a")])
    assert "ZeroDivisionError" in finish(ask)["row"]["error"]
    server.reply = lambda seen: error(401)
    start(ask)
    assert "key" in finish(ask)["error"]
    assert len(rows(ask)) == 1


def test_a_simulation_runs_on_an_embedded_model():
    ask = tab("simulation", model=f"local:{tiny_gguf()}", agent=lambda messages: "On its way.")
    start(ask, scenarios=[scenario("a", 1) | {"goal": "Find out where order 12 is."}])
    assert finish(ask)["row"]["error"] is None
    assert rows(ask)["input"][0].strip()
    assert rows(ask)["output"][0] == "On its way."


def test_a_simulation_that_fails_whole_keeps_the_earlier_conversations(server):
    ask = tab("simulation", model=server.model)
    simulate(ask, prompt="Help.")
    good = rows(ask)
    server.reply = lambda seen: error(400, "Bad request.")
    assert "Bad request" in simulate(ask)["error"]
    assert rows(ask) is good


def test_failed_conversations_are_listed_and_the_earlier_ones_can_be_brought_back(server):
    ask = tab("simulation", model=server.model)
    simulate(ask, prompt="Help.")
    good = rows(ask)
    server.reply = lambda seen: error(400) if "kettle" in seen.text else None
    assert simulate(ask)["failed"] == [
        {"row": 1, "scenario": "damaged_item", "ended": "model_error"}
    ]
    undo(ask, "simulation")
    assert rows(ask) is good


def test_simulate_calls_the_agent_as_it_was_last_defined(server):
    notebook = {}
    exec("def agent(messages): return 'old'", notebook)
    ask = tab("simulation", model=server.model, agent=notebook["agent"])
    exec("def agent(messages): return 'new'", notebook)
    simulate(ask, scenarios=[scenario("a", 1)])
    assert rows(ask)["output"].tolist() == ["new"]


def test_the_pane_says_how_a_file_was_read_and_forgets_options_with_it():
    ask = tab("dataset")
    upload(ask, "dataset", "a.csv", b"output;n\nx;1\ny;2\n")
    assert "semicolon" in ask("dataset.reading")["sentence"]
    ask("dataset.read_again", options={"delimiter": ";"})
    upload(ask, "dataset", "b.csv", b"output,n\nx,1\ny,2\n")
    assert ask.state("dataset")["options"] == {}
    assert "comma" in ask("dataset.reading")["sentence"]


def test_a_file_with_two_readings_offers_the_option_that_settles_it():
    ask = tab("dataset", PASSED_IN)
    with pytest.raises(RequestFailed) as refusal:
        upload(ask, "dataset", "a.tsv", b'output\tn\n"one\t1\ntwo"\t2\nthree\t3\n')
    assert "quoting=" not in str(refusal.value)
    question = ask.state("dataset")["question"]
    assert (question["option"], set(question["candidates"])) == ("quoting", {"csv", "none"})
    assert len(rows(ask)) == len(PASSED_IN)
    ask("dataset.read_again", options={"quoting": "none"})
    assert rows(ask)["n"].tolist() == [1, 2, 3]
    assert ask.state("dataset")["question"] is None
