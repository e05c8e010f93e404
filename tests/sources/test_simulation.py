import asyncio
import threading
from pathlib import Path

import pytest

import composite_widget as cw
from composite_widget.sources.simulation import asimulate
from composite_widget.sources.simulation.scenarios import SCENARIOS
from tests.support.interrupts import ctrl_c
from tests.support.scripted_server import HANG, ScriptedServer, error
from tests.support.tiny_model import tiny_gguf

REFUND = {"persona": "Brief.", "goal": "Get a refund.", "max_turns": 3}


@pytest.fixture
def server():
    with ScriptedServer() as server:
        server.model = cw.Model("openai:customer", base_url=server.base_url)
        yield server


def roles(conversation):
    return "".join(message["role"][0] for message in conversation)


async def async_agent(messages):
    return {"role": "assistant", "content": "Sure."}


def takes_text(message: str):
    return "Sure." if isinstance(message, str) else "Not text."


def streams(messages):
    yield from ("Su", "re.")


def returns_the_history(messages):
    messages.append({"role": "assistant", "content": "Sure."})
    return messages


@pytest.mark.parametrize(
    "agent", [lambda messages: "Sure.", async_agent, takes_text, streams, returns_the_history]
)
def test_any_kind_of_function_talks_until_the_turn_limit(server, agent):
    (row,) = cw.simulate(agent, [REFUND], model=server.model).to_dict("records")
    assert (row["ended"], roles(row["conversation"])) == ("turn_limit", "uauaua")
    assert {message["content"] for message in row["conversation"][1::2]} == {"Sure."}
    assert all("Get a refund." in seen.text and "Brief." in seen.text for seen in server.requests)


def test_a_system_prompt_is_an_agent_and_the_rows_can_be_scored(server):
    agent_model = cw.Model("openai:agent", base_url=server.base_url)
    rows = cw.simulate("Be kind.", model=server.model, agent_model=agent_model)
    assert rows["scenario"].tolist() == [scenario.name for scenario in SCENARIOS]
    assert set(rows["agent_prompt"]) == {"Be kind."}
    assert all(("Be kind." in seen.text) == (seen.model == "agent") for seen in server.requests)
    judge = cw.Library().get("customer_agent_task_completion")
    assert judge.run(rows, model=server.model).children.notna().all(axis=None)


@pytest.mark.parametrize(
    ("second", "expected", "ended"),
    [
        ("[END]", ["Hi"], "customer_done"),
        ("Thanks! [END]", ["Hi", "Thanks!"], "customer_done"),
        ("And when? [END]", ["Hi", "And when?", "And when?"], "turn_limit"),
        ('Customer: "Go on"\nAgent: No. [END]', ["Hi", "Go on", "Go on"], "turn_limit"),
    ],
)
def test_how_a_customer_leaves(server, second, expected, ended):
    server.reply = lambda seen: second
    rows = cw.simulate(async_agent, [REFUND | {"opening": "Hi"}], model=server.model)
    assert [message["content"] for message in rows["conversation"][0][::2]] == expected
    assert rows["ended"][0] == ended


def test_tool_calls_are_kept_and_hidden_from_the_customer(server):
    def agent(messages):
        call = {"id": "c", "function": {"name": "refund", "arguments": "{}"}}
        return [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "ledger 99"},
            {"role": "assistant", "content": "Done."},
        ]

    scenario = REFUND | {"max_turns": 2, "expected_tool_calls": ["refund", "refund"]}
    seen_turns = []
    rows = cw.simulate(
        agent, [scenario], model=server.model, on_turn=lambda *turn: seen_turns.append(turn)
    )
    assert [(at, message["role"][0]) for at, message in seen_turns] == [(0, r) for r in "uatauata"]
    assert not any("ledger" in seen.text for seen in server.requests)
    assert cw.Library().get("trajectory_match").run(rows).children.iloc[0, 0] == 1


def test_a_failing_agent_spoils_only_its_own_row(server):
    release = threading.Event()

    def agent(messages):
        opening = messages[0]["content"]
        if opening == "raise":
            raise KeyError("order")
        return {"hang": lambda: release.wait(30), "none": lambda: None}.get(
            opening, lambda: "Sure."
        )()

    scenarios = [REFUND | {"opening": opening} for opening in ("raise", "hang", "none", "fine")]
    rows = cw.simulate(agent, scenarios, model=server.model, timeout=2)
    release.set()
    assert rows["ended"].tolist() == ["agent_error"] * 3 + ["turn_limit"]
    for cause, message in zip(
        ("KeyError", "no reply in 2", "no value"), rows["error"], strict=False
    ):
        assert cause in message


