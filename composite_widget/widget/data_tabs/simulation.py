"""The Simulation tab. Its text becomes rows, so all of it is fetched and none is synced."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NotRequired, Self, TypedDict

import pandas as pd

from composite_widget.engine.batch_use import without_batches
from composite_widget.evals.model import Model
from composite_widget.evals.validation import FieldError
from composite_widget.judging.budget import Budget
from composite_widget.models.connect import named_model, open_chat
from composite_widget.models.connection import CallFailed, ChatConnection, Message, Spent
from composite_widget.models.pricing import Tokens, tokens_in
from composite_widget.runtime.control import OnSetup
from composite_widget.sources.simulation import simulate
from composite_widget.sources.simulation.scenarios import MAX_TURNS, SCENARIOS, Scenario
from composite_widget.text.errors import message_of
from composite_widget.text.phrases import count
from composite_widget.values.conversations import read_conversation
from composite_widget.values.objects import is_null
from composite_widget.widget.cell_view import ShownTurn, show_turns
from composite_widget.widget.form.model_choice import ModelArea
from composite_widget.widget.protocol.requests import Typed, request
from composite_widget.widget.protocol.router import error_message
from composite_widget.widget.state.allowance import Allowance
from composite_widget.widget.state.session import Area, Removal, Session
from composite_widget.widget.wording import on_screen


class TypedScenario(TypedDict):
    name: str
    persona: str
    goal: str
    max_turns: Typed


class SimulationInput(TypedDict):
    agent: Literal["prompt", "function"]
    prompt: str
    agentModel: str
    scenarios: list[TypedScenario]


class SimulationForm(TypedDict):
    setup: SimulationInput
    shipped: list[TypedScenario]
    maxTurns: int


class SimulationState(TypedDict):
    phase: Literal["idle", "running", "cancelling"]
    turns: list[int]  # How many messages each conversation has so far.
    setup: tuple[str, int, int] | None
    finished: int  # How many simulations have ended.
    function: str | None  # The name of the notebook's agent.


class LiveConversation(TypedDict):
    names: list[str]
    turns: list[ShownTurn]


class KeptConversations(TypedDict):
    kept: int
    of: int


class ConversationEnd(TypedDict):
    row: int
    scenario: str
    ended: Literal["customer_done", "turn_limit", "agent_error", "model_error"]
    error: NotRequired[str | None]


class SimulationReport(TypedDict, total=False):
    error: str
    cancelled: KeptConversations
    row: ConversationEnd  # The conversation in view.
    failed: list[ConversationEnd]


@dataclass(eq=False)
class _Playing:
    names: list[str]
    messages: list[list[dict[str, Any]]]
    stop: threading.Event = field(default_factory=threading.Event)
    # Slow set-up, such as the embedded model's download: what, how much is done, out of how much.
    setup: tuple[str, int, int] | None = None

    def on_turn(self, position: int, message: dict[str, Any]) -> None:
        self.setup = None
        self.messages[position].append(message)

    def on_setup(self, doing: str, done: int, total: int) -> None:
        self.setup = (doing, done, total)


class SimulationArea(Area):
    name = "simulation"
    watches = ("model",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._setup: SimulationInput = {
            "agent": "function" if session.agent else "prompt",
            "prompt": "",
            "agentModel": "",
            "scenarios": _shipped(),
        }
        self._job: _Playing | None = None
        self._finished = 0
        self._outcome: SimulationReport = {}
        self._successor: SimulationArea | None = None

    def state(self) -> SimulationState:
        job, agent = self._job, self.session.agent
        return {
            "phase": "idle" if job is None else "cancelling" if job.stop.is_set() else "running",
            "turns": [len(messages) for messages in job.messages] if job else [],
            "setup": job.setup if job else None,
            "finished": self._finished,
            "function": agent.name if agent else None,
        }

    def take_over(self, earlier: Self) -> None:
        agent_changed = (self.session.agent is None) != (earlier.session.agent is None)
        agent = (self if agent_changed else earlier)._setup["agent"]
        self._setup = earlier._setup | {"agent": agent}
        with earlier.session.lock:
            # A simulation that the rerun stopped has yet to hand in its finished conversations.
            self._job, self._outcome = earlier._job, earlier._outcome
            earlier._successor = self if earlier._job else None
            if table := earlier.session.tables.get("simulation"):
                self.session.set_data("simulation", table.frame, table.label)

    @request(visitors=True)
    def form(self) -> SimulationForm:
        return {"setup": self._setup, "shipped": _shipped(), "maxTurns": MAX_TURNS}

    @request(visitors=True)
    def keep(self, setup: SimulationInput) -> None:
        self._setup = setup

    @request(visitors=True)
    def start(self, setup: SimulationInput) -> None:
        if self._job:
            raise ValueError("A simulation is in progress. Wait for it, or cancel it.")
        self._setup = setup
        model = named_model(self.session.model)
        model = model and without_batches(model)
        agent, options = self._agent(model)
        scenarios = _scenarios(setup["scenarios"])
        names = [each.name or f"scenario_{n}" for n, each in enumerate(scenarios, 1)]
        job = self._job = _Playing(names, [[] for _ in scenarios])
        self._outcome = {}
        options |= {"on_turn": job.on_turn, "on_setup": job.on_setup, "stop": job.stop}
        threading.Thread(
            target=self._play,
            args=(
                partial(simulate, agent, scenarios, model=model, word=on_screen, **options),
                [model or Model("local"), options.get("agent_model")],
            ),
            name="composite-widget simulation",
            daemon=True,
        ).start()

    def _agent(self, model: Model | None) -> tuple[Callable[..., Any] | str, dict[str, Any]]:
        prompt = self._setup["prompt"]
        if self._setup["agent"] == "function":
            if self.session.agent is None:
                raise FieldError("This builder was not given an agent function.", "agent")
            return self.session.agent.function, {"agent_prompt": prompt}
        if not prompt.strip():
            raise FieldError("Write the agent's system prompt first.", "prompt")
        if name := self._setup["agentModel"].strip():
            self.session.require_owner("choose a model")
        return prompt, {"agent_model": _agent_model(name, model)}

    def _play(self, play: Callable[..., pd.DataFrame], models: list[Model | None]) -> None:
        frame, outcome, allowance = pd.DataFrame(), SimulationReport(), self.session.allowance
        try:
            local = [open_chat(model) for model in models if model and model.is_embedded]
            downloads = {each.name: size for each in local if (size := each.download_bytes())}
            if (asker := self.session.area(ModelArea)).must_ask(downloads):
                self._finish(frame, outcome)
                asker.ask_to_download(downloads, lambda: self.start(self._setup))
                return
            with allowance.turn() as left:
                played = play() if left is None else play(connect=Meter(allowance).open)
            frame = played[played["ended"] != "cancelled"].reset_index(drop=True)
            if len(frame) < len(played):
                outcome["cancelled"] = {"kept": len(frame), "of": len(played)}
            if len(frame) and (frame["ended"] == "model_error").all():
                # Rows with nothing to score must not replace the earlier conversations.
                cause, frame = frame["error"].iloc[0], pd.DataFrame()
                outcome["error"] = f"No conversation could be simulated. {cause}"
        except BaseException as error:
            outcome["error"] = error_message(error)
        self._finish(frame, outcome)

    def _finish(self, frame: pd.DataFrame, outcome: SimulationReport) -> None:
        with self.session.lock:
            self._job, self._outcome = None, outcome
            self._finished += 1
            if len(frame):
                self._show(frame)
            self.publish()
            successor, self._successor = self._successor, None
            if successor:
                successor._finish(frame, outcome)

    def _show(self, frame: pd.DataFrame) -> None:
        session = self.session
        before = session.tables.get("simulation")
        session.set_data("simulation", frame, "Simulated")
        if before and len(before.frame):
            what = f"These replaced {count(len(before.frame), 'earlier conversation')}."
            put_back = partial(session.set_data, "simulation", before.frame, before.label)
            session.offer_undo(Removal("simulation", what, put_back))

    @request(visitors=True)
    def poll(self) -> None:
        """Does nothing itself. Every request publishes its area's state."""

    @request(visitors=True)
    def watch(self, position: int) -> LiveConversation:
        job = self._job
        messages = list(job.messages[position]) if job and position < len(job.messages) else []
        turns = show_turns(read_conversation(messages)) if messages else []
        return {"names": job.names if job else [], "turns": turns}

    @request(visitors=True)
    def outcome(self) -> SimulationReport:
        """How the last simulation went, which conversations failed, and how this one ended."""
        session = self.session
        if session.source != "simulation" or session.frame.empty:
            return self._outcome
        row = session.frame.iloc[session.row]
        fault = None if is_null(row["error"]) else row["error"]
        endings = zip(session.frame["scenario"], session.frame["ended"], strict=True)
        return self._outcome | {
            "row": {
                "row": session.row,
                "scenario": row["scenario"],
                "ended": row["ended"],
                "error": fault,
            },
            "failed": [
                {"row": position, "scenario": scenario, "ended": ended}
                for position, (scenario, ended) in enumerate(endings)
                if ended in ("agent_error", "model_error")
            ],
        }

    @request(visitors=True)
    def cancel(self) -> None:
        if job := self._job:
            job.stop.set()

    def close(self) -> None:
        self.cancel()


