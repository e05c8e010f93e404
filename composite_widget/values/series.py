"""A column of the data, with its cells kept just as they are."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from composite_widget.scoring.arrays import Flags


def object_series(cells: Iterable[object]) -> "pd.Series[Any]":
    """The cells just as they are: no type is inferred, and no list is unpacked."""
    array = np.fromiter(cells, np.object_)
    return pd.Series(array, dtype=array.dtype)


@dataclass(frozen=True, eq=False)
class Values:
    """A column of the data. Children that read the same column share one of these."""

    column: str
    series: "pd.Series[Any]"  # Indexed by position.

    @cached_property
    def missing(self) -> Flags:
        return self.series.isna().to_numpy()

    def __getitem__(self, row: int) -> object:
        return self.series.array[row]
