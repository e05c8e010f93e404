import json

import pandas as pd
import pytest

from tests.support.checks import outcome, run_check, score


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def chat(*calls, failing=()):
    messages = [{"role": "user", "content": "Hello"}]
    for number, made in enumerate(calls):
        function = {"name": made["name"], "arguments": json.dumps(made["arguments"])}
        result = "Error: no such order" if number in failing else "Done"
        messages += [
            {"role": "assistant", "tool_calls": [{"id": str(number), "function": function}]},
            {"role": "tool", "tool_call_id": str(number), "content": result},
        ]
    return messages


FIND, REFUND, CANCEL = call("get_order", id=1), call("refund", id=1), call("cancel", id=1)


@pytest.mark.parametrize(
    ("made", "passing_modes"),
    [
        ([FIND, REFUND], {"strict", "unordered", "subset", "superset"}),
        ([REFUND, FIND], {"unordered", "subset", "superset"}),
        ([FIND], {"subset"}),
        ([], {"subset"}),
        ([FIND, REFUND, REFUND], {"superset"}),
        ([FIND, call("refund", id=2), REFUND], {"superset"}),
        ([FIND, call("refund", id=2)], set()),
    ],
)
def test_modes(made, passing_modes):
    modes = ("strict", "unordered", "subset", "superset")
    passing = {m for m in modes if score("trajectory_match", chat(*made), [FIND, REFUND], mode=m)}
    assert passing == passing_modes


def test_a_mismatch_is_named_with_its_tool_and_field():
    made = [[FIND], [FIND, REFUND, CANCEL], [FIND, call("refund", id=2)], [REFUND, FIND]]
    cells = run_check(
        "trajectory_match", [chat(*calls) for calls in made], [[FIND, REFUND]] * 4, mode="strict"
    )
    assert cells.categories.tolist() == ["missing", "extra", "wrong arguments", "wrong order"]
    assert cells.reasons.tolist() == [
        "missing: refund",
        "extra: cancel",
        "wrong arguments: refund (id is 2, expected 1)",
        "wrong order: call 1 is refund, expected get_order",
    ]


def test_what_can_be_left_out():
    retried = chat(FIND, call("refund", id=2), REFUND, failing=[1])
    assert score("trajectory_match", retried, [REFUND], ignore=["get_*"]) == 0
    assert score("trajectory_match", retried, [REFUND], ignore=["get_*"], skip_failed_calls=True)
    assert score("trajectory_match", chat(call("refund", id=2)), [REFUND], arguments="ignore")


@pytest.mark.parametrize(
    ("made", "expected", "same"),
    [(1, 1.0, True), (1, True, False), (1, "1", False), ([1, 2], [2, 1], False)],
)
def test_arguments_are_compared_as_json_values(made, expected, same):
    assert score("trajectory_match", chat(call("f", x=made)), [call("f", x=expected)]) == same


def test_a_bare_name_does_not_take_the_call_that_another_needs():
    assert score("trajectory_match", chat(REFUND, call("refund", id=2)), ["refund", REFUND]) == 1


def test_accuracy_and_steps():
    assert outcome("tool_call_accuracy", chat(FIND, CANCEL), [FIND]) == (0.5, "extra: cancel")
    assert score("tool_call_accuracy", chat(), []) == 1
    assert outcome("step_count", chat(FIND, REFUND), max=1) == (0, "2 tool calls; the maximum is 1")


def test_an_answer_in_place_of_calls_is_an_error():
    assert "list of tool calls" in outcome("trajectory_match", chat(), "Your order is late.")[1]


def test_agrees_with_the_reward_of_real_runs(shared_data):
    runs = pd.read_json(shared_data / "support_conversations.jsonl.gz", lines=True)
    read_only = ["get_*", "find_*", "list_*", "search_*", "calculate", "think", "transfer_to_*"]
    cells = run_check(
        "trajectory_match", runs.conversation, runs.expected_tool_calls, ignore=read_only
    )
    assert (cells.scores == runs.reward).mean() == pytest.approx(0.896, abs=0.001)


@pytest.mark.parametrize(
    "expected",
    [
        *(
            [{"name": "refund", key: {"order": 1}}]
            for key in ("inputParameters", "tool_input", "params", "tool_args")
        ),
        [{"name": "refund", "type": "FUNCTION", "input_parameters": {"order": 1}, "output": "ok"}],
        ["refund(order=1)"],
        [["refund(order=1)"], []],
        ['refund({"order": 1})'],
        "[refund(order=1)]",
        "refund(order=1)",
    ],
    ids=str,
)
def test_expected_arguments_are_read_however_they_are_spelled(expected):
    assert score("trajectory_match", chat(call("refund", order=1)), expected) == 1
    assert score("trajectory_match", chat(call("refund", order=999)), expected) == 0


@pytest.mark.parametrize("check", ["trajectory_match", "tool_call_accuracy"])
@pytest.mark.parametrize(
    "unread",
    [
        {"name": "refund", "payload": {"id": 1}},
        {"name": "refund", "arguments": {}, "payload": {"id": 1}},
        {"function": {"name": "refund", "payload": {"id": 1}}},
        {"name": "refund", "user_id": 1},
        "refund(1)",
        "refund(id=open('made', 'w'))",
    ],
    ids=str,
)
def test_arguments_that_cannot_be_read_match_nothing(check, unread):
    made_unread = [{"role": "assistant", "tool_calls": [unread]}]
    for made, expected in ((chat(REFUND), [unread]), (made_unread, [call("refund")])):
        assert "where its arguments should be" in outcome(check, made, expected)[1]
        assert score(check, made, expected, arguments="ignore") == 1


def test_lines_of_a_chat_are_not_tool_names():
    assert score("step_count", ["User: hi", "Agent: hello"], max=0) == 1
    assert "neither" in outcome("step_count", ["Hi there!", "How can I help?"], max=0)[1]
    assert score("step_count", ["Search the web", "math.add"], min=2) == 1


def together(*calls):
    return {"role": "assistant", "tool_calls": list(calls)}


def response_items(*calls):
    made = [{"type": "function_call", "call_id": each["name"], **each} for each in calls]
    return made + [
        {"type": "function_call_output", "call_id": each["name"], "output": ""} for each in calls
    ]


@pytest.mark.parametrize(
    ("made", "expected", "passes"),
    [
        ([together(REFUND, FIND)], [FIND, REFUND], True),
        (response_items(REFUND, FIND), [FIND, REFUND], True),
        (chat(REFUND, FIND), [together(FIND, REFUND)], True),
        ([together(REFUND, call("refund", id=2))], ["refund", REFUND], True),
        ([together(REFUND), together(FIND)], [FIND, REFUND], False),
        ([together(CANCEL, FIND), together(REFUND)], [FIND, REFUND, CANCEL], False),
    ],
)
def test_calls_made_together_have_no_order(made, expected, passes):
    assert score("trajectory_match", made, expected, mode="strict") == passes
