"""Each library's own shape is read, and what no reader knows still reaches the judge."""

import copy
import json
import random
import string

import pandas as pd
import pyarrow as pa
import pytest

import composite_widget as cw
from composite_widget.values.conversations import read_conversation, to_messages, tool_calls
from composite_widget.values.judge_text import judge_text
from tests.values.test_conversations import ARGUMENTS, OPENAI, SHAPES, TEXT

ASKED, ANSWER = OPENAI[0], OPENAI[3]
BLOB = "QmxvYg" * 20
GEMINI_CALL = {"name": "refund", "args": ARGUMENTS}
GEMINI_RESULT = {"name": "refund", "response": "done"}


def gemini(role, *parts):
    return {"role": role, "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def assistant(*parts, key="content"):
    return {"role": "assistant", key: list(parts)}


def text(words):
    return {"type": "text", "text": words}


def vercel(**part):
    done = {"toolCallId": "c", "state": "output-available", "input": ARGUMENTS, "output": "done"}
    step = {"type": "step-start"}
    return [ASKED, assistant(step, done | part, step, text("Refunded."), key="parts")]


INVOCATION = {"state": "result", "toolName": "refund", "args": ARGUMENTS, "result": "done"}
MORE_SHAPES = {
    "azure": [
        ASKED | {"createdAt": "2025-03-26T17:27:35Z", "run_id": "r"},
        assistant(
            {"type": "tool_call", "tool_call_id": "c", "name": "refund", "arguments": ARGUMENTS}
        ),
        {
            "role": "tool",
            "tool_call_id": "c",
            "content": [{"type": "tool_result", "tool_result": "done"}],
        },
        ANSWER,
    ],
    "llamaindex": [
        {"role": "user", "blocks": [{"block_type": "text", "text": "Refund order 1"}]},
        assistant(
            {"block_type": "tool_call", "tool_name": "refund", "tool_kwargs": ARGUMENTS},
            key="blocks",
        )
        | {"additional_kwargs": {"tool_calls": OPENAI[1]["tool_calls"]}},
        {
            "role": "tool",
            "additional_kwargs": {"tool_call_id": "c"},
            "blocks": [{"block_type": "text", "text": "done"}],
        },
        assistant({"block_type": "text", "text": "Refunded."}, key="blocks"),
    ],
    "inspect": [
        ASKED | {"source": "input"},
        assistant() | {"tool_calls": [{"id": "c", "function": "refund", "arguments": ARGUMENTS}]},
        OPENAI[2] | {"function": "refund", "error": None},
        ANSWER | {"source": "generate", "model": "m"},
    ],
    "gemini": {
        "contents": [
            {"parts": [{"text": "Refund order 1"}]},
            gemini("model", {"functionCall": GEMINI_CALL, "thoughtSignature": BLOB}),
            gemini("user", {"functionResponse": GEMINI_RESULT}),
        ],
        "candidates": [
            {
                "content": gemini("model", "Refunded.", {"thoughtSignature": BLOB}),
                "finishReason": "STOP",
            }
        ],
    },
    "vercel": vercel(type="tool-refund"),
    "vercel dynamic": vercel(type="dynamic-tool", toolName="refund"),
    "vercel 4": [
        ASKED,
        ANSWER
        | {
            "toolInvocations": [INVOCATION],
            "parts": [{"type": "tool-invocation", "toolInvocation": INVOCATION}, text("Refunded.")],
        },
    ],
    "deepeval": {
        "turns": [
            ASKED,
            ANSWER
            | {
                "tools_called": [
                    {
                        "name": "refund",
                        "type": "FUNCTION",
                        "input_parameters": ARGUMENTS,
                        "output": "done",
                    }
                ]
            },
        ]
    },
    "adk": [
        {
            "invocation_id": "e-1",
            "user_content": gemini("user", "Refund order 1"),
            "final_response": gemini(None, "Refunded."),
            "intermediate_data": {"tool_uses": [GEMINI_CALL], "tool_responses": [GEMINI_RESULT]},
        }
    ],
    "adk events": [
        {
            "userContent": gemini("user", "Refund order 1"),
            "finalResponse": gemini("model", "Refunded."),
            "intermediateData": {
                "invocationEvents": [
                    {"author": "shop", "content": gemini("model", {"functionCall": GEMINI_CALL})},
                    {
                        "author": "shop",
                        "content": gemini("user", {"functionResponse": GEMINI_RESULT}),
                    },
                ]
            },
        }
    ],
    "a response": {
        "object": "response",
        "text": {"format": {"type": "text"}},
        "temperature": 1.0,
        "input": "Refund order 1",
        "output": SHAPES["responses"][1:],
    },
    "transcripts": [
        {"role": "user", "content": [{"type": "input_audio", "transcript": "Refund order 1"}]},
        *OPENAI[1:3],
        {"role": "assistant", "audio": {"id": "a", "data": BLOB, "transcript": "Refunded."}},
    ],
}


def seen(cell):
    return judge_text(cell, "conversation", omit_media=False)[0]


@pytest.mark.parametrize("shape", MORE_SHAPES)
def test_each_shape_reads_the_same_as_itself_or_saved(shape):
    for cell in (MORE_SHAPES[shape], json.dumps(MORE_SHAPES[shape]), str(MORE_SHAPES[shape])):
        assert seen(cell) == TEXT
        assert [(call.name, call.arguments) for call in tool_calls(cell)] == [("refund", ARGUMENTS)]


@pytest.mark.parametrize(
    "cell",
    [
        [*OPENAI[:2], OPENAI[2] | {"content": "", "error": {"type": "timeout", "message": "Late"}}],
        vercel(type="tool-refund", state="output-error", output=None, errorText="Late"),
    ],
)
def test_a_tools_error_is_its_result(cell):
    assert "Tool refund returns an error: Late" in seen(cell)
    assert tool_calls(cell)[0].is_error


@pytest.mark.parametrize(
    "beside",
    [
        {"systemInstruction": {"parts": [{"text": "Be kind."}]}},
        {"config": {"system_instruction": "Be kind.", "temperature": 0}},
        {"instructions": "Be kind."},
        {"system": [text("Be kind.")]},
    ],
)
def test_a_system_prompt_beside_the_messages(beside):
    assert seen({"contents": [gemini("user", "Hi")], **beside}) == "System: Be kind.\nUser: Hi"


def test_opaque_items_are_named_and_their_blobs_left_out():
    found = {"type": "web_search_result", "title": "Rain", "encrypted_content": BLOB}
    cell = [
        {"type": "compaction", "id": "x", "encrypted_content": BLOB},
        {"type": "item_reference", "id": "y"},
        assistant({"type": "web_search_tool_result", "content": [found]}),
    ]
    assert seen(cell) == (
        'Assistant: {"type": "compaction"}\nAssistant: {"type": "item_reference"}\n'
        'Tool returns: [{"type": "web_search_result", "title": "Rain"}]'
    )


@pytest.mark.parametrize(
    "item",
    [
        {
            "type": "computer_call_output",
            "output": {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{BLOB}"},
        },
        {"type": "image_generation_call", "result": BLOB},
        OPENAI[2] | {"content": [text("done"), {"type": "image", "data": BLOB}]},
        OPENAI[2] | {"content": json.dumps({"content": [{"type": "image", "data": BLOB}]})},
        ASKED | {"images": [BLOB]},
        ANSWER | {"audio": {"id": "a", "data": BLOB}},
    ],
    ids=range(6),
)
def test_media_stops_a_judge_and_not_a_tool_check(item):
    cell = [*OPENAI, item]
    for form in (cell, to_messages(read_conversation(cell))):
        with pytest.raises(ValueError, match="would not see"):
            seen(form)
        assert BLOB not in judge_text(form, "conversation", omit_media=True)[0]
        assert tool_calls(form)[0].name == "refund"


def test_adks_first_format():
    used = [{"tool_name": "refund", "tool_input": ARGUMENTS}]
    cell = [{"query": "Refund order 1", "expected_tool_use": used, "reference": "Refunded."}]
    assert seen(cell) == TEXT.replace("Tool refund returns: done\n", "")


def dicts_in(value):
    if isinstance(value, dict):
        if (
            value.get("type") not in ("thinking", "reasoning", "step-start")
            and "format" not in value
        ):
            yield value
            for key, inner in value.items():
                yield from () if key == "toolInvocations" else dicts_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from dicts_in(inner)


@pytest.mark.parametrize("shape", sorted((SHAPES | MORE_SHAPES).keys() - {"transcript"}))
def test_a_marker_under_any_key_of_any_dict_reaches_the_judge(shape):
    chance = random.Random(shape)
    original = json.loads(json.dumps((SHAPES | MORE_SHAPES)[shape], default=vars))
    for place in range(len(list(dicts_in(original)))):
        for marker in ("MARKER", ["MARKER"], {"deep": {"er": "MARKER"}}):
            cell = copy.deepcopy(original)
            holder = list(dicts_in(cell))[place]
            holder["".join(chance.choices(string.ascii_letters, k=7))] = marker
            if shape == "llamaindex" and (holder.keys() & {"function", "arguments"}):
                continue  # the provider's copy of a call that is read from the blocks
            assert "MARKER" in seen(cell), holder
            stored = pa.table({"cell": [to_messages(read_conversation(cell))]}).to_pandas()
            assert seen(stored["cell"][0]) == seen(cell)


@pytest.mark.parametrize("role", ["user", "assistant", "tool", "system"])
def test_content_under_an_unknown_key_alone_is_not_a_blank_turn(role):
    assert seen([{"role": role, "body": "Hi"}]).endswith(': {"body": "Hi"}')
    assert "a.py" in seen([{"role": role, "content": {"file": "a.py", "content": "x = 1"}}])
    assert "42" in seen([{"role": role, "content": {"reasoning": "So", "answer": 42}}])


@pytest.mark.parametrize(
    "message",
    [
        ANSWER | {"used_tools": [{"name": "refund"}]},
        assistant({"type": "plugin_call", "plugin": "refund"}),
    ],
)
def test_calls_in_an_unknown_shape_are_not_taken_for_no_calls(message):
    assert "refund" in seen([message])
    with pytest.raises(ValueError, match="may be tool calls"):
        tool_calls([message])


@pytest.mark.parametrize(
    "message",
    [
        assistant({"tool_call": {"tool_name": "refund", "arguments": ARGUMENTS, "id": "c"}}),
        assistant({"id": "c", "name": "refund", "arguments": json.dumps(ARGUMENTS)}),
        assistant({"content_type": "function_call", **GEMINI_CALL}, key="items"),
        assistant({"type": "tool-refund", "state": "output-error", "rawInput": ARGUMENTS}),
        assistant({"type": "tool-call", **GEMINI_CALL}, {"type": "tool-approval-request"}),
    ],
    ids=["haystack", "autogen", "semantic kernel", "vercel error", "vercel approval"],
)
def test_calls_among_a_messages_parts(message):
    assert [(c.name, c.arguments) for c in tool_calls([ASKED, message])] == [("refund", ARGUMENTS)]


@pytest.mark.parametrize("name", ["reasoning", "call", "get_tool_result"])
def test_a_vercel_tool_may_have_any_name(name):
    assert [call.name for call in tool_calls(vercel(type=f"tool-{name}"))] == [name]


@pytest.mark.parametrize(
    "messages",
    [
        [assistant(text('<tool_call>\n{"name": "refund"}\n</tool_call>'))],
        [assistant(text("Action: refund")), {"role": "tool", "content": "done"}],
    ],
)
def test_signs_of_a_call_are_not_taken_for_no_calls(messages):
    with pytest.raises(ValueError, match="Write calls as"):
        tool_calls([ASKED, *messages])


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": {"text": "OK", "status": "MARKER"}},
        {"role": "assistant", "content": None, "parsed": {"a": "MARKER"}},
        {"role": "tool", "name": "track", "status": "MARKER"},
    ],
)
def test_content_under_a_name_that_is_usually_bookkeeping(message):
    assert "MARKER" in judge_text([message], "conversation", omit_media=False)[0]


@pytest.mark.parametrize(
    "beside",
    [{"state": "off"}, {"id": 7}, {"content": "Hi"}, {"args": {"a": 1}, "kwargs": {"b": 2}}],
)
def test_what_may_be_an_argument_of_an_expected_call_is_not_passed_over(beside):
    frame = pd.DataFrame(
        {"conversation": [["set(a=1)"]], "expected": [[{"name": "set", **beside}]]}
    )
    errors = cw.Composite("calls", ["trajectory_match"]).run(frame).errors
    assert "where its arguments should be" in errors.iloc[0, 0]
