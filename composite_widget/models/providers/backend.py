"""A hosted model behind the protocol that every model follows."""

import asyncio
import hashlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.judging.chat import (
    PREAMBLE,
    criterion_of,
    encodable,
    judge_messages,
    reply_schema,
)
from composite_widget.models.connection import (
    CallCancelled,
    CallFailed,
    Message,
    ModelUnusable,
    OnSetup,
    OnTokens,
    Reply,
    Request,
    Tokens,
)
from composite_widget.models.outbox import Outbox
from composite_widget.models.providers.anthropic_messages import AnthropicMessages
from composite_widget.models.providers.api import Api, Completion, Question
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.hosted import Caller, Spent
from composite_widget.models.providers.limit import MAX_SLOTS
from composite_widget.models.providers.ollama_chat import OllamaChat
from composite_widget.models.providers.throttle import Throttle
from composite_widget.models.reply import START_OF_THOUGHT, Unreadable, after_thought, read_verdict

# Providers count the limit against the tokens a minute, so it starts low and rises for a model
# that is seen to reason.
OUTPUT_LIMITS = (1024, 8192, 32768)
# A model that gives no readable verdict for so many cells is not paid for any more.
MAX_CELLS_WITH_NO_VERDICT = 200
# How long a refusal takes to come back, from this machine and from afar.
NEAR_SECONDS, FAR_SECONDS = 0.03, 0.2
# Ollama answers one call at a time unless it is set up for more, and queues the rest.
OLLAMA_SLOTS = 8

_APIS: dict[str, type[Api]] = {"anthropic": AnthropicMessages, "ollama": OllamaChat}


class HostedBackend:
    def __init__(self, model: Model, outbox: Outbox) -> None:
        self.model, self._outbox = model, outbox
        self._caller: Caller | None = None
        self._criteria: dict[int, tuple[Judge, str]] = {}
        self._room_to_reason = 0
        self._verdicts = self._unreadable = 0

    @cached_property
    def _api(self) -> Api:
        return _APIS.get(self.model.provider, ChatCompletions)(Endpoint.of(self.model))

    @cached_property
    def throttle(self) -> Throttle:
        near = self._api.endpoint.is_on_this_machine
        return Throttle(
            fixed=self.model.concurrency,
            per_minute=self.model.requests_per_minute,
            most=OLLAMA_SLOTS if self.model.provider == "ollama" else _sockets_allowed(),
            round_trip=NEAR_SECONDS if near else FAR_SECONDS,
        )

    @cached_property
    def _identity(self) -> bytes:
        parts = (
            self.model.name,
            self._api.endpoint.with_query(self._api.endpoint.address),
            PREAMBLE,
        )
        return hashlib.sha256("\0".join(parts).encode()).digest()

    def cache_key(self, request: Request) -> bytes:
        digest = hashlib.sha256(self._identity)
        for part in (self._criterion(request.judge), *request.values, *request.values.values()):
            digest.update(b"%d:" % len(part))
            digest.update(part.encode())
        return digest.digest()

    def prompt(self, request: Request) -> list[Message]:
        return judge_messages(request.values, self._criterion(request.judge))

    def _criterion(self, judge: Judge) -> str:
        # By identity: comparing two judges takes longer than the rest of a cache lookup.
        if id(judge) not in self._criteria:
            self._criteria[id(judge)] = judge, encodable(criterion_of(judge))
        return self._criteria[id(judge)][1]

    async def prepare(self, on_setup: OnSetup) -> None:
        await self._ready()

    async def _ready(self) -> Caller:
        if self._caller is None:
            self._api.endpoint.require_key()
            # Loading a client takes a second, which a notebook's own loop should not lose.
            caller = await asyncio.to_thread(self._connect)
            self._caller = self._caller or caller
        return self._caller

    def _connect(self) -> Caller:
        from composite_widget.models.providers.clients import Client

        return Caller(self._api, Client(self._api.endpoint), self.throttle, self._outbox)

    async def judge(self, request: Request) -> Reply:
        spent = Spent()
        try:
            labels, reason = await self._verdict(request, spent)
        except CallFailed as failure:
            failure.tokens, failure.seconds = spent.tokens or Tokens(), spent.seconds
            failure.retries = spent.requests - 1
            raise
        except asyncio.CancelledError:
            ended = spent.requests - spent.abandoned
            raise CallCancelled(spent.tokens or Tokens(), ended, spent.abandoned) from None
        return Reply(labels, reason, spent.tokens or Tokens(), spent.requests - 1, spent.seconds)

    async def _verdict(self, request: Request, spent: Spent) -> tuple[tuple[str, ...], str]:
        # The schema is part of the prefix that providers cache, so only a second try lists labels.
        labels = None if request.judge.multiple else request.judge.scores
        messages, problem = self.prompt(request), ""
        for listed in (None, labels):
            question = Question(messages, OUTPUT_LIMITS[0], reply_schema(listed))
            completion = await self._with_room_to_reason(question, spent)
            try:
                if completion.cut_off:
                    raise Unreadable("The model's reply was cut off at the token limit")
                verdict = read_verdict(completion.text, request)
            except Unreadable as unreadable:
                quoted = self._api.endpoint.quote(completion.text)
                problem = f"{unreadable}: {quoted}" if quoted else f"{unreadable}."
            else:
                self._verdicts += 1
                return verdict
        self._unreadable += 1
        if not self._verdicts and self._unreadable > MAX_CELLS_WITH_NO_VERDICT:
            raise ModelUnusable(f"{self.model.name} gives no verdicts; choose another. {problem}")
        raise CallFailed(problem)

    async def chat(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        seed: int,
        on_tokens: OnTokens | None = None,
    ) -> str:
        messages = [{**message, "content": encodable(message["content"])} for message in messages]
        question, spent = Question(messages, max_tokens, seed=seed), Spent()
        try:
            text = (await self._with_room_to_reason(question, spent)).text
        finally:
            if on_tokens and spent.tokens:
                on_tokens(spent.tokens)
        try:
            text = after_thought(text).strip()
        except Unreadable as unreadable:
            raise CallFailed(f"{unreadable}.") from None
        if not text:
            raise CallFailed("The model's reply was empty.")
        return text

    async def _with_room_to_reason(self, question: Question, spent: Spent) -> Completion:
        caller = await self._ready()
        limit = max(question.max_tokens or 0, self._room_to_reason)
        while True:
            completion = await caller.complete(replace(question, max_tokens=limit), spent)
            text = completion.text
            reasoned = completion.reasoned or not text.strip() or START_OF_THOUGHT.match(text)
            higher = next((higher for higher in OUTPUT_LIMITS if higher > limit), None)
            if not (completion.cut_off and reasoned and higher):
                return completion
            limit = higher
            self._room_to_reason = max(self._room_to_reason, min(higher, OUTPUT_LIMITS[1]))

    async def close(self) -> None:
        caller, self._caller = self._caller, None
        # The throttle's timers belong to the event loop that is ending.
        self.__dict__.pop("throttle", None)
        if caller:
            await caller.close()


def _sockets_allowed() -> int:
    """macOS lets a process open only 256 files unless it is told otherwise."""
    if sys.platform == "win32":
        return MAX_SLOTS
    import resource

    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MAX_SLOTS if files < 0 else max(min(files // 2, MAX_SLOTS), 1)
