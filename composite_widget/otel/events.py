"""The SDK's spans as ours, and scores as `gen_ai.evaluation.result` events."""

import math
from collections.abc import Iterator

import pandas as pd
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import StatusCode, format_span_id, format_trace_id

from composite_widget.analysis.selection import RowVerdict, verdict_at
from composite_widget.api.result import Result
from composite_widget.sources.traces import Event, Span, rows_from_spans
from composite_widget.text.phrases import encodable

EVENT_NAME = "gen_ai.evaluation.result"

_LABELS = {"passed": "pass", "failed": "fail"}

EventAttributes = dict[str, str | float]


def as_span(span: ReadableSpan, trace_key: str) -> Span:
    failed = span.status.status_code is StatusCode.ERROR
    session = {key: value for key, value in span.resource.attributes.items() if key == "session.id"}
    return Span(
        trace_key,
        format_span_id(span.context.span_id),
        format_span_id(span.parent.span_id) if span.parent else None,
        span.name,
        span.start_time,
        span.end_time,
        {**session, **(span.attributes or {})},
        [Event(event.name, dict(event.attributes or {})) for event in span.events],
        (span.status.description or "error") if failed else None,
    )


def example_row() -> pd.DataFrame:
    """A row with a value in every column that traces give."""
    attributes = {"input.value": "Hi", "output.value": "Hello"}
    return rows_from_spans([Span("0", "0", None, "", 0, 0, attributes)]).assign(context="Hello")


def trace_id_of(span: ReadableSpan) -> str:
    return format_trace_id(span.context.trace_id)


def evaluations(result: Result) -> Iterator[list[EventAttributes]]:
    """For each row, the composite's event and then each child's."""
    composite = result.composite
    scores, reasons, errors = (
        frame.to_dict("records") for frame in (result.children, result.reasons, result.errors)
    )
    for row in range(len(result)):
        events = []
        if whole := result.record.outcome:
            events.append(_event(composite.name, whole.score[row], verdict_at(whole, row), None))
        for child in composite.children:
            score = scores[row][child.name]
            verdict = verdict_at(result.record.child_outcomes[child.name], row)
            is_unknown = math.isnan(score) and verdict != "not_applicable"
            why = (errors if is_unknown else reasons)[row][child.name]
            event = _event(child.name, score, verdict, why)
            events.append(event | {"composite_widget.composite.name": composite.name})
        yield events


def _event(name: str, score: float, verdict: RowVerdict, why: object) -> EventAttributes:
    event: EventAttributes = {
        "gen_ai.evaluation.name": name,
        "gen_ai.evaluation.score.label": _LABELS.get(verdict, verdict),
    }
    if not math.isnan(score):
        event["gen_ai.evaluation.score.value"] = float(score)
    if verdict == "undecided":
        event["error.type"] = "no_score"
    if isinstance(why, str) and why:
        event["gen_ai.evaluation.explanation"] = encodable(why)
    return event
