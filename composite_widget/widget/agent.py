"""The notebook's function that the Simulation tab talks to."""

import inspect
from collections.abc import Callable
from typing import Any


class Agent:
    """A function that was passed by its name follows that name, as a call in a cell would."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        namespace: dict[str, Any] = getattr(inspect.unwrap(function), "__globals__", {})
        self._namespace = namespace if namespace.get(self.name) is function else {}

    @property
    def function(self) -> Callable[..., Any]:
        latest = self._namespace.get(self.name)
        return latest if callable(latest) else self._function
