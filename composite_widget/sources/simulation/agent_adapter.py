"""The agent's side: the user's function, or a model with a system prompt."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from composite_widget.models.connection import ChatConnection
from composite_widget.runtime.user_calls import TimedOut, call_once, whole_reply
from composite_widget.runtime.user_errors import ErrorWriter
from composite_widget.sources.traces.threads import fingerprint, without_system
from composite_widget.values.conversations import Turn, read_conversation, to_messages
from composite_widget.values.objects import describe

# Given the turns so far and a seed, the turns that the agent adds.
Agent = Callable[[Sequence[Turn], int], Awaitable[list[Turn]]]

_MAX_TOKENS = 1024


class AgentFailed(Exception):
    """The user's agent raised, hung or returned something that is not a reply."""


def prompted_agent(system_prompt: str, connection: ChatConnection) -> Agent:
    async def reply(turns: Sequence[Turn], seed: int) -> list[Turn]:
        messages = to_messages([Turn("system", system_prompt), *turns])
        text = await connection.chat(messages, max_tokens=_MAX_TOKENS, seed=seed)
        return [Turn("assistant", text.strip())]

    return reply


def function_agent(function: Callable[..., Any], timeout: float, *, concurrent: bool) -> Agent:
    takes_text, error_text = _takes_text(function), ErrorWriter(function)

    async def reply(turns: Sequence[Turn], seed: int) -> list[Turn]:
        argument = turns[-1].text if takes_text else to_messages(turns)
        try:
            returned = await call_once(
                lambda: whole_reply(function(argument)), concurrent=concurrent, time_limit=timeout
            )
            return _new_turns(returned, turns)
        except TimedOut:
            raise AgentFailed(f"The agent gave no reply in {timeout:g} seconds.") from None
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            raise AgentFailed(error_text(error)) from error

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


def _new_turns(returned: object, history: Sequence[Turn]) -> list[Turn]:
    if isinstance(returned, str):
        return [Turn("assistant", returned)]
    try:
        turns = without_system(read_conversation(returned))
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
