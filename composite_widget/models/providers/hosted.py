"""Get one completion from an endpoint, through rate limits, outages and rejected parameters."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import msgspec

from composite_widget.evals.model import Model
from composite_widget.judging.chat import tokens_in, tokens_in_messages
from composite_widget.models.connection import CallFailed, ModelUnusable, Tokens
from composite_widget.models.outbox import Outbox
from composite_widget.models.providers import health
from composite_widget.models.providers.api import Api, Completion, Payload, Question, named_by
from composite_widget.models.providers.faults import Fault, Kind, fault_in
from composite_widget.models.providers.health import Attempts, Health
from composite_widget.models.providers.throttle import Throttle, Turn, clock

if TYPE_CHECKING:
    from composite_widget.models.providers.clients import Client

# Held around each request, where other processes count against the same limits.
Gate = Callable[[Model], AbstractAsyncContextManager[object]]
SHARED_GATE: ContextVar[Gate] = ContextVar("shared_gate", default=lambda model: nullcontext())

CHECK_SECONDS = 1.0
# A slow model and a server that hangs look alike, until the server is asked for something free.
KNOCK_AFTER_SECONDS = 15.0
KNOCK_SECONDS = 5.0

_NAMES_OUTPUT_LIMIT = named_by(r"max_(completion_|new_)?tokens|in the completion|output tokens")


@dataclass(slots=True)
class Spent:
    """What one cell's attempts have taken."""

    tokens: Tokens | None = None
    requests: int = 0
    seconds: float = 0.0
    abandoned: bool = False  # The run stopped, and the last request's reply was not waited for.


@dataclass(slots=True)
class _Flight:
    turn: Turn
    attempts: Attempts
    limit: asyncio.Timeout


