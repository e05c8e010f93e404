"""One model, and the judges that use it."""

from dataclasses import dataclass, field
from functools import cached_property

from composite_widget.catalog.measured import max_input_tokens
from composite_widget.engine.task import Task
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.judging.calls import Call, RowTexts, request_for, shared_values
from composite_widget.judging.chat import PREAMBLE, tokens_in, tokens_in_messages
from composite_widget.models.connect import open_backend
from composite_widget.models.connection import Backend, Request, Tokens
from composite_widget.models.outbox import Outbox
from composite_widget.models.pricing import MIN_CACHED_TOKENS, Listing, listing_of
from composite_widget.models.providers.backend import HostedBackend
from composite_widget.models.providers.limit import FIRST_BATCH, MAX_SLOTS

# A reason of a few sentences and a label. A model that reasons first writes more.
USUAL_OUTPUT_TOKENS = 80
# Token counts are estimates, so what is only a little over is left for the endpoint to judge.
SURELY_TOO_LONG = 1.5
SURELY_TOO_SHORT_TO_CACHE = 0.6
# Shorter input is sent without waiting for the price list, which has the models' windows.
ALWAYS_FITS = 12_000


@dataclass(eq=False)
class Lane:
    model: Model
    backend: Backend
    is_default: bool = False
    tasks: list[Task] = field(default_factory=list)

    @classmethod
    def open(cls, model: Model | None, outbox: Outbox | None = None) -> "Lane":
        """With no model, the embedded one, held to the input that it has been measured on."""
        if model is None:
            local = Model("local")
            return cls(local, open_backend(local, max_input_tokens=max_input_tokens), True)
        return cls(model, open_backend(model, outbox=outbox))

    @property
    def name(self) -> str:
        return getattr(self.backend, "display_name", self.model.name)

    @cached_property
    def listing(self) -> Listing:
        return listing_of(self.model)

    @property
    def wanted_calls(self) -> int:
        """How many calls to have under way, so that some are always ready for a free slot."""
        if not isinstance(self.backend, HostedBackend):
            return 1
        throttle = self.backend.throttle
        return 2 * throttle.slots + FIRST_BATCH + min(throttle.backing_off, MAX_SLOTS)

    def expect(self, calls: int) -> None:
        if isinstance(self.backend, HostedBackend):
            self.backend.throttle.to_come = calls

    def call_for(self, task: Task, row: int, texts: RowTexts) -> Call | ValueError:
        """The error is returned when the cell is at fault, and raised when the model is."""
        try:
            request = request_for(task, row, texts)
        except ValueError as error:
            return error
        return Call(task, row, request, self.backend.cache_key(request))

    def expected_tokens(self, request: Request) -> Tokens:
        return Tokens(tokens_in_messages(self.backend.prompt(request)), USUAL_OUTPUT_TOKENS)

    def longest_input(self, judge: Judge) -> int | None:
        return max_input_tokens(judge) if self.is_default else self.listing.context_window

    def gains_by_waiting(self, first: Request, second: Request) -> bool:
        """Whether `second` is cheaper once `first` has been answered."""
        shared = sum(map(tokens_in, (PREAMBLE, *shared_values(first, second).values())))
        return self.model.is_embedded or shared >= SURELY_TOO_SHORT_TO_CACHE * MIN_CACHED_TOKENS
