"""The span that every trace format is read into, and the tree that a trace's spans form."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace


class Event(Struct, frozen=True, gc=False):
    name: str
    attributes: Mapping[str, Any]


class Span(Struct, frozen=True, gc=False):
    """Times are nanoseconds since 1970. Attributes have flat, dotted names."""

    trace_id: str
    span_id: str
    parent_id: str | None
    name: str
    start: int | None
    end: int | None
    attributes: Mapping[str, Any]
    events: Sequence[Event] = ()
    error: str | None = None

    @property
    def latency_ms(self) -> float | None:
        return None if self.start is None or self.end is None else (self.end - self.start) / 1e6


def in_tree_order(spans: Iterable[Span]) -> list[tuple[Span, int]]:
    """Each span with its depth: parents first, siblings by start. An orphan is a root."""
    by_id = {span.span_id: span for span in spans}  # an exporter that retries sends a span twice
    children: dict[str | None, list[Span]] = defaultdict(list)
    for span in sorted(by_id.values(), key=lambda span: span.start or 0):
        children[span.parent_id if span.parent_id in by_id else None].append(span)
    ordered = []
    waiting = [(span, 0) for span in reversed(children.pop(None, ()))]
    while waiting:
        span, depth = waiting.pop()
        ordered.append((span, depth))
        waiting += [(child, depth + 1) for child in reversed(children.pop(span.span_id, ()))]
    if children:
        raise ValueError(
            f"The parents of span {next(iter(children))} form a cycle, so its trace has no root. "
            "Correct the parent ids in the export."
        )
    return ordered


def with_trace_ids(spans: list[Span]) -> list[Span]:
    """The spans, with each one that names no trace given that of its root."""
    if all(span.trace_id for span in spans):
        return spans
    named, trace_id = [], ""
    for span, depth in in_tree_order(spans):
        trace_id = span.trace_id or (trace_id if depth else span.parent_id or span.span_id)
        named.append(replace(span, trace_id=trace_id))
    return named
