import json
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

import composite_widget as cw
from composite_widget.values.cell_text import as_list, as_text
from composite_widget.values.conversations import (
    ToolCall,
    Turn,
    conversation_text,
    read_conversation,
    to_messages,
    tool_calls,
)

seeded = settings(max_examples=100, derandomize=True, deadline=None)

TEXT = """\
User: Refund order 1
Assistant calls refund({"order": 1})
Tool refund returns: done
Assistant: Refunded."""
ARGUMENTS = {"order": 1}
CALL = {"id": "c", "type": "function", "function": {"name": "refund", "arguments": '{"order":1}'}}
OPENAI = [
    {"role": "user", "content": "Refund order 1"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": "done"},
    {"role": "assistant", "content": "Refunded."},
]
LANGCHAIN = [
    {"type": "human", "content": "Refund order 1"},
    {"type": "ai", "content": "", "tool_calls": [{"name": "refund", "args": ARGUMENTS, "id": "c"}]},
    {"type": "tool", "content": "done", "tool_call_id": "c", "status": "success"},
    {"type": "ai", "content": "Refunded."},
]


@dataclass
class AIMessage:
    content: str
    tool_calls: list = field(default_factory=list)
    type: str = "ai"


SHAPES = {
    "openai": OPENAI,
    "openai objects": [OPENAI[0], ChatCompletionMessage(**OPENAI[1]), *OPENAI[2:]],
    "a request": {"model": "m", "messages": OPENAI},
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "Refund order 1"}]},
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "fc", "call_id": "c", **CALL["function"]},
        {"type": "function_call_output", "call_id": "c", "output": "done"},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Refunded."}],
        },
    ],
    "anthropic": [
        OPENAI[0],
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm."},
                {"type": "tool_use", "id": "c", "name": "refund", "input": ARGUMENTS},
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "c",
                    "content": [{"type": "text", "text": "done"}],
                }
            ],
        },
        {"role": "assistant", "content": [{"type": "text", "text": "Refunded."}]},
    ],
    "sharegpt": [
        {"from": "human", "value": "Refund order 1"},
        {"from": "function_call", "value": json.dumps({"name": "refund", "arguments": ARGUMENTS})},
        {"from": "observation", "value": "done"},
        {"from": "gpt", "value": "Refunded."},
    ],
    "langchain": LANGCHAIN,
    "langchain stored": [{"type": each["type"], "data": each} for each in LANGCHAIN],
    "langchain serialised": [
        {
            "lc": 1,
            "type": "constructor",
            "id": ["messages", f"{each['type']}Message"],
            "kwargs": each,
        }
        for each in LANGCHAIN
    ],
    "langchain objects": [
        ("human", "Refund order 1"),
        AIMessage("", LANGCHAIN[1]["tool_calls"]),
        LANGCHAIN[2],
        AIMessage("Refunded."),
    ],
    "transcript": TEXT,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_the_same_as_itself_or_printed(shape):
    for cell in (SHAPES[shape], str(SHAPES[shape])):
        assert as_text(cell, "conversation") == TEXT
        assert [(call.name, call.arguments) for call in tool_calls(cell)] == [("refund", ARGUMENTS)]


def test_arguments_from_parquet_do_not_gain_each_others_keys():
    calls = [{"name": "a", "arguments": {"order": 1}}, {"name": "b", "arguments": {"user": "x"}}]
    cell = pa.table({"calls": [calls]}).to_pandas()["calls"][0]
    assert repr([call.arguments for call in tool_calls(cell)]) == "[{'order': 1}, {'user': 'x'}]"


def test_expected_calls_may_be_bare_or_only_names():
    assert tool_calls([CALL]) == [ToolCall("refund", ARGUMENTS, "c")]
    assert tool_calls("['look' 'refund']") == [ToolCall("look", None), ToolCall("refund", None)]
    assert tool_calls("[]") == tool_calls("") == []


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ({"content": "Error: no such order"}, True),
        ({"content": '{"error": "timeout"}'}, True),
        ({"content": "nope", "is_error": True}, True),
        ({"content": "nope", "status": "error"}, True),
        ({"content": '{"error": null}'}, False),
        ({"content": "Error codes are listed below"}, False),
    ],
)
def test_a_call_knows_whether_it_failed(result, failed):
    messages = [*OPENAI[:2], OPENAI[2] | result]
    assert tool_calls(messages)[0].is_error is failed
    assert tool_calls(as_text(messages, "conversation"))[0].is_error is failed


def test_results_that_arrive_out_of_order_name_their_call():
    calls = (ToolCall("get", {"n": 1}, "a"), ToolCall("get", {"n": 2}, "b"))
    turns = [
        Turn("assistant", "", calls),
        Turn("tool", "two", call_id="b"),
        Turn("tool", "one", call_id="a"),
    ]
    assert 'Tool get({"n": 2}) returns: two' in as_text(turns, "conversation")


def test_plain_text_splits_on_speakers_and_reaches_a_judge_unchanged():
    text = "Customer: Hi\r\nNote: urgent\n\n**Agent:** Hello"
    assert read_conversation(text) == [Turn("user", "Hi\nNote: urgent"), Turn("assistant", "Hello")]
    assert read_conversation("[sic] just words") == [Turn("user", "[sic] just words")]
    assert as_text(text, "conversation") == text