class Caller:
    def __init__(self, api: Api, client: "Client", throttle: Throttle, outbox: Outbox) -> None:
        self._api, self._client, self._throttle, self._outbox = api, client, throttle, outbox
        self._endpoint, self._model = api.endpoint, api.endpoint.model
        self._health = Health(self._model.timeout)
        self._gate = SHARED_GATE.get()
        self._flights: dict[int, _Flight] = {}
        self._watchdog: asyncio.Task[None] | None = None
        self._unusable: str | None = None
        self._is_silent = False

    async def complete(self, question: Question, spent: Spent) -> Completion:
        attempts = Attempts(sum(len(message["content"]) for message in question.messages))
        while True:
            turn = await self._throttle.turn()
            try:
                payload = self._api.payload(question)
                completion = await self._attempt(question, payload, turn, attempts, spent)
            except Fault as raised:
                fault = raised
            except BaseException:
                self._throttle.release()
                raise
            else:
                self._api.accepted |= payload.features
                self._health.replied(turn, attempts)
                self._throttle.answered(turn)
                return completion
            if self._api.learn_from(fault, payload.features):
                self._throttle.stay_alone()
                self._throttle.release()
            elif question.max_tokens and _leaves_no_room(fault):
                self._throttle.release()
                question = replace(question, max_tokens=None)
            else:
                await self._back_off(fault, turn, attempts)

    async def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        await self._client.close()

    async def _attempt(
        self, question: Question, payload: Payload, turn: Turn, attempts: Attempts, spent: Spent
    ) -> Completion:
        async with self._gate(self._model):
            if self._unusable:
                raise ModelUnusable(self._unusable)
            sent = replace(turn, started=clock())
            attempts.started = min(attempts.started, sent.started)
            with self._outbox.sending():
                content = await self._post_in_time(payload, sent, attempts, spent)
        try:
            completion = self._api.read(content, question)
        except (ValueError, RecursionError):
            raise fault_in(200, {}, content) from None
        tokens = completion.tokens or Tokens(
            tokens_in_messages(question.messages), tokens_in(completion.text), estimated=True
        )
        spent.tokens = spent.tokens + tokens if spent.tokens else tokens
        if completion.fault:
            raise completion.fault
        return completion

    async def _post_in_time(
        self, payload: Payload, turn: Turn, attempts: Attempts, spent: Spent
    ) -> bytes:
        spent.requests += 1
        self._watchdog = self._watchdog or asyncio.create_task(self._watch())
        try:
            async with asyncio.timeout(None) as limit:
                self._flights[turn.number] = _Flight(turn, attempts, limit)
                return await self._client.post(payload.url, msgspec.json.encode(payload.body))
        except asyncio.CancelledError:
            spent.abandoned = True
            raise
        except TimeoutError:
            spent.abandoned = self._outbox.is_closed
            waited = clock() - turn.started
            raise Fault(Kind.TIMED_OUT, f"no reply in {waited:.3g} s") from None
        finally:
            spent.seconds += clock() - turn.started
            del self._flights[turn.number]

    async def _watch(self) -> None:
        """Deadlines move as replies arrive, so they are looked at now and then, not set."""
        knock_at = clock() + KNOCK_AFTER_SECONDS
        may_knock = not self._model.timeout
        while True:
            await asyncio.sleep(min(CHECK_SECONDS, (self._model.timeout or 60) / 4))
            if may_knock and not self._health.has_replied and clock() > knock_at:
                may_knock = False
                await self._knock()
            for flight in self._flights.values():
                overdue = self._health.is_overdue(flight.turn, flight.attempts)
                if (overdue or self._is_silent) and not flight.limit.expired():
                    flight.limit.reschedule(0)

    async def _knock(self) -> None:
        try:
            await asyncio.wait_for(self._client.knock(self._api.url), KNOCK_SECONDS)
        except TimeoutError:
            if not self._health.has_replied:
                self._is_silent = True
                self._unusable = self._describe(Fault(Kind.TIMED_OUT, "the server is silent"), True)

    async def _back_off(self, fault: Fault, turn: Turn, attempts: Attempts) -> None:
        """Give the slot back and wait, or raise if no further attempt is worth making."""
        self._health.failed(fault, attempts)
        wait = self._health.backoff(fault, attempts)
        retry = self._health.is_worth_retrying(fault, attempts)
        if self._health.is_hopeless(fault, others_wait=self._throttle.has_queue) or (
            not retry and self._health.gave_up(fault, attempts)
        ):
            self._unusable = self._unusable or self._describe(fault, stops_run=True)
        if (
            retry
            and not self._unusable
            and fault.kind in (*health.PATIENCE_SECONDS, Kind.UNREACHABLE)
        ):
            self._throttle.turned_away(turn, wait)
        else:
            self._throttle.release()
        if self._unusable:
            raise ModelUnusable(self._unusable)
        if not retry:
            raise CallFailed(self._describe(fault, stops_run=False))
        await self._throttle.back_off(wait)

    def _describe(self, fault: Fault, stops_run: bool) -> str:
        endpoint = self._endpoint
        said = "" if fault.kind is Kind.BAD_KEY else endpoint.quote(fault.said).rstrip(".")
        parts = [
            f"{self._model.name}: " if stops_run else "",
            fault.kind.value,
            f" (HTTP {fault.status})" if fault.status else "",
            f": {said}." if said else ".",
        ]
        if (fault.wait or 0) > health.MAX_WAIT_SECONDS:
            parts.append(f" It asks for a wait of {fault.wait:,.0f} s.")
        if fault.kind in (Kind.BAD_KEY, Kind.FORBIDDEN):
            parts.append(" " + endpoint.key_advice)
        elif fault.kind is Kind.NO_MODEL:
            parts.append(" Check the model's name, and the endpoint if you gave one.")
        elif fault.kind is Kind.TIMED_OUT:
            parts.append(" If the model is only slow, give it cw.Model(..., timeout=SECONDS).")
        elif fault.kind is Kind.TOO_LONG:
            parts.append(" Choose a model with a larger context window.")
        elif fault.kind in (Kind.UNREACHABLE, Kind.REDIRECTED, Kind.NOT_A_REPLY):
            parts.append(" " + endpoint.where_to_look)
        return "".join(parts)


def _leaves_no_room(fault: Fault) -> bool:
    """The input may fit if no room is set aside for the reply."""
    is_refusal = fault.kind in (Kind.TOO_LONG, Kind.REJECTED) and fault.status is not None
    return is_refusal and bool(_NAMES_OUTPUT_LIMIT.search(fault.said))
