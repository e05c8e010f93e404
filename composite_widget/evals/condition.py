"""A child's `when`: which rows it applies to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from composite_widget.evals.validation import FieldError, FrozenDict
from composite_widget.text.phrases import shortened

Wanted = str | float | bool
# A column's name, or the values that each of some columns must hold.
Condition = str | Mapping[str, Sequence[Wanted]]

# Starts the reason or the cause of every cell that a condition settles.
APPLIES_ONLY = "Applies only where "
_VALUES_NAMED = 5


def as_condition(when: object) -> Condition | None:
    """`when` in the one form that is stored and keyed, in which order does not count."""
    if when is None or (isinstance(when, str) and when.strip()):
        return when
    is_named = isinstance(when, Mapping) and all(isinstance(c, str) and c.strip() for c in when)
    if not (isinstance(when, Mapping) and when and is_named):
        raise FieldError(
            "when is a column's name, or a column with its values, such as {'kind': ['query']}, "
            f"not {shortened(repr(when), 60)}. For any other rule, add a true/false column.",
            "when",
        )
    return FrozenDict({column: _wanted(column, when[column]) for column in sorted(when)})


def _wanted(column: str, given: object) -> tuple[Wanted, ...]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    listed = given if is_many and isinstance(given, Iterable) else [given]
    values: list[Any] = [
        value.item() if isinstance(value, np.generic) else value for value in listed
    ]
    if not values:
        raise FieldError(f"Give at least one value of {column} that the child applies to.", "when")
    for value in values:
        is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
        if not (is_number or (isinstance(value, str) and value.strip())):
            raise FieldError(
                f"A value of {column} in when is text that is not blank, a number, True or False, "
                f"not {shortened(repr(value), 60)}.",
                "when",
            )
    return tuple(sorted(dict.fromkeys(values), key=str))


def columns_in(condition: Condition | None) -> list[str]:
    return [condition] if isinstance(condition, str) else list(condition or ())


def one_of_phrase(column: str, values: Sequence[Wanted]) -> str:
    """Such as "kind is query or report"."""
    names = [shortened(str(value), 40) for value in values[:_VALUES_NAMED]]
    if len(values) > len(names):
        names.append(f"one of {len(values) - len(names):,} more")
    *others, last = names
    return f"{column} is {', '.join(others)} or {last}" if others else f"{column} is {last}"


def condition_phrase(condition: Condition) -> str:
    """Completes "applies when …", without the data that would say how a bare column reads."""
    if isinstance(condition, str):
        return f"{condition} is set"
    return " and ".join(one_of_phrase(*pair) for pair in condition.items())
