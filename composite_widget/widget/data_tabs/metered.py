"""Keeps a simulation's model calls within the builder's allowance."""

from collections.abc import Sequence
from typing import Any, cast

from composite_widget.evals.model import Model
from composite_widget.judging.budget import Budget
from composite_widget.judging.chat import tokens_in
from composite_widget.models.connect import open_backend
from composite_widget.models.connection import Backend, CallFailed, Message, Tokens
from composite_widget.models.pricing import listing_of
from composite_widget.widget.state.allowance import Allowance


class Meter:
    """One for each simulation, made during its turn at the allowance."""

    def __init__(self, allowance: Allowance) -> None:
        self.allowance = allowance
        self.budget = Budget(allowance.left or 0.0)

    def open(self, model: Model) -> Backend:
        return cast(Backend, _MeteredBackend(model, self))


class _MeteredBackend:
    def __init__(self, model: Model, meter: Meter) -> None:
        self._backend, self._listing, self._meter = open_backend(model), listing_of(model), meter
        if self._listing.rates is None:
            raise ValueError(
                f"Spending is limited here, and no price is known for {model.name}, "
                "so it cannot be used."
            )

    def __getattr__(self, name: str) -> Any:
        return getattr(self._backend, name)

    async def chat(self, messages: Sequence[Message], *, max_tokens: int, seed: int) -> str:
        size = sum(tokens_in(message["content"]) for message in messages)
        expected = self._listing.cost(Tokens(size, max_tokens)) or 0.0
        if not expected:
            return await self._backend.chat(messages, max_tokens=max_tokens, seed=seed)
        if not await self._meter.budget.reserve(expected):
            raise CallFailed("The cost limit has been reached.")
        used: list[Tokens] = []
        try:
            return await self._backend.chat(
                messages, max_tokens=max_tokens, seed=seed, on_tokens=used.append
            )
        finally:
            # A call that was cancelled, or reported no usage, may still be billed.
            cost = (self._listing.cost(used[0]) or 0.0) if used else expected
            self._meter.allowance.charge(cost)
            self._meter.budget.settle(expected, cost)
