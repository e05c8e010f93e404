"""A nested composite's cells, worked out from those of its children."""

from collections.abc import Collection, Mapping

import numpy as np

from composite_widget.engine.task import Task
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.results.record import ChildRecord, nested_outcome
from composite_widget.scoring.arrays import Flags, Objects, Positions
from composite_widget.scoring.cells import Cells, Status
from composite_widget.scoring.combine import Outcome

# When children lack scores for different causes, the last of these speaks for the composite.
_PRECEDENCE = (
    Status.SKIPPED,
    Status.DECLINED,
    Status.ERROR,
    Status.CALL_FAILED,
    Status.PENDING,
)


def current_outcome(task: Task, rows: Positions, lapsing: Collection[Task] = ()) -> Outcome:
    """A running task's bounds and verdicts on some rows.

    The pending cells of the tasks in `lapsing` are taken not to apply.
    """
    if task in lapsing:
        cells = task.cells.take(rows)
        cells.set_not_applicable(cells.pending_rows())
        return cells.outcome(task.child.pass_mark)
    if not task.parts:
        return task.cells.outcome(task.child.pass_mark, rows)
    return nested_outcome(task.child, [current_outcome(part, rows, lapsing) for part in task.parts])


def nested_cells(child: Child, members: Mapping[str, ChildRecord]) -> Cells:
    assert isinstance(child.eval, Composite)
    outcomes = [members[inner.name].outcome(inner) for inner in child.eval.children]
    whole = nested_outcome(child, outcomes)
    scores = whole.score
    cells, unscored = Cells.pending(len(scores)), np.isnan(scores) & whole.applies
    scored = np.flatnonzero(~np.isnan(scores))
    cells.set_scores(scored, scores[scored], _failures(members, outcomes)[scored])
    if whole.not_applicable is not None:
        rows = np.flatnonzero(whole.not_applicable)
        cells.set_not_applicable(rows, _why_none_applies(members, rows))
    for status in _PRECEDENCE:
        for name, member in members.items():
            rows = np.flatnonzero(unscored & (member.cells.status == status.value))
            cells.set_error(rows, f"{name}: " + member.cells.take(rows).causes(), status)
    return cells


def _why_none_applies(members: Mapping[str, ChildRecord], rows: Positions) -> Objects:
    """The reason that all the members give, as under the composite's own condition, if they do."""
    first, *others = (member.cells.reasons[rows] for member in members.values())
    is_shared = np.ones(len(rows), dtype=bool)
    for reasons in others:
        is_shared &= reasons == first
    for member in members.values():
        is_shared &= member.cells.status[rows] == Status.NOT_APPLICABLE.value
    first[~is_shared] = "No child that counts applies to this row."
    return first


def _failures(members: Mapping[str, ChildRecord], outcomes: list[Outcome]) -> Objects:
    reasons = np.full(len(outcomes[0].low), None, dtype=object)
    for (name, member), outcome in zip(members.items(), outcomes, strict=True):
        failed, own = outcome.failed, member.cells.reasons
        lines = np.full(len(own), f"{name} failed", dtype=object)
        explained = failed & _has_text(own)
        lines[explained] += ": " + own[explained]
        earlier = failed & _has_text(reasons)
        lines[earlier] = reasons[earlier] + "\n" + lines[earlier]
        reasons[failed] = lines[failed]
    return reasons


def _has_text(texts: Objects) -> Flags:
    return texts.astype(bool)
