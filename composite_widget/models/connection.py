"""What the engine asks of any model, and what it gets back."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from composite_widget.evals.judge import Judge

Message = Mapping[str, str]
# Slow set-up, such as a download: what is going on, and how much of it is done out of how much.
OnSetup = Callable[[str, int, int], None]


@dataclass(frozen=True, slots=True)
class Request:
    """One judge on one row. `values` is the row's text by variable, in the fixed order."""

    judge: Judge
    values: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Tokens:
    """`input` counts all input tokens, those read from or written to a prefix cache included."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    estimated: bool = False  # The endpoint reported no usage, so these come from the text's size.

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            self.estimated or other.estimated,
        )


OnTokens = Callable[[Tokens], object]


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answer. With no labels it declined, and `reason` says why and what to do."""

    labels: tuple[str, ...]
    reason: str
    tokens: Tokens = Tokens()
    retries: int = 0
    seconds: float | None = None  # Given by a backend that makes calls wait for their turn.


class CallFailed(Exception):
    """This one call gave no usable answer. The message names the cause."""

    # What the failed attempts took, as in a Reply.
    tokens: Tokens = Tokens()
    retries: int = 0
    seconds: float | None = None


class CallCancelled(asyncio.CancelledError):
    """The call was cancelled, and this is what it had taken by then."""

    def __init__(self, tokens: Tokens, retries: int, abandoned: bool) -> None:
        self.tokens = tokens
        self.retries = retries  # Requests that ended with no verdict.
        self.abandoned = abandoned  # Its last request was sent, and the reply not waited for.


class ModelUnusable(ValueError):
    """No call can succeed: a refused key, an unknown model, a dead endpoint."""


class Backend(Protocol):
    """An opened model. Messages that it raises never hold a key or an address."""

    def cache_key(self, request: Request) -> bytes:
        """A digest of all that decides the reply: model, endpoint and request."""

    def prompt(self, request: Request) -> list[Message]:
        """Exactly what `judge` sends."""

    async def prepare(self, on_setup: OnSetup) -> None:
        """Do slow set-up. Called before the first call, and not when every reply is cached."""

    async def judge(self, request: Request) -> Reply: ...

    async def chat(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        seed: int,
        on_tokens: OnTokens | None = None,
    ) -> str:
        """A free-text reply, for simulations. `on_tokens` is told what was billed, if anything."""

    async def close(self) -> None: ...
