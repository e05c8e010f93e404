"""A nested composite's cells, worked out from those of its children."""

from collections.abc import Mapping

import numpy as np

from composite_widget.engine.task import Task
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.results.record import ChildRecord, nested_outcome
from composite_widget.scoring.arrays import Flags, Objects, Positions
from composite_widget.scoring.cells import Cells, Status
from composite_widget.scoring.combine import Outcome, child_outcome

# When children lack scores for different causes, the last of these speaks for the composite.
_PRECEDENCE = (
    Status.NOT_APPLICABLE,
    Status.SKIPPED,
    Status.DECLINED,
    Status.ERROR,
    Status.CALL_FAILED,
    Status.PENDING,
)


def current_outcome(task: Task, rows: Positions) -> Outcome:
    """A running task's bounds and verdicts on some rows."""
    if not task.parts:
        return child_outcome(task.cells.scores[rows], task.child.pass_mark)
    return nested_outcome(task.child, [current_outcome(part, rows) for part in task.parts])


def nested_cells(child: Child, members: Mapping[str, ChildRecord]) -> Cells:
    assert isinstance(child.eval, Composite)
    outcomes = [members[inner.name].outcome(inner) for inner in child.eval.children]
    scores = nested_outcome(child, outcomes).score
    cells, unscored = Cells.pending(len(scores)), np.isnan(scores)
    scored = np.flatnonzero(~unscored)
    cells.set_scores(scored, scores[scored], _failures(members, outcomes)[scored])
    for status in _PRECEDENCE:
        for name, member in members.items():
            rows = np.flatnonzero(unscored & (member.cells.status == status.value))
            cells.set_error(rows, f"{name}: " + member.cells.take(rows).causes(), status)
    return cells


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
