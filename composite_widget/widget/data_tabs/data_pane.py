"""The Test Data pane: variables with their columns, the row in view, and rows typed by hand."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Self, TypedDict

import pandas as pd

from composite_widget.evals.composite import Composite
from composite_widget.evals.condition import columns_in
from composite_widget.values.literals import unpacked
from composite_widget.widget.cell_view import NamedCell, named_cell
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.state.session import Area, Session, Topic
from composite_widget.widget.state.variables import Binding, shown_bindings

MAX_OTHER_COLUMNS = 30
# Paths are offered from the first rows. Any other can be typed.
ROWS_SEARCHED_FOR_PATHS = 5
MAX_PATHS_IN_A_CELL = 40
MAX_PATH_DEPTH = 3


class VariableOwner(TypedDict):
    id: int | None
    name: str
    fixed: bool


class ShownVariable(TypedDict):
    variable: str
    optional: bool
    column: str | None  # The column that it reads, whether chosen or found by name.
    chosen: str | None
    customColumn: str
    fault: str | None
    candidates: Sequence[str]  # The columns that could be meant, when it is not mapped.
    owner: VariableOwner | None  # The child that has its own column for it.


class DataPaneState(TypedDict):
    variables: list[ShownVariable]
    conditions: list[str]


class RowInView(TypedDict):
    read: list[NamedCell]
    others: list[NamedCell]
    leftOut: int


class DataPaneArea(Area):
    name = "data_pane"
    watches = ("draft", "data")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._typed: dict[str, str] = {}

    def state(self) -> DataPaneState:
        shown = (
            b for b in shown_bindings(self.session) if b.fault or self.session.may_map(b.variable)
        )
        return {
            "variables": list(map(show_binding, shown)),
            "conditions": self._condition_columns(),
        }

    def _condition_columns(self) -> list[str]:
        """The columns that only a child's condition reads, which a Custom row needs too."""
        built = self.session.eval
        children = built.descendants() if isinstance(built, Composite) else ()
        named = dict.fromkeys(name for child in children for name in columns_in(child.when))
        bound = shown_bindings(self.session) if named else []
        return [name for name in named if name not in map(_custom_column, bound)]

    def take_over(self, earlier: Self) -> None:
        self._typed = dict(earlier._typed)

    def on_change(self, topics: frozenset[Topic]) -> None:
        if self.session.source == "custom":
            self._fill_custom_row()

    @request(visitors=True)
    def map(self, variable: str, column: str | None, child: int | None = None) -> None:
        """Choose a variable's column. None finds it by name; "" leaves an optional one unread."""
        if not self.session.may_map(variable):
            self.session.require_owner(f"set {variable}")
        owner = self.session.draft if child is None else self.session.composite.child(child)
        others = {name: chosen for name, chosen in owner.mapping.items() if name != variable}
        owner.mapping = others if column is None else others | {variable: column}
        self.session.changed("draft")

    @request(visitors=True)
    def columns(self) -> list[str]:
        found: dict[str, None] = {}
        for label, series in self.session.frame.head(ROWS_SEARCHED_FOR_PATHS).items():
            found[str(label)] = None
            for cell in series:
                with contextlib.suppress(ValueError):  # The row's view says what is wrong.
                    paths = _paths(str(label), unpacked(cell), MAX_PATH_DEPTH)
                    found |= dict.fromkeys(islice(paths, MAX_PATHS_IN_A_CELL))
        return list(found)

    @request(visitors=True)
    def row(self) -> RowInView:
        """The cells that the draft reads, and apart from them the rest of the row."""
        session = self.session
        if session.frame.empty:
            return {"read": [], "others": [], "leftOut": 0}
        read = {b.column: b.variable for b in shown_bindings(session) if b.column}
        labels = list(map(str, session.frame.columns))
        others = [position for position, label in enumerate(labels) if label not in read]
        return {
            "read": [
                named_cell(variable, session.table.mapper.values(column)[session.row])
                for column, variable in read.items()
            ],
            "others": [
                named_cell(labels[position], session.frame.iloc[session.row, position])
                for position in others[:MAX_OTHER_COLUMNS]
            ],
            "leftOut": max(0, len(others) - MAX_OTHER_COLUMNS),
        }

    @request(visitors=True)
    def typed(self) -> dict[str, str]:
        return self._typed

    @request(visitors=True)
    def type_value(self, column: str, text: str) -> None:
        self._typed[column] = text
        self._fill_custom_row()

    def _fill_custom_row(self) -> None:
        """Build the Custom row. A blank variable is left out if optional, else it is empty text."""
        row = {
            column: self._typed.get(column, "")
            for binding in shown_bindings(self.session)
            if self._typed.get(column := _custom_column(binding)) or not binding.optional
        }
        row |= {column: self._typed.get(column, "") for column in self._condition_columns()}
        table = self.session.tables.get("custom")
        if table is None or table.frame.to_dict("records") != ([row] if row else []):
            self.session.set_data("custom", pd.DataFrame([row] if row else []))


def show_binding(binding: Binding) -> ShownVariable:
    owner = binding.owner
    return {
        "variable": binding.variable,
        "optional": binding.optional,
        "column": binding.column,
        "chosen": binding.chosen,
        "customColumn": _custom_column(binding),
        "fault": binding.fault,
        "candidates": binding.candidates,
        "owner": {"id": owner.child_id, "name": owner.name, "fixed": _is_set_further_in(binding)}
        if owner
        else None,
    }


def _is_set_further_in(binding: Binding) -> bool:
    """Whether the column is set inside a nested composite, where this form cannot change it."""
    return binding.owner is not None and binding.variable not in binding.owner.mapping


def _custom_column(binding: Binding) -> str:
    return binding.chosen or binding.variable


def _paths(prefix: str, cell: object, depth: int) -> Iterator[str]:
    if depth and isinstance(cell, Mapping):
        for key, inner in cell.items():
            if isinstance(key, str) and "." not in key:
                yield f"{prefix}.{key}"
                yield from _paths(f"{prefix}.{key}", inner, depth - 1)
