"""Model calls joined into threads, without the history that each call resends."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from composite_widget.sources.traces.steps import Step
from composite_widget.values.conversations import Turn

Timed = tuple[int, Turn]

_LOOK_BACK = 50


@dataclass(slots=True, eq=False)
class Thread:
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


def threads_of(calls: Sequence[Step]) -> list[Thread]:
    threads: list[Thread] = []
    by_reply: dict[Hashable, Thread] = {}
    by_prompt: dict[Hashable, Thread] = {}
    for call in calls:
        sent = spoken(call.prompt)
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


def spoken(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.role != "system"]


def _continued(
    sent: list[Turn], marks: tuple[Hashable, ...], by_reply: dict[Hashable, Thread]
) -> tuple[Thread, int] | None:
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
    """Parallel calls may be sent back one at a time, each with its result. Gather the results."""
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
    call: Step, sent: list[Turn], marks: tuple[Hashable, ...], by_prompt: dict[Hashable, Thread]
) -> tuple[Thread, int]:
    """A retry, or a prompt that goes on from an earlier one but rewords its reply."""
    answered = [at for at in range(1, len(sent)) if sent[at - 1].role != "assistant"]
    for length in [len(sent), *reversed(answered[-_LOOK_BACK:])]:
        thread = by_prompt.get(marks[:length]) if length else None
        if thread is None:
            continue
        last = thread.calls[-1]
        is_other_job = length == len(sent) and last.system_prompt != call.system_prompt
        if len(spoken(last.prompt)) == length and not is_other_job:
            if length == len(sent) or sent[length].role == "assistant":
                del thread.turns[len(thread.turns) - len(last.reply) :]
            return thread, length
    return Thread(), 0


def joined(earlier: list[Turn], later: list[Turn]) -> list[Turn]:
    """The turns of a session's next trace that are not its history over again."""
    asked = max((at for at, turn in enumerate(later) if turn.role == "user"), default=0)
    history = [fingerprint(turn) for turn in later[:asked]]
    if not earlier or not history:
        return later
    if (last := fingerprint(earlier[-1])) in history:
        return later[len(history) - history[::-1].index(last) :]
    recent = {fingerprint(turn) for turn in earlier[-len(history) - _LOOK_BACK :]}
    return later[asked:] if recent.intersection(history) else later
