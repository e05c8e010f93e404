import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import composite_widget as cw
from composite_widget.sources.traces import read_spans, span_tree
from composite_widget.values.cell_text import as_text
from tests.support.spans import (
    EPOCH_MS,
    FORMATS,
    SYSTEM,
    as_frame,
    as_otlp,
    assistant,
    calls,
    current,
    indexed,
    iso,
    openinference,
    result,
    span,
    tool,
    user,
)

MESSAGES = [
    SYSTEM,
    user("Where is 7?"),
    calls("find", order=7),
    result("In Leeds"),
    assistant("Leeds."),
]
TEXT = """\
User: Where is 7?
Assistant calls find({"order": 7})
Tool find returns: In Leeds
Assistant: Leeds."""


def agent_spans(convention):
    return [
        span(1, None, 0, 250, {"session.id": "s"}),
        span(2, 1, 10, 20, convention(MESSAGES[:2], MESSAGES[2])),
        span(3, 1, 30, 40, tool("find", "In Leeds")),
        span(4, 1, 50, 60, convention(MESSAGES[:4], MESSAGES[4])),
    ]


def only_row(source, level="trace"):
    (row,) = cw.read_traces(source, level).to_dict("records")
    return row | {"text": row["conversation"] and as_text(row["conversation"], "conversation")}


def assert_is_the_agents_row(row):
    assert (row["input"], row["output"], row["text"]) == ("Where is 7?", "Leeds.", TEXT)
    assert (row["agent_prompt"], row["context"]) == ("Be kind.", ["In Leeds"])
    assert (row["session_id"], row["latency_ms"]) == ("s", 250)


@pytest.mark.parametrize("convention", [current, indexed, openinference])
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_and_convention_gives_the_same_row(form, convention):
    row = only_row(FORMATS[form](agent_spans(convention)))
    assert_is_the_agents_row(row)
    assert row["trace_id"] == f"{1:032x}"


def test_langfuse():
    def observation(number, kind, start, end, asked=None, told=None):
        return {
            "id": f"o{number}",
            "traceId": "t",
            "parentObservationId": None if number == 1 else "o1",
            "type": kind,
            "name": "find",
            "startTime": iso((EPOCH_MS + start) * 10**6),
            "endTime": iso((EPOCH_MS + end) * 10**6),
            "input": asked and json.dumps(asked),
            "output": told and json.dumps(told),
        }

    offered = {"role": "tool", "content": {"type": "function", "function": {"name": "find"}}}
    observations = [
        observation(1, "SPAN", 0, 250),
        observation(2, "GENERATION", 10, 20, [*MESSAGES[:2], offered], MESSAGES[2]),
        observation(3, "TOOL", 30, 40, {"order": 7}, "In Leeds"),
        observation(4, "GENERATION", 50, 60, {"messages": MESSAGES[:4]}, "Leeds."),
    ]
    trace = {"id": "t", "timestamp": observations[0]["startTime"], "input": None, "sessionId": "s"}
    assert_is_the_agents_row(only_row({"trace": trace, "observations": observations}))
    assert_is_the_agents_row(only_row({"data": [trace | {"observations": observations}]}))
    assert_is_the_agents_row(only_row([trace, *observations]))
    listed = only_row(
        [trace | {"input": {"question": "Hi"}, "output": "Hello", "observations": ["o1"]}]
    )
    assert listed["text"] == "User: Hi\nAssistant: Hello"


