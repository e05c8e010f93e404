"""The form's eval on some of the rows, mapped and read as a run of all the rows would."""

import contextlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from composite_widget.engine.mapping import Mapper
from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite, Inherited
from composite_widget.scoring.arrays import Positions
from composite_widget.values.cell_number import NotANumber, as_number, decimal_mark
from composite_widget.values.series import Values
from composite_widget.widget.state.session import Session, Table


@dataclass(frozen=True)
class RowRun:
    composite: Composite
    table: Table
    row: int
    options: RunOptions

    @classmethod
    def of(cls, session: Session) -> Self:
        options = session.run_options(at_once=True)
        return cls(session.runnable(), session.table, session.row, options)

    def arguments(self) -> tuple[Composite, pd.DataFrame, RunOptions]:
        return arguments_for(self.composite, self.table, np.array([self.row]), self.options)


def arguments_for(
    composite: Composite, table: Table, rows: Positions, options: RunOptions
) -> tuple[Composite, pd.DataFrame, RunOptions]:
    """`Run`'s arguments for some rows. Faults of the whole table, such as a scale, raise too."""
    whole = Run(composite, table.frame, replace(options, reuse=()))
    pinned = _pinned(composite, table.mapper, Inherited().entering(composite))
    part = table.frame.iloc[rows].copy()
    for child in pinned.descendants():
        if isinstance(child.eval, Column):
            _settle_numbers(part, table.mapper.values(child.mapping[child.eval.name]), rows)
    return pinned, part, replace(options, is_partition=True, census=whole.census)


def _settle_numbers(part: pd.DataFrame, values: Values, rows: Positions) -> None:
    """Parse these rows' numbers with the whole column's decimal mark: "1,250" is ambiguous."""
    cells = values.series.iloc[rows].tolist()
    if not any(isinstance(cell, str) for cell in cells):
        return
    mark = decimal_mark(values.series.tolist())
    if mark == decimal_mark(cells):
        return
    for at, cell in enumerate(cells):
        with contextlib.suppress(NotANumber):
            cells[at] = as_number(cell, mark)
    label = next((label for label in part.columns if str(label) == values.column), values.column)
    part[label] = cells


def _pinned(composite: Composite, mapper: Mapper, inside: Inherited) -> Composite:
    """The composite with every variable tied to the column found for the whole table."""
    children = []
    for child in composite.children:
        inherited = inside.for_child(child)
        if isinstance(child.eval, Composite):
            children.append(child.replace(eval=_pinned(child.eval, mapper, inherited)))
            continue
        columns = {
            variable: mapper.column_for(child.eval, variable, inherited.own, {}, inherited.saved)
            or ""
            for variable in (*child.variables, *child.optional_variables)
        }
        children.append(child.replace(mapping=columns))
    return composite.replace(children=children)
