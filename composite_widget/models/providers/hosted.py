"""Get a completion from a hosted model, through rate limits, outages and rejected parameters."""

import asyncio
import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec

from composite_widget.evals.model import Model
from composite_widget.models.connection import (
    CallFailed,
    ChatConnection,
    Message,
    ModelUnusable,
    Spent,
)
from composite_widget.models.pricing import Tokens, tokens_in, tokens_in_messages
from composite_widget.models.providers import health
from composite_widget.models.providers.anthropic_messages import AnthropicMessages
from composite_widget.models.providers.api import (
    START_OF_THOUGHT,
    Api,
    Completion,
    Payload,
    Question,
    UnreadableReply,
    after_thought,
    named_by,
)
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind, fault_in
from composite_widget.models.providers.health import Attempts, Health
from composite_widget.models.providers.limit import FIRST_BATCH, MAX_SLOTS
from composite_widget.models.providers.ollama_chat import OllamaChat
from composite_widget.models.providers.throttle import Throttle, Ticket, clock
from composite_widget.runtime.control import OnSetup, Outbox
from composite_widget.text.phrases import encodable
from composite_widget.text.remedies import Remedy, joined

# Held around each request, where other processes count against the same limits.
Gate = Callable[[Model], AbstractAsyncContextManager[object]]
SHARED_GATE: ContextVar[Gate] = ContextVar("shared_gate", default=lambda model: nullcontext())

CHECK_SECONDS = 1.0
# A slow model and a server that hangs look alike, until the server is asked for something free.
PROBE_AFTER_SECONDS = 15.0
PROBE_SECONDS = 5.0

# Providers count the limit against the tokens a minute, so it starts low and rises for a model
# that is seen to reason.
OUTPUT_LIMITS = (1024, 8192, 32768)
# How long a refusal takes to come back, from this machine and from afar.
NEAR_SECONDS, FAR_SECONDS = 0.03, 0.2
# Ollama answers one call at a time unless it is set up for more, and queues the rest.
OLLAMA_SLOTS = 8

_APIS: dict[str, type[Api]] = {"anthropic": AnthropicMessages, "ollama": OllamaChat}
_NAMES_OUTPUT_LIMIT = named_by(r"max_(completion_|new_)?tokens|in the completion|output tokens")


class HostedModel(ChatConnection):
    """Its requests go through `outbox`, so that a run which stops can wait for them."""

    def __init__(self, model: Model, outbox: Outbox) -> None:
        super().__init__(model)
        self._outbox = outbox
        self._sender: Sender | None = None
        self._room_to_reason = 0

    @cached_property
    def endpoint(self) -> Endpoint:
        return Endpoint.of(self.model)

    @cached_property
    def _throttle(self) -> Throttle:
        return Throttle(
            fixed=self.model.concurrency,
            per_minute=self.model.requests_per_minute,
            most=OLLAMA_SLOTS if self.model.provider == "ollama" else _sockets_allowed(),
            round_trip=NEAR_SECONDS if self.endpoint.is_on_this_machine else FAR_SECONDS,
        )

    @property
    def wanted_calls(self) -> int:
        return 2 * self._throttle.slots + FIRST_BATCH + min(self._throttle.backing_off, MAX_SLOTS)

    def expect(self, calls: int) -> None:
        self._throttle.to_come = calls

    def digest_with(self, text: str) -> bytes:
        """A digest of the model, its endpoint and `text`, for a cache key."""
        address = self.endpoint.with_query(self.endpoint.address)
        return hashlib.sha256("\0".join((self.model.name, address, text)).encode()).digest()

    async def prepare(self, on_setup: OnSetup) -> None:
        await self._connected()

    async def complete(self, question: Question, spent: Spent) -> Completion:
        """A reply that was cut off in its reasoning is asked for again, with more room."""
        sender = await self._connected()
        limit = max(question.max_tokens or 0, self._room_to_reason)
        while True:
            completion = await sender.complete(replace(question, max_tokens=limit), spent)
            text = completion.text
            reasoned = completion.reasoned or not text.strip() or START_OF_THOUGHT.match(text)
            higher = next((higher for higher in OUTPUT_LIMITS if higher > limit), None)
            if not (completion.cut_off and reasoned and higher):
                return completion
            limit = higher
            self._room_to_reason = max(self._room_to_reason, min(higher, OUTPUT_LIMITS[1]))

    async def chat(
        self, messages: Sequence[Message], *, max_tokens: int, seed: int, spent: Spent | None = None
    ) -> str:
        messages = [{**message, "content": encodable(message["content"])} for message in messages]
        completion = await self.complete(
            Question(messages, max_tokens, seed=seed), spent or Spent()
        )
        try:
            text = after_thought(completion.text).strip()
        except UnreadableReply as unreadable:
            raise CallFailed(f"{unreadable}.") from None
        if not text:
            raise CallFailed("The model's reply was empty.")
        return text

    async def close(self) -> None:
        sender, self._sender = self._sender, None
        # The throttle's timers belong to the event loop that is ending.
        self.__dict__.pop("_throttle", None)
        if sender:
            await sender.close()

    async def _connected(self) -> "Sender":
        if self._sender is None:
            self.endpoint.require_key()
            api = _APIS.get(self.model.provider, ChatCompletions)(self.endpoint)
            # Loading a client takes a second, which a notebook's own loop should not lose.
            http = await asyncio.to_thread(Http, self.endpoint)
            self._sender = self._sender or Sender(api, http, self._throttle, self._outbox)
        return self._sender


