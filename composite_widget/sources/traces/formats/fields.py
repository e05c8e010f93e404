"""Ids, times and attributes, which every format spells in its own way."""

import base64
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from composite_widget.values.literals import unpacked
from composite_widget.values.objects import SEQUENCES, describe, is_null
from composite_widget.values.size_limits import MAX_DEPTH, too_deep

Record = Mapping[str, Any]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_LATEST = 2**63 - 1
_BASE64_ID = re.compile(r"[A-Za-z0-9+/]{11}=|[A-Za-z0-9+/]{22}==")
# Attributes whose value is the user's own data, however it is nested.
_WHOLE_VALUES = (
    *(".value", ".messages", ".arguments", ".result", ".content", "input", "output", "args"),
    *("spanInputs", "spanOutputs", "_arguments", "_request", "_response", "final_result"),
)
_INDEXED_LISTS = ("_messages", "retrieval.documents", ".tool_calls", "message.contents")


def pick(record: Record, *keys: str) -> Any:
    """The first of `keys` that has a value. In a table, an empty cell has none."""
    for key in keys:
        value = record.get(key)
        if value is not None and not is_null(value) and not (isinstance(value, str) and not value):
            return value
    return None


def mapping(value: Any) -> Record:
    value = unpacked(value)
    return value if isinstance(value, Mapping) else {}


def listed(value: Any) -> list[Any]:
    value = unpacked(value)
    return list(value) if isinstance(value, SEQUENCES) else []


def identifier(value: Any) -> str | None:
    """An id as text, in hex where Protobuf's JSON wrote base64. None for one of all zeros."""
    if value is None:
        return None
    text = str(int(value) if isinstance(value, float) else value)
    if text.endswith("=") and _BASE64_ID.fullmatch(text):
        text = base64.b64decode(text).hex()
    text = text.removeprefix("0x")
    return text if text.strip("0") or 0 < len(text) < 16 else None


def times(start: Any, end: Any) -> tuple[int | None, int | None]:
    """A start and end in nanoseconds. Numbers take the unit that puts them in this century."""
    unit = 1
    if (number := _number(start)) is not None:
        unit = next((u for u in (10**9, 10**6, 10**3) if 1.1e18 < number * u < 4.1e18), 1)
    return nanoseconds(start, unit), nanoseconds(end, unit)


def nanoseconds(time: Any, unit: int = 1) -> int | None:
    if time is None:
        return None
    try:
        if (number := _number(time)) is not None:
            whole = int(number)
            count = whole * unit + round((number - whole) * unit)
            if isinstance(number, float) and count > 2**53:  # too large to hold nanoseconds
                count = round(count, -3)
        elif isinstance(time, list):  # JavaScript's [seconds, nanoseconds]
            count = int(time[0]) * 10**9 + int(time[1])
        else:
            moment = time if isinstance(time, datetime) else datetime.fromisoformat(time)
            moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
            count = (moment - _EPOCH) // _MICROSECOND * 1000
    except (ValueError, TypeError, IndexError, OverflowError):
        raise ValueError(f"A span's time is {describe(time)}, not ISO 8601 or a number.") from None
    return count if 0 <= count <= _LATEST else None


def _number(value: Any) -> int | float | None:
    if isinstance(value, str):
        if value.isdecimal():
            return int(value)
        return float(value) if value.replace(".", "", 1).isdecimal() else None
    return value if isinstance(value, int | float) else None


def flattened(attributes: Record) -> dict[str, Any]:
    """Nested attributes under the dotted names that they were recorded with."""
    flat: dict[str, Any] = {}
    for name, value in attributes.items():
        _flatten(str(name), value, flat, 0)
    return flat


def _flatten(name: str, value: Any, flat: dict[str, Any], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_deep()
    if name.endswith(_INDEXED_LISTS) and not name.startswith(("gen_ai.", "pydantic_ai.")):
        value = dict(enumerate(listed(value)))
    elif not isinstance(value, dict) or (
        name.endswith(_WHOLE_VALUES) and not _is_prefix(name, value)
    ):
        if not is_null(value):
            flat[name] = value
        return
    for key, item in value.items():
        _flatten(f"{name}.{key}", item, flat, depth + 1)


def _is_prefix(name: str, value: Record) -> bool:
    """Whether a name that could hold a whole value only starts `input.value` or its kin."""
    if name in ("input", "output"):
        return value.keys() <= {"value", "mime_type"}
    return name in ("gen_ai.input", "gen_ai.output")


def error_of(code: Any, message: Any) -> str | None:
    """The message if the status code is an error, which OpenTelemetry writes as 2 or by name."""
    failed = code in (2, "2") or (isinstance(code, str) and code.upper().endswith("ERROR"))
    return str(message or "error") if failed else None
