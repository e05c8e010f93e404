"""A trace's row holds what the user asked and was told: no more, and no less."""

import json

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.values.judge_text import judge_text
from tests.sources.test_traces import only_row
from tests.support.spans import SYSTEM, assistant, calls, current, openinference, span, tool, user

QUESTION = "When does my order come?"
FAILED = {"status": {"code": "ERROR", "message": "Timeout"}}


def system(text):
    return {"role": "system", "content": text}


def trace(*model_calls, root=(), **root_fields):
    inner = [
        span(number, 1, 10 * number, 10 * number + 5, current(prompt, assistant(reply)))
        for number, (prompt, reply) in enumerate(model_calls, 2)
    ]
    return [span(1, None, 0, 99, root, **root_fields), *inner]


ANSWERED = ([user(QUESTION)], "Monday.")
REWRITTEN = ([system("Rewrite the query for search."), user(QUESTION)], "order delivery date")


@pytest.mark.parametrize("root", [{}, {"input.value": QUESTION}])
@pytest.mark.parametrize(
    "prompt",
    [
        [system("Write a short title."), user(QUESTION)],
        [user(f"Title for: {QUESTION}")],
        [user(f"Gib diesem Chat einen Titel. {QUESTION}")],
        [user(f"Summarise this conversation. {QUESTION} Monday.")],
        [user(QUESTION), assistant("Monday."), user("Give this conversation a title.")],
    ],
)
def test_a_title_that_follows_the_answer_is_not_the_answer(prompt, root):
    row = only_row(trace(REWRITTEN, ANSWERED, (prompt, "Delivery"), root=root))
    assert (row["input"], row["output"]) == (QUESTION, "Monday.")
    assert "Delivery" not in row["text"]


@pytest.mark.parametrize(
    "model_calls",
    [
        [([user(QUESTION)], "post"), ([user(f"Desk: post. {QUESTION}")], "Monday.")],
        [ANSWERED, ([user(QUESTION), assistant("Soon."), user("Summarise this chat")], "Monday.")],
        [
            ([system("Is it safe?"), user(QUESTION)], "safe"),
            ([system("Your name is Ada, a chat assistant."), user(QUESTION)], "Monday."),
        ],
        [
            ([user("Condense: they bought a lamp")], "A lamp was bought."),
            ([system("Summary of the chat: A lamp was bought."), user(QUESTION)], "Monday."),
        ],
        [
            ([system("Is it safe?"), user(QUESTION)], "safe"),
            ([system("Cite the title of each page."), user(QUESTION)], "Monday."),
        ],
        [REWRITTEN, ([user(f"order delivery date. {QUESTION}")], "Monday.")],
        [
            ([user("Find the title of my order")], "books"),
            (
                [
                    user("Find the title of my order"),
                ],
                "Monday.",
            ),
        ],
        [
            ([system("Pick a desk."), user(QUESTION)], "post"),
            ([user(f"Title: FAQ\n{QUESTION}")], "Monday."),
        ],
        [
            ([user("Hi")], "Hello"),
            ([user("Hi"), assistant("Hello"), user("Its title?")], "Monday."),
        ],
    ],
)
def test_the_last_step_of_a_pipeline_is_the_answer(model_calls):
    assert only_row(trace(*model_calls))["output"] == "Monday."


@pytest.mark.parametrize(
    "prompt", [f"Trois mots pour ceci.\n{QUESTION}\nMonday.", f"Nazwij rozmowę: {QUESTION}"]
)
def test_a_label_after_a_sentence_is_not_guessed_at(prompt):
    model_calls = (ANSWERED, ([user(prompt)], "Delivery"))
    row = only_row(trace(*model_calls))
    assert pd.isna(row["output"])
    assert "'Monday.' or the text 'Delivery'" in row["error"]
    for told in ("Monday.", "Delivery"):
        assert only_row(trace(*model_calls, root={"output.value": told}))["output"] == told


