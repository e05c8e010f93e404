"""Rows on which the user's app crashed. They fail, and no child is asked about them."""

from collections.abc import Sequence

import numpy as np

from composite_widget.engine.mapping import Mapper
from composite_widget.engine.task import Task
from composite_widget.runtime.user_calls import APP_ERROR
from composite_widget.runtime.user_errors import error_text
from composite_widget.scoring.arrays import Flags

# How a column that is a flag or a list says that all went well, in a frame or in a text file.
_NO_ERROR = {"", "false", "0", "0.0", "[]", "{}"}


def fail_crashed_rows(leaves: Sequence[Task], mapper: Mapper) -> Flags | None:
    """Score 0 in every child where the app crashed. Returns those rows, or None if none did."""
    if APP_ERROR not in mapper.labels:
        return None
    errors = mapper.values(APP_ERROR)
    told = {row: _text(errors[row]) for row in np.flatnonzero(~errors.missing).tolist()}
    reasons = {row: text for row, text in told.items() if text.casefold() not in _NO_ERROR}
    if not reasons:
        return None
    rows, texts = np.fromiter(reasons, np.intp), np.fromiter(reasons.values(), object)
    for leaf in leaves:
        leaf.cells.errors[rows] = None
        leaf.cells.set_scores(rows, np.zeros(len(rows)), texts)
    return np.isin(np.arange(len(errors.series)), rows)


def _text(cell: object) -> str:
    # An exception may have no message, as a TimeoutError often does.
    return error_text(cell) if isinstance(cell, BaseException) else str(cell).strip()
