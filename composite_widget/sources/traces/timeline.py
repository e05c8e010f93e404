"""Threads and tool spans as one run of turns."""

from collections import defaultdict, deque

from msgspec.structs import replace

from composite_widget.sources.traces.steps import Step
from composite_widget.sources.traces.threads import Thread, Timed
from composite_widget.values.conversations import ToolCall, Turn
from composite_widget.values.conversations.turns import answered_calls


def timeline(threads: list[Thread], heard: set[Thread], tools: list[Step]) -> list[Turn]:
    """All that the `heard` threads said, and every use of a tool, in the order it happened."""
    timed: list[Timed] = []
    for thread in threads:
        for time, turn in thread.turns:
            if thread in heard or turn.role == "tool":
                timed.append((time, turn))
            elif turn.tool_calls:
                timed.append((time, replace(turn, text="")))
    if tools:
        timed += _add_tool_spans(timed, threads, tools)
    # The first prompt was said before anything else, though a model only saw it later.
    opening = next((thread for thread in threads if thread in heard), None)
    first_call = opening.calls[0] if opening else None
    history = set(map(id, first_call.prompt)) if first_call else set()
    timed.sort(key=lambda entry: -1 if id(entry[1]) in history else entry[0])
    return [turn for _, turn in timed]


def _add_tool_spans(timed: list[Timed], threads: list[Thread], tools: list[Step]) -> list[Timed]:
    """Mark the results of tools that failed, and return what the messages lack: the results of
    the last calls, and tools that the application ran by itself."""
    results = {(at, n): result for result, at, n in answered_calls([turn for _, turn in timed])}
    made_here = {
        id(call)
        for thread in threads
        for step in thread.calls
        for turn in step.reply
        for call in turn.tool_calls
    }
    by_id: dict[str | None, tuple[int, int]] = {}
    by_name: dict[str | None, deque[tuple[int, int]]] = defaultdict(deque)
    for at, (_, turn) in enumerate(timed):
        for number, call in enumerate(turn.tool_calls):
            by_id[call.id or ""] = at, number
            if id(call) in made_here:
                by_name[call.name].append((at, number))
    in_messages = [call for _, turn in timed for call in turn.tool_calls]
    names = {call.name for call in in_messages}
    spelled: set[tuple[str, str]] = set()
    lacking: list[Timed] = []
    for tool in tools:
        asked, result = tool.tool_turns()
        waiting = by_name[result.tool_name]
        place = by_id.get(result.call_id) or (waiting.popleft() if waiting else None)
        if place is None:
            (call,) = asked.tool_calls
            spelled = spelled or {(each.name, _sorted_arguments(each)) for each in in_messages}
            is_other_call = (
                isinstance(call.arguments, dict)
                and call.arguments
                and ((call.name, _sorted_arguments(call)) not in spelled)
            )
            if call.name not in names or is_other_call:
                lacking += [(tool.start, asked), (tool.start, result)]
        elif (position := results.get(place)) is None:
            time, turn = timed[place[0]]
            lacking.append((time, replace(result, call_id=turn.tool_calls[place[1]].id)))
        elif result.is_error:
            timed[position] = timed[position][0], replace(timed[position][1], is_error=True)
    return lacking


def _sorted_arguments(call: ToolCall) -> str:
    arguments = call.arguments
    return str(sorted(map(str, arguments.items())) if isinstance(arguments, dict) else arguments)
