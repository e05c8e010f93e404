"""Columns of the data that could be children, each with the scale that its values suggest."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from composite_widget.evals.column import Column
from composite_widget.scoring.arrays import Floats
from composite_widget.values.numbers import NotANumber, as_number

_USUAL_SCALES = ((0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100), (-1, 1))
_SCORE_TYPES = ("boolean", "integer", "floating", "mixed-integer-float")


def score_columns(frame: pd.DataFrame) -> Iterator[tuple[Column, str]]:
    """Each numeric or boolean column, with a line on what it holds."""
    for label, series in frame.loc[:, ~frame.columns.duplicated(keep=False)].items():
        kind = pd.api.types.infer_dtype(series)
        if kind not in _SCORE_TYPES or not str(label):
            continue
        values = _numbers(series.dropna())
        values = values[np.isfinite(values)]
        if not len(values):
            continue
        low, high = float(values.min()), float(values.max())
        scale = _scale(low, high)
        holds = f"Values from {low:g} to {high:g}."
        yield Column(str(label), scale), "True or false." if kind == "boolean" else holds


def _numbers(series: "pd.Series[Any]") -> Floats:
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(dtype=float)
    return np.fromiter(map(_number, series), float, len(series))


def _number(cell: object) -> float:
    try:
        return as_number(cell)
    except NotANumber:
        return math.nan


def _scale(low: float, high: float) -> tuple[float, float]:
    observed = (min(0, math.floor(low)), max(0, math.ceil(high)))
    return next((ends for ends in _USUAL_SCALES if ends[0] <= low and high <= ends[1]), observed)