class Http:
    """Exchanges bytes through the provider's official client, whose typed requests and replies
    would cost more CPU than the rest of a call."""

    def __init__(self, endpoint: Endpoint) -> None:
        from composite_widget.models.providers.clients import OfficialClient

        self._client = OfficialClient(endpoint)

    async def post(self, url: str, body: bytes) -> bytes:
        """The body of a successful response. Anything else is a Fault."""
        client = self._client
        try:
            response = await client.sdk.post(
                url,
                content=body,
                cast_to=client.httpx.Response,
                options={"headers": client.headers},
            )
        except Exception as error:
            fault = client.fault_in(error)
        else:
            # A response and its stream refer to each other, and would outlive the call.
            response.stream = client.httpx.ByteStream(b"")
            content: bytes = response.content
            return content
        # Raised out here, so that no traceback leads to an exception that holds the address.
        raise fault

    async def probe(self, url: str) -> None:
        """Returns once the server gives any response at all to a request that costs nothing."""
        client = self._client
        with suppress(Exception):
            await client.sdk.get(
                url, cast_to=client.httpx.Response, options={"headers": client.headers}
            )

    async def close(self) -> None:
        await self._client.sdk.close()


@dataclass(slots=True)
class _Flight:
    turn: Ticket
    attempts: Attempts
    limit: asyncio.Timeout


class Sender:
    """Sends a question in its turn, and again for as long as that is worth while."""

    def __init__(self, api: Api, http: Http, throttle: Throttle, outbox: Outbox) -> None:
        self._api, self._http, self._throttle, self._outbox = api, http, throttle, outbox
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
                self._throttle.prolong_slow_start()
                self._throttle.release()
            elif question.max_tokens and _leaves_no_room(fault):
                self._throttle.release()
                question = replace(question, max_tokens=None)
            else:
                await self._back_off(fault, turn, attempts)

    async def close(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
        await self._http.close()

    async def _attempt(
        self, question: Question, payload: Payload, turn: Ticket, attempts: Attempts, spent: Spent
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
        spent.add(tokens)
        if completion.fault:
            raise completion.fault
        return completion

    async def _post_in_time(
        self, payload: Payload, turn: Ticket, attempts: Attempts, spent: Spent
    ) -> bytes:
        spent.requests += 1
        self._watchdog = self._watchdog or asyncio.create_task(self._watch())
        try:
            async with asyncio.timeout(None) as limit:
                self._flights[turn.number] = _Flight(turn, attempts, limit)
                return await self._http.post(payload.url, msgspec.json.encode(payload.body))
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
        probe_at = clock() + PROBE_AFTER_SECONDS
        may_probe = not self._model.timeout
        while True:
            await asyncio.sleep(min(CHECK_SECONDS, (self._model.timeout or 60) / 4))
            if may_probe and not self._health.has_replied and clock() > probe_at:
                may_probe = False
                await self._probe()
            for flight in self._flights.values():
                overdue = self._health.is_overdue(flight.turn, flight.attempts)
                if (overdue or self._is_silent) and not flight.limit.expired():
                    flight.limit.reschedule(0)

    async def _probe(self) -> None:
        try:
            await asyncio.wait_for(self._http.probe(self._api.url), PROBE_SECONDS)
        except TimeoutError:
            if not self._health.has_replied:
                self._is_silent = True
                self._unusable = self._describe(Fault(Kind.TIMED_OUT, "the server is silent"), True)

    async def _back_off(self, fault: Fault, turn: Ticket, attempts: Attempts) -> None:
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
            parts.append(" " + Remedy.RAISE_TIMEOUT())
        elif fault.kind is Kind.TOO_LONG:
            parts.append(" Choose a model with a larger context window.")
        elif fault.kind in (Kind.UNREACHABLE, Kind.REDIRECTED, Kind.NOT_A_REPLY):
            parts.append(" " + endpoint.where_to_look)
        return joined("", parts)


def _leaves_no_room(fault: Fault) -> bool:
    """The input may fit if no room is set aside for the reply."""
    is_refusal = fault.kind in (Kind.TOO_LONG, Kind.REJECTED) and fault.status is not None
    return is_refusal and bool(_NAMES_OUTPUT_LIMIT.search(fault.said))


def _sockets_allowed() -> int:
    """macOS lets a process open only 256 files unless it is told otherwise."""
    if sys.platform == "win32":
        return MAX_SLOTS
    import resource

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MAX_SLOTS if files < 0 else max(min(files // 2, MAX_SLOTS), 1)
