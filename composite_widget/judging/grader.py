"""Answer one cell: from the cache, from an equal cell that is being asked, or from the model."""

import asyncio
import time

from composite_widget.judging.budget import Budget
from composite_widget.judging.cache import ReplyCache
from composite_widget.judging.calls import Call, fill, fits
from composite_widget.judging.chat import tokens_in
from composite_widget.judging.lane import ALWAYS_FITS, SURELY_TOO_LONG, Lane
from composite_widget.models.connection import (
    CallCancelled,
    CallFailed,
    ModelUnusable,
    Reply,
    Tokens,
)
from composite_widget.models.pricing import Listing
from composite_widget.models.providers.backend import OUTPUT_LIMITS
from composite_widget.runtime.control import Control
from composite_widget.scoring.cells import Status

LOOK_AGAIN_SECONDS = 0.05

# The askers of every run in this process.
_OPEN: set["Asker"] = set()


class Asker:
    """Asks one lane's model during one run."""

    def __init__(
        self, lane: Lane, cache: ReplyCache, budget: Budget | None, control: Control
    ) -> None:
        self.lane = lane
        self.under_way = 0
        self.gone: str | None = None  # Why the model can no longer be asked.
        self.has_answered = False
        self._cache, self._budget, self._control = cache, budget, control
        self._usage = control.usage
        self._asking: dict[bytes, asyncio.Event] = {}
        self._failures: dict[bytes, str] = {}
        self._preparing: asyncio.Future[None] | None = None
        self._pricing: asyncio.Future[Listing] | None = None
        self._unpriced: list[Tokens] = []
        _OPEN.add(self)

    def from_memory(self, call: Call) -> bool:
        """Fill the cell if that takes no call."""
        reply = self._cache.get(call.key)
        if reply and fits(reply, call.request.judge):
            self._usage.cache_hits += 1
            fill(call, reply)
        elif cause := self._failures.get(call.key, self.gone):
            call.task.cells.set_error(call.row, cause, Status.CALL_FAILED)
        else:
            return False
        return True

    async def ask(self, call: Call) -> None:
        while self._is_awaited_by_a_stopped_run(call):  # noqa: ASYNC110 - It is on another loop.
            await asyncio.sleep(LOOK_AGAIN_SECONDS)
        while call.key in self._asking:
            await self._asking[call.key].wait()
        if self.from_memory(call):
            return
        done = self._asking[call.key] = asyncio.Event()
        try:
            await self._ask_within_limits(call)
        except ModelUnusable as error:
            self.gone = self.gone or str(error)
            if not self.has_answered:
                self._control.stop(self.gone)
            self.from_memory(call)
        finally:
            del self._asking[call.key]
            done.set()

    def _is_awaited_by_a_stopped_run(self, call: Call) -> bool:
        """After a cancel, a rerun may start before the replies that it needs are in the cache."""
        return any(
            other is not self
            and other._control.stopped
            and call.key in other._asking
            and self._cache.is_shared_with(other._cache)
            for other in _OPEN.copy()
        )

    async def close(self) -> None:
        _OPEN.discard(self)
        if self._preparing:
            self._preparing.cancel()
            await asyncio.gather(self._preparing, return_exceptions=True)
        self._control.setup = None
        await self.lane.backend.close()
        if self._pricing:
            await self._pricing
            self._add_costs()

    async def _ask_within_limits(self, call: Call) -> None:
        lane, budget = self.lane, self._budget
        size = sum(map(tokens_in, call.request.values.values()))
        if size > ALWAYS_FITS:
            await asyncio.shield(self._priced())
            if size > (window := lane.listing.context_window or size) * SURELY_TOO_LONG:
                cause = (
                    f"The input is too long for the model: about {size:,} tokens, and "
                    f"{lane.name} takes {window:,}. Choose a model with a larger context window."
                )
                self._fail(call, cause)
                return
        usual = lane.expected_tokens(call.request) if budget else None
        expected = usual and lane.listing.cost(usual)
        if not (budget and usual and expected):
            await self._call_model(call)
            return
        longest = 0.0
        if budget.is_strict:
            longest = lane.listing.cost(Tokens(usual.input, OUTPUT_LIMITS[0])) or 0.0
        if await budget.reserve(expected, longest):
            tokens = Tokens()
            try:
                tokens = await self._call_model(call)
            finally:
                budget.settle(expected, lane.listing.cost(tokens) or 0.0, longest)

    async def _call_model(self, call: Call) -> Tokens:
        self._preparing = self._preparing or asyncio.ensure_future(self._prepare())
        await asyncio.shield(self._preparing)
        self._priced()
        started = time.perf_counter()
        outcome: Reply | CallFailed
        try:
            outcome = await self.lane.backend.judge(call.request)
        except CallCancelled as cancelled:
            self._usage.abandoned += cancelled.abandoned
            self._count(cancelled)
            raise
        except CallFailed as failure:
            outcome = failure
            self._fail(call, str(failure))
        else:
            self.has_answered = True
            self._cache.put(call.key, outcome)
            fill(call, outcome)
        seconds = outcome.seconds
        call.task.seconds += time.perf_counter() - started if seconds is None else seconds
        self._usage.calls += 1
        self._count(outcome)
        return outcome.tokens

    def _count(self, outcome: Reply | CallFailed | CallCancelled) -> None:
        usage, tokens = self._usage, outcome.tokens
        usage.retries += outcome.retries
        usage.input_tokens += tokens.input
        usage.cached_input_tokens += tokens.cache_read
        usage.output_tokens += tokens.output
        usage.tokens_estimated |= tokens.estimated
        if tokens.input or not isinstance(outcome, CallCancelled):
            self._unpriced.append(tokens)
        if self._priced().done():
            self._add_costs()

    def _fail(self, call: Call, cause: str) -> None:
        self._failures[call.key] = cause
        call.task.cells.set_error(call.row, cause, Status.CALL_FAILED)

    async def _prepare(self) -> None:
        await self.lane.backend.prepare(self._control.on_setup)
        self._control.setup = None

    def _priced(self) -> "asyncio.Future[Listing]":
        """The price list is slow to load, so that happens while the first calls are out."""
        if self._pricing is None:
            self._pricing = asyncio.ensure_future(asyncio.to_thread(lambda: self.lane.listing))
        return self._pricing

    def _add_costs(self) -> None:
        for tokens in self._unpriced:
            cost, so_far = self.lane.listing.cost(tokens), self._usage.cost
            self._usage.cost = None if cost is None or so_far is None else so_far + cost
        self._unpriced.clear()
