"""How many calls to have in flight, learned from which are refused and how long the rest take."""

import math
from dataclasses import dataclass

MAX_SLOTS = 512
FIRST_MOST = 256  # More are tried only after a round of prompt replies.
FIRST_BATCH, MAX_BATCH, GROWTH = 6, 48, 0.6
# A batch of new slots has met the limit when this share of it is refused.
REFUSED_AT_LIMIT = 0.8
FIRST_HOLD_SECONDS, MAX_HOLD_SECONDS = 2.0, 20.0
SPACING_SECONDS = 0.002  # A little more than the CPU time of a call.

MIN_ROUND = 20
TOLERATED_REFUSALS = 0.15
# Some endpoints refuse a share of calls however few are made. Up to here, that is lived with.
MAX_BACKGROUND_REFUSALS = 0.25
# A round whose fastest reply is this much slower than the best means the endpoint queues calls.
QUEUE_FACTOR = 4.0
MIN_QUEUE_SECONDS = 1.0


@dataclass(slots=True)
class _Round:
    """About one outcome for each slot, of calls that were sent after it began."""

    began: float
    replies: int = 0
    refusals: int = 0
    fastest: float = math.inf


class Limit:
    """Slots are added in batches until a batch is refused, and again now and then.

    A refusal takes away a slot that is still on trial. Settled slots go only when a whole round
    shows that they are too many, so a stray 429 or a short outage costs none.
    """

    def __init__(self, ceiling: int) -> None:
        self.slots = 1
        self.is_settled = False  # The last round was answered in full.
        self._ceiling, self._most = ceiling, min(ceiling, FIRST_MOST)
        self._on_trial = 0
        self._batch, self._refused_of_batch = 0, 0
        self._smallest_batch = FIRST_BATCH
        self._hold_seconds = FIRST_HOLD_SECONDS
        self._hold_until = 0.0
        self._asked_to_wait = 0.0
        self._round = _Round(0.0)
        self._background = MAX_BACKGROUND_REFUSALS
        self._best_seconds = math.inf
        self._before_halving: tuple[int, float] | None = None

    @property
    def spacing(self) -> float:
        """Seconds between calls. Calls sent together come back together, and each slot then
        stands idle while the whole bunch is read and the next one written."""
        even = self._best_seconds / self.slots
        return SPACING_SECONDS if 1.5 * SPACING_SECONDS < even < math.inf else 0.0

    def may_grow(self, now: float, calls_left: float) -> bool:
        # A trial that is refused near the end would keep the whole run waiting for that one call.
        ends_soon = calls_left * self._best_seconds / self.slots < 2 * self._asked_to_wait
        return self.slots < self._most and now >= self._hold_until and not ends_soon

    def grow(self, now: float) -> None:
        """Call it a round trip apart, so that the last batch's refusals have come back."""
        if self._batch and self._refused_of_batch >= REFUSED_AT_LIMIT * self._batch:
            self._hold(now)
            return
        if self._batch >= FIRST_BATCH:
            self._hold_seconds = FIRST_HOLD_SECONDS
        usual = min(max(int(GROWTH * self.slots), FIRST_BATCH), MAX_BATCH)
        batch = min(usual, max(2 * self._batch, self._smallest_batch), self._most - self.slots)
        self._batch, self._refused_of_batch = max(batch, 0), 0
        self.slots += self._batch
        self._on_trial += self._batch
        if self._batch:
            self._round = _Round(now)

    def start_again(self, now: float) -> None:
        """The endpoint took no calls at all, which says nothing of how many it takes otherwise."""
        self._batch, self._smallest_batch, self._hold_until = 0, FIRST_BATCH, 0.0
        self._asked_to_wait, self._hold_seconds = 0.0, FIRST_HOLD_SECONDS
        self._round = _Round(now)

    def refused(self, sent: float, now: float, wait: float) -> bool:
        """True when the call's slot is taken away."""
        self._refused_of_batch += 1
        self._asked_to_wait = wait
        if self._on_trial and self.slots > 1:
            self._on_trial -= 1
            self.slots -= 1
            return True
        if sent >= self._round.began:
            self._round.refusals += 1
            self._end_round_if_full(now)
        return False

    def answered(self, sent: float, now: float) -> None:
        self._best_seconds = min(self._best_seconds, now - sent)
        if sent >= self._round.began:
            self._round.replies += 1
            self._round.fastest = min(self._round.fastest, now - sent)
            self._end_round_if_full(now)

    def _hold(self, now: float) -> None:
        # A refused call waits as long as it is told to, so long waits make for rare trials.
        self._hold_until = now + max(self._hold_seconds, 5 * self._asked_to_wait)
        self._hold_seconds = min(2 * self._hold_seconds, MAX_HOLD_SECONDS)
        self._batch, self._smallest_batch = 0, 1

    def _end_round_if_full(self, now: float) -> None:
        ended = self._round
        outcomes = ended.replies + ended.refusals
        if outcomes < max(self.slots, MIN_ROUND):
            return
        self._round, self._on_trial = _Round(now), 0
        self.is_settled = not ended.refusals
        share = ended.refusals / outcomes
        self._background = min(self._background + 0.01, share, MAX_BACKGROUND_REFUSALS)
        if not ended.replies:
            self.slots = max(self.slots // 2, 1)
        elif share > TOLERATED_REFUSALS + 2 * self._background:
            self.slots = max(int(self.slots * (1 - share / 2)), 1)
            self._hold(now)
        elif ended.fastest > max(QUEUE_FACTOR * self._best_seconds, MIN_QUEUE_SECONDS):
            self._shorten_queue(ended.fastest)
        else:
            self._before_halving = None
            if ended.fastest < 2 * self._best_seconds and self.slots >= self._most:
                self._most = min(math.ceil(1.5 * self._most), self._ceiling)

    def _shorten_queue(self, fastest: float) -> None:
        """Halve the slots. If replies get no faster, the rows got harder: there was no queue."""
        if self._before_halving and fastest > 0.75 * self._before_halving[1]:
            self.slots = self._most = self._before_halving[0]
            self._best_seconds, self._before_halving = fastest, None
        elif self.slots >= 2 * FIRST_BATCH:
            self._before_halving = (self.slots, fastest)
            self.slots = self._most = self.slots // 2


class FixedLimit(Limit):
    """The number that the person chose, once the first call has had time to be refused."""

    def may_grow(self, now: float, calls_left: float) -> bool:
        return self.slots < self._ceiling

    def grow(self, now: float) -> None:
        self.slots = self._ceiling

    def refused(self, sent: float, now: float, wait: float) -> bool:
        return False

    def answered(self, sent: float, now: float) -> None:
        self._best_seconds = min(self._best_seconds, now - sent)