def _shipped() -> list[TypedScenario]:
    return [
        {"name": s.name, "persona": s.persona, "goal": s.goal, "max_turns": s.max_turns}
        for s in SCENARIOS
    ]


def _scenarios(typed: list[TypedScenario]) -> list[Scenario]:
    if not typed:
        raise FieldError("There are no scenarios. Write one, or use the samples.", "scenarios")
    scenarios = []
    for position, fields in enumerate(typed):
        try:
            scenarios.append(Scenario(**dict[str, Any](fields)))
        except ValueError:
            at_fault, fix = "max_turns", f"The turn limit is a whole number from 1 to {MAX_TURNS}."
            if not fields["goal"].strip():
                at_fault, fix = "goal", "Say what the customer wants."
            raise FieldError(fix, f"scenarios.{position}.{at_fault}") from None
    return scenarios


def _agent_model(name: str, customer: Model | None) -> Model | None:
    """The agent's model. With the customer's provider, it keeps the customer's endpoint."""
    if not name:
        return None
    try:
        model = Model(name)
    except FieldError as error:
        raise FieldError(message_of(error), "agentModel") from None
    if customer and customer.provider == model.provider:
        namesake = customer if name == customer.name else model
        return customer.replace(name=name, params=namesake.params, price=namesake.price)
    return model


