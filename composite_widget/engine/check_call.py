"""Call a user's check on one row: prepare its arguments and read what it returns."""

import copy
import math
import reprlib
from decimal import Decimal
from numbers import Real

import numpy as np

from composite_widget.engine.check_source import line_of
from composite_widget.engine.columns import as_number
from composite_widget.engine.task import Task
from composite_widget.evals.check import Check, Reading
from composite_widget.values.text import as_list, as_text


class CheckCall:
    def __init__(self, task: Task, check: Check) -> None:
        self._check, self._cells, self._settings = check, task.cells, task.child.settings
        self._inputs = [
            (variable, check.arguments[variable], values.series.tolist(), values.missing)
            for variable, values in task.inputs.items()
        ]

    def arguments(self, row: int) -> dict[str, object] | None:
        """None when a cell cannot be read as its argument's type; the cause is then recorded."""
        arguments = copy.deepcopy(dict(self._settings)) if self._settings else {}
        for variable, reading, cells, missing in self._inputs:
            try:
                if not missing[row]:
                    arguments[variable] = _read(cells[row], variable, reading)
            except Exception as error:
                self._cells.set_error(row, f"{variable}: {error}")
                return None
        return arguments

    def record(self, row: int, returned: object) -> None:
        value, reason, category = returned, None, None
        if isinstance(returned, tuple) and len(returned) in (2, 3):
            value, reason, category = (*returned, None)[:3]
        if not isinstance(value, bool | float | Real | Decimal | np.bool_):
            wanted = "True or False" if self._check.output == "pass_fail" else "a number"
            self._cells.set_error(row, f"The check returned {reprlib.repr(value)}, not {wanted}.")
        elif self._check.output == "pass_fail" and value not in (0, 1):
            self._cells.set_error(row, f"The check returned {value!r}, not True or False.")
        else:
            self._cells.set_score(row, float(value), _text(reason), category=_text(category))

    def record_failure(self, row: int, error: BaseException) -> None:
        line = line_of(error, f"<{self._check.name}>")
        place = f" (line {line})" if line else ""
        self._cells.set_error(row, f"{type(error).__name__}: {error}{place}")


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _read(cell: object, variable: str, reading: Reading) -> object:
    if reading == "text":
        return cell if isinstance(cell, str) else as_text(cell, variable)
    if reading == "number" and isinstance(cell, str):
        number = as_number(cell)
        if math.isnan(number):
            raise ValueError(f"{reprlib.repr(cell)} is not a number.")
        return int(cell) if cell.strip().isdecimal() else number
    # A copy, so that a check which changes its argument cannot change the data.
    return copy.deepcopy(as_list(cell) if reading == "list" else cell)
