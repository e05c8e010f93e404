"""Declaring a request: a method of an area, whose annotations are the whole contract.

Arguments from the browser are validated against those annotations, and `js/write_protocol.py`
turns them, with each area's `state()`, into the front end's types.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NotRequired, TypedDict, TypeVar, get_type_hints, overload

import msgspec

# A number field's content. Text that is not a number is kept, so that the form can mark it.
Typed = int | float | str
Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True)
class RequestHandler:
    function: Callable[..., Any]
    visitors: bool
    slow: bool

    @cached_property
    def arguments(self) -> Any:
        """The parameters as a TypedDict. `buffers` travels beside the message, so is left out."""
        hints = get_type_hints(self.function)
        fields = {
            name: hints[name] if parameter.default is parameter.empty else NotRequired[hints[name]]
            for name, parameter in inspect.signature(self.function).parameters.items()
            if name not in ("self", "buffers")
        }
        return TypedDict("Arguments", fields)  # type: ignore[operator]

    def validated(self, params: object) -> dict[str, Any]:
        """Raises `msgspec.ValidationError` for a missing, unknown or mistyped argument."""
        arguments: dict[str, Any] = msgspec.convert(params, self.arguments)
        _refuse_unknown_fields(params, arguments)
        return arguments


@overload
def request(method: Method, /) -> Method: ...
@overload
def request(*, visitors: bool = False, slow: bool = False) -> Callable[[Method], Method]: ...
def request(method: Any = None, /, *, visitors: bool = False, slow: bool = False) -> Any:
    """Let the front end call this method as `area.method`. It runs holding the session's lock.

    visitors: a served app's visitor may send it too. By default only the kernel's owner may.
    slow: it runs on a thread of its own, without the lock.
    """

    def declare(function: Method) -> Method:
        vars(function)["handler"] = RequestHandler(function, visitors, slow)
        return function

    return declare(method) if method else declare


def handler_of(area: type, method: str) -> RequestHandler | None:
    found = getattr(getattr(area, method, None), "handler", None)
    return found if isinstance(found, RequestHandler) else None


def _refuse_unknown_fields(given: object, kept: object) -> None:
    """msgspec drops the keys that a TypedDict does not declare, and has no option to refuse."""
    if given is kept:
        return
    if isinstance(given, dict) and isinstance(kept, dict):
        for name, value in given.items():
            if name not in kept:
                raise msgspec.ValidationError(f"Object contains unknown field `{name}`")
            _refuse_unknown_fields(value, kept[name])
    elif isinstance(given, list) and isinstance(kept, list):
        for pair in zip(given, kept, strict=True):
            _refuse_unknown_fields(*pair)
