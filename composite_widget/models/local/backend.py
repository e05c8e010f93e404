"""The embedded model behind the protocol that every model follows."""

import dataclasses
import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cached_property

from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.judging.calibration import Correction, corrections
from composite_widget.models.connection import Message, OnSetup, OnTokens, Reply, Request
from composite_widget.models.local import prompts, verdict
from composite_widget.models.local.language_model import Reader, TooLong
from composite_widget.models.local.loaded import MODELS
from composite_widget.models.local.server import Interrupt, Server
from composite_widget.models.local.source import DEFAULT, source_of

# Raise it when the same prompts would give another reply, so that cached ones are dropped.
_METHOD = 1


class EmbeddedBackend:
    """`max_input_tokens` gives the longest row that a judge may be shown, or None for no limit."""

    def __init__(
        self, model: Model, *, max_input_tokens: Callable[[Judge], int | None] | None = None
    ) -> None:
        self._source = source_of(model)
        self._limit = max_input_tokens or (lambda judge: None)

    @property
    def display_name(self) -> str:
        """The model that really answers, so that a saved result outlasts a change of default."""
        return f"local:{self._source.name}"

    @cached_property
    def _identity(self) -> str:
        return self._source.identity

    def cache_key(self, request: Request) -> bytes:
        judge = request.judge
        deciding = (
            [_METHOD, verdict.SURE, self._identity, self._limit(judge)],
            [self.prompt(request), judge.questions, judge.rule, judge.optional],
            [list(judge.scores), judge.multiple],
            [self._correction(question) for question in judge.questions.values()],
        )
        return hashlib.sha256(json.dumps(deciding, default=dict).encode()).digest()

    def prompt(self, request: Request) -> list[Message]:
        """Questions are listed together here; the model gets the row with one at a time."""
        judge = request.judge
        if not judge.questions:
            return prompts.whole_criterion(judge, request.values)
        questions = "\n".join(map(prompts.yes_or_no, judge.questions.values()))
        return prompts.messages(request.values, questions)

    async def prepare(self, on_setup: OnSetup) -> None:
        await MODELS.use(self._source, lambda server, interrupt: None, on_setup)

    async def judge(self, request: Request) -> Reply:
        def work(server: Server, interrupt: Interrupt) -> Reply:
            reader = Reader(server, interrupt)
            try:
                reply = self._decide(request, reader)
            except TooLong as error:
                reply = Reply((), str(error))
            return dataclasses.replace(reply, tokens=reader.tokens)

        return await MODELS.use(self._source, work, None)

    def _decide(self, request: Request, reader: Reader) -> Reply:
        limit = self._limit(request.judge)
        if limit is not None and (length := reader.count(request.values)) > limit:
            return Reply(
                (),
                f"The input has {length:,} tokens, and the embedded model has been shown to "
                f"handle {limit:,} for this judge; choose a larger model.",
            )
        if not request.judge.questions:
            return verdict.by_labels(request.judge, reader.next_word(self.prompt(request)))

        def chance_of_yes(question: str) -> float:
            messages = prompts.about(request.judge, request.values, question)
            share = verdict.share_of_yes(reader.next_word(messages))
            return 0.5 if share is None else self._correction(question).of(share)

        return verdict.by_rule(request.judge, chance_of_yes)

    def _correction(self, question: str) -> Correction:
        return (
            corrections().get(question, Correction()) if self._source == DEFAULT else Correction()
        )

    async def input_tokens(self, request: Request) -> int:
        """The length of the row, as `max_input_tokens` counts it."""
        return await MODELS.use(self._source, lambda *use: Reader(*use).count(request.values), None)

    async def chat(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        seed: int,
        on_tokens: OnTokens | None = None,
    ) -> str:
        return await MODELS.use(
            self._source, lambda *use: Reader(*use).reply(messages, max_tokens, seed), None
        )

    async def close(self) -> None:
        """The model stays loaded for the next run, and goes when the process does."""
