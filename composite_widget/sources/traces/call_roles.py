"""Which of a trace's spans took part in the conversation, and in what role."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from composite_widget.sources.traces.payloads import as_recorded
from composite_widget.sources.traces.side_calls import (
    ambiguous_answer,
    is_preprocessing,
    without_trailing_side_calls,
)
from composite_widget.sources.traces.span import Span
from composite_widget.sources.traces.steps import Step, trace_level_step
from composite_widget.sources.traces.threads import CallThread, threads_of, without_system
from composite_widget.sources.traces.tool_spans import merged_tool_spans

Ordered = Sequence[tuple[Step, int]]

# Spans inside these, such as a sub-agent behind a tool, are not part of the conversation.
_SELF_CONTAINED = ("tool", "guardrail", "retriever", "embedding")


@dataclass(slots=True)
class CallRoles:
    """A trace's steps, sorted by their part in its conversation."""

    threads: list[CallThread]
    tools: list[Step]
    wrappers: list[Step]  # Chains, agents and other steps that record an input or output.
    input_step: Step | None  # Holds the trace's own input.
    output_step: Step | None  # Holds the trace's own output.
    unanswered: bool  # The trace failed before it answered.
    crash: str | None  # The error, if its root failed.
    ambiguity: str | None  # Why its answer cannot be told.


def call_roles(ordered: Ordered) -> CallRoles:
    calls, tools, wrappers = _visible(ordered)
    stated_input, stated_output = _trace_level_steps(ordered)
    if len(calls) > 1:
        widest = stated_output or _outermost(ordered, wrappers, calls[:1])[1]
        calls = without_trailing_side_calls(
            calls, as_recorded(widest.output or "") if widest else ""
        )
    threads = threads_of(calls)
    # Some frameworks record a sub-agent beside its caller, so only the clock shows the nesting.
    in_a_wait = _within(
        (call.end, later.start)
        for thread in threads
        for call, later in pairwise(thread.calls)
        if any(turn.tool_calls for turn in call.reply)
    )
    in_a_sub_agent = _within((thread.start, thread.end) for thread in threads if in_a_wait(thread))
    threads = [thread for thread in threads if not in_a_wait(thread)]
    tools = [tool for tool in merged_tool_spans(tools) if not in_a_sub_agent(tool)]
    input_step, output_step = _outermost(ordered, wrappers, calls or tools)
    root = _root_around(calls[-1] if calls else None, ordered)
    has_own_answer = root.output is not None or bool(root.reply) or stated_output is not None
    crash = None if has_own_answer else _failure(root.span)
    unanswered = crash is not None or (
        not has_own_answer and _ended_in_failure(calls, output_step, ordered)
    )
    output_step = None if unanswered else stated_output or output_step
    ambiguity = None if output_step or unanswered or has_own_answer else ambiguous_answer(threads)
    return CallRoles(
        threads,
        tools,
        wrappers,
        stated_input or input_step,
        output_step,
        unanswered,
        crash,
        ambiguity,
    )


def _root_around(inner: Step | None, ordered: Ordered) -> Step:
    """The root above `inner`. A trace has several roots if its real one was not exported."""
    root = ordered[0][0]
    for step, depth in ordered:
        root = root if depth else step
        if step is inner:
            break
    return root


def _failure(span: Span) -> str | None:
    """The span's error, taken from its exception event if its status has no message."""
    if span.error != "error":
        return span.error
    causes = (event.attributes.get("exception.message") for event in reversed(span.events))
    return str(next(filter(None, causes), span.error))


def _ended_in_failure(calls: list[Step], output_step: Step | None, ordered: Ordered) -> bool:
    """Whether the last model call failed, or only prepared for a step that failed."""
    if not calls:
        return False
    last = calls[-1]
    if last.span.error is not None and not last.reply:
        return output_step is None
    return any(
        step.span.error and step.start >= last.end for step, _ in ordered
    ) and is_preprocessing(last)


def _visible(ordered: Ordered) -> tuple[list[Step], list[Step], list[Step]]:
    """The model calls, tools and wrappers, without whatever is inside a self-contained step."""
    calls: list[Step] = []
    tools: list[Step] = []
    wrappers: list[Step] = []
    hidden_below = call_depth = None
    for step, depth in ordered:
        if hidden_below is not None and depth > hidden_below:
            continue
        hidden_below = None
        if call_depth is not None and depth <= call_depth:
            call_depth = None
        if step.kind in _SELF_CONTAINED and (depth or step.span.parent_id):
            hidden_below = depth
            if step.kind == "tool" and not step.span.name.startswith("handoff to "):
                tools.append(step)
        elif step.kind == "llm" and (without_system(step.prompt) or step.reply):
            # A framework's span around the client's own is the same call twice.
            if call_depth is not None and (step.reply or not calls[-1].reply):
                calls.pop()
            calls.append(step)
            call_depth = depth
        elif step.input is not None or step.output is not None or step.prompt or step.reply:
            wrappers.append(step)
    calls.sort(key=lambda step: step.start)
    tools.sort(key=lambda step: step.start)
    return calls, tools, wrappers


def _within(periods: Iterable[tuple[int, int]]) -> Callable[[CallThread | Step], bool]:
    ordered = sorted(periods)
    starts = [start for start, _ in ordered]
    latest_ends = list(accumulate((end for _, end in ordered), max))

    def holds(part: CallThread | Step) -> bool:
        before = bisect_right(starts, part.start)
        return before > 0 and part.start < part.end <= latest_ends[before - 1]

    return holds


def _outermost(
    ordered: Ordered, wrappers: list[Step], inner: list[Step]
) -> tuple[Step | None, Step | None]:
    """The widest span with an input around the first call, and with an output around the last."""
    with_input = [
        step for step in wrappers if step.input is not None or without_system(step.prompt)
    ]
    with_output = [step for step in wrappers if step.output is not None or step.reply]
    if inner:
        around_first, around_last = _ancestors(inner[0], ordered), _ancestors(inner[-1], ordered)
        with_input = [step for step in with_input if id(step) in around_first]
        with_output = [step for step in with_output if id(step) in around_last]
    else:
        with_output.sort(key=lambda step: -step.end)
    return next(iter(with_input), None), next(iter(with_output), None)


def _ancestors(inner: Step, ordered: Ordered) -> set[int]:
    path: list[Step] = []
    for step, depth in ordered:
        del path[depth:]
        if step is inner:
            break
        path.append(step)
    return set(map(id, path))


def _trace_level_steps(ordered: Ordered) -> tuple[Step | None, Step | None]:
    """The trace's own input and output, which Langfuse records apart from any span's."""
    input_step = output_step = None
    for step, _ in ordered:
        attributes = step.span.attributes
        if (asked := attributes.get("langfuse.trace.input")) is not None:
            input_step = trace_level_step(step.span, asked=asked)
        if (told := attributes.get("langfuse.trace.output")) is not None:
            output_step = trace_level_step(step.span, told=told)
    return input_step, output_step
