"""Find the rows of a result that hold some text."""

import unicodedata
from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.arrays import Flags
from composite_widget.values.literals import unpacked
from composite_widget.widget.results.history import Scope

_DEEPEST = 20
# Between two cells, so that no match runs from one into the next.
_BETWEEN = "\0"


class Search:
    """Searches a result's rows. Their text is gathered once and kept for later keystrokes."""

    def __init__(self) -> None:
        self._texts: WeakKeyDictionary[Scope | ChildRecord, list[str]] = WeakKeyDictionary()
        self._found: tuple[object, Flags] | None = None

    def matches(self, scope: Scope, record: Record, text: str) -> Flags:
        """The rows with `text` in a cell, a reason or an error, whatever its case or spacing."""
        parts: list[Scope | ChildRecord] = [scope, *record.children.values()]
        asked, found = (text, parts), self._found
        if found is None or found[0] != asked:
            wanted, flags = _folded(text), np.zeros(len(record), bool)
            for texts in filter(None, map(self._texts_of, parts)):
                flags |= np.array([wanted in row for row in texts], bool)
            found = self._found = asked, flags
        return found[1]

    def _texts_of(self, part: Scope | ChildRecord) -> list[str]:
        if part not in self._texts:
            self._texts[part] = _rows(part.frame) if isinstance(part, Scope) else _reasons(part)
        return self._texts[part]


def where_found(record: Record, row: int, text: str, shown: list[str]) -> str | None:
    """Which column or reason holds `text` in a matching row. None if a shown column does."""
    wanted, cells = _folded(text), with_named_index(record.frame.iloc[[row]])
    found = [str(name) for name, cell in cells.items() if wanted in _folded(_column(cell)[0])]
    if set(found) & set(shown):
        return None
    return found[0] if found else "a reason"


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its named index levels as columns, since people know rows by their ids."""
    names, taken = list(frame.index.names), set(map(str, frame.columns))
    levels = [n for n in names if n is not None and str(n) not in taken and names.count(n) == 1]
    return frame.reset_index(levels) if levels else frame


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _rows(frame: pd.DataFrame) -> list[str]:
    """Each row's searchable text. Floats are left out: their digits would match any number."""
    frame = with_named_index(frame)
    columns = [_column(cells) for _, cells in frame.items() if not _holds_fractions(cells)]
    return [_folded(_BETWEEN.join(cells)) for cells in zip(*columns, strict=True)]


def _holds_fractions(cells: "pd.Series") -> bool:
    if not pd.api.types.is_float_dtype(cells):
        return False
    numbers = cells.dropna().to_numpy(float)
    return bool((numbers != numbers.round()).any())


def _column(cells: "pd.Series") -> list[str]:
    return [
        cell if type(cell) is str and "\\" not in cell else _BETWEEN.join(_texts_in(cell))
        for cell in cells.astype(object).where(cells.notna(), "").tolist()
    ]


def _texts_in(value: object, depth: int = 0) -> Iterator[str]:
    """The strings inside a cell, without its keys or JSON escapes."""
    value = unpacked(value) if depth == 0 else value
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple | set | np.ndarray):
        for item in value if depth < _DEEPEST else ():
            if type(item) is str:
                yield item
            else:
                yield from _texts_in(item, depth + 1)
    elif value is not None and not isinstance(value, bytes):
        yield str(value)


def _reasons(child: ChildRecord) -> list[str]:
    cells = child.cells
    said = [part for part in (cells.reasons, cells.causes(), cells.categories) if part.any()]
    folded: dict[tuple[str | None, ...], str] = {}
    return [
        folded.get(row) or folded.setdefault(row, _folded(_BETWEEN.join(filter(None, row))))
        for row in zip(*(part.tolist() for part in said), strict=True)
    ]
