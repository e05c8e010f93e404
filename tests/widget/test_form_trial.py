import re
import threading

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.scripted_server import ScriptedServer, error, verdict
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import child_ids, new_composite, try_row, wait_for_threads

WARM = cw.Judge("warm", "Is {{output}} warm?")


@pytest.fixture
def server():
    with ScriptedServer(lambda seen: verdict("pass", "It is warm.")) as server:
        yield server


def opened(rows, *children, **arguments):
    return Client(cw.Builder(rows, cw.Composite("mine", list(children)), **arguments))


def variables(ask):
    return {v["variable"]: v["column"] for v in ask.state("data_pane")["variables"]}


def test_a_test_shows_the_sum_and_follows_weights_with_no_new_call(server):
    model = cw.Model("openai:judge", base_url=server.base_url)
    ask = opened([{"output": "Hello"}], cw.Child(WARM, weight=2), "is_json", model=model)
    outcome = try_row(ask)
    assert outcome["overall"]["working"] == "(2 × 1 + 1 × 0) / 3 = 0.667"
    assert outcome["children"][0]["reason"] == "It is warm."
    assert outcome["children"][0]["model"] == "openai:judge"
    ask("composite.edit", child=child_ids(ask)[1], weight=6)
    outcome = ask("trial.outcome")
    assert (outcome["overall"]["score"], outcome["overall"]["verdict"]) == ("0.25", "failed")
    assert not outcome["outOfDate"]
    assert len(server.requests) == 1
    ask("composite.add", origin="builtin", name="one_line")
    assert ask("trial.outcome")["outOfDate"]
    ask.builder.composite = cw.Composite("other", ["is_json"])
    assert ask("trial.outcome") is None


def test_a_test_is_of_the_row_in_view():
    ask = opened(pd.DataFrame({"output": ["no", "{}", None]}, index=[7, 7, 3]), "is_json")
    for row, expected in enumerate(["failed", "passed", "undecided"]):
        ask("shell.show_row", row=row)
        assert ask("trial.outcome") is None
        assert try_row(ask)["overall"]["verdict"] == expected


def test_an_unmapped_variable_is_marked_and_its_mapping_is_saved():
    ask = opened([{"a": "x", "b": "{}"}], "is_json")
    assert "Not mapped" in ask.state("data_pane")["variables"][0]["fault"]
    with pytest.raises(RequestFailed, match="Choose a column for output"):
        ask("trial.start")
    ask("data_pane.map", variable="output", column="b")
    assert try_row(ask)["overall"]["verdict"] == "passed"
    ask("shell.save")
    assert cw.Library().get("mine").mapping == {"output": "b"}


def test_a_path_that_is_null_in_this_row_does_not_fall_back_to_another_column():
    ask = opened(
        [{"output": "{}", "reply": {}}, {"output": "{}", "reply": {"text": "x"}}], "is_json"
    )
    assert "reply.text" in ask("data_pane.columns")
    ask("data_pane.map", variable="output", column="reply.text")
    assert try_row(ask)["overall"]["verdict"] == "undecided"


def test_ratings_on_the_wrong_scale_are_refused_even_on_a_row_that_fits():
    ask = opened({"rating": [1, 3, 5]}, cw.Column("rating"))
    with pytest.raises(RequestFailed, match="from 1 to 5"):
        try_row(ask)


def test_custom_rows_reach_each_child_whatever_it_is_mapped_to():
    own = cw.Child("one_line", mapping={"output": "draft"})
    ask = opened([{"answer": "x", "draft": "y"}], "is_json", own)
    ask("data_pane.map", variable="output", column="answer")
    ask("shell.show_source", source="custom")
    ask("data_pane.type_value", column="answer", text="{}")
    ask("data_pane.type_value", column="draft", text="two\nlines")
    assert [child["verdict"] for child in try_row(ask)["children"]] == ["passed", "failed"]


def test_variables_show_while_the_form_is_at_fault():
    ask = new_composite(cw.Builder([{"response": "x"}]), "contains")
    assert not ask.state("shell")["valid"]
    assert variables(ask) == {"output": "response"}


def test_a_conversation_is_shown_as_turns_with_its_tool_calls():
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "tool_calls": [call]}]
    ask = opened([{"messages": messages, 3: None}], "customer_agent_human_escalation")
    row = ask("data_pane.row")
    user, agent = row["read"][0]["cell"]["turns"]
    assert (user["text"], agent["calls"][0]["name"]) == ("Hi", "refund")
    assert row["others"] == [{"name": "3", "cell": {"note": "No value in this row."}}]


def test_awkward_data_is_still_shown():
    cells = ["a", "b", 10**400, "[" * 100_000, b"\xff", "\ud800"]
    rows = pd.DataFrame([cells], columns=["output", "output", *"wxyz"], dtype=object)
    ask = opened(rows, "is_json")
    assert "Several columns" in ask.state("data_pane")["variables"][0]["fault"]
    assert ask("data_pane.columns") == ["output", *"wxyz"]
    assert len(ask("data_pane.row")["others"]) == 6
    assert "w" not in [entry["name"] for entry in ask("evals.candidates")["evals"]]


