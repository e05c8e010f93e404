"""What an endpoint has done so far: how long to wait for it, and when to give it up."""

import math
import random
from collections import Counter, deque
from dataclasses import dataclass, field

from composite_widget.models.providers.faults import Fault, Kind
from composite_widget.models.providers.throttle import Ticket, clock

FIRST_BACKOFF_SECONDS = 0.25
MAX_BACKOFF_SECONDS = 4.0
MIN_WAIT_SECONDS, MAX_WAIT_SECONDS = 0.1, 120.0
# Limits are mostly by the minute, so one that lasts longer is not going to lift.
PATIENCE_SECONDS = {Kind.RATE_LIMIT: 65.0, Kind.OVERLOADED: 20.0}
MIN_ATTEMPTS_WHEN_BUSY, MAX_ATTEMPTS_WHEN_BUSY = 8, 50
MAX_ATTEMPTS = {Kind.SERVER_ERROR: 6, Kind.DROPPED: 6, Kind.NOT_A_REPLY: 3, Kind.TIMED_OUT: 2}
# How long an endpoint may be out of reach, before its first reply and after it.
UNREACHABLE_AT_FIRST_SECONDS = 1.0
UNREACHABLE_LATER_SECONDS = 8.0
# So many cells that failed with no reply to anyone meanwhile show that no row is at fault.
MAX_FRUITLESS_CELLS = 50

FIRST_REPLY_SECONDS = 300.0
MIN_REPLY_SECONDS = 10.0
TIMES_THE_SLOWEST_REPLY = 30

_ROWS_FAULT = (Kind.TOO_LONG, Kind.FILTERED, Kind.REFUSED)
_EVERY_ROWS_FAULT = (Kind.BAD_KEY, Kind.NO_QUOTA, Kind.REDIRECTED)


@dataclass(slots=True)
class Attempts:
    """One call's history."""

    size: int  # Of its input, in tokens.
    is_repeatable: bool = True
    timeout: float | None = None
    started: float = math.inf
    failures: Counter[Kind] = field(default_factory=Counter)


class Health:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._last_reply = -math.inf
        self._latest: deque[tuple[int, float]] = deque(
            maxlen=64
        )  # Ticket numbers, and reply times.
        self._slowest, self._largest = 0.0, 1
        self._failing_since: dict[Kind, float] = {}
        self._fruitless_cells = 0

    @property
    def has_replied(self) -> bool:
        return bool(self._latest)

    def replied(self, turn: Ticket, attempts: Attempts) -> None:
        self._last_reply = now = clock()
        self._latest.append((turn.number, now))
        self._slowest = max(self._slowest, now - turn.started)
        self._largest = max(self._largest, attempts.size)
        self._failing_since.clear()
        self._fruitless_cells = 0

    def is_overdue(self, turn: Ticket, attempts: Attempts) -> bool:
        """A call's clock starts again whenever one ahead of it is answered: it is in a queue."""
        since = clock() - self._seconds_allowed(attempts)
        return turn.started < since and not any(
            number < turn.number and at > since for number, at in self._latest
        )

    def _seconds_allowed(self, attempts: Attempts) -> float:
        if attempts.timeout or self._timeout or not self.has_replied:
            return attempts.timeout or self._timeout or FIRST_REPLY_SECONDS
        slowest = self._slowest * max(attempts.size / self._largest, 1)
        usual = max(TIMES_THE_SLOWEST_REPLY * slowest, MIN_REPLY_SECONDS)
        allowed = min(usual, max(FIRST_REPLY_SECONDS, 2 * slowest))
        return allowed * (1 + 2 * attempts.failures[Kind.TIMED_OUT])

    def failed(self, fault: Fault, attempts: Attempts) -> None:
        attempts.failures[fault.kind] += 1
        self._failing_since.setdefault(fault.kind, clock())

    def backoff(self, fault: Fault, attempts: Attempts) -> float:
        if fault.wait:
            return min(max(fault.wait, MIN_WAIT_SECONDS), MAX_WAIT_SECONDS)
        doubled = FIRST_BACKOFF_SECONDS * 2.0 ** min(attempts.failures[fault.kind] - 1, 10)
        if fault.kind in PATIENCE_SECONDS:
            doubled = max(doubled, self._failing_for(fault) / 2)
        return min(doubled, MAX_BACKOFF_SECONDS) * random.uniform(0.6, 1.0)

    def is_worth_retrying(self, fault: Fault, attempts: Attempts) -> bool:
        failures = attempts.failures[fault.kind]
        if (fault.wait or 0) > MAX_WAIT_SECONDS:
            return False
        if fault.kind in PATIENCE_SECONDS:
            patience = PATIENCE_SECONDS[fault.kind] + 2 * MIN_ATTEMPTS_WHEN_BUSY * (fault.wait or 0)
            # While others get through, this call has only been unlucky.
            may_be_next = failures < MAX_ATTEMPTS_WHEN_BUSY and self._failing_for(fault) < patience
            waited = clock() - attempts.started
            return may_be_next or failures < MIN_ATTEMPTS_WHEN_BUSY or waited < patience
        if fault.kind is Kind.UNREACHABLE:
            return failures < 3 * MIN_ATTEMPTS_WHEN_BUSY
        return attempts.is_repeatable and failures < MAX_ATTEMPTS.get(fault.kind, 1)

    def is_hopeless(self, fault: Fault, *, others_wait: bool) -> bool:
        """Whether every other call would end the same way."""
        kind = fault.kind
        if kind in (Kind.NO_MODEL, Kind.FORBIDDEN):
            return not self.has_replied
        if kind is Kind.UNREACHABLE:
            allowed = (
                UNREACHABLE_LATER_SECONDS if self.has_replied else UNREACHABLE_AT_FIRST_SECONDS
            )
            return self._failing_for(fault) >= allowed
        if kind in PATIENCE_SECONDS:
            asked_for = fault.wait or 0
            lasting = self._failing_for(fault) >= max(PATIENCE_SECONDS[kind], 2 * asked_for)
            return others_wait and (lasting or asked_for > MAX_WAIT_SECONDS)
        return kind in _EVERY_ROWS_FAULT

    def gave_up(self, fault: Fault, attempts: Attempts) -> bool:
        """Count a failed cell. True once the endpoint, and not the rows, must be at fault."""
        if fault.kind not in _ROWS_FAULT and self._last_reply < attempts.started:
            self._fruitless_cells += 1
        return self._fruitless_cells >= MAX_FRUITLESS_CELLS

    def _failing_for(self, fault: Fault) -> float:
        now = clock()
        return now - self._failing_since.get(fault.kind, now)