@pytest.mark.parametrize(
    ("replies", "written", "output"),
    [
        (["Done"], {"next": "end", "topic": "Hi", "answer": "Done"}, "Done"),
        (["Done"], {"ssn": "123-45-6789"}, '{"messages": ["Done"], "ssn": "123-45-6789"}'),
        ([], {"answer": "Done"}, "Done"),
    ],
)
def test_what_a_graph_wrote_beside_its_messages_is_output(replies, written, output):
    asked = {"messages": [user("Hi")], "topic": "Hi"}
    state = {"messages": [user("Hi"), *map(assistant, replies)], **written}
    row = only_row(
        trace(root={"input.value": json.dumps(asked), "output.value": json.dumps(state)})
    )
    assert row["output"] == output
    assert row["text"].endswith(f"Assistant: {output}")


def test_an_argument_that_the_model_was_sent_is_part_of_the_input():
    asked = {"text": "Good day", "language": "fr", "region": "an", "user_id": "u1"}
    call = ([user("Translate to fr for u1: Good day")], "Bonjour")
    row = only_row(trace(call, root={"input.value": json.dumps(asked)}))
    assert json.loads(row["input"]) == {"input": "Good day", "language": "fr"}
    assert row["text"] == f"User: {row['input']}\nAssistant: Bonjour"


@pytest.mark.parametrize("level", ["span", "trace"])
@pytest.mark.parametrize(("side", "other"), [("input", "output"), ("output", "input")])
def test_messages_that_were_cut_short_are_not_scored_as_text(side, other, level):
    attributes = current([user("Hello there")], assistant("Hello there"))
    attributes[f"gen_ai.{side}.messages"] = attributes[f"gen_ai.{side}.messages"][:-8]
    row = cw.read_traces([span(1, None, 0, 9, attributes)], level).iloc[0]
    assert pd.isna(row[side])
    assert (row[other], row["conversation"]) == ("Hello there", None)
    assert "LENGTH_LIMIT" in row["error"]


def test_vercels_structured_answer():
    attributes = {"ai.prompt": '{"prompt": "When?"}', "ai.response.object": '{"day": "Monday"}'}
    assert only_row([span(1, None, 0, 9, attributes)])["output"] == '{"day": "Monday"}'


def test_a_run_that_records_only_its_first_prompt():
    call = {"gen_ai.operation.name": "call_llm"}
    first = {
        "gen_ai.input.messages": json.dumps([SYSTEM, user("Hi")]),
        "gen_ai.output": json.dumps([{"tool.name": "find", "tool.args": '{"id": 7}'}]),
    }
    used = {"gen_ai.tool.name": "find", "gen_ai.tool.args": '{"id": 7}', "gen_ai.output": "Leeds"}
    steps = (call | first, used, call | {"gen_ai.output": "In Leeds."})
    row = only_row([*trace(), *(span(n, 1, 2 * n, 2 * n + 1, s) for n, s in enumerate(steps, 2))])
    assert row["output"] == "In Leeds."
    assert 'calls find({"id": 7})\nTool find returns: Leeds' in row["text"]


@pytest.mark.parametrize("recorded", [{}, {"input_value": '{"args": [7], "kwargs": {}}'}])
def test_arguments_that_a_span_does_not_name_are_unknown_and_not_wrong(recorded):
    rows = cw.read_traces([*trace(), tool_span(2, "find", **recorded)])
    rows = pd.concat([rows] * 2, ignore_index=True).assign(expected=[["find"], ["find(id=7)"]])
    scores = cw.Composite("calls", ["trajectory_match"]).run(rows).score
    assert scores.fillna(-1).tolist() == [1, -1]


@pytest.mark.parametrize("level", ["trace", "session"])
@pytest.mark.parametrize("root", [{}, {"input.value": QUESTION}])
def test_a_trace_that_crashed_has_no_output_and_fails(root, level):
    spans = trace(REWRITTEN, root=root, **FAILED)
    wrapped = [*spans, span(9, 1, 19, 26, {"output.value": "order delivery date"})]
    wrapped[1] = wrapped[1] | {"parent_span_id": wrapped[2]["span_id"]}
    for source in (spans, wrapped):
        row = only_row(source, level)
        assert pd.isna(row["output"])
        assert (row["text"], row["app_error"]) == (f"User: {QUESTION}", "Timeout")
    result = cw.Composite("tidy", ["one_line"]).run(cw.read_traces(spans, level))
    assert result.passed.tolist() == [False]


