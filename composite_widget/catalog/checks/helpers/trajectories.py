"""Pairing the tool calls that were made with those that were expected."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from composite_widget.catalog.checks.helpers.check_scores import listed
from composite_widget.catalog.checks.helpers.json_values import comparable, differences
from composite_widget.text.errors import FixableError
from composite_widget.text.remedies import Remedy
from composite_widget.values.conversations import ToolCall
from composite_widget.values.conversations.call_formats import unread_keys

MISSING, EXTRA, WRONG_ARGUMENTS, WRONG_ORDER = "missing", "extra", "wrong arguments", "wrong order"
# How many calls of one tool are compared to find the one that a wrong call was meant to be.
_CANDIDATES = 8


@dataclass(frozen=True)
class Mismatch:
    missing: list[ToolCall]
    extra: list[ToolCall]
    wrong: list[tuple[ToolCall, ToolCall]]  # Made, and expected, of the same tool.

    def explained(self, *, missing: bool = True, extra: bool = True) -> tuple[str, str | None]:
        """The reason and the category of the first kind of fault; ("", None) with no fault."""
        faults = {
            MISSING: listed([call.name for call in self.missing if missing]),
            EXTRA: listed([call.name for call in self.extra if extra]),
            WRONG_ARGUMENTS: listed([_wrong_fields(*pair) for pair in self.wrong]),
        }
        found = {kind: calls for kind, calls in faults.items() if calls}
        reason = "; ".join(f"{kind}: {calls}" for kind, calls in found.items())
        return reason, next(iter(found), None)


def mismatch(made: Sequence[ToolCall], expected: Sequence[ToolCall]) -> Mismatch:
    """What is left when equal calls are paired off, in any order. An expected call whose
    arguments are None is met by any call of its tool."""
    compared = {call.name for call in expected if call.arguments is not None}
    _refuse_unread([*expected, *(call for call in made if call.name in compared)])
    unmet: dict[Hashable, deque[int]] = defaultdict(deque)
    for position, call in enumerate(expected):
        unmet[_identity(call)].append(position)

    def meets(identity: Hashable) -> bool:
        return bool(unmet.get(identity)) and unmet[identity].popleft() >= 0

    # Exact pairs go first, so that a bare name never takes a call that another one needs.
    left = [call for call in made if not meets(_identity(call))]
    left = [call for call in left if not meets((call.name, None))]

    by_tool: dict[str, list[ToolCall]] = defaultdict(list)
    for position in sorted(position for positions in unmet.values() for position in positions):
        by_tool[expected[position].name].append(expected[position])
    extra, wrong = [], []
    for call in left:
        if candidates := by_tool.get(call.name):
            wrong.append((call, candidates.pop(_closest(call, candidates))))
        else:
            extra.append(call)
    return Mismatch([call for calls in by_tool.values() for call in calls], extra, wrong)


def order_fault(made: Sequence[ToolCall], expected: Sequence[ToolCall]) -> str | None:
    """The first call that is out of place. Calls of one batch, on either side, have no order."""
    # How many calls of each kind no expected call needs exactly, and a bare name may take.
    spare = Counter(map(_identity, made))
    spare.subtract(map(_identity, expected))
    made_batches, wanted_batches = _batches(made), _batches(expected)
    ours: list[ToolCall] = []
    theirs: list[ToolCall] = []
    done = 0
    while (ours := ours or next(made_batches, [])) and (
        theirs := theirs or next(wanted_batches, [])
    ):
        before = len(ours)
        ours, theirs = _unpaired(ours, theirs, spare)
        done += before - len(ours)
        if ours and theirs:
            call, wanted = ours[0], theirs[0]
            if call.name != wanted.name:
                return f"{WRONG_ORDER}: call {done + 1} is {call.name}, expected {wanted.name}"
            return f"{WRONG_ORDER}: call {done + 1} is {_wrong_fields(call, wanted)}"
    return None


def _batches(calls: Sequence[ToolCall]) -> Iterator[list[ToolCall]]:
    for batch, together in groupby(calls, key=lambda call: call.batch):
        listed_together = list(together)
        yield from ([call] for call in listed_together) if batch is None else [listed_together]


def _unpaired(
    made: list[ToolCall], expected: list[ToolCall], spare: Counter[Hashable]
) -> tuple[list[ToolCall], list[ToolCall]]:
    unmet = Counter(map(_identity, expected))
    left = []
    for call in made:
        if unmet[identity := _identity(call)] > 0:
            unmet[identity] -= 1
        else:
            left.append((call, identity))
    unpaired = []
    for call, identity in sorted(left, key=lambda pair: spare[pair[1]] <= 0):
        if unmet[call.name, None] > 0:
            unmet[call.name, None] -= 1
            spare[identity] -= 1
        else:
            unpaired.append(call)
    examples = {_identity(call): call for call in expected}
    return unpaired, [examples[identity] for identity in unmet.elements()]


def _refuse_unread(calls: Iterable[ToolCall]) -> None:
    for call in calls:
        if call.extra and (keys := unread_keys(call)):
            raise FixableError(
                f"The call to {call.name} has {listed(list(map(repr, keys)))} where its arguments "
                'should be. Give them by name under "arguments", or',
                Remedy.IGNORE_ARGUMENTS() + ".",
            )


def _identity(call: ToolCall) -> Hashable:
    return call.name, comparable(call.arguments)


def _closest(call: ToolCall, candidates: list[ToolCall]) -> int:
    if len(candidates) == 1:
        return 0
    counts = [
        len(list(differences(call.arguments, candidate.arguments)))
        for candidate in candidates[:_CANDIDATES]
    ]
    return counts.index(min(counts))


def _wrong_fields(call: ToolCall, wanted: ToolCall) -> str:
    return f"{call.name} ({listed(list(differences(call.arguments, wanted.arguments)), '; ')})"
