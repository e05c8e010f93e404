"""For `verdict_only`: which judges can still change a row's verdict."""

from collections.abc import Iterator, Sequence

import numpy as np

from composite_widget.engine.nested import current_outcome
from composite_widget.engine.task import Task
from composite_widget.evals.applicability import judge_may_not_apply
from composite_widget.evals.composite import Composite
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.scoring.combine import TOLERANCE, combine


class Skipping:
    def __init__(self, tasks: Sequence[Task], composite: Composite) -> None:
        assert composite.rule
        self._tasks, self._rule = tasks, composite.rule
        self._enclosing: dict[Task, tuple[Task, ...]] = {}
        self.influence: dict[Task, float] = {}
        for leaf, enclosing, influence in _leaves(tasks, composite, (), 1.0):
            self._enclosing[leaf], self.influence[leaf] = enclosing, influence
        # These cost no call, so a row's judges wait for them.
        self.checks = [leaf for leaf in self.influence if leaf.child.eval.kind != "judge"]
        self._may_lapse = [leaf for leaf in self.influence if judge_may_not_apply(leaf.child)]

    def needless(self, leaf: Task, rows: Positions) -> Flags:
        """Where the verdict is the same whatever `leaf` would score."""
        if not self.influence[leaf]:
            return np.ones(len(rows), dtype=bool)
        outcomes = [current_outcome(task, rows) for task in self._tasks]
        whole = combine(outcomes, self._rule)
        settled = ~whole.undecided
        for nested in self._enclosing[leaf]:
            outcome = current_outcome(nested, rows)
            settled |= ~((outcome.high - outcome.low > TOLERANCE) | outcome.undecided)
        if leaf in self._may_lapse:
            # Bounds cover a child's leaving the function, but not its leaving a row with no
            # weight, or its no longer counting as a pass at a threshold of 0.
            without = combine(
                [current_outcome(t, rows, self._may_lapse) for t in self._tasks], self._rule
            )
            settled &= (without.passed == whole.passed) & (without.failed == whole.failed)
        return settled


def _leaves(
    tasks: Sequence[Task], composite: Composite, enclosing: tuple[Task, ...], share: float
) -> Iterator[tuple[Task, tuple[Task, ...], float]]:
    """Each leaf, the composites around it, and a measure of how much of the verdict it holds."""
    weighted = composite.aggregation == "weighted_avg"
    weights = [task.child.weight if weighted else 1.0 for task in tasks]
    total = sum(weights)
    for task, weight in zip(tasks, weights, strict=True):
        influence = share * (weight / total + task.child.required)
        if isinstance(task.child.eval, Composite):
            yield from _leaves(task.parts, task.child.eval, (*enclosing, task), influence)
        else:
            yield task, enclosing, influence