def test_langsmith():
    def run(number, kind, start, end, inputs, outputs):
        return {
            "id": f"r{number}",
            "run_type": kind,
            "name": "find",
            "session_id": "the project",
            "start_time": iso((EPOCH_MS + start) * 10**6).removesuffix("+00:00"),
            "end_time": iso((EPOCH_MS + end) * 10**6).removesuffix("+00:00"),
            "inputs": inputs,
            "outputs": outputs,
            "extra": {"metadata": {"thread_id": "s"}},
        }

    root = run(1, "chain", 0, 250, {"question": "Where is 7?"}, {"output": "Leeds."})
    reply = {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": {"content": "Leeds."}}
    children = [
        run(2, "llm", 10, 20, {"messages": MESSAGES[:2]}, {"choices": [{"message": MESSAGES[2]}]}),
        run(3, "tool", 30, 40, {"order": 7}, {"output": "In Leeds"}),
        run(
            4,
            "llm",
            50,
            60,
            {"messages": [MESSAGES[:4]]},
            {"generations": [[{"text": "Leeds.", "message": reply}]]},
        ),
    ]
    assert_is_the_agents_row(only_row(root | {"child_runs": children}))
    runs = [root, *(child | {"parent_run_id": "r1"} for child in children)]
    assert_is_the_agents_row(only_row({"runs": runs}))
    pd.DataFrame(runs).assign(trace_id="r1").to_csv("runs.csv")
    assert_is_the_agents_row(only_row("runs.csv"))


def test_phoenix_keeps_messages_and_documents_as_lists():
    frame = as_frame([span(1, None, 0, 9), span(2, 1, 1, 2), span(3, 1, 3, 4)])
    frame["span_kind"] = ["CHAIN", "RETRIEVER", "LLM"]
    frame["attributes.input.value"] = ["Returns?", None, None]
    frame["attributes.retrieval.documents"] = [None, [{"document.content": "30 days"}], None]
    for side, role, text in (
        ("input", "user", "Use: 30 days. Q: Returns?"),
        ("output", "assistant", "Yes"),
    ):
        frame[f"attributes.llm.{side}_messages"] = [
            None,
            None,
            [{"message.role": role, "message.content": text}],
        ]
    for source in (frame, frame.to_csv().encode(), frame.to_parquet()):
        row = only_row(source)
        assert (row["text"], row["context"]) == ("User: Returns?\nAssistant: Yes", ["30 days"])


def test_messages_recorded_as_events():
    events = [
        {"name": "gen_ai.user.message", "attributes": {"content": "Hi"}},
        {"name": "gen_ai.choice", "attributes": {"message": '[{"text": "Hello"}]'}},
    ]
    row = only_row([span(1, None, 0, 9, {"gen_ai.operation.name": "chat"}, events=events)])
    assert row["text"] == "User: Hi\nAssistant: Hello"


def test_side_calls_and_sub_agents_stay_out_of_the_conversation():
    def aside(text):
        return indexed(
            [{"role": "system", "content": "Other job."}, user(text)], assistant("aside")
        )

    spans = agent_spans(indexed)
    spans += [
        span(5, 1, 1, 2, aside("Route")),
        span(6, 3, 31, 32, aside("Search")),
        span(7, 1, 70, 80, aside("Title")),
    ]
    assert_is_the_agents_row(only_row(spans))


def test_a_retry_and_a_wrapped_call_count_once():
    spans = agent_spans(indexed)
    spans += [
        span(5, 1, 1, 2, indexed(MESSAGES[:2], assistant("Cut o"))),
        span(6, 4, 51, 59, current(MESSAGES[:4], MESSAGES[4])),
    ]
    assert_is_the_agents_row(only_row(spans + spans))


def test_a_tool_span_supplies_the_last_result_and_its_failure():
    spans = agent_spans(current)[:3]
    spans[2]["status"] = {"code": "ERROR"}
    row = only_row(spans)
    assert row["text"].endswith("Tool find returns an error: In Leeds")
    assert pd.isna(row["output"])


@pytest.mark.parametrize(
    "reply", ['{"answer": "yes", "why": "x"}', '["a"]', "[]", '"Quoted"', "x=1", ""]
)
def test_a_reply_stays_as_the_model_wrote_it(reply):
    root = span(
        1,
        None,
        0,
        9,
        {"input.value": "Hi", "output.value": reply, "output.mime_type": "text/plain"},
    )
    call = span(2, 1, 1, 2, openinference([user("Hi")], assistant(reply)))
    for spans in ([root, call], [call]):
        assert only_row(spans)["output"] == reply


def test_a_row_for_each_span_and_its_tree():
    spans = agent_spans(current)
    rows = cw.read_traces(spans[::-1], "span")
    assert rows["kind"].tolist() == ["other", "llm", "tool", "llm"]
    assert rows["output"].fillna("-").tolist() == [
        "-",
        '[{"name": "find", "arguments": {"order": 7}}]',
        "In Leeds",
        "Leeds.",
    ]
    nodes = json.loads(json.dumps(span_tree(read_spans(spans))))
    assert [(node["depth"], node["start_ms"]) for node in nodes] == [
        (0, 0),
        (1, 10),
        (1, 30),
        (1, 50),
    ]


def test_a_very_deep_trace_reads():
    spans = [span(number, number - 1, number, 9000) for number in range(1, 5001)]
    assert span_tree(read_spans(spans))[-1]["depth"] == 4999
    assert only_row(spans)["latency_ms"] == 8999


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ([span(1, 2, 0, 1), span(2, 1, 0, 1)], "cycle"),
        ([span(1, None, 0, 1), span(2, 2, 0, 1)], "cycle"),
        (b"input,output\na,b\n", "no spans"),
        ([span(1, None, 0, 1) | {"start_time": "soon"}], "'soon'"),
        ({"scopeSpans": [{"spans": [5]}]}, "malformed"),
    ],
)
def test_bad_traces_are_refused_with_their_cause(source, cause):
    with pytest.raises(ValueError, match=cause):
        cw.read_traces(source)


