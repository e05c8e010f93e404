"""What one builder may spend in all, over its runs, tests and simulations."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import pandas as pd

from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.evals.composite import Composite
from composite_widget.runtime.control import Control

LOOK_SECONDS = 0.1


@dataclass
class Spending:
    dollars: float = 0.0
    app_calls: int = 0  # A visitor's, of the author's function.
    turn: threading.Lock = field(default_factory=threading.Lock)
    control: Control | None = None  # Of the run whose turn it is.


class Allowance:
    """A limit in dollars. Under one, jobs take turns, so that no two spend the same money."""

    def __init__(self, limit: float, spending: Spending) -> None:
        self.limit = limit
        self.spending = spending

    def charge(self, dollars: float) -> None:
        self.spending.dollars += dollars

    @property
    def left(self) -> float | None:
        """The dollars left, or None when there is no limit."""
        return None if math.isinf(self.limit) else max(0.0, self.limit - self.spending.dollars)

    @contextmanager
    def turn(self) -> Iterator[float | None]:
        """Waits for the job before, and gives what is left. `charge` before leaving."""
        if self.left is None:
            yield None
            return
        spending = self.spending
        while not spending.turn.acquire(timeout=LOOK_SECONDS):
            if (control := spending.control) and control.awaits_batches and not control.stopped:
                raise ValueError(
                    "A run is waiting for a batch job, and holds what this builder may still "
                    "spend. Wait for it, or cancel it."
                )
        try:
            yield self.left
        finally:
            spending.control = None
            spending.turn.release()

    @contextmanager
    def run(self, composite: Composite, frame: pd.DataFrame, options: RunOptions) -> Iterator[Run]:
        """A run that stops at what is left. It may wait, so enter it on a thread, with no lock."""
        with self.turn() as left:
            if left is None:
                yield Run(composite, frame, options)
                return
            limit = left if options.max_cost is None else min(left, options.max_cost)
            run = Run(composite, frame, replace(options, max_cost=limit, strict_cost=True))
            self.spending.control = run.control
            try:
                yield run
            finally:
                usage = run.control.usage
                self.charge(usage.cost or 0.0)
                if usage.abandoned or usage.left_in_batches or run.waiting_for:
                    # Their cost is never reported, so count all that was still to be asked.
                    self.charge(min(limit, run.estimate().cost or 0.0))
