"""Pairing the tool calls that were made with those that were expected."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from composite_widget.catalog.checks.json_values import comparable, differences
from composite_widget.catalog.checks.results import listed
from composite_widget.values.conversations import ToolCall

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
    for number, (call, wanted) in enumerate(zip(made, expected, strict=True), 1):
        if call.name != wanted.name:
            return f"{WRONG_ORDER}: call {number} is {call.name}, expected {wanted.name}"
        if wanted.arguments is not None and _identity(call) != _identity(wanted):
            return f"{WRONG_ORDER}: call {number} is {_wrong_fields(call, wanted)}"
    return None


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
