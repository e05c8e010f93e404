"""Give each call its turn: within the slots, the rate a minute, and any pause that was asked for.

The slot of a refused call rests for as long as the endpoint asks, while the others carry on.
Everything pauses only when the endpoint is taking no calls at all.
"""

import asyncio
from collections import deque
from dataclasses import dataclass

from composite_widget.models.providers.limit import MAX_SLOTS, FixedLimit, Limit

# The first call goes alone for this many round trips: a bad key or parameter then costs one call.
SLOW_START_ROUND_TRIPS = 10
# A refusal takes several turns of a busy event loop to arrive, so the wait for it does too.
PARTS_OF_A_WAIT = 10
LATENESS_SECONDS = 0.005
# So many refusals in a row, after a round with none, mean that the endpoint takes no calls.
CLOSED_AFTER = 8
# After a second pause running, a few calls are tried, in case only some are refused.
TRIED_WHILE_CLOSED = 8


def clock() -> float:
    return asyncio.get_running_loop().time()


@dataclass(frozen=True, slots=True)
class Ticket:
    number: int
    started: float


class Throttle:
    def __init__(
        self,
        *,
        fixed: int | None = None,
        per_minute: float | None = None,
        most: int = MAX_SLOTS,
        round_trip: float = 0.03,
    ) -> None:
        self.backing_off = 0  # Calls that are waiting to be tried again.
        self.to_come = 0  # Calls that have yet to ask for a turn, if the caller knows of any.
        self._limit = FixedLimit(fixed) if fixed else Limit(most)
        self._tried_while_closed = min(fixed or most, TRIED_WHILE_CLOSED)
        self._round_trip = round_trip
        self._gap = 60 / per_minute if per_minute else 0.0
        self._waiting: deque[asyncio.Future[Ticket]] = deque()
        self._sent = self._in_flight = 0
        self._resting: dict[int, asyncio.TimerHandle] = {}  # By the turn that was refused.
        self._not_before = 0.0
        self._wake_up: asyncio.TimerHandle | None = None
        self._next_step: asyncio.TimerHandle | None = None
        self._in_slow_start = True
        self._was_closed = False
        self._last_refused = self._refused_in_a_row = 0

    @property
    def slots(self) -> int:
        return self._limit.slots

    @property
    def has_queue(self) -> bool:
        return any(not waiter.done() for waiter in self._waiting)

    async def turn(self) -> Ticket:
        """Wait for a slot. Give it back with `answered`, `turned_away` or `release`."""
        waiter: asyncio.Future[Ticket] = asyncio.get_running_loop().create_future()
        self._waiting.append(waiter)
        self._admit()
        try:
            return await waiter
        except asyncio.CancelledError:
            if waiter.done() and not waiter.cancelled():
                self.release()
            raise

    async def back_off(self, seconds: float) -> None:
        self.backing_off += 1
        try:
            await asyncio.sleep(seconds)
        finally:
            self.backing_off -= 1

    def answered(self, turn: Ticket) -> None:
        self._in_flight -= 1
        before = self.slots
        self._limit.answered(turn.started, clock())
        self._drop_resting(before - self.slots)
        if self._was_closed and turn.number > self._last_refused:
            self._was_closed = False
            self._limit.start_again(clock())
        if self._in_slow_start:
            self._step()
        self._admit()

    def release(self) -> None:
        """The call ended in a way that says nothing about the limit."""
        self._in_flight -= 1
        self._admit()

    def prolong_slow_start(self) -> None:
        """Give the endpoint time to object to the next call too."""
        if self._in_slow_start:
            self._cancel_step()

    def turned_away(self, turn: Ticket, wait: float) -> None:
        now, before = clock(), self.slots
        self._in_flight -= 1
        if not self._limit.refused(turn.started, now, wait):
            loop = asyncio.get_running_loop()
            self._resting[turn.number] = loop.call_later(wait, self._rested, turn.number)
            self._drop_resting(before - self.slots)
            follows = turn.number == self._last_refused + 1
            self._refused_in_a_row = self._refused_in_a_row + 1 if follows else 1
            self._last_refused = turn.number
            is_sudden = self._limit.is_settled and self._refused_in_a_row >= CLOSED_AFTER
            if is_sudden or len(self._resting) >= self.slots:
                self._close(now, wait)
        self._admit()

    def _close(self, now: float, wait: float) -> None:
        if self._was_closed and now >= self._not_before:
            self._limit.slots = max(self.slots, self._tried_while_closed)
        self._was_closed, self._limit.is_settled = True, False
        self._not_before = max(self._not_before, now + wait)
        self._cancel_step()

    def _drop_resting(self, count: int) -> None:
        """When there are to be fewer slots, those that are at work are the last to go."""
        for _ in range(min(count, len(self._resting))):
            self._resting.popitem()[1].cancel()

    def _rested(self, number: int) -> None:
        del self._resting[number]
        self._admit()

    def _admit(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting and self._in_flight + len(self._resting) < self.slots:
            if self._waiting[0].done():
                self._waiting.popleft()
                continue
            now = loop.time()
            if now < self._not_before - 1e-6:
                self._wake_up = self._wake_up or loop.call_at(self._not_before, self._woken)
                return
            if gap := max(self._gap, self._limit.spacing):
                # Timers run late. Making up for a little of that keeps the rate exact.
                self._not_before = max(self._not_before, now - LATENESS_SECONDS) + gap
            self._sent += 1
            self._in_flight += 1
            self._waiting.popleft().set_result(Ticket(self._sent, now))
        wants_more = self._waiting and self._in_flight and self._next_step is None
        if wants_more and self._limit.may_grow(loop.time(), self.to_come + len(self._waiting)):
            round_trips = SLOW_START_ROUND_TRIPS if self._in_slow_start or self._was_closed else 1
            self._count_down(PARTS_OF_A_WAIT, round_trips * self._round_trip / PARTS_OF_A_WAIT)

    def _count_down(self, parts: int, seconds: float) -> None:
        if parts:
            loop = asyncio.get_running_loop()
            self._next_step = loop.call_later(seconds, self._count_down, parts - 1, seconds)
        else:
            self._step()

    def _woken(self) -> None:
        self._wake_up = None
        self._admit()

    def _step(self) -> None:
        self._cancel_step()
        self._in_slow_start = False
        self._limit.grow(clock())
        self._admit()

    def _cancel_step(self) -> None:
        if self._next_step:
            self._next_step.cancel()
        self._next_step = None
