"""Comparing JSON values."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from composite_widget.catalog.checks.helpers.check_scores import MAX_LISTED, MAX_REASON, shown

_ABSENT = object()


def comparable(value: Any) -> Any:
    """A hashable form in which 1 equals 1.0 but not True, and a null field is an absent one."""
    if isinstance(value, dict):
        return frozenset([(key, comparable(v)) for key, v in value.items() if v is not None])
    if isinstance(value, list | tuple):
        return tuple(map(comparable, value))
    return (bool, value) if isinstance(value, bool) else value


def differences(actual: Any, expected: Any, path: str = "") -> Iterator[str]:
    """Each field that differs under `comparable`, in words."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in expected | actual:
            yield from differences(actual.get(key), expected.get(key), _field(path, key))
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            yield from differences(pair[0], pair[1], f"{path}[{index}]")
    elif comparable(actual) != comparable(expected):
        yield _difference(path, *(_ABSENT if v is None else v for v in (actual, expected)))


def compare_leaves(actual: Any, expected: Any) -> tuple[int, int, list[str]]:
    """How many leaves are equal and unequal, and the first few differences in words.

    A null field is an absent one: Parquet and Polars give each dict the others' keys, as nulls.
    """
    equal = unequal = 0
    examples: list[str] = []

    def visit(made: Any, wanted: Any, path: str) -> None:
        nonlocal equal, unequal
        made, wanted = _without_nulls(made), _without_nulls(wanted)
        if isinstance(made, dict) and isinstance(wanted, dict) and (made or wanted):
            for key in wanted | made:
                visit(made.get(key, _ABSENT), wanted.get(key, _ABSENT), _field(path, key))
        elif isinstance(made, list) and isinstance(wanted, list) and (made or wanted):
            for index, pair in enumerate(zip_longest(made, wanted, fillvalue=_ABSENT)):
                visit(pair[0], pair[1], f"{path}[{index}]")
        elif made == wanted and isinstance(made, bool) == isinstance(wanted, bool):
            equal += 1
        else:
            unequal += max(_leaves(made), _leaves(wanted))
            if len(examples) < MAX_LISTED:
                examples.append(_difference(path, made, wanted))

    visit(actual, expected, "")
    return equal, unequal, examples


def _leaves(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 1
    items = _without_nulls(value).values() if isinstance(value, dict) else value
    return sum(map(_leaves, items)) or 1


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict) and None in value.values():
        return {key: item for key, item in value.items() if item is not None}
    return value


def _field(path: str, key: object) -> str:
    return (f"{path}.{key}" if path else str(key))[:MAX_REASON]


def _difference(path: str, actual: Any, expected: Any) -> str:
    found, wanted = ("absent" if v is _ABSENT else shown(v) for v in (actual, expected))
    return f"{path or 'the value'} is {found}, expected {wanted}"