def test_a_conversation_that_the_model_broke_off_is_not_scored(server):
    server.reply = lambda seen: error(400, "Filtered") if "Be rude" in seen.text else None
    rows = cw.simulate(
        async_agent, [REFUND, {"goal": "Be rude", "opening": "Hi"}], model=server.model
    )
    assert rows["ended"].tolist() == ["turn_limit", "model_error"]
    assert rows["conversation"][1] is None
    assert roles(rows["unfinished"][1]) == "ua"


def test_an_agent_that_crashes_fails_every_check(server):
    rows = cw.simulate(lambda messages: 1 / 0, [REFUND] * 5, model=server.model)
    result = cw.Library().get("step_count").run(rows, params={"max": 10})
    assert result.passed.tolist() == [False] * 5
    assert result.reasons["step_count"][0] == "ZeroDivisionError: division by zero"
    mended = cw.simulate(lambda messages: "Done.", rows[:1], model=server.model)
    assert cw.Library().get("step_count").run(mended, params={"max": 10}).passed[0]


def test_an_agent_that_keeps_state_is_given_one_conversation_at_a_time(server):
    memory = {}

    def agent(messages):
        if len(messages) == 1:
            memory["order"] = messages[0]["content"]
        return memory["order"]

    scenarios = [REFUND | {"opening": str(order)} for order in range(8)]
    assert cw.simulate(agent, scenarios, model=server.model)["output"].tolist() == list("01234567")


def test_concurrency_plays_conversations_at_the_same_time(server):
    everyone = threading.Barrier(8)
    scenarios = [REFUND | {"max_turns": 1}] * 8
    rows = cw.simulate(
        lambda messages: str(everyone.wait(30)), scenarios, model=server.model, concurrency=8
    )
    assert sorted(rows["output"]) == list("01234567")


def test_stopping_returns_what_there_is(server):
    server.reply, stop = lambda seen: HANG, threading.Event()

    def stop_at_the_reply(position, message):
        if message["role"] == "assistant":
            stop.set()

    scenarios = [REFUND | {"opening": "Hi"}]
    rows = asyncio.run(
        asimulate(async_agent, scenarios, model=server.model, stop=stop, on_turn=stop_at_the_reply)
    )
    assert (rows["ended"][0], roles(rows["unfinished"][0])) == ("cancelled", "ua")


def test_an_interrupt_keeps_the_conversations_that_were_paid_for(server, capsys):
    with ctrl_c() as press:
        server.reply = lambda seen: (press() or HANG) if seen.number == 7 else None
        rows = cw.simulate(async_agent, [REFUND] * 4, model=server.model)
    assert rows["ended"].tolist() == ["turn_limit"] * 2 + ["cancelled"] * 2
    assert (roles(rows["conversation"][1]), roles(rows["unfinished"][2])) == ("uauaua", "ua")
    assert server.count == 8
    assert "Interrupted. 2 of 4 conversations finished." in capsys.readouterr().err


def test_scenarios_may_come_from_a_file(server):
    Path("scenarios.csv").write_text("Goal;Turn limit;team\nRefund;1;a\nCancel;;b\n")
    rows = cw.simulate(async_agent, "scenarios.csv", model=server.model)
    assert (rows["customer_turns"].tolist(), rows["team"].tolist()) == ([1, 6], ["a", "b"])


@pytest.mark.parametrize(
    ("agent", "scenarios", "cause"),
    [
        (5, [REFUND], "function or a system prompt"),
        (lambda: "Hi", [REFUND], "one argument"),
        ("Be kind.", [], "no scenarios"),
        ("Be kind.", [REFUND, {"persona": "Shy"}], "Scenario 2: goal"),
        ("Be kind.", [REFUND | {"max_turns": 0}], "max_turns"),
    ],
)
def test_a_mistake_raises_before_any_call(server, agent, scenarios, cause):
    with pytest.raises(ValueError, match=cause):
        cw.simulate(agent, scenarios, model=server.model)
    assert server.requests == []


def test_a_refused_key_raises(server):
    server.reply = lambda seen: error(401, "Bad key")
    with pytest.raises(ValueError, match="key"):
        cw.simulate(async_agent, [REFUND] * 3, model=server.model)


def test_it_runs_on_an_embedded_model():
    rows = cw.simulate(async_agent, [REFUND | {"max_turns": 1}], model=f"local:{tiny_gguf()}")
    assert roles(rows["conversation"][0]) == "ua"
    assert rows["input"][0].strip()


@pytest.mark.parametrize("progress", [True, False])
def test_a_long_simulation_shows_a_progress_bar(server, monkeypatch, capsys, progress):
    monkeypatch.setattr("composite_widget.runtime.progress_bar.QUIET_SECONDS", 0)
    server.latency = 0.15
    cw.simulate(async_agent, [REFUND] * 2, model=server.model, progress=progress)
    said = capsys.readouterr().err
    assert ("Simulating" in said and "/2" in said) if progress else not said
