"""The limits that an endpoint does not state: how many calls at once, and how many a second."""

import math
from collections import deque
from dataclasses import dataclass

MAX_SLOTS = 512
# Waits between tries double: of a call, of more slots, and of an endpoint that refuses all calls.
FIRST_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = 0.25, 4.0
# Replies that are all this many times slower than the best suggest a queue at the endpoint.
QUEUE_FACTOR = 4
# The fewest calls that a latency or a rate is judged by.
SAMPLE = 20
# So many refusals in a row are a limit. Fewer are chance, which going slower would not cure.
STREAK = 3
# Rates or counts that differ by so little are the same. A pace rises by this much at first.
MARGIN = 0.03
MIN_GAP_SECONDS = 0.0005  # About the CPU time of a call.
LATE_SECONDS = 0.02  # A timer may be this late.


class Slots:
    """Calls in flight. Slots are added in batches, which double while they are taken."""

    def __init__(self, most: int) -> None:
        self.count = 1
        self.hold_until = 0.0  # None is added before then.
        self._most, self._ceiling = most, min(most, MAX_SLOTS // 2)
        self._batch = self._lost = self._held_at = 0
        self._hold_seconds = self._asked_to_wait = 0.0
        # The most calls that the endpoint has had at once, and when.
        self._proven, self._proven_at = 1, 0.0
        self._best_seconds = math.inf
        self._round: list[float] = []  # The latencies of calls sent since it began.
        self._round_began: float | None = None
        self._before_halving: float | None = None  # The fastest reply then.

    def may_grow(self, calls_left: int) -> bool:
        # A trial that is refused near the end would keep the whole run waiting for that one call.
        ends_soon = calls_left * self._best_seconds / self.count < 2 * self._asked_to_wait
        return self.count < self._ceiling and not ends_soon

    def grow(self, in_flight: int, now: float) -> None:
        """Call it a round trip apart, so that the last batch's refusals have come back."""
        if in_flight > self._proven and not self._lost:
            self._proven, self._proven_at = in_flight, now
        batch = 2 * self._batch - 3 * self._lost
        if self._batch and batch <= 0:
            # Trials get rare only while they keep ending at the same count.
            is_same = abs(self.count - self._held_at) <= MARGIN * self.count
            longer = min(2 * self._hold_seconds, MAX_BACKOFF_SECONDS)
            self._hold_seconds = max(longer * is_same, FIRST_BACKOFF_SECONDS)
            self._held_at, self.hold_until = self.count, now + self._hold_seconds
            self._batch = self._lost = 0
            return
        self._batch, self._lost = min(max(batch, 1), self._ceiling - self.count), 0
        self.count += self._batch
        self._round, self._round_began = [], None

    def refused(self, in_flight: int, sent: float, wait: float) -> bool:
        """True if more calls were in flight than the endpoint has ever taken."""
        if sent <= self._proven_at:
            self._proven = max(self._proven - 1, 1)  # It was counted too soon.
        # A reply on its way back is in flight for us but not for the endpoint, hence the leeway.
        if in_flight > math.ceil(0.9 * self._proven):
            self._asked_to_wait = wait
            self._lost += max(self.count - in_flight + 1, 1)
            self.count = min(self.count, in_flight - 1)
        return in_flight > self._proven

    def paused(self, in_flight: int, now: float) -> None:
        """What the endpoint had seemed to take at once is in doubt, so that goes halfway down.

        After a stall, calls count as in flight that it never had together. A cap that is too low
        is soon outgrown, but one that is taken for a rate would slow the whole run.
        """
        self.hold_until = now
        self._proven = max(min(self._proven, (self._proven + in_flight - 1) // 2), 1)

    def answered(self, sent: float, now: float) -> None:
        self._best_seconds = min(self._best_seconds, now - sent)
        if self._round_began is None:
            self._round_began = now
        elif sent >= self._round_began:
            self._round.append(now - sent)
            if len(self._round) >= max(self.count, SAMPLE):
                self._end_round(min(self._round))
                self._round, self._round_began = [], now

    def _end_round(self, fastest: float) -> None:
        """Shorten a queue at the endpoint, whose calls a run that stops would have to wait for."""
        before, self._before_halving = self._before_halving, None
        if before and fastest > 0.75 * before:
            self._best_seconds = fastest  # There was no queue: the rows got harder.
        if fastest < 2 * self._best_seconds:
            self._ceiling = min(2 * self._ceiling, self._most)
        elif fastest > max(QUEUE_FACTOR * self._best_seconds, 1) and self.count > SAMPLE:
            self._before_halving = fastest
            self.count = self._ceiling = self.count // 2


class FixedSlots(Slots):
    """The number that the person chose, once the first call has had time to be refused."""

    def may_grow(self, calls_left: int) -> bool:
        return self.count < self._most

    def grow(self, in_flight: int, now: float) -> None:
        self.count = self._most

    def refused(self, in_flight: int, sent: float, wait: float) -> bool:
        return False

    def answered(self, sent: float, now: float) -> None:
        pass


@dataclass(frozen=True, slots=True)
class _Resumption:
    """A moment when the endpoint began to take calls again."""

    at: float
    taken: int  # Calls, by then.


class Pace:
    """The time between calls.

    A streak of refusals pauses all calls. From the end of one pause to the end of the next, the
    endpoint took just what its limit allows, whether that is a bucket or a window. The pace
    starts from that rate, and quickens, gently at first, until the next streak.
    """

    def __init__(self, per_minute: float | None, round_trip: float) -> None:
        self.next_at = 0.0
        self._round_trip = round_trip
        self._least_gap = self._gap = _gap_for(per_minute or math.inf)
        self._taken = 0
        self._refused: deque[int] = deque(maxlen=SAMPLE)  # The latest calls' numbers.
        self._marks: deque[_Resumption] = deque()
        self._pause = 0.0  # The latest one's length.
        self._paused_after = 0  # The number of the last call sent before it.
        self.is_paused = False
        self._trial: _Resumption | None = None  # The first call after it.
        self._paused_at = self._stated_gap = 0.0  # For when it ends.

    def sent(self, now: float) -> None:
        if self._trial:
            self._resume(self._trial)
        if not self._marks:
            self._marks.append(_Resumption(now, 0))
        progress = (self._taken - self._marks[-1].taken) / SAMPLE
        gap = max(self._gap / (1 + MARGIN * (progress + progress**4)), self._least_gap)
        if self.is_paused:
            self._trial = _Resumption(now, self._taken)
            self.next_at = now + max(self._gap, min(self._pause, self._round_trip))
        else:
            self.next_at = (self.next_at if now < self.next_at + LATE_SECONDS else now) + gap
        self._taken += 1

    def not_taken(self) -> None:
        self._taken -= 1

    def refused(
        self, number: int, last_sent: int, now: float, asked: float | None, stated: float
    ) -> bool:
        """True if this starts a pause.

        `asked` is the wait that the endpoint named, and `stated` its limit of requests a minute.
        """
        self._refused.append(number)
        if number <= self._paused_after:
            return False
        was_trial = number == self._paused_after + 1 and self._pause > 0
        if was_trial:
            self._pause = min(2 * self._pause, MAX_BACKOFF_SECONDS)
        elif self._is_streak(number):
            since = self._marks[-1]
            actual = (now - since.at) / max(self._taken - since.taken, 1)
            self._paused_at, self._stated_gap = now, _gap_for(stated)
            self._pause = max(min(self._gap, actual) / 4, LATE_SECONDS)
        else:
            if not self.is_paused:
                self.next_at = max(self.next_at - self._gap, now)  # It used none of the limit.
            return False
        self.is_paused, self._paused_after, self._trial = True, last_sent, None
        # Retry-After is in whole seconds, so 1 may stand for a moment. Only its own call heeds it.
        self.next_at = now + (asked if asked and asked > 1 else min(self._pause, asked or math.inf))
        return not was_trial

    def _is_streak(self, number: int) -> bool:
        behind = {number - refused for refused in self._refused if refused > self._paused_after}
        return behind >= set(range(STREAK)) or len(behind & set(range(SAMPLE))) > SAMPLE / STREAK

    def _resume(self, mark: _Resumption) -> None:
        self.is_paused, self._trial, marks = False, None, self._marks
        if mark.taken <= marks[-1].taken:
            return
        while len(marks) > 1 and (not marks[0].taken or mark.taken - marks[1].taken >= 2 * SAMPLE):
            marks.popleft()
        measured = (mark.at - marks[0].at) / (mark.taken - marks[0].taken)
        if mark.at - self._paused_at > SAMPLE / 2 * measured:
            measured /= 2  # A limit that pauses for so long allows bursts too.
        # An outage looks like a very low limit, so a pace falls only by steps.
        gap = max(min(measured, 4 * self._gap), self._stated_gap)
        if 1 - MARGIN < measured / self._stated_gap < 1.25:
            gap = self._least_gap = max(self._least_gap, self._stated_gap)
        self._gap = max(gap, self._least_gap)
        marks.append(mark)


def _gap_for(per_minute: float) -> float:
    """A little more than exact, since calls do not arrive as evenly as they leave."""
    return max(60 / per_minute * (1 + MARGIN / 2), MIN_GAP_SECONDS)