def test_an_empty_frame_and_a_check_that_raises_say_so():
    @cw.check
    def broken(output: str) -> bool:
        raise KeyError("oops")

    with pytest.raises(RequestFailed, match="no row to test"):
        opened(pd.DataFrame({"output": []}), broken)("trial.start")
    (child,) = try_row(opened([{"output": "x"}], broken))["children"]
    assert child["verdict"] == "undecided"
    assert "KeyError" in child["error"]


def test_an_unreachable_endpoint_is_reported_without_its_address():
    with ScriptedServer() as closed:
        model = cw.Model("openai:judge", base_url=closed.base_url)
    with pytest.raises(RequestFailed, match="openai:judge") as failure:
        try_row(opened([{"output": "x"}], WARM, model=model))
    assert "127.0.0.1" not in str(failure.value)


def test_no_row_goes_to_a_stored_model_until_it_is_confirmed(server):
    model = cw.Model("openai:judge", base_url=server.base_url)
    cw.Library().save(cw.Composite("mine", [cw.Child(WARM, model=model)]))
    ask = Client(cw.Builder([{"output": "x"}], "mine"))
    assert ask.state("model")["unconfirmed"] == [{"name": "openai:judge", "ownEndpoint": True}]
    with pytest.raises(RequestFailed, match="Enter its address"):
        ask("model.confirm", name="openai:judge", endpoint="")
    with pytest.raises(RequestFailed):
        try_row(ask)
    assert not server.requests
    ask("model.confirm", name="openai:judge", endpoint=server.base_url)
    assert try_row(ask)["overall"]["verdict"] == "passed"


def test_changing_a_models_name_keeps_its_hidden_endpoint(server):
    ask = opened([{"output": "x"}], WARM)
    assert ask.state("model")["tooHard"] == ["warm"]
    with pytest.raises(RequestFailed, match="Enter the endpoint"):
        ask("model.choose", name="openai:first", endpoint="")
    ask("model.choose", name="openai:first", endpoint=server.base_url)
    ask("model.choose", name="openai:second", endpoint="")
    try_row(ask)
    assert [seen.model for seen in server.requests] == ["second"]
    assert ask.state("model")["tooHard"] == []


def test_an_ambiguous_column_is_not_mapped_and_only_a_choice_is_saved():
    rows = [{"question": "Why?", "answer": "gold", "generated_answer": "{}"}]
    ask = opened(rows, "is_json", cw.Judge("fits", "Does {{output}} fit {{input}}?"))
    output = next(v for v in ask.state("data_pane")["variables"] if v["variable"] == "output")
    assert output["column"] is None
    assert output["candidates"] == ["generated_answer", "answer"]
    with pytest.raises(RequestFailed, match="Choose a column for output"):
        ask("trial.start")
    ask("shell.save")
    assert cw.Library().get("mine").mapping == {}
    ask("data_pane.map", variable="output", column="generated_answer")
    ask("shell.save")
    assert cw.Library().get("mine").mapping == {"output": "generated_answer"}


def test_a_stale_mapping_is_not_mapped():
    composite = cw.Composite("mine", ["is_json"], mapping={"output": "reponse.text"})
    ask = Client(cw.Builder([{"response": {"text": "{}"}, "output": "x"}], composite))
    (output,) = ask.state("data_pane")["variables"]
    assert output["column"] is None
    assert "reponse.text" in output["fault"]


@pytest.mark.parametrize(
    ("columns", "child"),
    [
        ({"output": ["", "{}"], "response": ["{}", "x"]}, "is_json"),
        ({"n": ["1,250", "4,5", "9"]}, cw.Column("n", scale=(0, 5))),
        ({"n": ["1.253", "12.405,5"]}, cw.Composite("inner", [cw.Column("n", scale=(0, 20000))])),
        ({"r": [{"a": "{}"}, {"b": 1}]}, cw.Child("is_json", mapping={"output": "r.a"})),
        ({"output": ["{}", "{}"], "app_error": ["It crashed.", None]}, "is_json"),
    ],
)
def test_each_row_is_tested_as_the_full_run_scores_it(columns, child):
    frame = pd.DataFrame(columns)
    ask = opened(frame, child)
    expected = ask.builder.composite.run(frame).children.iloc[:, 0]
    for row, score in enumerate(expected):
        ask("shell.show_row", row=row)
        (tested,) = try_row(ask)["children"]
        if pd.isna(score):
            assert tested["error"]
        else:
            assert float(tested["score"]) == pytest.approx(score, abs=1e-3)


def test_a_check_runs_again_for_each_test():
    limits = [1, 100]

    @cw.check
    def short(output: str) -> bool:
        return len(output) < limits[0]

    ask = opened([{"output": "Hello"}], short)
    assert try_row(ask)["overall"]["verdict"] == "failed"
    limits.pop(0)
    assert try_row(ask)["overall"]["verdict"] == "passed"


