"""Playing scenarios side by side, and gathering the conversations as rows."""

import asyncio
import itertools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from composite_widget.evals.model import Model
from composite_widget.evals.panel import as_model_or_panel
from composite_widget.models.connect import named_model, open_chat
from composite_widget.models.connection import CallFailed, ChatConnection
from composite_widget.runtime.blocking import run_in_background, wait_ticking
from composite_widget.runtime.control import OnSetup
from composite_widget.runtime.progress_bar import Progress, ProgressBar, say
from composite_widget.runtime.user_calls import (
    APP_ERROR,
    APP_TIMEOUT,
    blocking_caller,
    on_callers_loop,
)
from composite_widget.sources.simulation import customer
from composite_widget.sources.simulation.agent_adapter import (
    Agent,
    AgentFailed,
    function_agent,
    prompted_agent,
)
from composite_widget.sources.simulation.scenarios import SCENARIOS, Scenario, as_scenarios
from composite_widget.sources.traces.steps import last_text
from composite_widget.text.errors import message_of
from composite_widget.values.conversations import Turn, to_messages
from composite_widget.values.conversations.chat_formats import linked
from composite_widget.values.objects import describe

Ended = Literal["customer_done", "turn_limit", "agent_error", "model_error", "cancelled"]
# Called with a scenario's position and each OpenAI-style message as it is added.
OnTurn = Callable[[int, dict[str, Any]], object]

_TITLE = "Simulating"
_STOP_POLL_SECONDS = 0.05
_PROMPTED_AT_ONCE = 16


@dataclass(slots=True)
class _Conversation:
    position: int
    scenario: Scenario
    turns: list[Turn] = field(default_factory=list)
    ended: Ended = "cancelled"
    error: str | None = None


def simulate(
    agent: Callable[..., Any] | str,
    scenarios: Any = SCENARIOS,
    *,
    model: Model | str | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Have `model` play each scenario's customer against `agent`, and return a row for each.

    `agent` is a system prompt, or a function, sync or async, from the list of messages so far to
    its reply: text, a message, or several with tool calls. A scenario is a dict with a `goal`, and
    optionally a `persona`, `max_turns`, `name` and `opening`.

    With no `model` named, the embedded one plays. `agent_model` answers for an agent that is a
    system prompt, and is `model` if left out. `agent_prompt` fills that column for a function,
    which has `timeout` seconds for each reply, and one conversation at a time unless `concurrency`
    allows more. An interrupt, or setting `stop`, returns the rows as they stand. `progress=False`
    hides the bar.
    """
    latest = deque([Progress(_TITLE, 0, 0, "")], maxlen=1)
    interrupted, outcome = threading.Event(), Future[pd.DataFrame]()
    options |= {"model": model, "on_progress": latest.append, "interrupted": interrupted}
    with blocking_caller(), closing(ProgressBar()) as bar:
        try:
            run_in_background(_simulate(agent, scenarios, **options), outcome)
            wait_ticking(outcome, (lambda: bar.show(latest[0])) if progress else None)
        except BaseException as error:
            interrupted.set()
            if not isinstance(error, KeyboardInterrupt):
                raise
            wait_ticking(outcome, None)
    rows = outcome.result()
    if interrupted.is_set():
        finished = (rows["ended"] != "cancelled").sum()
        say(f"Interrupted. {finished:,} of {len(rows):,} conversations finished.")
    return rows


async def asimulate(
    agent: Callable[..., Any] | str, scenarios: Any = SCENARIOS, **options: Any
) -> pd.DataFrame:
    """`simulate`, to await. An async agent runs on the caller's event loop."""
    with on_callers_loop():
        return await _simulate(agent, scenarios, **options)


async def _simulate(
    agent: Callable[..., Any] | str,
    scenarios: Any,
    *,
    model: Model | str | None = None,
    agent_model: Model | str | None = None,
    agent_prompt: str = "",
    concurrency: int | None = None,
    timeout: float = APP_TIMEOUT,  # noqa: ASYNC109
    seed: int = 0,
    on_turn: OnTurn | None = None,
    on_setup: OnSetup | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
    stop: threading.Event | None = None,
    interrupted: threading.Event | None = None,  # Apart from `stop`, which the caller may reuse.
    connect: Callable[[Model], ChatConnection] = open_chat,  # To count or limit the calls.
    word: Callable[[str], str] = str,  # Puts the remedy of a failed call in an interface's terms.
) -> pd.DataFrame:
    # A function may keep a conversation's state, so by default it is given one at a time.
    usual = 1 if callable(agent) else _PROMPTED_AT_ONCE
    at_once = usual if concurrency is None else concurrency
    _check_arguments(agent, agent_model, at_once, timeout)
    conversations = [_Conversation(*entry) for entry in enumerate(as_scenarios(scenarios))]
    async with AsyncExitStack() as cleanup:

        async def opened(chosen: Model) -> ChatConnection:
            connection = connect(chosen)
            cleanup.push_async_callback(connection.close)
            await connection.prepare(
                on_setup or (lambda *step: on_progress(Progress.of_setup(*step)))
            )
            return connection

        async def play_all() -> None:
            respond = (
                None
                if isinstance(agent, str)
                else function_agent(agent, timeout, concurrent=at_once > 1)
            )
            connection = await opened(named_model(model) or Model("local"))
            own_model = as_model_or_panel(agent_model)
            respond = respond or prompted_agent(
                str(agent), await opened(own_model) if own_model else connection
            )
            waiting, finished = iter(conversations), itertools.count()

            def report() -> None:
                on_progress(Progress(_TITLE, next(finished), len(conversations), "conversations"))

            async def play_next() -> None:
                for conversation in waiting:
                    await _play(conversation, connection, respond, seed, on_turn, word)
                    report()

            report()
            try:
                async with asyncio.TaskGroup() as group:
                    for _ in conversations[:at_once]:
                        group.create_task(play_next())
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

        stops = [event for event in (stop, interrupted) if event]
        await _until_stopped(asyncio.ensure_future(play_all()), stops)
    prompt = agent if isinstance(agent, str) else agent_prompt
    return pd.DataFrame([_row(conversation, prompt) for conversation in conversations])


def _check_arguments(agent: object, agent_model: object, concurrency: int, timeout: float) -> None:
    if not (callable(agent) or (isinstance(agent, str) and agent.strip())):
        raise ValueError(f"The agent is {describe(agent)}. Pass a function or a system prompt.")
    if callable(agent) and agent_model is not None:
        raise ValueError("agent_model is for an agent that is a system prompt, not a function.")
    if not (isinstance(concurrency, int) and concurrency >= 1):
        raise ValueError(f"concurrency must be a whole number from 1, not {concurrency!r}.")
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}.")


