"""Spans gathered into traces, and finished traces waiting their turn, in bounded memory."""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from opentelemetry.sdk.trace import ReadableSpan

MAX_OPEN_TRACES = 10_000
MAX_SPANS_IN_A_TRACE = 10_000
MAX_HELD_SPANS = 200_000
# How long a span may outlive its trace's root, as a streamed reply does.
STRAGGLER_SECONDS = 30.0
_GUARD_SECONDS = 1.0  # How long the exit guard may outlast the work.


@dataclass(slots=True)
class Counts:
    """Each trace is counted once, when its fate is known."""

    scored: int = 0
    # Left out by `sample_rate`.
    sampled_out: int = 0
    # With no input, output or conversation, such as a health check.
    skipped: int = 0
    # Lost to a full queue, a size limit or shutdown.
    dropped: int = 0
    # Its spans could not be read, or the run raised. The cause is logged.
    failed: int = 0


@dataclass(slots=True)
class _OpenTrace:
    spans: list[ReadableSpan] = field(default_factory=list)
    running: int = 0


class _ExitGuard(threading.Thread):
    """Not a daemon, so Python waits for it before it runs `atexit` hooks.

    The SDK shuts down in such a hook, but by then a run cannot start threads, and the exporter of
    its scores may have closed.
    """

    def __init__(self, target: Callable[[], None]) -> None:
        super().__init__(target=target, name="composite-widget-exit-guard", daemon=False)


def _application_thread() -> threading.Thread | None:
    """A thread that keeps the program running. None once the program is exiting."""
    running = (each for each in threading.enumerate() if each.is_alive() and not each.daemon)
    return next((each for each in running if not isinstance(each, _ExitGuard)), None)


class Backlog:
    """The application's threads hold the lock only for a few dict and list operations."""

    def __init__(self, max_waiting: int, shutdown_timeout: float) -> None:
        self.counts = Counts()
        self.changed = threading.Condition()
        self.closed = False
        self._max_waiting, self._shutdown_timeout = max_waiting, shutdown_timeout
        self._is_guarded = False
        self._open: OrderedDict[int, _OpenTrace] = OrderedDict()
        self._root_ended_at: OrderedDict[int, float] = OrderedDict()
        self._waiting: deque[list[ReadableSpan]] = deque()
        self._held_spans = self._queued = self._settled = 0

    def span_started(self, trace_id: int, is_root: bool) -> None:
        with self.changed:
            if self.closed:
                self.counts.dropped += is_root
                return
            if trace_id not in self._open:
                if not is_root:
                    return  # Its trace was scored or dropped before it began.
                if len(self._open) >= MAX_OPEN_TRACES:
                    self._drop(next(iter(self._open)))
                self._open[trace_id] = _OpenTrace()
            self._open[trace_id].running += 1

    def span_ended(self, trace_id: int, span: ReadableSpan, is_root: bool) -> None:
        with self.changed:
            trace = self._open.get(trace_id)
            if trace is None:
                return
            if len(trace.spans) >= MAX_SPANS_IN_A_TRACE or self._held_spans >= MAX_HELD_SPANS:
                self._drop(trace_id)
                return
            trace.spans.append(span)
            self._held_spans += 1
            trace.running -= 1
            if trace.running <= 0:
                self._finish(trace_id)
            elif is_root:
                self._root_ended_at.setdefault(trace_id, time.monotonic())
            if not self._is_guarded and self._has_unscored_traces():
                with suppress(RuntimeError):  # Too late in Python's exit to start a thread.
                    _ExitGuard(self._delay_exit).start()
                    self._is_guarded = True

    def take(self, most: int) -> list[list[ReadableSpan]] | None:
        """Wait for finished traces. None once the backlog is closed and empty."""
        with self.changed:
            while True:
                self._give_up_on_stragglers(time.monotonic() - STRAGGLER_SECONDS)
                if self._waiting:
                    traces = [self._waiting.popleft() for _ in range(min(most, len(self._waiting)))]
                    self._held_spans -= sum(map(len, traces))
                    return traces
                if self.closed:
                    return None
                self.changed.wait(1.0)

    def settle(self, *, scored: int = 0, skipped: int = 0, failed: int = 0) -> None:
        with self.changed:
            if self._settled < self._queued:  # else they were counted as dropped at shutdown
                self.counts.scored += scored
                self.counts.skipped += skipped
                self.counts.failed += failed
                self._settled += scored + skipped + failed
            self.changed.notify_all()

    def flush(self, seconds: float) -> bool:
        """Wait until every trace whose root has ended is settled."""
        with self.changed:
            self._give_up_on_stragglers(time.monotonic())
            target = self._queued
            return self.changed.wait_for(lambda: self._settled >= target, seconds)

    def shutdown(self) -> None:
        """Flush, for up to the shutdown timeout, and drop the rest."""
        self.flush(self._shutdown_timeout)
        self._close()

    def _has_unscored_traces(self) -> bool:
        return self._settled < self._queued or bool(self._root_ended_at)

    def _delay_exit(self) -> None:
        """Runs while there are traces to score, and limits how long an exit waits for them."""
        while True:
            if thread := _application_thread():
                thread.join(_GUARD_SECONDS)
            elif not self.flush(self._shutdown_timeout):
                self._close()
            with self.changed:
                self._is_guarded = self._has_unscored_traces()
                if not self._is_guarded:
                    return

    def _close(self) -> None:
        with self.changed:
            self.closed = True
            self.counts.dropped += len(self._open) + self._queued - self._settled
            self._settled = self._queued
            self._open.clear()
            self._root_ended_at.clear()
            self._waiting.clear()
            self.changed.notify_all()

    def _give_up_on_stragglers(self, ended_before: float) -> None:
        while self._root_ended_at:
            trace_id, ended_at = next(iter(self._root_ended_at.items()))
            if ended_at > ended_before:
                return
            self._finish(trace_id)

    def _finish(self, trace_id: int) -> None:
        if len(self._waiting) >= self._max_waiting:
            self._drop(trace_id)
            return
        self._root_ended_at.pop(trace_id, None)
        self._waiting.append(self._open.pop(trace_id).spans)
        self._queued += 1
        self.changed.notify_all()

    def _drop(self, trace_id: int) -> None:
        self._root_ended_at.pop(trace_id, None)
        self._held_spans -= len(self._open.pop(trace_id).spans)
        self.counts.dropped += 1
