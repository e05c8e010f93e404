"""Spans and messages, written in each format and attribute convention."""

import base64
import gzip
import json
from datetime import UTC, datetime

import pandas as pd

EPOCH_MS = 1_750_000_000_000
SYSTEM = {"role": "system", "content": "Be kind."}


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def calls(name, call_id="c1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": call_id, "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def result(text, call_id="c1"):
    return {"role": "tool", "content": text, "tool_call_id": call_id}


def current(prompt, reply):
    def parts(message):
        if message["role"] == "tool":
            return [
                {
                    "type": "tool_call_response",
                    "id": message["tool_call_id"],
                    "response": message["content"],
                }
            ]
        made = [
            {"type": "tool_call", "id": c["id"], **c["function"]}
            for c in message.get("tool_calls", ())
        ]
        return made or [{"type": "text", "content": message["content"]}]

    return {"gen_ai.operation.name": "chat"} | {
        f"gen_ai.{side}.messages": json.dumps(
            [{"role": m["role"], "parts": parts(m)} for m in messages]
        )
        for side, messages in (("input", prompt), ("output", [reply]))
    }


def dotted(prompt, reply, names, message_key, call_key, function_key):
    attributes = {}
    for name, messages in zip(names, (prompt, [reply]), strict=True):
        for at, message in enumerate(messages):
            stem = f"{name}.{at}.{message_key}"
            attributes |= {stem + k: v for k, v in message.items() if isinstance(v, str)}
            for call in message.get("tool_calls", ()):
                attributes[f"{stem}tool_calls.0.{call_key}id"] = call["id"]
                for key, value in call["function"].items():
                    attributes[f"{stem}tool_calls.0.{call_key}{function_key}{key}"] = value
    return attributes


def indexed(prompt, reply):
    return dotted(prompt, reply, ("gen_ai.prompt", "gen_ai.completion"), "", "", "")


def openinference(prompt, reply):
    names = ("llm.input_messages", "llm.output_messages")
    messages = dotted(prompt, reply, names, "message.", "tool_call.", "function.")
    return {"openinference.span.kind": "LLM", **messages}


def span(number, parent, start, end, attributes=(), trace=1, **fields):
    return {
        "trace_id": f"{trace:032x}",
        "span_id": f"{number:016x}",
        "parent_span_id": parent and f"{parent:016x}",
        "name": f"span {number}",
        "start_time": (EPOCH_MS + start) * 10**6,
        "end_time": (EPOCH_MS + end) * 10**6,
        "attributes": dict(attributes),
        **fields,
    }


def tool(name, output, **more):
    return {"openinference.span.kind": "TOOL", "tool.name": name, "output.value": output, **more}


def iso(nanoseconds):
    return datetime.fromtimestamp(nanoseconds / 1e9, UTC).isoformat()


def as_otlp(spans, spell=lambda hex_id: hex_id):
    records = [
        {
            "traceId": spell(s["trace_id"]),
            "spanId": spell(s["span_id"]),
            "parentSpanId": spell(s["parent_span_id"] or ""),
            "startTimeUnixNano": str(s["start_time"]),
            "endTimeUnixNano": str(s["end_time"]),
            "attributes": [
                {"key": k, "value": {"stringValue": v}} for k, v in s["attributes"].items()
            ],
        }
        for s in spans
    ]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": records}]}]})


def as_jaeger(spans):
    records = [
        {
            "traceID": s["trace_id"],
            "spanID": s["span_id"],
            "operationName": s["name"],
            "references": [
                {"refType": "CHILD_OF", "spanID": p} for p in [s["parent_span_id"]] if p
            ],
            "startTime": s["start_time"] // 1000,
            "duration": (s["end_time"] - s["start_time"]) // 1000,
            "tags": [{"key": k, "type": "string", "value": v} for k, v in s["attributes"].items()],
        }
        for s in spans
    ]
    return json.dumps({"data": [{"traceID": "1", "spans": records}]})


def as_frame(spans):
    return pd.DataFrame(
        {
            "context.trace_id": s["trace_id"],
            "context.span_id": s["span_id"],
            "parent_id": s["parent_span_id"],
            "start_time": pd.Timestamp(s["start_time"], tz="UTC"),
            "end_time": pd.Timestamp(s["end_time"], tz="UTC"),
            **{f"attributes.{key}": value for key, value in s["attributes"].items()},
        }
        for s in spans
    ).set_index("context.span_id")


FORMATS = {
    "flat": lambda spans: spans,
    "otlp": lambda spans: as_otlp(spans).encode(),
    "otlp base64": lambda spans: as_otlp(
        spans, lambda i: base64.b64encode(bytes.fromhex(i)).decode()
    ).encode(),
    "otlp lines": lambda spans: gzip.compress("\n".join(as_otlp([s]) for s in spans).encode()),
    "jaeger": lambda spans: as_jaeger(spans).encode(),
    "frame": as_frame,
    "frame as csv": lambda spans: as_frame(spans).to_csv().encode(),
    "frame in capitals": lambda spans: as_frame(spans).reset_index().rename(columns=str.upper),
    "times as floats": lambda spans: [
        s | {key: float(s[key]) for key in ("start_time", "end_time")} for s in spans
    ],
    "frame as parquet": lambda spans: as_frame(spans).to_parquet(),
}