class Meter:
    """The budget of one simulation. Create it inside `Allowance.turn()`."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.budget = Budget(allowance.left or 0.0)

    def open(self, model: Model) -> ChatConnection:
        return _MeteredChat(model, self)


class _MeteredChat(ChatConnection):
    def __init__(self, model: Model, meter: Meter) -> None:
        super().__init__(model)
        self._inner, self._meter = open_chat(model), meter
        if self.listing.rates is None:
            raise ValueError(
                f"Spending is limited here, and no price is known for {model.name}, "
                "so it cannot be used."
            )

    async def prepare(self, on_setup: OnSetup) -> None:
        await self._inner.prepare(on_setup)

    async def close(self) -> None:
        await self._inner.close()

    async def chat(
        self, messages: Sequence[Message], *, max_tokens: int, seed: int, spent: Spent | None = None
    ) -> str:
        size, spent = sum(tokens_in(message["content"]) for message in messages), spent or Spent()
        call = partial(self._inner.chat, messages, max_tokens=max_tokens, seed=seed, spent=spent)
        if not (expected := self.listing.cost(Tokens(size, max_tokens))):
            return await call()
        async with self._meter.budget.reserved(expected) as reservation:
            if reservation is None:
                raise CallFailed("The cost limit has been reached.")
            try:
                return await call()
            finally:
                # A call that was cancelled, or reported no usage, may still be billed.
                billed = self.listing.cost(spent.tokens) if spent.tokens else None
                reservation.cost = expected if billed is None else billed
                self._meter.allowance.charge(reservation.cost)
