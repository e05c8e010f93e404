"""Keeps a simulation's model calls within the builder's allowance."""

from collections.abc import Sequence
from functools import partial

from composite_widget.evals.model import Model
from composite_widget.judging.budget import Budget
from composite_widget.models.connect import open_chat
from composite_widget.models.connection import CallFailed, ChatConnection, Message, Spent
from composite_widget.models.pricing import Tokens, tokens_in
from composite_widget.runtime.control import OnSetup
from composite_widget.widget.state.allowance import Allowance


class Meter:
    """One for each simulation, made during its turn at the allowance."""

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
