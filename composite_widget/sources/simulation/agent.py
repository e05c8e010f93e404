"""The agent's side: the user's function, or a model with a system prompt."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from composite_widget.models.protocol import Backend
from composite_widget.sources.traces.threads import fingerprint, spoken
from composite_widget.values.cells import describe
from composite_widget.values.conversations import Turn, read_conversation, to_messages

# Given the turns so far and a seed, the turns that the agent adds.
Agent = Callable[[Sequence[Turn], int], Awaitable[list[Turn]]]

_MAX_TOKENS = 1024


class AgentFailed(Exception):
    """The user's agent raised, hung or returned something that is not a reply."""


def prompted_agent(system_prompt: str, backend: Backend) -> Agent:
    async def reply(turns: Sequence[Turn], seed: int) -> list[Turn]:
        messages = to_messages([Turn("system", system_prompt), *turns])
        text = await backend.chat(messages, max_tokens=_MAX_TOKENS, seed=seed)
        return [Turn("assistant", text.strip())]

    return reply


def function_agent(function: Callable[..., Any], timeout: float) -> Agent:
    takes_text = _takes_text(function)

    async def reply(turns: Sequence[Turn], seed: int) -> list[Turn]:
        argument = turns[-1].text if takes_text else to_messages(turns)
        deadline = asyncio.timeout(timeout)
        try:
            async with deadline:
                return _new_turns(await _call(function, argument), turns)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            if deadline.expired():
                raise AgentFailed(f"The agent gave no reply in {timeout:g} seconds.") from None
            raise AgentFailed(f"{type(error).__name__}: {error}") from error

    return reply


def _takes_text(function: Callable[..., Any]) -> bool:
    try:
        signature = inspect.signature(function)
    except ValueError:  # a built-in that does not say
        return False
    try:
        (name,) = signature.bind("the conversation").arguments
    except TypeError:
        raise ValueError(
            f"The agent must take one argument, the list of messages so far, not {signature}."
        ) from None
    return signature.parameters[name].annotation in (str, "str")


async def _call(function: Callable[..., Any], argument: object) -> object:
    if inspect.iscoroutinefunction(function):
        returned = function(argument)
    else:
        returned = await _on_a_thread(lambda: _drained(function(argument)))
    if inspect.isawaitable(returned):
        returned = await returned
    if isinstance(returned, AsyncIterable):
        returned = _drained(iter([part async for part in returned]))
    return returned


def _drained(returned: object) -> object:
    """A stream of text as the whole text, and a stream of messages as a list."""
    if not isinstance(returned, Iterator):
        return returned
    parts = list(returned)
    return "".join(parts) if all(isinstance(part, str) for part in parts) else parts


async def _on_a_thread(work: Callable[[], object]) -> object:
    """A daemon thread, since a pool would keep Python from exiting while an agent hangs."""
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except StopIteration as error:  # which a future cannot carry
            outcome.set_exception(RuntimeError(f"the agent raised {error!r}"))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(outcome)


def _new_turns(returned: object, history: Sequence[Turn]) -> list[Turn]:
    if isinstance(returned, str):
        return [Turn("assistant", returned)]
    try:
        turns = spoken(read_conversation(returned))
    except ValueError:
        turns = []
    # An agent may return the whole conversation. Its own part follows the customer's message.
    heard = [at for at, turn in enumerate(turns) if fingerprint(turn) == fingerprint(history[-1])]
    turns = turns[heard[-1] + 1 :] if heard else turns
    if not any(turn.role == "assistant" for turn in turns):
        raise ValueError(
            f"the agent returned {describe(returned)}, not text, a message or a list of messages."
        )
    return turns
