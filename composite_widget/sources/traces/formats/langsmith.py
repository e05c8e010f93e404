"""LangSmith's runs, listed flat or nested in `child_runs`."""

from collections.abc import Iterator

from composite_widget.sources.traces.call_usage import CACHE_READ, CACHE_WRITE, COST, INPUT, OUTPUT
from composite_widget.sources.traces.formats.fields import (
    Record,
    identifier,
    listed,
    mapping,
    pick,
    times,
)
from composite_widget.sources.traces.span import Span

_UUID_LENGTH = 36


def recognises(record: Record) -> bool:
    return "run_type" in record and ("id" in record or "run_id" in record)


def spans_in(top: Record) -> Iterator[Span]:
    waiting: list[tuple[Record, Span | None]] = [(top, None)]
    while waiting:
        run, parent = waiting.pop()
        span = _span(run, parent)
        yield span
        waiting += [(mapping(child), span) for child in reversed(listed(run.get("child_runs")))]


def _span(run: Record, parent: Span | None) -> Span:
    # The run's own session_id is its project. A conversation's id is in the metadata.
    metadata = mapping(mapping(run.get("extra")).get("metadata")) or mapping(run.get("metadata"))
    cached = mapping(run.get("prompt_token_details"))
    attributes = {
        "langsmith.span.kind": run.get("run_type"),
        "input.value": pick(run, "inputs"),
        "output.value": pick(run, "outputs"),
        "gen_ai.request.model": pick(metadata, "ls_model_name"),
        "session.id": pick(metadata, "session_id", "thread_id", "conversation_id"),
        "gen_ai.provider.name": pick(metadata, "ls_provider"),
        INPUT: pick(run, "prompt_tokens"),
        OUTPUT: pick(run, "completion_tokens"),
        CACHE_READ: pick(cached, "cache_read"),
        CACHE_WRITE: pick(cached, "cache_creation"),
        COST: pick(run, "total_cost"),
    }
    root_id = str(pick(run, "dotted_order") or "").partition(".")[0][-_UUID_LENGTH:]
    error = pick(run, "error")
    return Span(
        identifier(pick(run, "trace_id")) or (parent.trace_id if parent else root_id),
        identifier(pick(run, "id", "run_id")) or "",
        identifier(pick(run, "parent_run_id")) or (parent.span_id if parent else None),
        str(run.get("name") or ""),
        *times(pick(run, "start_time"), pick(run, "end_time")),
        {name: value for name, value in attributes.items() if value is not None},
        error=None if error is None else str(error),
    )
