"""Langfuse's traces and observations, from its API, its Download button or a batch export."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from composite_widget.sources.traces.call_usage import COST, INPUT, OUTPUT, langfuse_usage
from composite_widget.sources.traces.formats.fields import (
    Record,
    error_of,
    identifier,
    listed,
    mapping,
    pick,
    times,
)
from composite_widget.sources.traces.span import Span

_PARENT = ("parentObservationId", "parent_observation_id")
_SESSION = ("sessionId", "session_id")
_OBSERVATION_TYPES = (
    *("SPAN", "GENERATION", "EVENT", "AGENT", "TOOL", "CHAIN"),
    *("RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"),
)


def recognises(record: Record) -> bool:
    return "observations" in record or _is_observation(record) or _is_trace(record)


def spans_in(record: Record) -> Iterator[Span]:
    if _is_observation(record):
        yield _observation(record, None)
        return
    trace = mapping(record.get("trace")) or record
    trace_id = identifier(pick(trace, "id"))
    # A list of traces names its observations by id alone.
    observations = listed(pick(record, "observations")) or listed(pick(trace, "observations"))
    spans = [_observation(each, trace_id) for each in observations if isinstance(each, dict)]
    if not spans and trace_id:
        start, _ = times(pick(trace, "timestamp"), None)
        seconds = pick(trace, "latency")
        end = None if start is None or seconds is None else start + round(float(seconds) * 1e9)
        cost = _present({COST: pick(trace, "totalCost")})
        spans = [Span(trace_id, trace_id, None, str(trace.get("name") or ""), start, end, cost)]
    about_trace = _present(
        {
            "langfuse.trace.input": pick(trace, "input"),
            "langfuse.trace.output": pick(trace, "output"),
            "session.id": pick(trace, *_SESSION),
        }
    )
    for span in spans[:1]:
        yield replace(span, attributes={**span.attributes, **about_trace})
    yield from spans[1:]


def _is_observation(record: Record) -> bool:
    has_trace = "traceId" in record or "trace_id" in record
    return has_trace and "id" in record and str(record.get("type")).upper() in _OBSERVATION_TYPES


def _is_trace(record: Record) -> bool:
    return {"id", "timestamp", "input"} <= record.keys() and "traceId" not in record


def _observation(observation: Record, trace_id: str | None) -> Span:
    metadata = mapping(observation.get("metadata"))
    attributes = {
        "langfuse.observation.type": pick(observation, "type"),
        "langfuse.observation.input": pick(observation, "input"),
        "langfuse.observation.output": pick(observation, "output"),
        "gen_ai.request.model": pick(observation, "model", "providedModelName"),
        "session.id": pick(observation, *_SESSION),
        "metadata.thread_id": pick(metadata, "thread_id"),
        **_usage(observation),
    }
    # What arrived over OpenTelemetry keeps its own attributes here.
    original = mapping(metadata.get("attributes"))
    return Span(
        identifier(pick(observation, "traceId", "trace_id")) or trace_id or "",
        identifier(pick(observation, "id")) or "",
        identifier(pick(observation, *_PARENT)),
        str(observation.get("name") or ""),
        *times(
            pick(observation, "startTime", "start_time"), pick(observation, "endTime", "end_time")
        ),
        {**original, **_present(attributes)},
        error=error_of(
            observation.get("level"), pick(observation, "statusMessage", "status_message")
        ),
    )


def _usage(observation: Record) -> dict[str, Any]:
    older = mapping(observation.get("usage"))  # It may count characters, seconds or images.
    older = older if older.get("unit") in (None, "TOKENS") else {}
    return {
        INPUT: pick(observation, "inputUsage") or pick(older, "input") or None,
        OUTPUT: pick(observation, "outputUsage") or pick(older, "output") or None,
        COST: pick(observation, "totalCost", "calculatedTotalCost", "total_cost") or None,
    } | langfuse_usage(
        pick(observation, "usageDetails", "usage_details"),
        pick(observation, "costDetails", "cost_details"),
    )


def _present(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}