@pytest.mark.parametrize("failing", [{"gen_ai.prompt": QUESTION}, tool("search", "")])
def test_a_failure_that_the_root_does_not_report_leaves_the_answer_unknown(failing):
    row = only_row([*trace(REWRITTEN), span(8, 1, 40, 50, failing, **FAILED)])
    assert pd.isna(row["output"])
    assert pd.isna(row["app_error"])


def test_an_error_beside_an_answer_is_no_crash():
    for spans in (
        trace(ANSWERED, root={"output.value": "Monday."}, **FAILED),
        [*trace(ANSWERED), span(8, 1, 40, 50, {"gen_ai.prompt": "Write a title"}, **FAILED)],
    ):
        row = only_row(spans)
        assert row["output"] == "Monday."
        assert pd.isna(row["app_error"])


@pytest.mark.parametrize(
    ("result", "is_whole"),
    [
        ({"message": "Done", "ssn": "123-45-6789"}, True),
        ({"output": {"text": "Done", "ssn": "123-45-6789"}}, True),
        ({"message": assistant("Done"), "ssn": "123-45-6789"}, True),
        ({"answer": "Done", "input": "Hi", "context": ["A page"], "usage": {"tokens": 5}}, False),
        ({"report": "Done", "topic": "Hi"}, False),
    ],
)
def test_a_result_is_cut_down_to_its_answer_only_if_it_says_nothing_else(result, is_whole):
    root = {"input.value": '{"topic": "Hi"}', "output.value": json.dumps(result)}
    output = only_row(trace(([user("Hi")], "Done"), root=root))["output"]
    assert "Done" in output and "123-45-6789" in output if is_whole else output == "Done"


@pytest.mark.parametrize(
    "recorded", [{"input": {"id": 7}}, {"input": "{'id': 7}"}, {"args": [], "kwargs": {"id": 7}}]
)
def test_a_tools_arguments_come_out_of_their_wrapper(recorded):
    spans = [
        *trace(),
        span(2, 1, 1, 2, tool("find", "Leeds", **{"input.value": json.dumps(recorded)})),
    ]
    assert only_row(spans)["text"].startswith('Assistant calls find({"id": 7})')
    assert cw.read_traces(spans, "span")["input"][1] == '{"id": 7}'


def tool_span(number, name, **attributes):
    attributes = {key.replace("_", "."): value for key, value in attributes.items()}
    return span(number, 1, number, 90, {"openinference.span.kind": "TOOL", **attributes}, name=name)


@pytest.mark.parametrize(
    "names", [("find.start-1", "find.success-1", "find.finish-1"), ("find",) * 3]
)
def test_several_spans_for_one_call_are_one_call(names):
    spans = trace()
    for order in (7, 8):
        ids = {"tool_id": str(order)} if names[0] == "find" else {}
        spans += [
            tool_span(3 * order, names[0], input_value=f'{{"id": {order}}}', **ids),
            tool_span(3 * order + 1, names[1], output_value=f"At {order}", **ids),
            tool_span(3 * order + 2, names[2], **ids),
        ]
    assert only_row(spans)["text"] == "\n".join(
        f'Assistant calls find({{"id": {n}}})\nTool find returns: At {n}' for n in (7, 8)
    )


def test_a_call_that_the_application_made_itself_is_kept_beside_the_models():
    spans = [
        *trace(),
        span(2, 1, 1, 2, current([user("Hi")], calls("find", id=7))),
        tool_span(3, "find", input_value='{"id": 7}'),
        tool_span(4, "find", input_value='{"id": 8}'),
    ]
    assert only_row(spans)["text"].count("Assistant calls find") == 2


def test_a_system_prompt_among_the_roots_arguments():
    asked = {"prompt": QUESTION, "system": "Be kind."}
    for root in ({"input.value": json.dumps(asked)}, {"input": asked}):
        row = only_row(trace(ANSWERED, root=root))
        assert (row["input"], row["agent_prompt"]) == (QUESTION, "Be kind.")


