"""How every figure in a sentence, table or plot is written."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from composite_widget.analysis.intervals import Estimate
from composite_widget.scoring.arrays import Positions
from composite_widget.scoring.combine import TOLERANCE
from composite_widget.text.phrases import shortened

Format = Callable[[float], str]


def _rounded(value: float, digits: int, ends: Sequence[float]) -> str:
    """More digits where rounding would claim "all" or "none" of something that is neither."""
    while digits < 6 and any(
        round(value, digits) == end and abs(value - end) > TOLERANCE * 100 for end in ends
    ):
        digits += 1
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def percent(share: float) -> str:
    return _rounded(100 * share, 1, (0, 100)).removesuffix(".0") + "%"


def score(value: float) -> str:
    return _rounded(value, 3, (0, 1))


def short_percent(share: float) -> str:
    return _rounded(100 * share, 0, (0, 100)) + "%"


def short_score(value: float) -> str:
    return _rounded(value, 2, (0, 1))


def coefficient(value: float | None) -> str:
    """A kappa or a correlation, which is undefined when either side is constant."""
    return "undefined" if value is None else _rounded(value, 2, (1,))


def _signed(text: str, value: float) -> str:
    return f"+{text}" if value > TOLERANCE else text


def change(value: float) -> str:
    return _signed(_rounded(value, 3, (0,)), value)


def points(share: float) -> str:
    """A change of a rate, in percentage points."""
    return _signed(_rounded(100 * share, 1, (0,)), share)


def span(low: float, high: float, show: Format) -> str:
    ends = show(low), show(high)
    if ends[0] == ends[1]:
        return ends[0]
    return (" to " if low < 0 or ends[1].startswith("+") else "–").join(ends)


def value(estimate: Estimate, show: Format) -> str:
    """A range from worst to best, when some scores are unknown."""
    return "n/a" if estimate.is_empty else span(estimate.worst, estimate.best, show)


def interval(estimate: Estimate, show: Format) -> str:
    return "" if math.isnan(estimate.low) else span(estimate.low, estimate.high, show)


def with_interval(
    estimate: Estimate, show: Format, unit: str = "", *, name: str = "95% interval"
) -> str:
    """The value, followed by its interval in brackets unless `name` is empty."""
    if estimate.is_empty:
        return value(estimate, show)
    shown = value(estimate, show) + unit
    return f"{shown} ({name} {interval(estimate, show)})" if name else shown


def against(value: float, limit: float) -> str:
    """The value, with as many digits as it takes to tell it from an unequal `limit`."""
    return _rounded(value, 3, (0, limit))


def rate_against(estimate: Estimate, minimum: float) -> str:
    """A rate's interval, with the digits that show on which side of `minimum` it ends."""
    ends = (0, 100, round(100 * minimum, 6))

    def show(share: float) -> str:
        return _rounded(100 * share, 1, ends).removesuffix(".0") + "%"

    return interval(estimate, show)


def tick(value: float) -> str:
    return f"{value:g}".replace("-", "−")


def compact(number: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:g}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def row_names(index: pd.Index, rows: Positions) -> list[str]:
    """Rows are numbered from 1. An index that is more than their positions stands beside that."""
    if index.name is None and index.equals(pd.RangeIndex(len(index))):
        return [str(row + 1) for row in rows]
    title = index.name or "index"
    labels = (shortened(str(label), 60) for label in index[rows].tolist())
    return [f"{row + 1} · {title} {label}" for row, label in zip(rows, labels, strict=True)]
