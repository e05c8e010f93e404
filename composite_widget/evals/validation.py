"""Checking arguments. msgspec checks each against a type; the errors are worded here."""

import difflib
import math
import re
import sys
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NoReturn, TypeVar, Union, get_args, get_origin

import msgspec

MAX_NAME_LENGTH = 100
_NAME = re.compile(r"[a-z0-9_-]+")

_TYPES_IN_WORDS = {
    "string": "text",
    "boolean": "True or False",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list of texts",
    "object": "a dict",
}

Value = TypeVar("Value")
Positive = Annotated[float, msgspec.Meta(gt=0, lt=sys.float_info.max)]
Count = Annotated[int, msgspec.Meta(gt=0)]


class FieldError(ValueError):
    """A bad argument. `field` names it, so that a form can show the message in place."""

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class FrozenDict(dict[str, Value]):
    """A dict that cannot change, and that still pickles, compares and prints as a dict."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("An eval cannot be changed in place. Use replace() to make a new one.")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self),)


EMPTY: FrozenDict[Any] = FrozenDict()


def between(low: float, high: float, number: type = float) -> Any:
    """The type of a number from `low` to `high`, both included."""
    return Annotated[number, msgspec.Meta(ge=low, le=None if high == math.inf else high)]


def checked(value: object, expected: Any, field: str, wording: str = "") -> Any:
    """`value` as the type `expected`, with a list or dict frozen. Raises a FieldError otherwise.

    `wording` completes "<field> must be …", for a type that `in_words` cannot describe.
    """
    try:
        converted = convert(value, expected)
    except ValueError:
        wording = wording or in_words(expected)
        subject = f"The {field}" if wording.startswith("a number from") else field
        raise FieldError(f"{subject} must be {wording}, not {value!r}.", field) from None
    if isinstance(converted, dict):
        return FrozenDict(converted)
    return tuple(converted) if isinstance(converted, list) else converted


def convert(value: object, expected: Any) -> Any:
    """`msgspec.convert`, which also takes NumPy's scalars, and 4.0 as a whole number."""
    if isinstance(value, set | frozenset):
        raise ValueError("A set has no order.")
    return msgspec.convert(_as_builtin(value), expected)


def _as_builtin(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_as_builtin(item) for item in value]
    if isinstance(value, bool) or not isinstance(value, Real):
        return value
    if isinstance(value, Integral):
        # msgspec 0.21 crashes on an integer too large for a float.
        return int(value) if abs(int(value)) <= sys.float_info.max else math.inf
    number = float(value)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def without_none(annotation: Any) -> Any:
    """`T` for `T | None`; any other type as it is."""
    if get_origin(annotation) not in (Union, UnionType):
        return annotation
    options = [option for option in get_args(annotation) if option is not NoneType]
    return options[0] if len(options) == 1 else annotation


def in_words(annotation: Any) -> str:
    """What a type accepts, such as "a number from 0 to 1"."""
    required = without_none(annotation)
    base = get_args(required)[0] if get_origin(required) is Annotated else required
    if get_origin(base) is Literal:
        options = [*get_args(base), *([None] if required is not annotation else [])]
        return f"one of {', '.join(map(repr, options))}"
    schema = msgspec.json.schema(required)
    words = _TYPES_IN_WORDS[schema["type"]]
    if "maximum" in schema:
        return f"{words} from {schema['minimum']:,.15g} to {schema['maximum']:,.15g}"
    if "minimum" in schema:
        return f"{words}, {schema['minimum']:,.15g} or more"
    if "exclusiveMinimum" in schema:
        return f"{words} above {schema['exclusiveMinimum']:,.15g}"
    if "minItems" in schema:
        return "a list of one or more texts, none of them empty"
    return f"{words} that is not empty" if "minLength" in schema else words


def is_eval_name(name: object) -> bool:
    return isinstance(name, str) and len(name) <= MAX_NAME_LENGTH and bool(_NAME.fullmatch(name))


def eval_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise FieldError("Give the eval a name, such as support_quality.", "name")
    if not _NAME.fullmatch(name):
        raise FieldError(
            f"The name {name!r} may hold only lowercase letters, digits, - and _.", "name"
        )
    if len(name) > MAX_NAME_LENGTH:
        raise FieldError(f"A name has at most {MAX_NAME_LENGTH} characters.", "name")
    return name


def number_between(value: object, low: float, high: float, field: str) -> float:
    return float(checked(value, between(low, high), field))


def positive_number(value: object, field: str) -> float:
    return float(checked(value, Positive, field))


def one_of(value: object, allowed: Iterable[str | None], field: str) -> None:
    options = list(allowed)
    if value not in options:
        listed = ", ".join(map(repr, options))
        raise FieldError(f"{field} must be one of {listed}, not {value!r}.", field)


def column_mapping(mapping: Mapping[str, str] | None) -> FrozenDict[str]:
    """A checked `{variable: column}`. A column of None, kept as "", leaves the variable unread."""
    wording = "a column's name for each variable, such as {'output': 'answer'}"
    given = {} if mapping is None else mapping
    pairs = checked(given, dict[str, str | int | None], "mapping", wording)
    return FrozenDict(
        {name: "" if column is None else str(column) for name, column in pairs.items()}
    )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known name is close."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""
