"""Model calls joined into threads without the history that each resends, then into a timeline."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from composite_widget.sources.traces.steps import Step
from composite_widget.values.conversations import ToolCall, Turn
from composite_widget.values.conversations.turns import answered_calls

Timed = tuple[int, Turn]

_LOOK_BACK = 50


@dataclass(slots=True, eq=False)
class CallThread:
    """Calls that continue one another, and each new turn with the time it was first seen."""

    calls: list[Step] = field(default_factory=list)
    turns: list[Timed] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.calls[0].start

    @property
    def end(self) -> int:
        return self.calls[-1].end


def fingerprint(turn: Turn) -> Hashable:
    """What stays the same when a turn is sent back. Its text may be dropped beside a tool call."""
    if turn.tool_calls:
        return turn.tool_calls[-1].name
    return turn.role, turn.text.strip()


def threads_of(calls: Sequence[Step]) -> list[CallThread]:
    threads: list[CallThread] = []
    by_reply: dict[Hashable, CallThread] = {}
    by_prompt: dict[Hashable, CallThread] = {}
    for call in calls:
        sent = without_system(call.prompt)
        marks = tuple(map(fingerprint, sent))
        if not sent and threads and any(turn.tool_calls for turn in threads[-1].calls[-1].reply):
            thread, seen = threads[-1], 0  # some tracers record only a run's first prompt
        else:
            continued = _continued(sent, marks, by_reply)
            thread, seen = continued or _repeated(call, sent, marks, by_prompt)
        if not thread.calls:
            threads.append(thread)
        thread.calls.append(call)
        thread.turns += [(call.start, turn) for turn in sent[seen:]]
        thread.turns += [(call.end, turn) for turn in call.reply]
        by_prompt[marks] = thread
        for turn in call.reply[-1:]:
            by_reply[marks[:1], fingerprint(turn)] = by_reply[fingerprint(turn)] = thread
            by_reply |= {("call", made.id): thread for made in turn.tool_calls if made.id}
    return threads


def without_system(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.role != "system"]


def _continued(
    sent: list[Turn], marks: tuple[Hashable, ...], by_reply: dict[Hashable, CallThread]
) -> tuple[CallThread, int] | None:
    """The thread whose last reply is in this prompt, and how much of the prompt it has seen."""
    for position in reversed(range(len(sent))):
        if sent[position].role == "assistant":
            mark = marks[position]
            thread = by_reply.get((marks[:1], mark)) or by_reply.get(mark)
            if thread and thread.turns and fingerprint(thread.turns[-1][1]) == mark:
                return thread, _start_of_results(sent, position, thread.calls[-1].reply)
    # A provider that keeps the history is sent only the results of the calls.
    if sent and sent[0].role == "tool" and (thread := by_reply.get(("call", sent[0].call_id))):
        return thread, 0
    return None


def _start_of_results(sent: list[Turn], position: int, reply: list[Turn]) -> int:
    """Where the new turns start, once the results of parallel calls are gathered there.

    Such calls may be sent back one at a time, each with its result.
    """
    others = {call.id for turn in reply for call in turn.tool_calls if call.id}
    others -= {call.id for call in sent[position].tool_calls}
    first = (
        next(
            (at for at in range(position) if others & {call.id for call in sent[at].tool_calls}),
            position,
        )
        if others
        else position
    )
    sent[position + 1 : position + 1] = [
        turn for turn in sent[first:position] if turn.role == "tool"
    ]
    return position + 1


def _repeated(
    call: Step, sent: list[Turn], marks: tuple[Hashable, ...], by_prompt: dict[Hashable, CallThread]
) -> tuple[CallThread, int]:
    """The thread that this call retries, or continues with a reworded reply, or else a new one.

    Also gives how much of the prompt that thread has seen.
    """
    answered = [at for at in range(1, len(sent)) if sent[at - 1].role != "assistant"]
    for length in [len(sent), *reversed(answered[-_LOOK_BACK:])]:
        thread = by_prompt.get(marks[:length]) if length else None
        if thread is None:
            continue
        last = thread.calls[-1]
        is_other_job = length == len(sent) and last.system_prompt != call.system_prompt
        if len(without_system(last.prompt)) == length and not is_other_job:
            if length == len(sent) or sent[length].role == "assistant":
                del thread.turns[len(thread.turns) - len(last.reply) :]
            return thread, length
    return CallThread(), 0


def new_turns(earlier: list[Turn], later: list[Turn]) -> list[Turn]:
    """The turns of a session's next trace that are not its history over again."""
    asked = max((at for at, turn in enumerate(later) if turn.role == "user"), default=0)
    history = [fingerprint(turn) for turn in later[:asked]]
    if not earlier or not history:
        return later
    if (last := fingerprint(earlier[-1])) in history:
        return later[len(history) - history[::-1].index(last) :]
    recent = {fingerprint(turn) for turn in earlier[-len(history) - _LOOK_BACK :]}
    return later[asked:] if recent.intersection(history) else later


def timeline(
    threads: list[CallThread], user_facing: set[CallThread], tools: list[Step]
) -> list[Turn]:
    """Every turn of the `user_facing` threads and every tool call, in order of time."""
    timed: list[Timed] = []
    for thread in threads:
        for time, turn in thread.turns:
            if thread in user_facing or turn.role == "tool":
                timed.append((time, turn))
            elif turn.tool_calls:
                timed.append((time, replace(turn, text="")))
    if tools:
        timed += _add_tool_spans(timed, threads, tools)
    # The first prompt was said before anything else, though a model only saw it later.
    opening = next((thread for thread in threads if thread in user_facing), None)
    first_call = opening.calls[0] if opening else None
    history = set(map(id, first_call.prompt)) if first_call else set()
    timed.sort(key=lambda entry: -1 if id(entry[1]) in history else entry[0])
    return [turn for _, turn in timed]


def _add_tool_spans(
    timed: list[Timed], threads: list[CallThread], tools: list[Step]
) -> list[Timed]:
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
