"""OTLP JSON, as collectors and Tempo write it."""

from collections.abc import Iterator
from typing import Any

from composite_widget.sources.traces.formats.fields import (
    Record,
    error_of,
    identifier,
    nanoseconds,
    pick,
)
from composite_widget.sources.traces.span import Event, Span

_SCOPES = ("scopeSpans", "instrumentationLibrarySpans", "scope_spans")


def recognises(record: Record) -> bool:
    return any(key in record for key in _SCOPES)


def spans_in(resource_spans: Record) -> Iterator[Span]:
    resource = attributes_of((resource_spans.get("resource") or {}).get("attributes"))
    session = {key: value for key, value in resource.items() if key == "session.id"}
    for scope in pick(resource_spans, *_SCOPES) or ():
        for span in scope.get("spans") or ():
            status = span.get("status") or {}
            trace_id, span_id = _ids(span)
            yield Span(
                trace_id,
                span_id,
                identifier(pick(span, "parentSpanId", "parent_span_id")),
                str(span.get("name") or ""),
                nanoseconds(pick(span, "startTimeUnixNano", "start_time_unix_nano")),
                nanoseconds(pick(span, "endTimeUnixNano", "end_time_unix_nano")) or None,
                session | attributes_of(span.get("attributes")),
                [
                    Event(str(event.get("name")), attributes_of(event.get("attributes")))
                    for event in span.get("events") or ()
                ],
                error_of(status.get("code"), status.get("message")),
            )


def logged_events(resource_logs: Record) -> Iterator[tuple[tuple[str, str], Event]]:
    """Messages that were logged apart from their spans, each with its trace and span id."""
    for scope in resource_logs.get("scopeLogs") or ():
        for record in scope.get("logRecords") or ():
            attributes = attributes_of(record.get("attributes"))
            name = str(record.get("eventName") or attributes.get("event.name"))
            body = _value(record.get("body"))
            if name.startswith("gen_ai."):
                yield (
                    _ids(record),
                    Event(name, attributes | (body if isinstance(body, dict) else {})),
                )


def attributes_of(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _value(pair.get("value")) for pair in pairs or ()}


def _ids(record: Record) -> tuple[str, str]:
    return (
        identifier(pick(record, "traceId", "trace_id")) or "",
        identifier(pick(record, "spanId", "span_id")) or "",
    )


def _value(tagged: Any) -> Any:
    if not isinstance(tagged, dict):
        return tagged
    for kind, value in tagged.items():
        if kind in ("intValue", "int_value"):
            return int(value)
        if kind in ("arrayValue", "array_value"):
            return [_value(item) for item in value.get("values") or ()]
        return attributes_of(value.get("values")) if kind.startswith("kvlist") else value
    return None
