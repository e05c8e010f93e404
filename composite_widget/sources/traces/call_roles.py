"""Which of a trace's spans took part in the conversation, and in what role."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from composite_widget.sources.traces.payloads import as_recorded
from composite_widget.sources.traces.side_calls import (
    doubt_about_answer,
    prepares,
    without_afterthoughts,
)
from composite_widget.sources.traces.span import Span
from composite_widget.sources.traces.steps import Step, stated_step
from composite_widget.sources.traces.threads import Thread, spoken, threads_of
from composite_widget.sources.traces.tool_spans import one_step_a_call

Ordered = Sequence[tuple[Step, int]]

# What happens inside one of these is its own business, such as a sub-agent behind a tool.
_SELF_CONTAINED = ("tool", "guardrail", "retriever", "embedding")


@dataclass(slots=True)
class Cast:
    """`opener` holds the trace's own input and `closer` its output, if any span does.

    `unanswered` is true if the trace broke off, and `crash` is the error if its root failed.
    `doubt` says why its answer cannot be told, if it cannot.
    """

    threads: list[Thread]
    tools: list[Step]
    wrappers: list[Step]
    opener: Step | None
    closer: Step | None
    unanswered: bool
    crash: str | None
    doubt: str | None


def cast_of(ordered: Ordered) -> Cast:
    calls, tools, wrappers = _visible(ordered)
    stated_input, stated_output = _stated(ordered)
    if len(calls) > 1:
        widest = stated_output or _outermost(ordered, wrappers, calls[:1])[1]
        calls = without_afterthoughts(calls, as_recorded(widest.output or "") if widest else "")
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
    tools = [tool for tool in one_step_a_call(tools) if not in_a_sub_agent(tool)]
    opener, closer = _outermost(ordered, wrappers, calls or tools)
    root = _root_around(calls[-1] if calls else None, ordered)
    has_own_answer = root.output is not None or bool(root.reply) or stated_output is not None
    crash = None if has_own_answer else _failure(root.span)
    unanswered = crash is not None or (not has_own_answer and _broke_off(calls, closer, ordered))
    closer = None if unanswered else stated_output or closer
    doubt = None if closer or unanswered or has_own_answer else doubt_about_answer(threads)
    return Cast(threads, tools, wrappers, stated_input or opener, closer, unanswered, crash, doubt)


def _root_around(inner: Step | None, ordered: Ordered) -> Step:
    """A trace has several roots if its real one was not exported."""
    root = ordered[0][0]
    for step, depth in ordered:
        root = root if depth else step
        if step is inner:
            break
    return root


def _failure(span: Span) -> str | None:
    """A status may be bare, with the cause in an exception event."""
    if span.error != "error":
        return span.error
    causes = (event.attributes.get("exception.message") for event in reversed(span.events))
    return str(next(filter(None, causes), span.error))


def _broke_off(calls: list[Step], closer: Step | None, ordered: Ordered) -> bool:
    """Whether the last model call failed, or only prepared for a step that failed."""
    if not calls:
        return False
    last = calls[-1]
    if last.span.error is not None and not last.reply:
        return closer is None
    return any(step.span.error and step.start >= last.end for step, _ in ordered) and prepares(last)


def _visible(ordered: Ordered) -> tuple[list[Step], list[Step], list[Step]]:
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
        elif step.kind == "llm" and (spoken(step.prompt) or step.reply):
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


def _within(periods: Iterable[tuple[int, int]]) -> Callable[[Thread | Step], bool]:
    ordered = sorted(periods)
    starts = [start for start, _ in ordered]
    latest_ends = list(accumulate((end for _, end in ordered), max))

    def holds(part: Thread | Step) -> bool:
        before = bisect_right(starts, part.start)
        return before > 0 and part.start < part.end <= latest_ends[before - 1]

    return holds


def _outermost(
    ordered: Ordered, wrappers: list[Step], inner: list[Step]
) -> tuple[Step | None, Step | None]:
    """The widest span with an input around the first call, and with an output around the last."""
    openers = [step for step in wrappers if step.input is not None or spoken(step.prompt)]
    closers = [step for step in wrappers if step.output is not None or step.reply]
    if inner:
        around_first, around_last = _ancestors(inner[0], ordered), _ancestors(inner[-1], ordered)
        openers = [step for step in openers if id(step) in around_first]
        closers = [step for step in closers if id(step) in around_last]
    else:
        closers.sort(key=lambda step: -step.end)
    return next(iter(openers), None), next(iter(closers), None)


def _ancestors(inner: Step, ordered: Ordered) -> set[int]:
    path: list[Step] = []
    for step, depth in ordered:
        del path[depth:]
        if step is inner:
            break
        path.append(step)
    return set(map(id, path))


def _stated(ordered: Ordered) -> tuple[Step | None, Step | None]:
    """Langfuse records a trace's input and output apart from any span's."""
    opener = closer = None
    for step, _ in ordered:
        attributes = step.span.attributes
        if (asked := attributes.get("langfuse.trace.input")) is not None:
            opener = stated_step(step.span, asked=asked)
        if (told := attributes.get("langfuse.trace.output")) is not None:
            closer = stated_step(step.span, told=told)
    return opener, closer
