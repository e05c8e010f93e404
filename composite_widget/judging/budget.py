"""Keep a run under `max_cost` by setting each call's cost aside before it is sent."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass


@dataclass
class Reservation:
    cost: float = 0.0  # What the call came to. Its holder fills this in.


class Budget:
    def __init__(self, max_cost: float, *, is_strict: bool = False) -> None:
        self.max_cost = max_cost
        # Calls go together only if all could be paid for at their longest.
        self._is_strict = is_strict
        self._at_longest = 0.0  # What the calls in flight would then cost.
        self.exhausted = False
        self._spent = 0.0
        self._set_aside = 0.0  # The expected cost of the calls in flight.
        self._calls = 0
        # The most that a call has cost, over what was expected. Until one is back, none joins it.
        self._overrun: float | None = None
        self._waiting: deque[tuple[float, float, asyncio.Future[bool]]] = deque()

    @asynccontextmanager
    async def reserved(
        self, expected: float, longest: float = 0.0
    ) -> AsyncIterator[Reservation | None]:
        """Held around one call. Waits until it is affordable, or gives None if it never can be."""
        longest *= self._is_strict
        answer: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((expected, longest, answer))
        self._admit()
        if not await answer:
            yield None
            return
        reservation = Reservation()
        try:
            yield reservation
        finally:
            self._calls -= 1
            self._at_longest -= longest
            self._set_aside -= expected
            self._spent += reservation.cost
            if reservation.cost:
                self._overrun = max(self._overrun or 0.0, reservation.cost / expected)
            self._admit()

    def _admit(self) -> None:
        while self._waiting:
            expected, longest, answer = self._waiting[0]
            at_worst = self._spent + (self._set_aside + expected) * (self._overrun or 1.0)
            affordable = not self.exhausted and at_worst <= self.max_cost * (1 + 1e-9)
            has_room = self._spent + self._at_longest + longest <= self.max_cost
            if self._calls and not (affordable and self._overrun and (has_room or not longest)):
                return
            self._waiting.popleft()
            if answer.done():
                continue
            self.exhausted = not affordable
            if affordable:
                self._calls += 1
                self._set_aside += expected
                self._at_longest += longest
            answer.set_result(affordable)
