"""Put a run's scores on screen as they arrive, without slowing the run."""

import time
from collections.abc import Callable

from composite_widget.analysis.summary import Summary
from composite_widget.engine.run import Run
from composite_widget.widget.results.history import PastRun, Scope
from composite_widget.widget.results.scores import ScoresArea

_PROGRESS_SECONDS = 0.25
_REFILL_SECONDS = 1.0


class Feed:
    """A run that ends before it scores anything leaves the last result on screen."""

    def __init__(self, scores: ScoresArea, run: Run, scope: Scope, question: str) -> None:
        self._scores, self._run, self._scope, self._question = scores, run, scope, question
        self._past: PastRun | None = None
        self._done_at_start = self._done_shown = run.progress()[0]
        self._next_progress = 0.0
        # A quick run appears once, whole.
        self._next_refill = time.monotonic() + _REFILL_SECONDS / 2

    def tick(self, show_progress: Callable[[], None]) -> None:
        now, done = time.monotonic(), self._run.progress()[0]
        if now >= self._next_refill and done > self._done_shown:
            self._refill()
            self._done_shown, self._next_refill = done, time.monotonic() + _REFILL_SECONDS
        if now >= self._next_progress:
            self._next_progress = now + _PROGRESS_SECONDS
            show_progress()

    def finish(self) -> None:
        control = self._run.control
        has_scored = self._run.progress()[0] > self._done_at_start
        if not control.stopped or has_scored:
            self._refill()

    def _refill(self) -> None:
        scores, record = self._scores, self._run.snapshot()
        if scores.shown is None:
            Summary(record)  # It imports SciPy, which must not keep the form waiting for the lock.
        with scores.session.lock:
            if self._past is None:
                self._past = PastRun(self._scope, record)
                scores.begin(self._past, self._question)
            else:
                scores.update(self._past, record)
            scores.publish()
