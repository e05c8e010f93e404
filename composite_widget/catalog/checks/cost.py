"""Checks on what an answer cost."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd

from composite_widget.catalog.checks.definition import Family, about
from composite_widget.catalog.checks.helpers.check_scores import Verdicts
from composite_widget.catalog.checks.helpers.column_types import Durations, is_duration, read_number
from composite_widget.values.cell_number import as_number

_MILLISECONDS = {"ms": 1.0, "s": 1e3, "us": 1e-3, "ns": 1e-6}
_SPELLINGS = {
    "ms": ("ms", "msec", "msecs", "millis", "millisecond", "milliseconds"),
    "s": ("s", "sec", "secs", "second", "seconds"),
    "us": ("us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"),
    "ns": ("ns", "nsec", "nano", "nanos", "nanosecond", "nanoseconds"),
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings}
_WORDS = re.compile(r"[A-Z]?[a-zµμ']+|[A-Z]+")

family = Family(
    "Cost",
    revision=2,
    aliases={
        "latency": tuple(
            f"{name}_{unit}"
            for name in ("latency", "duration", "response_time", "elapsed")
            for unit in ("ms", "s", "sec", "seconds")
        )
    },
)

MaxMs = Annotated[
    float, about("Maximum (ms)", "The longest time allowed, in milliseconds.", ge=0, lt=1e15)
]
Unit = Annotated[
    Literal["ms", "s", "us", "ns"],
    about("Unit", "The unit of the column. Leave out if its name or its type states it."),
]


def _unit_is_known(latency: "pd.Series[Any]", *, unit: str | None, **_: object) -> None:
    if unit or _unit_in(str(latency.name)) or latency.dtype.kind == "m":
        return
    if not all(map(is_duration, latency.dropna())):
        raise ValueError(
            f"latency_check cannot tell the unit of the column {latency.name!r}. Set its parameter "
            "'unit' to 'ms', 's', 'us' or 'ns', or name the column like latency_ms."
        )


@family.check(check_columns=_unit_is_known)
def latency_check(latency: Durations, *, max_ms: MaxMs, unit: Unit | None = None) -> Verdicts:
    """Passes when the latency is at most `max_ms` milliseconds. Give `unit` unless the column holds
    timedeltas or its name ends in one, as `latency_ms` and `duration (s)` do."""
    stated = unit or _unit_in(latency.name) or ""
    scale = _MILLISECONDS.get(stated, np.nan)

    def fault(taken: float | str | timedelta) -> str | None:
        if isinstance(taken, str):
            # 1,200 is thousands in a small unit, but in seconds it may well be 1.2.
            taken = read_number(taken, "latency") if stated == "s" else as_number(taken, ".")
        ms = taken.total_seconds() * 1e3 if isinstance(taken, timedelta) else taken * scale
        ms = round(ms, 6)  # 1.1 s comes to 1100.0000000000002 ms.
        if not ms >= 0:
            raise ValueError(f"The latency {taken} is not a length of time.")
        return None if ms <= max_ms else f"{ms:,.10g} ms; the maximum is {max_ms:,.10g} ms"

    return Verdicts.faults(fault, latency)


def _unit_in(name: str) -> str | None:
    words = [word.lower() for word in _WORDS.findall(name)]
    return _UNITS.get(words[-1]) if words and "per" not in words else None