async def _until_stopped(work: asyncio.Future[None], stops: list[threading.Event]) -> None:
    try:
        while not work.done() and not any(stop.is_set() for stop in stops):
            await asyncio.wait([work], timeout=_STOP_POLL_SECONDS if stops else None)
    finally:
        work.cancel()
        await asyncio.wait([work])
    if not work.cancelled():
        work.result()


async def _play(
    conversation: _Conversation,
    connection: ChatConnection,
    agent: Agent,
    seed: int,
    on_turn: OnTurn | None,
    word: Callable[[str], str],
) -> None:
    scenario, turns = conversation.scenario, conversation.turns
    seed += conversation.position  # so that a scenario listed twice plays out in two ways

    def add(new_turns: list[Turn]) -> None:
        turns.extend(new_turns)
        if on_turn:
            for message in to_messages(new_turns):
                on_turn(conversation.position, message)

    try:
        for _ in range(scenario.max_turns):
            said = await customer.next_message(connection, scenario, turns, seed)
            if said.text:
                add([Turn("user", said.text)])
                add(await agent(turns, seed))
            if said.leaves:
                conversation.ended = "customer_done"
                return
        conversation.ended = "turn_limit"
    except AgentFailed as error:
        conversation.ended, conversation.error = "agent_error", str(error)
    except CallFailed as error:
        conversation.ended, conversation.error = "model_error", word(message_of(error))


def _row(conversation: _Conversation, agent_prompt: str) -> dict[str, Any]:
    scenario, turns = conversation.scenario, linked(conversation.turns)
    messages = to_messages(turns)
    # Broken off through no fault of the agent, a conversation must not be scored as its failure.
    is_scorable = conversation.ended not in ("model_error", "cancelled")
    has_answer = is_scorable and conversation.ended != "agent_error"
    row = {
        "scenario": scenario.name or f"scenario_{conversation.position + 1}",
        "persona": scenario.persona,
        "goal": scenario.goal,
        "agent_prompt": agent_prompt,
        "conversation": messages if is_scorable else None,
        "input": turns[0].text if turns else None,
        "output": last_text(turns, "assistant") if has_answer else None,
        "customer_turns": sum(turn.role == "user" for turn in turns),
        "ended": conversation.ended,
        "error": conversation.error,
    }
    if conversation.ended == "agent_error":
        row[APP_ERROR] = conversation.error
    if not is_scorable:
        row["unfinished"] = messages
    # The scenarios may be the rows of an earlier simulation, whose failures are not this one's.
    ours = {*row, APP_ERROR, "unfinished"}
    return row | {name: value for name, value in scenario.extra.items() if name not in ours}
