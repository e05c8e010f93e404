"""Whether enough rows passed. An undecided row never counts as passed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from composite_widget.evals import validation
from composite_widget.evals.composite import Composite
from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.cells import Status
from composite_widget.scoring.combine import TOLERANCE, Outcome

# Cells that the model, not the row, left unknown: a failed call, or one never made.
_UNANSWERED = (Status.CALL_FAILED.value, Status.PENDING.value)
_GIVEN_UP = (Status.ERROR.value, Status.DECLINED.value)


@dataclass(frozen=True)
class Gate:
    child: str | None  # None for the composite's own verdict.
    minimum: float

    def outcome(self, record: Record) -> Outcome:
        outcome = record.outcome if self.child is None else record.child_outcomes[self.child]
        assert outcome
        return outcome

    def holds(self, record: Record) -> bool:
        outcome = self.outcome(record)
        if outcome.undecided.all():  # Even a minimum of 0 needs some verdict.
            return False
        return bool(outcome.passed.mean() >= self.minimum - TOLERANCE)


@dataclass(frozen=True)
class GateVerdict:
    gates: list[Gate]
    missed: list[Gate]
    holds: bool
    # It does not hold, but would if the unanswered cells had all scored their best.
    hangs_on_calls: bool


def gates_for(
    composite: Composite,
    overall: float | Mapping[str, float] | None,
    per_child: float | Mapping[str, float] | None = None,
) -> list[Gate]:
    """Side by side there is no overall verdict, so an overall minimum applies to each child."""
    minimums: dict[str | None, object] = {}
    for given, is_overall in ((overall, True), (per_child, False)):
        if isinstance(given, Mapping):
            minimums |= given.items()
        elif given is not None:
            whole = is_overall and composite.aggregation
            minimums |= {None: given} if whole else dict.fromkeys(composite.names, given)
    for name in minimums:
        if name is not None and name not in composite.names:
            raise validation.FieldError(
                f"There is no child {name!r}. The children are {', '.join(composite.names)}."
            )
    return [
        Gate(name, validation.number_between(minimum, 0, 1, "minimum pass rate"))
        for name, minimum in minimums.items()
    ]


def check_gates(record: Record, gates: list[Gate]) -> GateVerdict:
    missed = [gate for gate in gates if not gate.holds(record)]
    hopeful = with_calls_at_best(record) if missed else record
    hangs_on_calls = bool(missed) and all(gate.holds(hopeful) for gate in missed)
    return GateVerdict(gates, missed, bool(len(record)) and not missed, hangs_on_calls)


def unanswered_cells(record: Record) -> int:
    leaves = (leaf for child in record.children.values() for leaf in child.leaves())
    return sum(int(np.isin(leaf.cells.status, _UNANSWERED).sum()) for leaf in leaves)


def broken_children(record: Record) -> list[str]:
    """The children with a check or a judge that was tried on some rows, and scored none."""
    asked = slice(None) if record.crashed is None else ~record.crashed

    def is_broken(leaf: ChildRecord) -> bool:
        status = leaf.cells.status[asked]
        return bool(np.isin(status, _GIVEN_UP).any() and not (status == Status.SCORED.value).any())

    return [name for name, child in record.children.items() if any(map(is_broken, child.leaves()))]


def with_calls_at_best(record: Record) -> Record:
    return replace(record, children=_at_best(record.children))


def _at_best(children: Mapping[str, ChildRecord]) -> dict[str, ChildRecord]:
    hopeful = {}
    for name, child in children.items():
        scores = np.where(np.isin(child.cells.status, _UNANSWERED), 1.0, child.cells.scores)
        cells = replace(child.cells, scores=scores)
        hopeful[name] = replace(child, cells=cells, members=_at_best(child.members))
    return hopeful
