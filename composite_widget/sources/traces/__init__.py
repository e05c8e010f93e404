"""Traces from any tracing tool, as rows to score."""

from composite_widget.sources.traces.span import Event, Span
from composite_widget.sources.traces.trace_reader import read_spans, read_traces
from composite_widget.sources.traces.trace_rows import LEVELS, Level, rows_from_spans, span_tree

__all__ = [
    "LEVELS",
    "Event",
    "Level",
    "Span",
    "read_spans",
    "read_traces",
    "rows_from_spans",
    "span_tree",
]
