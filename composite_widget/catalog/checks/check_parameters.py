"""A check's typed keyword arguments, as validation and as the JSON Schema of its form."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import msgspec
import numpy as np
import pandas as pd

from composite_widget.catalog.checks.helpers.check_scores import shown
from composite_widget.evals.validation import (
    FieldError,
    convert,
    did_you_mean,
    in_words,
    without_none,
)


@dataclass(frozen=True)
class ParameterRule:
    """Put in `Annotated`: returns the value to use, or raises ValueError("must be …")."""

    apply: Callable[[Any], Any]
    before_type_check: bool = False


# Put in `Annotated` of a parameter added to a released check. At its default it is left out of
# the settings, so stored results keep their keys and can still be compared with.
ADDED_LATER = object()


def about(title: str, description: str, **bounds: Any) -> msgspec.Meta:
    return msgspec.Meta(title=title, description=description, **bounds)


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any  # Without its `| None`.
    default: Any

    @classmethod
    def of(cls, argument: inspect.Parameter) -> Self:
        return cls(argument.name, without_none(argument.annotation), argument.default)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    def schema(self) -> dict[str, Any]:
        schema = msgspec.json.schema(self.annotation)
        schema.pop("exclusiveMaximum", None)  # It is there only to refuse infinity.
        base = get_args(self.annotation)[0]
        if get_origin(base) is Literal:  # msgspec sorts them and leaves out the type.
            schema |= {"type": "string", "enum": list(get_args(base))}
        if not self.required and self.default is not None:
            schema["default"] = _plain(self.default)
        return schema

    def checked(self, given: Any) -> Any:
        rules = [rule for rule in get_args(self.annotation) if isinstance(rule, ParameterRule)]
        value = _plain(given)
        for rule in rules:
            value = rule.apply(value) if rule.before_type_check else value
        try:
            value = convert(value, self.annotation)
        except ValueError:
            raise ValueError(f"must be {in_words(self.annotation)}, not {shown(given)}") from None
        for rule in rules:
            value = value if rule.before_type_check else rule.apply(value)
        return _plain(value)


def checked(check: str, parameters: list[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` validated, with defaults filled in. None stands for a parameter left out."""
    names = [parameter.name for parameter in parameters]
    for name in given:
        if name not in names:
            raise FieldError(
                f"{check} has no parameter {name!r}; it takes {', '.join(names) or 'none'}."
                f"{did_you_mean(str(name), names)}",
                "params",
            )
    values = {p.name: _checked(check, p, given.get(p.name)) for p in parameters}
    if "min" in values and "max" in values:
        _check_range(check, values["min"], values["max"])
    added = [p for p in parameters if ADDED_LATER in get_args(p.annotation)]
    left_out = {p.name for p in added if values[p.name] == p.default}
    return {name: value for name, value in values.items() if name not in left_out}


def _checked(check: str, parameter: Parameter, value: Any) -> Any:
    name, field = parameter.name, f"params.{parameter.name}"
    if value is None and parameter.required:
        raise FieldError(
            f"{check} needs the parameter {name!r}: {in_words(parameter.annotation)}.", field
        )
    if value is None:
        return _plain(parameter.default)
    try:
        return parameter.checked(value)
    except ValueError as error:
        raise FieldError(f"The parameter {name!r} of {check} {error}.", field) from None


def _check_range(check: str, low: int | None, high: int | None) -> None:
    if low is None and high is None:
        raise FieldError(f"{check} needs the parameter 'min', 'max' or both.", "params.max")
    if low is not None and high is not None and low > high:
        raise FieldError(f"The min of {check}, {low}, is above its max, {high}.", "params.min")


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray | pd.Series | pd.Index):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return list(value) if isinstance(value, tuple) else value


Minimum = Annotated[int, about("Minimum", "The fewest allowed. Leave out for no minimum.", ge=0)]
Maximum = Annotated[int, about("Maximum", "The most allowed. Leave out for no maximum.", ge=0)]
ANY_OF = Parameter(
    "any_of",
    Annotated[
        bool,
        about("Any of", "Whether expected lists answers, of which the best counts."),
        ADDED_LATER,
    ],
    False,
)
