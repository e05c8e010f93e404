"""An opened model: what every one offers, whatever it is asked and wherever it runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from composite_widget.evals.model import Model
from composite_widget.models.pricing import PriceListing, Tokens, listing_of
from composite_widget.runtime.control import OnSetup

Message = Mapping[str, str]


@dataclass(slots=True)
class Spent:
    """What one call's attempts have taken so far. It can be read however the call ends."""

    tokens: Tokens | None = None
    requests: int = 0
    seconds: float = 0.0  # Waiting for the endpoint, and not for a turn.
    abandoned: bool = False  # The run stopped, and the last request's reply was not waited for.
    cut_off: bool = False  # A chat's reply ended at its output limit.

    def add(self, tokens: Tokens) -> None:
        self.tokens = self.tokens + tokens if self.tokens else tokens


class CallFailed(Exception):
    """This one call gave no usable answer. The message names the cause."""


class ModelUnusable(ValueError):
    """No call can succeed: a refused key, an unknown model, a dead endpoint."""


class Connection:
    """Opening one needs no key and loads nothing. Its errors never hold a key or an address."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def name(self) -> str:
        """What results call the model."""
        return self.model.name

    @property
    def identity(self) -> str:
        """Differs between two models of one name. It is stored, so it holds no address or path."""
        return self.name

    @cached_property
    def listing(self) -> PriceListing:
        return listing_of(self.model)

    @property
    def wanted_calls(self) -> int:
        """How many calls to have under way, so that the model is never idle."""
        return 1

    def expect(self, calls: int) -> None:
        """Hear how many calls are still to come."""

    def download_bytes(self) -> int:
        """How much `prepare` would download."""
        return 0

    async def prepare(self, on_setup: OnSetup) -> None:
        """Do slow set-up, such as a download, before the first call."""

    async def close(self) -> None:
        """Release what belongs to the running event loop."""


class ChatConnection(Connection):
    """A model that can write free text."""

    async def chat(
        self, messages: Sequence[Message], *, max_tokens: int, seed: int, spent: Spent | None = None
    ) -> str:
        raise NotImplementedError
