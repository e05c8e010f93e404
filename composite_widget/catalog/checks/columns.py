"""The kinds of column that a check can ask for, each read from whatever the cells hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from composite_widget.catalog.checks import reading
from composite_widget.catalog.checks.results import cause_of
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.values.cells import SEQUENCES
from composite_widget.values.conversations import ToolCall, tool_calls
from composite_widget.values.text import as_text

Cell = TypeVar("Cell")
Counts = NDArray[np.int64]


@dataclass(eq=False)
class Column(Generic[Cell]):
    """A batch of cells. A check is only ever handed those that could be read."""

    cells: list[Cell]
    name: str = ""
    unreadable: dict[int, str] = field(default_factory=dict)  # The cause, by position.

    @staticmethod
    def read_cell(cell: object, variable: str) -> Cell:
        raise NotImplementedError

    @classmethod
    def read(cls, series: "pd.Series[Any]", variable: str) -> Self:
        cells: list[Any] = series.tolist()
        unreadable = {}
        for position, cell in enumerate(cells):
            try:
                cells[position] = cls.read_cell(cell, variable)
            except Exception as error:
                cause = cause_of(error)
                is_named = cause.startswith(variable)
                unreadable[position] = cause if is_named else f"{variable}: {cause}"
                cells[position] = ""
        return cls(cells, str(series.name), unreadable)

    def take(self, positions: Positions) -> Self:
        return type(self)([self.cells[position] for position in positions.tolist()], self.name)

    @cached_property
    def lengths(self) -> Counts:
        """What a check's size limit is held against: the characters of a cell that is text."""
        return self._measured([cell if isinstance(cell, str) else "" for cell in self.cells])

    @staticmethod
    def _measured(texts: list[str]) -> Counts:
        return np.fromiter(map(len, texts), np.int64, len(texts))

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)


class Texts(Column[str]):
    """A number is read as it prints, and a list or dict as JSON."""

    read_cell = staticmethod(as_text)
    structured: frozenset[int] = frozenset()  # Where the cell was a list or a dict.

    @classmethod
    def read(cls, series: "pd.Series[Any]", variable: str) -> Self:
        cells = series.to_numpy(dtype=object).tolist()
        if set(map(type, cells)) != {str}:
            texts = super().read(series, variable)
            kinds = (dict, *SEQUENCES)
            texts.structured = frozenset(n for n, c in enumerate(cells) if isinstance(c, kinds))
            return texts
        texts = cls(cells, str(series.name))
        if isinstance(series.array, pd.arrays.ArrowStringArray):
            arrow = pa.array(series.array).cast(pa.large_string())
            texts.arrow = arrow.combine_chunks() if isinstance(arrow, pa.ChunkedArray) else arrow
        return texts

    def take(self, positions: Positions) -> Self:
        taken = super().take(positions)
        if self.structured:
            kept = np.isin(positions, list(self.structured))
            taken.structured = frozenset(np.flatnonzero(kept).tolist())
        return taken

    @cached_property
    def arrow(self) -> pa.Array:
        return pa.array(self.cells, pa.large_string())

    @cached_property
    def lengths(self) -> Counts:
        return self._measured(self.cells)

    @cached_property
    def folded(self) -> list[str]:
        return list(map(str.casefold, self.cells))

    def mapped(self, change: Callable[[str], str]) -> Self:
        changed = list(map(change, self.cells))
        return self if changed == self.cells else type(self)(changed, self.name)

    def matches(self, pattern: str) -> Flags:
        """Whether an RE2 pattern is found in each cell."""
        return np.asarray(pc.match_substring_regex(self.arrow, pattern), dtype=bool)


class Prose(Texts):
    """Text whose words are measured, where a list's or a dict's JSON would mislead."""

    read_cell = staticmethod(reading.prose)


class Alternatives(Column[list[str]]):
    """A text, or a list of texts of which any will do."""

    read_cell = staticmethod(reading.alternatives)

    @cached_property
    def lengths(self) -> Counts:
        return np.array([sum(map(len, texts)) for texts in self.cells], dtype=np.int64)


class Numbers(Column[float]):
    read_cell = staticmethod(reading.number)


class Durations(Column[float | timedelta]):
    read_cell = staticmethod(reading.duration)


class Ranked(Column[list[tuple[str, ...]]]):
    """Retrieved items in order, each with the names it goes by: its text, its id, or both."""

    read_cell = staticmethod(reading.ranked)


class Relevant(Column[dict[str, float]]):
    """The grade of each relevant item, by its name."""

    read_cell = staticmethod(reading.relevant)


class ToolCalls(Column[list[ToolCall]]):
    """The calls in a conversation, or a list of calls or of tool names."""

    @staticmethod
    def read_cell(cell: object, variable: str) -> list[ToolCall]:
        return tool_calls(cell)
