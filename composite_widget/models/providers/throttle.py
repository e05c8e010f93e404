"""Give each call its turn, in the order they came, within the endpoint's limits.

A call that is refused steps aside for its wait, and then takes its old place. A large one that
is refused again makes the others wait too, since they would use up the room that it needs.
"""

import asyncio
import heapq
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from composite_widget.models.providers.limit import MAX_SLOTS, STREAK, FixedSlots, Pace, Slots
from composite_widget.models.providers.stated_limits import MINUTE, Load, StatedLimits

# The first call goes alone for this many round trips: a bad key or parameter then costs one call.
SLOW_START_ROUND_TRIPS = 10


def clock() -> float:
    return asyncio.get_running_loop().time()


@dataclass(slots=True)
class Place:
    """A call's place in the line, which it keeps through all its attempts."""

    number: int
    load: Load
    ready_at: float = 0.0
    refusals: int = 0
    taken_by_then: int = 0  # How many calls had been taken at its last refusal.
    held_seconds: float = 0.0  # How long it has made the others wait.
    holds_line: bool = False

    def refused(self, wait: float, taken: Load) -> None:
        """A large call that others have overtaken holds the line, for as long as a refill takes."""
        is_large = self.load.tokens * taken.requests > 1.5 * taken.tokens
        overtaken = self.refusals > 0 and taken.requests > self.taken_by_then
        is_starved = self.holds_line or (is_large and overtaken)
        self.holds_line = is_starved and self.held_seconds < MINUTE
        self.held_seconds += wait * self.holds_line
        self.refusals += 1
        self.taken_by_then = taken.requests


@dataclass(frozen=True, slots=True)
class Ticket:
    """One attempt's turn."""

    number: int
    started: float
    sent_by_then: Load


@dataclass(order=True, slots=True)
class _Waiter:
    number: int
    place: Place = field(compare=False)
    ticket: asyncio.Future[Ticket] = field(compare=False)


