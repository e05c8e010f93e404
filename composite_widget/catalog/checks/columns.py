"""The kinds of column that a check can ask for, each read from whatever the cells hold."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from numbers import Number
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar
from unicodedata import is_normalized

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from composite_widget.catalog.checks import reading
from composite_widget.catalog.checks.items import Item, read_items
from composite_widget.catalog.checks.quantities import Quantity
from composite_widget.catalog.checks.results import cause_of
from composite_widget.scoring.arrays import Flags, Positions
from composite_widget.values.cell_text import checked_text, composed
from composite_widget.values.conversations import ToolCall, tool_calls
from composite_widget.values.replies import SAVED_REPLY

Cell = TypeVar("Cell")
Counts = NDArray[np.int64]
_OPENER = r"\s*[\[{(]|array\(|AIMessage\("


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
                unreadable[position] = _named(error, variable)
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
    """A number is read as it prints, a message as what it says, and a list or dict as JSON.
    Accents are composed."""

    values: Mapping[int, object] = MappingProxyType({})  # The cells that were not text.

    @staticmethod
    def read_cell(cell: object, variable: str) -> str:
        return composed(checked_text(cell, variable))

    @classmethod
    def read(cls, series: "pd.Series[Any]", variable: str) -> Self:
        if str(series.dtype).lower() == "float32":  # Widened, 0.1 would print as 0.10000000149.
            series = pd.to_numeric(series.astype(str), errors="coerce")
        cells = series.to_numpy(dtype=object).tolist()
        if set(map(type, cells)) != {str}:
            texts = super().read(series, variable)
            texts.values = {
                position: cell.item() if isinstance(cell, np.number | np.bool_) else cell
                for position, cell in enumerate(cells)
                if isinstance(cell, Number | np.bool_ | datetime)
                or (not isinstance(cell, str) and _is_json_of(cell, texts.cells[position]))
            }
            return texts
        texts = cls(cells, str(series.name))
        if isinstance(series.array, pd.arrays.ArrowStringArray):
            arrow = pa.array(series.array).cast(pa.large_string())
            texts.arrow = arrow.combine_chunks() if isinstance(arrow, pa.ChunkedArray) else arrow
        return texts._with_odd_cells_read(variable)

    def _with_odd_cells_read(self, variable: str) -> Self:
        """Most text is read as it is, so only the rest goes through `read_cell`."""
        changed, unreadable = {}, {}
        for position in self._odd_positions():
            try:
                text = self.read_cell(self.cells[position], variable)
            except Exception as error:
                text, unreadable[position] = "", _named(error, variable)
            if text != self.cells[position]:
                changed[position] = text
        texts = self.replaced(changed)
        texts.unreadable = unreadable
        return texts

    def _odd_positions(self) -> Iterable[int]:
        try:
            may_be_replies = pc.match_substring_regex(self.arrow.take(self.bracketed), SAVED_REPLY)
        except UnicodeEncodeError:
            return range(len(self))
        wide = np.flatnonzero(pc.binary_length(self.arrow).to_numpy() > self.lengths).tolist()
        decomposed = [n for n in wide if not is_normalized("NFC", self.cells[n])]
        return {*self.bracketed[np.asarray(may_be_replies)].tolist(), *decomposed}

    def replaced(self, changed: Mapping[int, str]) -> Self:
        if not changed:
            return self
        return type(self)([changed.get(n, cell) for n, cell in enumerate(self.cells)], self.name)

    def take(self, positions: Positions) -> Self:
        taken = super().take(positions)
        if self.values:
            places = enumerate(positions.tolist())
            taken.values = {new: self.values[old] for new, old in places if old in self.values}
        return taken

    @cached_property
    def bracketed(self) -> Positions:
        """Where the text may be a saved list, dict or message."""
        return self.starting_with(_OPENER)

    def starting_with(self, pattern: str) -> Positions:
        """Where a pattern, which both RE2 and `re` must read, matches at the start."""
        try:
            return np.flatnonzero(self.matches(f"^(?:{pattern})"))
        except UnicodeEncodeError:  # Arrow cannot hold half an emoji.
            return np.flatnonzero([bool(re.match(pattern, cell)) for cell in self.cells])

    @cached_property
    def arrow(self) -> pa.Array:
        return pa.array(self.cells, pa.large_string())

    @cached_property
    def lengths(self) -> Counts:
        return self._measured(self.cells)

    @cached_property
    def folded(self) -> list[str]:
        folded = list(map(str.casefold, self.cells))  # Folding can take an accent apart.
        return folded if all(map(str.isascii, folded)) else list(map(composed, folded))

    def mapped(self, change: Callable[[str], str]) -> Self:
        changed = list(map(change, self.cells))
        return self if changed == self.cells else type(self)(changed, self.name)

    def matches(self, pattern: str) -> Flags:
        """Whether an RE2 pattern is found in each cell."""
        return np.asarray(pc.match_substring_regex(self.arrow, pattern), dtype=bool)


class Verbatim(Texts):
    """Text whose form is on trial, so each character stays as it is."""

    read_cell = staticmethod(checked_text)


class Prose(Texts):
    """Text whose words are measured, where a list's or a dict's JSON would mislead."""

    read_cell = staticmethod(reading.prose)

    def _odd_positions(self) -> Iterable[int]:
        return {*super()._odd_positions(), *self.bracketed.tolist()}


class Expected(Texts):
    """What the output is measured against. It gives the check the parameter `any_of`, and
    `comparing` pairs the two columns before the check sees them."""

    @cached_property
    def paired(self) -> dict[object, Any]:
        """The pairings made so far, which the checks of a batch share."""
        return {}


class Answers(Expected):
    """As `Expected`, but a list always holds answers of which any will do."""


class Alternatives(Column[list[str]]):
    """A text, or a list of texts of which any will do."""

    read_cell = staticmethod(reading.alternatives)

    @cached_property
    def lengths(self) -> Counts:
        return np.array([sum(map(len, texts)) for texts in self.cells], dtype=np.int64)


class Quantities(Column[list[Quantity]]):
    """Each reading of the cell's one number, the usual one first."""

    read_cell = staticmethod(reading.quantities)


class Durations(Column[float | str | timedelta]):
    read_cell = staticmethod(reading.duration)


class Items(Column[list[Item]]):
    """Retrieved or relevant items, in order."""

    read_cell = staticmethod(read_items)


class ToolCalls(Column[list[ToolCall]]):
    """The calls in a conversation, or a list of calls or of tool names."""

    @staticmethod
    def read_cell(cell: object, variable: str) -> list[ToolCall]:
        return tool_calls(cell)


def replaced(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """RE2 tells whether a text matches far faster than where, so only those that do are edited."""
    found = pc.match_substring_regex(texts, pattern)
    if not found.true_count:
        return texts
    edited = pc.replace_substring_regex(texts.filter(found), pattern, replacement)
    return pc.replace_with_mask(texts, found, edited)


def _named(error: Exception, variable: str) -> str:
    cause = cause_of(error)
    return cause if cause.startswith(variable) else f"{variable}: {cause}"


def _is_json_of(cell: object, text: str) -> bool:
    """False of a message, which stands for what it says."""
    return text.startswith(("[", "{")) and (not isinstance(cell, dict) or "role" not in cell)
