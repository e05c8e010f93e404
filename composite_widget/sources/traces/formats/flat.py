"""One record a span: the SDK's console exporter, Zipkin, Phoenix and hand-made lists."""

from collections.abc import Iterator
from typing import Any

from composite_widget.sources.traces.formats.fields import (
    Record,
    error_of,
    flattened,
    identifier,
    listed,
    mapping,
    nanoseconds,
    pick,
    times,
)
from composite_widget.sources.traces.formats.otlp import attributes_of
from composite_widget.sources.traces.span import Event, Span
from composite_widget.values.literals import unpacked

_SPAN_ID = ("context.span_id", "span_id", "spanId", "SpanId")
_TRACE_ID = ("context.trace_id", "trace_id", "traceId", "TraceId")
_PARENT_ID = ("parent_span_id", "parent_id", "parentSpanId", "parentId", "ParentSpanId")
_START = ("start_time", "startTime", "start", "timestamp", "Timestamp")
_END = ("end_time", "endTime", "end")
# Fields that some lists keep beside the attributes.
_PROMOTED = {
    "span_kind": "openinference.span.kind",
    "input": "input.value",
    "output": "output.value",
    "session_id": "session.id",
}


def recognises(record: Record) -> bool:
    if "span_id" in mapping(record.get("context")):
        return True
    has_id = any(key in record for key in _SPAN_ID) or ("id" in record and "duration" in record)
    return has_id and any(key in record for key in _TRACE_ID) and "spans" not in record


def spans_in(span: Record) -> Iterator[Span]:
    context = mapping(span.get("context"))
    parent = mapping(pick(span, "parent", "parentSpanContext"))
    attributes = _attributes(span)
    yield Span(
        identifier(pick(span, *_TRACE_ID) or pick(context, *_TRACE_ID)) or "",
        identifier(pick(span, *_SPAN_ID) or pick(context, *_SPAN_ID) or pick(span, "id")) or "",
        identifier(pick(span, *_PARENT_ID) or pick(parent, *_SPAN_ID)),
        str(pick(span, "name", "SpanName") or ""),
        *_times(span),
        attributes,
        [_event(mapping(event)) for event in listed(pick(span, "events", "span_events"))],
        _error(span, attributes),
    )


def placed_under(parent: Span, child: Record) -> Record:
    ids = {"trace_id": (_TRACE_ID, parent.trace_id), "parent_id": (_PARENT_ID, parent.span_id)}
    lacking = {key: value for key, (names, value) in ids.items() if pick(child, *names) is None}
    return {**child, **lacking}


def _error(span: Record, attributes: Record) -> str | None:
    status = mapping(span.get("status"))
    code = pick(status, "code", "status_code") or pick(span, "status_code", "StatusCode", "status")
    message = pick(status, "message", "description") or pick(
        span, "status_message", "StatusMessage"
    )
    # Zipkin has no status, only an `error` tag.
    tagged = pick(attributes, "error") if code is None and "tags" in span else None
    if tagged and str(tagged).lower() != "false":
        return str(tagged)
    return error_of(code, message)


def _times(span: Record) -> tuple[int | None, int | None]:
    if (exact := pick(span, "startTimeUnixNano", "start_time_unix_nano")) is not None:
        return nanoseconds(exact), nanoseconds(pick(span, "endTimeUnixNano", "end_time_unix_nano"))
    start, end, duration = pick(span, *_START), pick(span, *_END), pick(span, "duration")
    if end is None and isinstance(start, int | float) and isinstance(duration, int | float):
        end = start + duration
    return times(start, end)


def _attributes(span: Record) -> dict[str, Any]:
    attributes = {
        name: value for key, name in _PROMOTED.items() if (value := pick(span, key)) is not None
    }
    attributes |= _pairs(pick(span, "attributes", "SpanAttributes", "tags"))
    for column in span:
        if column.startswith("attributes.") and (cell := pick(span, column)) is not None:
            name = column.removeprefix("attributes.")
            # Phoenix keeps the attributes that it does not know as one dict for each prefix.
            attributes[name] = cell if "." in name else unpacked(cell)
    return flattened(attributes)


def _pairs(attributes: Any) -> Record:
    pairs = [pair for pair in listed(attributes) if isinstance(pair, dict) and "key" in pair]
    return attributes_of(pairs) if pairs else mapping(attributes)


def _event(event: Record) -> Event:
    attributes = {**_pairs(event.get("attributes")), **mapping(event.get("body"))}
    return Event(str(pick(event, "name", "event_name")), attributes)