def test_media_and_refusals_leave_a_trace():
    messages = [
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:..."}}]},
        {"role": "assistant", "content": None, "refusal": "I cannot."},
    ]
    assert as_text(messages, "conversation") == "User: [image]\ufffc\nAssistant: I cannot."


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (5, "the number 5"),
        (None, "no value"),
        ([OPENAI[0], {"role": "narrator", "content": "x"}], "Message 2 .* 'narrator'"),
        ([{"content": "x"}], "no role"),
        (json.dumps(OPENAI)[:-20], "cut short"),
        ("[" * 100_000, "nested"),
    ],
    ids=range(6),
)
def test_what_is_not_a_conversation_is_named(cell, cause):
    with pytest.raises(ValueError, match=cause):
        read_conversation(cell)


@pytest.mark.parametrize(
    ("cell", "variable", "text"),
    [
        ("['a', 'b']", "output", "['a', 'b']"),
        ("['a', 'b']", "context", "[1] a\n\n[2] b"),
        (np.array(["a", "b"]), "context", "[1] a\n\n[2] b"),
        ("[1] Smith et al.", "context", "[1] Smith et al."),
        ({"é": np.array([1])}, "output", '{"é": [1]}'),
        (3.0, "expected", "3"),
        (float("inf"), "expected", "inf"),
        (True, "expected", "True"),
    ],
)
def test_other_cells_read_sensibly(cell, variable, text):
    assert as_text(cell, variable) == text


@pytest.mark.parametrize(
    "cell", ["[open('made', 'w')]", "['a' ... 'z']", "a, b", "[1] and [2]", "{}"]
)
def test_only_a_whole_literal_is_a_list(cell, tmp_path):
    with pytest.raises(ValueError, match="Expected a list"):
        as_list(cell)
    assert not (tmp_path / "made").exists()


literals = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=8,
)


@seeded
@given(st.lists(literals, max_size=4), st.lists(st.text(max_size=8), max_size=4))
def test_a_saved_list_comes_back(values, texts):
    assert as_list(repr(values)) == as_list(json.dumps(values)) == values
    array = np.array(texts, dtype=object)
    assert as_list(str(array)) == as_list(repr(array)) == texts


words = st.lists(
    st.sampled_from(["\n", "\r", "\u2028", "User: ", "Assistant calls x({})", "'", '"', "é", " "]),
    max_size=5,
).map("".join)


@st.composite
def conversations(draw):
    turns = []
    for number in range(draw(st.integers(1, 4))):
        turns.append(Turn("user", draw(words)))
        if draw(st.booleans()):
            failed = draw(st.booleans())
            call = ToolCall("look", {"for": draw(words)}, f"c{number}", failed)
            turns.append(Turn("assistant", draw(words), (call,)))
            turns.append(Turn("tool", draw(words), (), "look", call.id, failed))
        turns.append(Turn("assistant", draw(words)))
    return turns


@seeded
@given(conversations())
def test_a_conversation_survives_every_way_of_saving_it(turns):
    messages = to_messages(turns)
    array = pa.table({"cell": [messages]}).to_pandas()["cell"][0]
    for cell in (messages, json.dumps(messages), repr(messages), array, str(array)):
        assert read_conversation(cell) == turns


@seeded
@given(conversations())
def test_no_text_can_forge_a_turn(turns):
    at_margin = [
        line for line in conversation_text(turns).splitlines() if line[:1] not in ("", " ")
    ]
    lines = sum(len(turn.tool_calls) + bool(turn.text or not turn.tool_calls) for turn in turns)
    assert len(at_margin) == lines


keys = st.sampled_from(
    [
        "role",
        "content",
        "type",
        "tool_calls",
        "function",
        "name",
        "parts",
        "id",
        "kwargs",
        "text",
        "additional_kwargs",
        "source",
        "status",
    ]
)
almost_messages = st.recursive(
    st.sampled_from(
        [None, 1, "", "user", "assistant", "tool", "text", "tool_use", "function_call"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)


@settings(seeded, max_examples=300)
@given(
    st.sampled_from(["user", "assistant", "tool", None]),
    st.dictionaries(keys, almost_messages, max_size=4),
)
def test_a_malformed_message_is_read_or_refused(role, fields):
    try:
        turns = read_conversation([{"role": role, **fields}])
    except ValueError:
        return
    assert all(isinstance(turn.text, str) for turn in turns)
    assert isinstance(conversation_text(turns), str)


def test_real_conversations_read_the_same_from_csv_and_parquet(shared_data):
    rows = cw.read_table(shared_data / "support_conversations.jsonl.gz")[["id", "conversation"]][
        ::8
    ]
    rows.to_csv("rows.csv")
    rows.to_parquet("rows.parquet")
    texts = [as_text(cell, "conversation") for cell in rows["conversation"]]
    for path in ("rows.csv", "rows.parquet"):
        cells = cw.read_table(path)["conversation"]
        assert [as_text(cell, "conversation") for cell in cells] == texts
