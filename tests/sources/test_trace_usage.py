import json
import random

import pandas as pd
import pytest

import composite_widget as cw

COLUMNS = ["input_tokens", "output_tokens", "cost", "cost_source"]
MINI = {"gen_ai.request.model": "gpt-4o-mini"}  # $0.15 in, $0.075 cached and $0.60 out.


def span(name, parent, kind, tokens=None, cost=None, trace="t", **others):
    attributes = {"openinference.span.kind": kind, "session.id": "s", **others}
    if tokens:
        attributes |= {"llm.token_count.prompt": tokens[0], "llm.token_count.completion": tokens[1]}
    if cost is not None:
        attributes["llm.cost.total"] = cost
    return {"trace_id": trace, "span_id": name, "parent_id": parent, "attributes": attributes}


def usage(spans, level="trace"):
    (row,) = cw.read_traces(spans, level=level)[COLUMNS].to_numpy().tolist()
    return [None if pd.isna(cell) else cell for cell in row]


ROOT = span("r", None, "CHAIN")
MILLIONS = (1_000_000, 1_000_000)
SAME_RESPONSE = {"gen_ai.response.id": "resp-1"}


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([ROOT], [None] * 4),
        ([span("a", None, "LLM", (0, 0), 0, **MINI)], [None] * 4),
        ([span("a", None, "LLM", ("many", -1), "NaN")], [None] * 4),
        ([span("a", None, "LLM", (5, 0))], [5, 0, None, None]),
        ([span("a", None, "LLM", MILLIONS, **MINI)], [*MILLIONS, 0.75, "price list"]),
        ([span("a", None, "LLM", MILLIONS, 2, **MINI)], [*MILLIONS, 2, "recorded"]),
        (
            [span("a", None, "LLM", MILLIONS, **MINI, **{"llm.provider": "ollama"})],
            [*MILLIONS, None, None],
        ),
        (
            [
                span(
                    "a",
                    None,
                    "LLM",
                    MILLIONS,
                    **MINI,
                    **{"gen_ai.usage.cache_read_input_tokens": 1e6},
                )
            ],
            [*MILLIONS, 0.675, "price list"],
        ),
        (
            [ROOT, span("a", "r", "LLM", (1, 1), 1), span("b", "r", "LLM", MILLIONS, **MINI)],
            [1_000_001, 1_000_001, 1.75, "recorded and price list"],
        ),
        # One call with no usage makes the sum unknown, unless it failed or a parent has the total.
        ([ROOT, span("a", "r", "LLM", (5, 1), 1), span("b", "r", "LLM")], [None] * 4),
        (
            [ROOT, span("a", "r", "LLM", (5, 1), 1), span("b", "r", "LLM") | {"status": "ERROR"}],
            [5, 1, 1, "recorded"],
        ),
        (
            [
                span("r", None, "AGENT", (9, 3)),
                span("a", "r", "LLM", (5, 1)),
                span("b", "r", "LLM"),
            ],
            [9, 3, None, None],
        ),
        ([span("a", None, "LLM", None, 2), span("b", "a", "LLM", (5, 1))], [5, 1, 2, "recorded"]),
        (
            [ROOT, *(span(name, "r", "LLM", (5, 1), **SAME_RESPONSE) for name in "ab")],
            [5, 1, None, None],
        ),
        (
            [
                span("a", None, "LLM", (5, 1)),
                span("t1", "a", "TOOL"),
                span("b", "t1", "LLM", (7, 2)),
            ],
            [12, 3, None, None],
        ),
    ],
)
def test_a_traces_usage(spans, expected):
    assert usage(spans) == pytest.approx(expected)


def test_each_call_counts_once_however_spans_nest():
    chance = random.Random(0)

    def grow(parent, depth):
        name = f"s{len(spans)}"
        spans.append(None)
        at = len(spans) - 1
        if depth == 0 or chance.random() < 0.3:
            size = chance.randint(1, 99)
            spans[at] = span(name, parent, "LLM", (size, 1), size)
            for _ in range(chance.randint(0, 2)):  # Further instrumentations of the same call.
                parent, name = name, f"s{len(spans)}"
                spans.append(span(name, parent, "LLM", chance.choice([None, (size, 1)])))
            return size, 1
        parts = [grow(name, depth - 1) for _ in range(chance.randint(1, 3))]
        total = tuple(map(sum, zip(*parts, strict=True)))
        kind = chance.choice(["CHAIN", "AGENT", "TOOL"])
        spans[at] = span(name, parent, kind, *chance.choice([(), (total,), (total, total[0])]))
        return total

    for _ in range(40):
        spans = []
        asked, calls = grow(None, 3)
        chance.shuffle(spans)
        assert usage(spans) == [asked, calls, asked, "recorded"]
        assert cw.read_traces(spans, level="span")["input_tokens"].sum() == asked


def test_a_session_sums_its_traces():
    spans = [span("a", None, "LLM", (5, 1), 1, trace=name) for name in ("t1", "t2")]
    assert usage(spans, "session") == [10, 2, 2, "recorded"]


def test_each_formats_own_fields():
    totals = {"prompt_tokens": 9, "completion_tokens": 2, "total_cost": "0.5"}
    call = {"id": "b", "run_type": "llm", **totals}
    langsmith = {"id": "a", "trace_id": "a", "run_type": "chain", "child_runs": [call], **totals}
    langfuse = {"id": "a", "traceId": "t", "type": "GENERATION", "costDetails": {"total": 0.5}}
    langfuse["usageDetails"] = {"input": 4, "input_cached_tokens": 5, "output": 2, "total": 11}
    attributes = {
        "mlflow.spanType": '"CHAT_MODEL"',
        "mlflow.chat.tokenUsage": json.dumps({"input_tokens": 9, "output_tokens": 2}),
        "mlflow.llm.cost": json.dumps({"total_cost": 0.5}),
    }
    for record in (
        langsmith,
        langfuse,
        {"trace_id": "t", "span_id": "a", "attributes": attributes},
    ):
        assert usage([record]) == [9, 2, 0.5, "recorded"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("langfuse_langgraph.json", [168, 66, 0.000234, "recorded"]),
        ("jaeger_genai.json", [1822, 43, (1822 * 0.4 + 43 * 1.6) / 1e6, "price list"]),
        ("spans_genai_openai_agents.json", [1870, 253, 0.0004323, "price list"]),
    ],
)
def test_real_exports(shared_data, name, expected):
    assert usage(shared_data / "traces" / name) == pytest.approx(expected)


def test_vercels_total_is_counted_once_and_its_cache_writes_are_priced():
    attributes = {
        "ai.model.id": "claude-sonnet-4-5",  # $3 in, $0.30 cached, $3.75 to cache and $15 out.
        "ai.usage.inputTokens": 10_000,
        "ai.usage.cachedInputTokens": 2000,
        "ai.usage.inputTokenDetails.cacheWriteTokens": 4000,
        "ai.usage.outputTokens": 100,
    }
    spans = [
        {"trace_id": "t", "span_id": name, "parent_id": parent}
        | {"attributes": attributes | {"ai.operationId": name}}
        for name, parent in (("ai.streamText", None), ("ai.streamText.doStream", "ai.streamText"))
    ]
    assert usage(spans) == [10_000, 100, pytest.approx(0.0291), "price list"]