def test_stopping_says_when_a_check_is_still_running():
    started, release = threading.Event(), threading.Event()

    @cw.check
    def stuck(output: str) -> bool:
        started.set()
        return release.wait(60)

    ask = opened([{"output": "Hello"}], stuck)
    ask("trial.start")
    started.wait(60)
    ask("trial.cancel")
    wait_for_threads("composite-widget test")
    release.set()
    assert (ask.state("trial")["status"], ask.state("trial")["stillRunning"]) == ("stopped", 1)
    assert ask("trial.outcome") is None


def stored_with_own_endpoint():
    model = cw.Model("openai:judge", base_url="http://127.0.0.1:9/v1")
    cw.Library().save(cw.Composite("mine", [cw.Child(WARM, model=model)]))
    return Client(cw.Builder([{"output": "Hello"}], "mine"))


def test_a_confirmed_address_can_be_entered_again_with_its_keys_variable(server, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "gateway-secret")
    ask = stored_with_own_endpoint()
    ask("model.confirm", name="openai:judge", endpoint=f"{server.base_url}/wrong")
    assert ask.state("model")["confirmed"] == [{"name": "openai:judge", "ownEndpoint": True}]
    ask("model.withdraw", name="openai:judge")
    assert ask.state("model")["unconfirmed"]
    ask("model.confirm", name="openai:judge", endpoint=server.base_url, key_variable="GATEWAY_KEY")
    assert try_row(ask)["overall"]["verdict"] == "passed"
    assert "gateway-secret" in str(server.requests[0].headers)
    assert "GATEWAY_KEY" not in str(ask.builder.get_state())


def test_an_address_under_model_replaces_a_confirmed_one(server):
    ask = stored_with_own_endpoint()
    ask("model.confirm", name="openai:judge", endpoint=f"{server.base_url}/wrong")
    ask("model.choose", name="openai:judge", endpoint=server.base_url)
    assert try_row(ask)["overall"]["verdict"] == "passed"
    assert not any("wrong" in seen.path for seen in server.requests)


def test_a_keys_variable_does_not_follow_to_another_address(server):
    model = cw.Model("openai:judge", "http://127.0.0.1:9/v1", api_key_env="GATEWAY_KEY")
    ask = opened([{"output": "Hello"}], WARM, model=model)
    assert ask("model.providers")["members"][0]["keyVariable"] == "GATEWAY_KEY"
    ask("model.choose", name="openai:judge", endpoint=server.base_url)
    assert ask.builder._session.model.api_key_env is None


def test_the_picker_offers_providers_with_keys_and_their_costs_but_picks_none(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "key-for-tests")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    frame = pd.DataFrame({"output": [f"Reply number {n:04}" for n in range(1000)]})
    ask = opened(frame, WARM)
    providers = ask("model.providers")["providers"]
    assert (providers["anthropic"]["isSet"], providers["openai"]["isSet"]) == (True, False)
    names = [f"{name}:{id}" for name, offer in providers.items() for id in offer["suggested"]]
    for name, shown in ask("model.costs", names=names).items():
        cost = float(re.fullmatch(r"About \$([\d.]+) for 1,000 rows", shown)[1])
        assert cost == pytest.approx(WARM.estimate(frame, model=name).cost, rel=0.1)
    assert ask("model.costs", names=["openai:mine"]) == {"openai:mine": "No price is known"}
    assert ask.state("model")["chosen"] is None


def test_messages_name_controls_and_not_python_arguments(server):
    server.reply = lambda seen: error(401)
    ask = opened([{"output": "Hello", "stars": 5}], WARM)
    messages = []
    for attempt in (
        lambda: ask("model.choose", name="openai:judge", endpoint="localhost"),
        lambda: ask("model.choose", name="openai:http://localhost"),
        lambda: ask("model.choose", name="openai:judge", endpoint=server.base_url) or try_row(ask),
        lambda: try_row(opened([{"stars": 5}], cw.Column("stars"))),
    ):
        with pytest.raises(RequestFailed) as refusal:
            attempt()
        messages.append(str(refusal.value))
    cw.Library().save(cw.Composite("typed", [cw.Library().save(WARM)], child_type="pass_fail"))
    cw.Library().save(WARM.replace(output="score"))
    ask = Client(cw.Builder(None, "typed"))
    ask("composite.update", child=child_ids(ask)[0])
    messages.append(ask.state("shell")["faults"]["child_type"])
    assert not [message for message in messages if re.search(r"\w=|base_url|cw\.", message)]


def test_a_checks_own_error_is_not_reworded():
    source = "def mine(output: str) -> bool:\n    raise KeyError('base_url or max_cost')\n"
    ask = opened([{"output": "Hello"}], cw.Check.from_source(source))
    assert "base_url or max_cost" in try_row(ask)["children"][0]["error"]
