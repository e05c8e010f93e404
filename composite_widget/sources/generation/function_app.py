"""An app that is the user's function, plain or async, whose arguments are columns."""

import copy
import inspect
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from composite_widget.engine.user_checks import read_argument
from composite_widget.evals.check import Check, reading_of
from composite_widget.evals.validation import FieldError
from composite_widget.results.record import INTERRUPTED
from composite_widget.runtime.user_calls import (
    APP_ERROR,
    APP_TIMEOUT,
    FunctionCaller,
    TimedOut,
    whole_reply,
)
from composite_widget.runtime.user_errors import ErrorWriter
from composite_widget.sources.generation.app_calls import AppCalls, Attempt, CallQueue


class FunctionApp(AppCalls):
    """Like a check, it is assumed neither pure nor thread-safe. Nothing is cached or retried."""

    def __init__(
        self,
        function: Callable[..., Any],
        concurrency: int | None = None,
        timeout: float | None = None,
    ) -> None:
        self._function, self._error_text = function, ErrorWriter(function)
        self._at_once, self._timeout = concurrency or 1, timeout or APP_TIMEOUT
        named = _named_parameters(function)
        self._by_position = [p for p in named if p.kind is p.POSITIONAL_ONLY]
        readings = {p.name: reading_of(p) for p in named}
        defaults = {p.name: None for p in named if p.default is not p.empty}
        name = self._own_name = getattr(function, "__name__", "")
        super().__init__(
            Check("app", "score", readings, defaults),
            f"{name}()" if name.isidentifier() else "the app",
        )

    def read(self, cell: object, variable: str) -> object:
        return read_argument(cell, variable, self.signature.arguments[variable])

    async def make(self, queue: CallQueue) -> None:
        started: dict[int, float] = {}

        def call(number: int, arguments: dict[str, object]) -> object:
            positional = [arguments.pop(p.name, p.default) for p in self._by_position]
            started[number] = time.perf_counter()  # After any wait for its turn.
            return whole_reply(self._function(*positional, **arguments))

        def next_call() -> tuple[int, Callable[[], object]] | None:
            taken = queue.take()
            return None if taken is None else (taken[0], partial(call, *taken))

        def latency_ms(number: int) -> float:
            now = time.perf_counter()
            return (now - started.pop(number, now)) * 1e3

        def on_return(number: int, returned: object) -> None:
            taken = latency_ms(number)
            with suppress(Exception):  # An app may go on changing the list that it returned.
                returned = copy.deepcopy(returned)
            if isinstance(returned, Mapping) and isinstance(said := returned.get(APP_ERROR), str):
                returned = {**returned, APP_ERROR: self._error_text.without_secrets(said)}
            queue.finish(number, Attempt(returned, taken))

        def on_error(number: int, error: BaseException) -> None:
            if isinstance(error, KeyboardInterrupt):
                queue.control.stop(INTERRUPTED)
            else:
                queue.finish(number, Attempt(None, latency_ms(number), self._cause(error)))

        caller = FunctionCaller(
            next_call,
            on_return,
            on_error,
            exclusive=self._at_once == 1,
            threads=min(self._at_once, queue.total),
            timeout=self._timeout,
            name=self._own_name,
            names_in_run=[self._own_name],
        )
        try:
            await caller.run(lambda: queue.control.stopped)
        finally:
            queue.control.usage.still_running = caller.still_running

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, TimedOut):
            return f"The app gave no reply in {self._timeout:g} seconds."
        return self._error_text(error)


def _named_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """`**kwargs` gets no column, so that an app is never handed the expected answer unasked."""
    given = function.keywords if isinstance(function, partial) else {}
    parameters: list[inspect.Parameter] = []
    with suppress(ValueError):  # A built-in may have no signature.
        parameters += inspect.signature(function).parameters.values()
    named = [
        p
        for p in parameters
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.name not in given
    ]
    if not named:
        raise FieldError(
            "The app has no named argument, so it would read no column. Write it as, for example, "
            "def app(question).",
            "app",
        )
    return named
