"""The columns that an analysis is asked to group, cluster or pair by."""

import re
import reprlib
from collections.abc import Hashable, Sequence

import pandas as pd

from composite_widget.engine.mapping import Mapper
from composite_widget.evals.validation import did_you_mean

Columns = Hashable | Sequence[Hashable]

_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|uuid))|.*[a-z]I[dD]")


def identifier_columns(frame: pd.DataFrame) -> list[Hashable]:
    """Those named like `id`, `task_id` or `traceId`."""
    labels = frame.columns.drop_duplicates(keep=False)
    return [label for label in labels if _IDENTIFIER.fullmatch(str(label))]


def cell_text(cell: object) -> str:
    """`str`, for any cell: one nested too deep for that is abridged."""
    try:
        return str(cell)
    except RecursionError:
        return reprlib.repr(cell)


def column_names(columns: Columns | None) -> list[Hashable]:
    if columns is None:
        return []
    return list(columns) if isinstance(columns, list | tuple | pd.Index) else [columns]


def column(frame: pd.DataFrame, name: Hashable) -> "pd.Series":
    """A column, a level of the index, or a dotted path into nested cells, indexed by position."""
    if not isinstance(name, Hashable):
        raise ValueError(f"Give a column's name, not a {type(name).__name__}.")
    if name in frame.columns:
        values = frame[name]
        if isinstance(values, pd.DataFrame):
            raise ValueError(f"The data has several columns named {name!r}. Rename all but one.")
        return values.reset_index(drop=True)
    if name is not None and name in frame.index.names:
        return pd.Series(frame.index.get_level_values(frame.index.names.index(name)), name=name)
    known = [str(label) for label in frame.columns]
    if any(f"{name}.".startswith(f"{label}.") for label in known):
        values = Mapper(frame).values(str(name)).series
        if str(name) in known or values.notna().any():
            return values.infer_objects()
    hint = did_you_mean(str(name), known) or f" It has {', '.join(known[:20])}."
    raise ValueError(f"The data has no column {name!r}.{hint}")
