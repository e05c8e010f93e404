"""What the two kinds of app share: the columns that they read, and how each call ended."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from composite_widget.engine.mapping import Mapper
from composite_widget.evals.check import Check
from composite_widget.runtime.control import Control
from composite_widget.runtime.user_calls import UNREADABLE_ROW
from composite_widget.text.errors import message_of
from composite_widget.values.series import Values


@dataclass(frozen=True, slots=True)
class Attempt:
    """How one call ended. With neither `error` nor `unfinished`, the app answered."""

    returned: object = None
    latency_ms: float | None = None
    error: str | None = None  # The app's own fault, so the row fails.
    unfinished: str | None = None  # No fault of the app's, so the row is unknown.
    usage: Mapping[str, object] = field(default_factory=dict)  # By column.


class AppCalls(ABC):
    """The calls of one generation. Each has a number: a row's trials are numbered together."""

    usage_columns: ClassVar[tuple[str, ...]] = ()

    def __init__(self, signature: Check, name: str) -> None:
        # An app's arguments find and read their columns exactly as a check's do.
        self.signature, self.name = signature, name
        self.inputs: dict[str, Values] = {}

    def bind(self, mapper: Mapper, mapping: Mapping[str, str]) -> None:
        for variable in self.signature.arguments:
            if column := mapper.column_for(self.signature, variable, given=mapping):
                self.inputs[variable] = mapper.values_for(self.signature, variable, column)

    def arguments(self, row: int) -> dict[str, object]:
        """A null keeps an argument's default. Raises ValueError if the row cannot be given."""
        arguments = {}
        for variable, values in self.inputs.items():
            if not values.missing[row]:
                try:
                    arguments[variable] = self.read(values[row], variable)
                except Exception as error:  # A cell can be any object.
                    raise ValueError(f"{variable}: " + message_of(error)) from None
            elif variable not in self.signature.defaults:
                raise ValueError(f"{variable} is null.")
        return arguments

    @abstractmethod
    def read(self, cell: object, variable: str) -> object: ...

    @abstractmethod
    async def make(self, queue: "CallQueue") -> None:
        """Make the queue's calls, until there are none or it is stopped."""


class CallQueue:
    """Hands out calls and gathers their attempts, from any thread."""

    def __init__(
        self, app: AppCalls, rows: int, trials: int, on_finish: Callable[[int, Attempt], None]
    ) -> None:
        self._on_finish = on_finish
        self.control, self.total = Control(), rows * trials
        self.attempts: dict[int, Attempt] = {}
        self._app, self._trials, self._waiting = app, trials, deque(range(self.total))

    def take(self) -> tuple[int, dict[str, object]] | None:
        """The next call's number and arguments."""
        while not self.control.stopped:
            try:
                number = self._waiting.popleft()
            except IndexError:
                break
            try:
                return number, self._app.arguments(number // self._trials)
            except ValueError as error:
                self.finish(number, Attempt(unfinished=UNREADABLE_ROW + str(error)))
        return None

    def finish(self, number: int, attempt: Attempt) -> None:
        self.attempts[number] = attempt
        self._on_finish(number, attempt)