def test_an_unknown_level_is_refused():
    with pytest.raises(ValueError, match="level"):
        cw.read_traces(agent_spans(current), "turn")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Hi", "Yes"]), st.integers(0, 2), st.sampled_from(["OK", "Done"])
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([current, indexed, openinference]),
    st.sampled_from(["trace", "session"]),
    st.sampled_from(["all", "last exchange", "no tools"]),
    st.randoms(),
)
def test_resent_history_is_never_repeated_or_lost(exchanges, convention, level, resent, chance):
    said, spans, previous = [], [], []
    for number, (question, lookups, answer) in enumerate(exchanges):
        history = {
            "all": said,
            "last exchange": previous,
            "no tools": [m for m in said if m["role"] != "tool" and m["content"]],
        }[resent]
        turn = [user(question)]
        for step in range(lookups + 1):
            call_id, at = f"c{number}{step}", len(spans) + 1
            reply = calls("find", call_id, step=step) if step < lookups else assistant(answer)
            attributes = convention([SYSTEM, *history, *turn], reply) | {"session.id": "s"}
            spans.append(
                span(
                    at,
                    None,
                    10 * at,
                    10 * at + 5,
                    attributes,
                    trace=1 + number * (level == "session"),
                )
            )
            turn += [reply, result("found", call_id)] if step < lookups else [reply]
        said, previous = said + turn, turn
    chance.shuffle(spans)
    assert only_row(spans, level)["text"] == as_text(said, "conversation")


@pytest.mark.parametrize(
    ("name", "spans", "asked", "told", "roles"),
    [
        ("otlp_openinference_rag.json", 18, "what was meta's", "Meta Platforms Inc.'s", "ua"),
        ("otlp_genai_tempo.json", 86, "list all helm", "There are two", "uata"),
        ("jaeger_genai.json", 72, "get me all", "To help you", "ua"),
        ("spans_genai_openai_agents.json", 17, "Look up the stock", "The current stock", "uatata"),
        ("phoenix_spans.csv", 9, "Show a chart", "Buffer zone 2", "ua"),
        ("langfuse_langgraph.json", 9, "Search the web", "The search for", "uuata"),
    ],
)
def test_real_exports(shared_data, name, spans, asked, told, roles):
    path = Path(shared_data, "traces", name)
    assert len(cw.read_traces(path, "span")) == spans
    for level in ("trace", "session"):
        row = only_row(path, level)
        assert row["input"].startswith(asked)
        assert row["output"].startswith(told)
        assert "".join(message["role"][0] for message in row["conversation"]) == roles


def test_arguments_that_hold_no_plain_question_give_way_to_the_models_prompt():
    spans = agent_spans(current)
    spans[0]["attributes"]["input.value"] = '{"order": 7, "locale": "en"}'
    assert_is_the_agents_row(only_row(spans))


def test_a_prompt_that_the_attribute_limit_cut_is_read_from_the_request():
    attributes = openinference(MESSAGES[:4], MESSAGES[4])
    kept = {key: value for key, value in attributes.items() if "input_messages.0" not in key}
    kept |= {"input.value": json.dumps({"messages": MESSAGES[:4]}), "session.id": "s"}
    assert_is_the_agents_row(only_row([span(1, None, 0, 250, kept)]))


def test_calls_written_as_text_and_results_under_the_tools_name():
    spelled = json.dumps([{"toolCallId": "c1", "toolName": "find", "input": {"order": 7}}])
    prompt = [*MESSAGES[:2], assistant(spelled), {"role": "find", "content": "In Leeds"}]
    attributes = {"gen_ai.prompt": json.dumps(prompt), "gen_ai.completion": "Leeds."}
    assert_is_the_agents_row(only_row([span(1, None, 0, 250, attributes | {"session.id": "s"})]))


def test_messages_logged_beside_their_span():
    def record(name, text):
        body = {"kvlistValue": {"values": [{"key": "content", "value": {"stringValue": text}}]}}
        return {"traceId": f"{1:032x}", "spanId": f"{1:016x}", "eventName": name, "body": body}

    records = [record("gen_ai.user.message", "Hi"), record("gen_ai.choice", "Hello")]
    logs = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]})
    spans = as_otlp([span(1, None, 0, 9, {"gen_ai.operation.name": "chat"})])
    assert only_row(f"{logs}\n{spans}".encode())["text"] == "User: Hi\nAssistant: Hello"


def test_parallel_calls_resent_one_at_a_time_keep_their_own_results():
    first, second = calls("find", "a"), calls("price", "b")
    both = first | {"tool_calls": first["tool_calls"] + second["tool_calls"]}
    resent = [user("Hi"), first, result("found", "a"), second, result("priced", "b")]
    spans = [
        span(1, None, 0, 1, current([user("Hi")], both)),
        span(2, None, 2, 3, current(resent, assistant("OK"))),
    ]
    expected = [user("Hi"), both, resent[2], resent[4], assistant("OK")]
    assert only_row(spans)["text"] == as_text(expected, "conversation")
