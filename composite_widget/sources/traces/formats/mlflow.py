"""MLflow's traces, from `Trace.to_json()` or `search_traces()`. The session is beside the spans."""

from collections.abc import Iterator

from msgspec.structs import replace

from composite_widget.sources.traces.formats import flat
from composite_widget.sources.traces.formats.fields import Record, listed, mapping, pick
from composite_widget.sources.traces.span import Span

_METADATA = ("trace_metadata", "request_metadata")


def recognises(record: Record) -> bool:
    if "info" in record and "spans" in mapping(record.get("data")):
        return True
    return "spans" in record and any(key in record for key in _METADATA)


def spans_in(trace: Record) -> Iterator[Span]:
    metadata = mapping(pick(mapping(trace.get("info")) or trace, *_METADATA))
    session = pick(metadata, "mlflow.trace.session")
    about_trace = {} if session is None else {"session.id": session}
    for record in listed((mapping(trace.get("data")) or trace).get("spans")):
        for span in flat.spans_in(mapping(record)):
            yield replace(span, attributes={**span.attributes, **about_trace})