def test_mlflow():
    def stored(**attributes):
        return {f"mlflow.{key}": json.dumps(value) for key, value in attributes.items()}

    request = {"model": "small", "messages": [user(QUESTION)]}
    reply = {"choices": [{"message": assistant("Monday.")}]}
    spans = [
        span(1, None, 0, 9, stored(spanType="AGENT", spanInputs={"q": QUESTION}, spanOutputs=None)),
        span(2, 1, 1, 2, stored(spanType="CHAT_MODEL", spanInputs=request, spanOutputs=reply)),
    ]
    info = {"trace_id": "tr-1", "trace_metadata": {"mlflow.trace.session": "s"}}
    named = [
        spans[0],
        spans[1] | {"attributes": spans[1]["attributes"] | stored(**{"llm.model": "small"})},
    ]
    for source in (
        {"info": info, "data": {"spans": spans}},
        pd.DataFrame([info | {"spans": named}]),
    ):
        row = only_row(source)
        assert (row["session_id"], row["model"], row["output"]) == ("s", "small", "Monday.")


SEEN = "llm.input_messages.0.message.contents"
WITH_AN_IMAGE = {
    "openinference.span.kind": "LLM",
    "llm.input_messages.0.message.role": "user",
    f"{SEEN}.0.message_content.type": "text",
    f"{SEEN}.0.message_content.text": "What is it?",
    f"{SEEN}.1.message_content.type": "image",
    f"{SEEN}.1.message_content.image.image.url": "https://example.com/a",
    "output.value": "A cat.",
}
PLAIN = openinference([user("What is it?")], assistant("A cat."))


@pytest.mark.parametrize("level", ["trace", "session"])
@pytest.mark.parametrize(
    ("asked", "call"),
    [
        (None, WITH_AN_IMAGE),
        ("What is it?", WITH_AN_IMAGE),
        (json.dumps({"question": "What is it?", "photo": "data:image/png;base64,AAAA"}), PLAIN),
    ],
)
def test_an_image_is_not_lost_from_the_row(asked, call, level):
    row = only_row([*trace(root={"input.value": asked}), span(2, 1, 1, 2, call)], level)
    for variable, text in (
        ("input", "What is it?"),
        ("conversation", "User: What is it?\nAssistant: A cat."),
    ):
        with pytest.raises(ValueError, match="an image"):
            judge_text(row[variable], variable, omit_media=False)
        assert judge_text(row[variable], variable, omit_media=True) == (text, True)


@pytest.mark.parametrize(
    "message",
    [
        {"role": "critic", "content": "MARKER"},
        {"type": "novel", "x": "MARKER"},
        user("") | {"x": "MARKER"},
    ],
)
def test_a_message_that_is_not_understood_stays_in_the_conversation(message):
    attributes = {"gen_ai.prompt": json.dumps([message, user("Hi")]), "gen_ai.completion": "Hello"}
    row = only_row([span(1, None, 0, 9, attributes)])
    assert "MARKER" in row["text"]
    assert (row["input"], row["output"]) == ("Hi", "Hello")


def test_a_conversation_that_lost_its_start_is_not_scored_as_whole():
    attributes = openinference([user(f"Part {n}") for n in range(80)], assistant("OK"))
    kept = dict(list(attributes.items())[-128:]) | {"openinference.span.kind": "LLM"}
    row = only_row([span(1, None, 0, 9, kept)])
    assert (row["input"], row["output"], row["conversation"]) == ("Part 79", "OK", None)
    assert "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT" in row["error"]


@pytest.mark.parametrize("level", ["span", "trace", "session"])
@pytest.mark.parametrize("bad", ["half \ud83d", '{"a":' * 500 + "1" + "}" * 500], ids=range(2))
def test_one_bad_span_does_not_cost_the_file(bad, level):
    spans = [
        span(n, None, n, 9, {"input.value": "Hi", "output.value": output}, trace=n)
        for n, output in enumerate(["Hello", bad, "Bye"], 1)
    ]
    rows = cw.read_traces("\n".join(map(json.dumps, spans)).encode(), level)
    assert rows["output"][::2].tolist() == ["Hello", "Bye"]
    assert cw.Composite("tidy", ["one_line"]).run(rows).score[::2].tolist() == [1, 1]


def test_a_nested_span_belongs_to_the_one_that_holds_it():
    child = {"span_id": "b", "attributes": current([user("Hi")], assistant("Hello"))}
    rows = cw.read_traces([{"trace_id": "t", "span_id": "a", "children": [child]}], "span")
    assert rows[["trace_id", "parent_id", "output"]].iloc[1].tolist() == ["t", "a", "Hello"]
