"""The digests that stored marks know a frame's rows by."""

from collections import Counter
from functools import cached_property
from hashlib import sha256

import numpy as np
import pandas as pd

from composite_widget.engine.mapping import Mapper
from composite_widget.results.row_identity import Keys, column_keys, joined_keys
from composite_widget.scoring.arrays import Positions
from composite_widget.values.spelling import has_untyped_cells

Columns = tuple[str, ...]


class RowKeys:
    """The digests of one frame's rows. Each column is read once, when it is first needed."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.rows = len(frame)
        names = Counter(map(str, frame.columns))
        self.columns: Columns = tuple(sorted(name for name in names if names[name] == 1))
        self._frame = frame
        self._mapper = Mapper(frame)
        self._by_column: dict[str, Keys] = {}
        self._populations: dict[Columns, tuple[str, Positions]] = {}

    def has(self, columns: Columns) -> bool:
        return set(columns) <= set(self.columns)

    def under(self, columns: Columns) -> Keys:
        for name in columns:
            if name not in self._by_column:
                self._by_column[name] = column_keys(self._mapper.values(name))
        return joined_keys((self._by_column[name] for name in columns), self.rows)

    def population(self, columns: Columns) -> tuple[str, Positions]:
        """A digest of the rows as a whole, and an order of them that no shuffle changes."""
        if columns not in self._populations:
            keys = self.under(columns)
            order = np.argsort(keys, kind="stable")
            digest = sha256(keys[order].astype("<u8").tobytes()).hexdigest()[:32]
            self._populations[columns] = digest, order
        return self._populations[columns]

    @cached_property
    def in_format_1(self) -> "RowKeys | None":
        """The same file's rows as they were read then, with "" for a blank, if that differs."""
        frame = self._frame
        if not has_untyped_cells(frame):
            return None
        texts = {}
        for name in set(self.columns) & set(frame.columns):
            cells = frame[name]
            is_text = pd.api.types.infer_dtype(cells) in ("string", "empty") or cells.isna().all()
            if is_text and cells.hasnans:
                texts[name] = cells.astype(object).where(cells.notna(), "").to_numpy()
        return RowKeys(pd.DataFrame(dict(frame.items()) | texts)) if texts else None
