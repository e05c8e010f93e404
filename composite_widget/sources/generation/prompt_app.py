"""An app that is a prompt template, answered by a model."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack

from composite_widget.evals.check import Check
from composite_widget.evals.model import Model
from composite_widget.evals.model_options import output_limit
from composite_widget.evals.rubric import VARIABLE, instruction_faults, variables_in
from composite_widget.evals.validation import FieldError
from composite_widget.judging.budget import Budget
from composite_widget.models.connect import open_chat
from composite_widget.models.connection import (
    CallFailed,
    ChatConnection,
    Message,
    ModelUnusable,
    Spent,
)
from composite_widget.models.pricing import PRICE_LIST, Tokens, tokens_in_messages
from composite_widget.runtime.control import Control
from composite_widget.sources.generation.app_calls import AppCalls, Attempt, CallQueue
from composite_widget.sources.traces.call_usage import USAGE_COLUMNS
from composite_widget.text.errors import message_of
from composite_widget.text.phrases import dollars
from composite_widget.text.remedies import Remedy
from composite_widget.values.judge_text import judge_text
from composite_widget.values.objects import describe

Template = str | Sequence[Message]

USUAL_MAX_TOKENS = 1024
_ROLES = ("system", "user", "assistant")
_POLL_SECONDS = 0.05


class PromptApp(AppCalls):
    """Every call is a new sample, with a seed of its own, so none comes from the reply cache."""

    usage_columns = USAGE_COLUMNS

    def __init__(
        self,
        template: object,
        model: Model,
        *,
        max_tokens: int | None = None,
        seed: int = 0,
    ) -> None:
        self._messages, self._model, self._seed = as_messages(template), model, seed
        self._own_limit = max_tokens or output_limit(model.params)
        self._budget: Budget | None = None
        self.at_most_spent = 0.0  # Under a limit. An abandoned call counts at its longest.
        if model.batch:
            raise FieldError("A prompt is not run in batch jobs. " + Remedy.DROP_BATCH(), "model")
        connection = open_chat(model)
        variables = variables_in("\n".join(message["content"] for message in self._messages))
        signature = Check("prompt", "score", dict.fromkeys(variables, "text"))
        super().__init__(signature, f"the prompt on {connection.name}")

    def limit_cost(self, max_cost: float | None) -> None:
        """A call is then sent only if it could be paid for at its longest."""
        if max_cost is not None and open_chat(self._model).listing.rates is None:
            raise FieldError(Remedy.GIVE_PRICE_FOR_LIMIT(model=self._model.name), "max_cost")
        self._budget = None if max_cost is None else Budget(max_cost, is_strict=True)

    def read(self, cell: object, variable: str) -> object:
        text, holds_media = judge_text(cell, variable, omit_media=True)
        if holds_media:
            raise ValueError("A prompt takes only text, and the cell holds media.")
        return text

    async def make(self, queue: CallQueue) -> None:
        control = queue.control
        connection = open_chat(self._model, control.outbox)
        jobs: set[asyncio.Task[None]] = set()
        faults: list[BaseException] = []
        a_job_ended = asyncio.Event()

        def on_end(job: asyncio.Task[None]) -> None:
            jobs.discard(job)
            a_job_ended.set()
            if not job.cancelled() and (fault := job.exception()):
                faults.append(fault)
                control.stop(message_of(fault))

        def start(job: asyncio.Task[None]) -> None:
            jobs.add(job)
            job.add_done_callback(on_end)

        preparing = asyncio.create_task(self._prepare(connection, control))
        start(preparing)
        try:
            while jobs:
                if control.stopped:
                    # A call that was sent is paid for, so its reply is awaited.
                    spared = () if control.abandons_calls else control.outbox.awaiting_reply
                    for job in jobs:
                        if job not in spared and not job.cancelling():
                            job.cancel()
                a_job_ended.clear()
                woken = asyncio.create_task(a_job_ended.wait())
                await asyncio.wait([woken], timeout=_POLL_SECONDS)
                woken.cancel()
                if preparing not in jobs and not control.stopped:
                    connection.expect(queue.total - len(queue.attempts))
                    while len(jobs) < connection.wanted_calls and (call := queue.take()):
                        start(asyncio.create_task(self._call(connection, queue, *call)))
        finally:
            await connection.close()
        has_answers = any(attempt.returned for attempt in queue.attempts.values())
        for fault in faults:
            if not (has_answers and isinstance(fault, ModelUnusable)):
                raise fault

    async def _prepare(self, connection: ChatConnection, control: Control) -> None:
        await connection.prepare(control.on_setup)
        # Loading the price list later would count in the latency of the calls then under way.
        await asyncio.to_thread(lambda: connection.listing)
        control.setup = None

    async def _call(
        self, connection: ChatConnection, queue: CallQueue, number: int, texts: dict[str, object]
    ) -> None:
        # One pass, so braces in a row's text are never read as a variable.
        messages = [
            {**each, "content": VARIABLE.sub(lambda found: str(texts[found[1]]), each["content"])}
            for each in self._messages
        ]
        limit, spent = self._own_limit or USUAL_MAX_TOKENS, Spent()
        async with AsyncExitStack() as held:
            reservation = None
            at_most = connection.listing.cost(Tokens(tokens_in_messages(messages), limit))
            if self._budget and at_most:
                reservation = await held.enter_async_context(
                    self._budget.reserved(at_most, at_most)
                )
                if reservation is None:
                    limit_text = dollars(self._budget.max_cost)
                    queue.control.stop(Remedy.RAISE_COST_LIMIT(limit=limit_text))
                    return
            started, reply, cause = time.perf_counter(), None, None
            try:
                reply = await connection.chat(
                    messages, max_tokens=limit, seed=self._seed + number, spent=spent
                )
            except CallFailed as failure:
                cause = message_of(failure)
            finally:
                usage = _counted(spent, connection, queue.control)
                if reservation:
                    billed = connection.listing.cost(spent.tokens or Tokens())
                    reservation.cost = (at_most if spent.abandoned else billed) or 0.0
                    self.at_most_spent += reservation.cost
        if reply and spent.cut_off and not self._own_limit:
            reply, cause = None, "The reply was cut off at the default length. Give max_tokens."
        seconds = spent.seconds or time.perf_counter() - started
        queue.finish(number, Attempt(reply, seconds * 1e3 if reply else None, None, cause, usage))


def _counted(spent: Spent, connection: ChatConnection, control: Control) -> dict[str, object]:
    """Add a call to the run's usage, and give its row's cells."""
    usage, tokens = control.usage, spent.tokens
    usage.abandoned += spent.abandoned
    if tokens is None:
        return {}
    cost = connection.listing.cost(tokens)
    usage.input_tokens += tokens.input
    usage.output_tokens += tokens.output
    usage.tokens_estimated |= tokens.estimated
    usage.cost = None if cost is None or usage.cost is None else usage.cost + cost
    source = "given price" if connection.model.price else PRICE_LIST
    return {
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "cost": cost,
        "cost_source": None if cost is None else source + ", estimated tokens" * tokens.estimated,
    }


def as_messages(template: object) -> list[Message]:
    given = [{"role": "user", "content": template}] if isinstance(template, str) else template
    if not (isinstance(given, list | tuple) and given and all(map(_is_message, given))):
        raise FieldError(
            f"The app is {describe(template)}. Pass a function, a prompt such as "
            '"Answer: {{input}}", or a list of messages, each with a role and text as its content.',
            "app",
        )
    text = "\n".join(message["content"] for message in given)
    for fault in instruction_faults(text, ()):
        unread = "The prompt reads no column. Name one in it, such as {{input}}."
        raise FieldError(unread if fault.code == "no_variable" else fault.message, "app")
    return [dict(message) for message in given]


def _is_message(given: object) -> bool:
    return (
        isinstance(given, Mapping)
        and given.keys() == {"role", "content"}
        and given["role"] in _ROLES
        and isinstance(given["content"], str)
    )
