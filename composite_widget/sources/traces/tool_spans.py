"""Tool spans as calls, one each, however many spans a framework records for it."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from composite_widget.sources.traces.steps import Step

# BeeAI names them like tool.search.start-12.
_PHASE = re.compile(r"(.*?)[.:_ ](start|success|finish|end|error|retry)(-\d+)?", re.IGNORECASE)


def merged_tool_spans(tools: Sequence[Step]) -> list[Step]:
    """Joins the spans for a call's start, outcome and finish, and those that share its id."""
    calls: list[Step] = []
    started: dict[Hashable, list[int]] = {}
    named: dict[int, str] = {}
    phases = [_PHASE.fullmatch(tool.span.name) for tool in tools]
    # Spans of one instant may be listed in any order.
    order = sorted(range(len(tools)), key=lambda at: (tools[at].start, not _starts(phases[at])))
    for tool, phase in ((tools[at], phases[at]) for at in order):
        key = (tool.call_id, phase[1], phase[3]) if phase else (tool.call_id, tool.tool_name)
        waiting = started.setdefault(key, [])
        if phase:
            joins = not _starts(phase)
        else:
            joins = bool(tool.call_id and waiting) and _agree(calls[waiting[-1]], tool)
        if not (joins and waiting):
            if _starts(phase) or (tool.call_id and not phase):
                waiting.append(len(calls))
            calls.append(tool)
            continue
        # Of several calls under way, an outcome is taken to be the earliest one's.
        if phase and len(waiting) > 1 and _has_outcome(tool) and _has_outcome(calls[waiting[0]]):
            del waiting[0]
        at = waiting[0] if phase else waiting[-1]
        calls[at] = _joined(calls[at], tool)
        if phase:
            named[at] = phase[1]
    for at, name in named.items():
        calls[at] = _with_start_arguments(calls[at], name)
    return calls


def _starts(phase: re.Match[str] | None) -> bool:
    return phase is not None and phase[2].lower() == "start"


def _has_outcome(tool: Step) -> bool:
    return tool.output is not None or tool.span.error is not None


def _agree(earlier: Step, later: Step) -> bool:
    """Whether two spans with one id are one call. Some providers use one id for every call."""
    pairs = ((earlier.input, later.input), (earlier.output, later.output))
    is_whole = all(value is not None for pair in pairs for value in pair)
    if is_whole and later.start >= earlier.end:
        return False
    return all(ours is None or theirs is None or str(ours) == str(theirs) for ours, theirs in pairs)


def _joined(earlier: Step, later: Step) -> Step:
    return replace(
        earlier,
        span=replace_fields(earlier.span, error=earlier.span.error or later.span.error),
        input=later.input if earlier.input is None else earlier.input,
        output=later.output if earlier.output is None else earlier.output,
        reply=earlier.reply or later.reply,
    )


def _with_start_arguments(call: Step, name: str) -> Step:
    """The call under `name`. On its start span, `tool.parameters` is arguments, not a schema."""
    arguments = call.span.attributes.get("tool.parameters") if call.input is None else call.input
    return replace(call, span=replace_fields(call.span, name=name), input=arguments)