class Throttle:
    """A refusal takes `round_trip` to come back. `sockets` gives how many may be open."""

    def __init__(
        self,
        *,
        fixed: int | None,
        per_minute: float | None,
        most: int,
        round_trip: float,
        sockets: Callable[[], int],
    ) -> None:
        self.to_come = 0  # Calls that have yet to ask for a turn, if the caller knows of any.
        self.allowance = StatedLimits()
        self._slots = FixedSlots(fixed) if fixed else Slots(most)
        self._pace = Pace(per_minute, round_trip)
        self._round_trip = self._usual_round_trip = round_trip
        self._sockets = sockets
        self._line: list[_Waiter] = []  # A heap.
        self._places = self._sent = self._in_flight = self._stepped_aside = 0
        self._taken = Load()  # All attempts, less those that were refused.
        self._held_until = 0.0
        self._wake_up: asyncio.TimerHandle | None = None
        self._next_step: asyncio.TimerHandle | None = None
        self._in_slow_start = True
        self._is_lifted = False

    @property
    def slots(self) -> int:
        return min(self._slots.count, self._sockets())

    @property
    def wanted_calls(self) -> int:
        """Enough to fill the slots when they have doubled, and to show that more are wanted."""
        return 2 * self.slots + 6 + min(self._stepped_aside, MAX_SLOTS)

    @property
    def has_queue(self) -> bool:
        return self._stepped_aside > 0 or any(not waiter.ticket.done() for waiter in self._line)

    def join(self, load: Load) -> Place:
        self._places += 1
        return Place(self._places, load)

    async def turn(self, place: Place) -> Ticket:
        """Wait for a slot. Give it back with `answered`, `refused`, `changed` or `release`."""
        if not place.holds_line and place.ready_at > clock():
            self._stepped_aside += 1
            try:
                await asyncio.sleep(place.ready_at - clock())
            finally:
                self._stepped_aside -= 1
        ticket: asyncio.Future[Ticket] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._line, _Waiter(place.number, place, ticket))
        self._admit()
        try:
            return await ticket
        except asyncio.CancelledError:
            if not ticket.cancelled():
                self._in_flight -= 1
            self._admit()
            raise

    def hear(self, ticket: Ticket, headers: Mapping[str, str]) -> None:
        self.allowance.hear(headers, ticket.started, ticket.sent_by_then)

    def answered(self, ticket: Ticket) -> None:
        self._slots.answered(ticket.started, clock())
        if self._in_slow_start:
            self._step()
        self.release()

    def release(self) -> None:
        """The attempt ended in a way that says nothing about the limit."""
        self._in_flight -= 1
        self._admit()

    def refused(self, place: Place, ticket: Ticket, wait: float, asked: float | None) -> bool:
        """The call is to come again after `wait`. `asked` is the wait that the endpoint named.

        True if the cause was a trial of more slots, and not the call itself.
        """
        now = clock()
        self._pace.not_taken()
        self._taken = self._taken.plus(place.load, times=-1)
        self._in_slow_start = False
        self._round_trip = max(self._usual_round_trip, min(1.5 * (now - ticket.started), 1))
        # A call that held the line was refused for its own size.
        may_be_cap = not (place.holds_line or self.allowance.was_spent_for(place.load))
        too_many = may_be_cap and self._slots.refused(self._in_flight, ticket.started, wait)
        if not (place.holds_line or too_many):
            stated = self.allowance.unspent_limit(now)
            if self._pace.refused(ticket.number, self._sent, now, asked, stated):
                self._slots.paused(self._in_flight, now)
                self._cancel_step()
        place.refused(wait, self._taken)
        self._release_for_retry()
        return too_many

    def changed(self) -> None:
        """The call is to come again at once, in a form that the endpoint may also object to."""
        if self._in_slow_start:
            self._cancel_step()
        self._release_for_retry()

    def _release_for_retry(self) -> None:
        self._in_flight -= 1
        # Not at once: the call has to be back in its place first.
        asyncio.get_running_loop().call_soon(self._admit)

    def lift(self) -> None:
        """Nothing more will be sent, so let every call through to hear of it."""
        self._is_lifted = True
        self._admit()

    def _admit(self) -> None:
        loop = asyncio.get_running_loop()
        while self._line and (self._in_flight < self.slots or self._is_lifted):
            if self._line[0].ticket.done():
                heapq.heappop(self._line)
                continue
            waiter, now = self._next_waiter(), loop.time()
            has_room_at = now + self.allowance.seconds_until_room(waiter.place.load, now)
            due = max(has_room_at, waiter.place.ready_at, self._pace.next_at, self._held_until)
            if due > now + 1e-6 and not self._is_lifted:
                self._wake_at(due)
                return
            waiter.ticket.set_result(self._start(waiter.place, now))
        while self._line and self._line[0].ticket.done():
            heapq.heappop(self._line)
        calls_left = self.to_come + len(self._line)
        if self._line and not self._next_step and self._slots.may_grow(calls_left):
            round_trips = SLOW_START_ROUND_TRIPS if self._in_slow_start else 1
            due = max(loop.time() + round_trips * self._round_trip, self._slots.hold_until)
            self._next_step = loop.call_at(due, self._step)

    def _next_waiter(self) -> _Waiter:
        """A pause ends when a call is taken, so one that is always refused must not be the test."""
        first = self._line[0]
        if first.place.refusals < STREAK or first.place.holds_line or not self._pace.is_paused:
            return first
        waiting = (waiter for waiter in self._line if not waiter.ticket.done())
        return min(waiting, key=lambda waiter: (waiter.place.refusals, waiter.number))

    def _start(self, place: Place, now: float) -> Ticket:
        self._sent += 1
        self._in_flight += 1
        self._pace.sent(now)
        self.allowance.take(place.load, now)
        self._taken = self._taken.plus(place.load)
        if place.holds_line:
            self._held_until = now + self._round_trip
        return Ticket(self._sent, now, self.allowance.sent)

    def _wake_at(self, due: float) -> None:
        if self._wake_up:
            if self._wake_up.when() <= due:
                return
            self._wake_up.cancel()
        self._wake_up = asyncio.get_running_loop().call_at(due, self._woken)

    def _woken(self) -> None:
        self._wake_up = None
        self._admit()

    def _step(self) -> None:
        self._cancel_step()
        self._in_slow_start = False
        if self._slots.may_grow(self.to_come + len(self._line)):
            self._slots.grow(self._in_flight, clock())
        self._admit()

    def _cancel_step(self) -> None:
        if self._next_step:
            self._next_step.cancel()
        self._next_step = None
