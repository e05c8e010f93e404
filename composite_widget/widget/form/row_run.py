"""The form's eval on the row in view, mapped and read as a run of all the rows would."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from composite_widget.engine.mapping import Mapper
from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite
from composite_widget.values.numbers import NotANumber, as_number, decimal_mark
from composite_widget.widget.session import Session, Table


@dataclass(frozen=True)
class RowRun:
    composite: Composite
    table: Table
    row: int
    options: RunOptions

    @classmethod
    def of(cls, session: Session) -> Self:
        return cls(session.runnable(), session.table, session.row, session.run_options())

    def arguments(self) -> tuple[Composite, pd.DataFrame, RunOptions]:
        """What `Run` takes. Raises for what only the whole table shows, such as a wrong scale."""
        frame, mapper = self.table.frame, self.table.mapper
        Run(self.composite, frame, self.options)
        composite = _pinned(self.composite, mapper, {}, {})
        row = frame.iloc[[self.row]].reset_index(drop=True)
        for child in composite.descendants():
            if isinstance(child.eval, Column):
                self._settle_number(row, child.mapping[child.eval.name])
        return composite, row, replace(self.options, is_partition=True)

    def _settle_number(self, row: pd.DataFrame, column: str) -> None:
        """Whether "1,250" is a thousand and more is shown by the column's other cells."""
        values = self.table.mapper.values(column)
        if isinstance(cell := values[self.row], str):
            with contextlib.suppress(NotANumber):
                number = as_number(cell, decimal_mark(values.series.tolist()))
                label = next((label for label in row.columns if str(label) == column), column)
                row[label] = [number]


def _pinned(
    composite: Composite, mapper: Mapper, own: Mapping[str, str], saved: Mapping[str, str]
) -> Composite:
    """With each variable tied to its column, since which is meant can depend on the other rows."""
    saved = {**composite.mapping, **saved}
    children = []
    for child in composite.children:
        chosen = {**own, **child.mapping}
        if isinstance(child.eval, Composite):
            children.append(child.replace(eval=_pinned(child.eval, mapper, chosen, saved)))
            continue
        columns = {
            variable: mapper.column_for(child.eval, variable, chosen, {}, saved) or ""
            for variable in (*child.variables, *child.optional_variables)
        }
        children.append(child.replace(mapping=columns))
    return composite.replace(children=children)
