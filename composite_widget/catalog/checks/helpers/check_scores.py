"""What a check returns for a batch of rows, and helpers that make its scores and reasons."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from composite_widget.evals.base import Output
from composite_widget.scoring.arrays import Floats, Objects
from composite_widget.text import phrases
from composite_widget.text.errors import message_of
from composite_widget.text.phrases import encodable

MAX_SHOWN = 60
MAX_LISTED = 5
MAX_REASON = 600


@dataclass(frozen=True)
class Scores:
    """A score from 0 to 1 for each row, and a reason for each that falls short of 1."""

    output: ClassVar[Output] = "score"

    values: Sequence[float] | NDArray[Any]
    reasons: str | Sequence[str | None] | Objects | None = None
    categories: Sequence[str | None] | None = None
    errors: dict[int, str] = field(default_factory=dict)  # Rows with no score, by position.

    def reason_for_each(self) -> Objects:
        return np.array(np.broadcast_to(np.array(self.reasons, dtype=object), len(self.values)))

    @classmethod
    def each(cls, score_row: Callable[..., tuple[Any, ...]], *columns: Iterable[Any]) -> Self:
        """Score row by row. `score_row` returns (value, reason) or (value, reason, category), or
        raises ValueError to give that row an error."""
        rows: list[tuple[Any, ...]] = []
        errors = {}
        for cells in zip(*columns, strict=True):
            try:
                rows.append(score_row(*cells))
            except (ValueError, RecursionError) as error:
                errors[len(rows)] = cause_of(error)
                rows.append((0, None))
        return cls(
            [row[0] for row in rows],
            [row[1] and _storable(row[1]) for row in rows],
            [row[2] if len(row) > 2 else None for row in rows],
            errors,
        )


class Verdicts(Scores):
    """Pass or fail for each row."""

    output: ClassVar[Output] = "pass_fail"

    @classmethod
    def faults(cls, find_fault: Callable[..., str | None], *columns: Iterable[Any]) -> Self:
        """Judge row by row. `find_fault` returns why the row fails, or None if it passes."""
        reasons: list[str | None] = []
        errors = {}
        found = map(find_fault, *columns)
        while True:  # `extend` keeps the loop in C, and resumes after a cell that raised.
            try:
                reasons.extend(found)
                break
            except (ValueError, RecursionError) as error:
                errors[len(reasons)] = cause_of(error)
                reasons.append(None)
        storable = [reason and _storable(reason) for reason in reasons]
        return cls([reason is None for reason in reasons], storable, errors=errors)


def in_range(
    counts: Sequence[int] | NDArray[Any], noun: str, low: int | None, high: int | None
) -> Verdicts:
    """Passes each count from `low` to `high`. None leaves that end open."""

    def fault(count: int) -> str | None:
        if low is not None and count < low:
            return f"{phrases.count(count, noun)}; the minimum is {low:,}"
        if high is not None and count > high:
            return f"{phrases.count(count, noun)}; the maximum is {high:,}"
        return None

    reasons = reasons_for(fault, counts)
    return Verdicts(np.equal(reasons, np.array(None)), reasons)


def share(part: NDArray[Any], whole: NDArray[Any], *, of_nothing: float = 0.0) -> Floats:
    """`part / whole`, and `of_nothing` where the whole is 0."""
    result: Floats = np.full(np.broadcast(part, whole).shape, of_nothing, dtype=float)
    np.divide(part, whole, out=result, where=whole != 0)
    return result


def cause_of(error: Exception) -> str:
    """The message that a cell shows for an exception."""
    if isinstance(error, UnicodeEncodeError):
        return "The text holds half of a surrogate pair, as when an emoji is cut in two."
    if isinstance(error, RecursionError):
        return "The cell is nested too deeply to check."
    is_plain = isinstance(error, ValueError)
    return _storable(message_of(error) if is_plain else f"{type(error).__name__}: {error}")


def reasons_for(
    phrase: Callable[[int], str | None], counts: Sequence[int] | NDArray[Any]
) -> Objects:
    """A reason for each row, worded once for each distinct count."""
    which, distinct = pd.factorize(np.asarray(counts))
    return np.array([phrase(count) for count in distinct.tolist()], dtype=object)[which]


def count_reasons(template: str, first: NDArray[Any], second: NDArray[Any]) -> Objects:
    """A reason for each row from two counts, worded once for each distinct pair."""
    base = int(second.max()) + 1
    return reasons_for(lambda both: template.format(*divmod(both, base)), first * base + second)


def shown(value: object) -> str:
    """A value from the data, short enough for a reason."""
    text = repr(value[: MAX_SHOWN + 1] if isinstance(value, str) else value)
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}…"


def listed(items: Sequence[str], separator: str = ", ") -> str:
    more = len(items) - MAX_LISTED
    return separator.join(items[:MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _storable(text: str) -> str:
    """Short, and free of the lone surrogates that Parquet and JSON cannot hold."""
    if len(text) > MAX_REASON:
        text = text[:MAX_REASON] + "…"
    return encodable(text)
