"""Find the column that each variable reads."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from composite_widget.engine.task import Values, object_series
from composite_widget.evals.base import Eval
from composite_widget.evals.validation import FieldError, FrozenDict
from composite_widget.values.literals import unpacked

_ALIASES = {
    "input": "question query prompt user_input user_query user_message message instruction",
    "output": "response answer completion prediction actual_output model_output generation reply",
    "expected": "ground_truth ground_truths reference truth expected_output expected_answer "
    "expected_response reference_answer gold gold_answer target",
    "context": "contexts retrieved_contexts retrieved_context retrieval_context knowledge "
    "documents passages",
    "conversation": "messages conversations transcript chat dialogue dialog turns",
    "agent_prompt": "system_prompt system system_message system_instructions",
    "latency": "latency_ms latency_s latency_seconds duration duration_ms duration_s "
    "response_time response_time_ms",
}
ALIASES = {variable: tuple(names.split()) for variable, names in _ALIASES.items()}

_NOTHING: Mapping[str, str] = FrozenDict()
_COLUMNS_LISTED = 20


class MappingError(FieldError):
    """`problem` is the message without its advice for Python, for other interfaces to use."""

    def __init__(self, problem: str, variable: str = "", candidates: Sequence[str] = ()) -> None:
        column = repr(candidates[0]) if candidates else "COLUMN"
        advice = f" Choose one with mapping={{{variable!r}: {column}}}." if variable else ""
        super().__init__(problem + advice, "mapping")
        self.problem, self.variable, self.candidates = problem, variable, list(candidates)


def _loosely(name: str) -> str:
    return re.sub(r"[\s_]+", "", name).casefold()


class Mapper:
    """Columns are named by their label as text, or by a dotted path into a column's cells."""

    def __init__(self, frame: pd.DataFrame, *, is_partition: bool = False) -> None:
        self._frame = frame
        # In a whole table, a path that reaches nothing is a typing mistake.
        self._trusts_paths = is_partition or frame.empty
        self._positions: dict[str, list[int]] = defaultdict(list)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._values: dict[str, Values] = {}
        for position, label in enumerate(map(str, frame.columns)):
            if label not in self._positions:
                self._spellings[_loosely(label)].append(label)
            self._positions[label].append(position)

    @property
    def labels(self) -> Collection[str]:
        return self._positions.keys()

    def column_for(
        self,
        definition: Eval,
        variable: str,
        own: Mapping[str, str] = _NOTHING,
        given: Mapping[str, str] = _NOTHING,
        saved: Mapping[str, str] = _NOTHING,
    ) -> str | None:
        """The column for a variable; None for an optional one that the data lacks.

        The child's `own` mapping comes first, then the one `given` for this run, then the
        composite's `saved` one where its column exists, then the variable's name and aliases.
        """
        optional = variable in definition.optional_variables
        chosen = [mapping[variable] for mapping in (own, given) if variable in mapping]
        if chosen and chosen[0]:
            return self._chosen(variable, chosen, given)
        if optional and (chosen or saved.get(variable) == ""):
            return None
        column = self._column(variable, saved.get(variable)) or self._find(variable, variable)
        if column is None:
            claimed = self._claimed(definition, variable, (own, given, saved))
            column = self._alias(variable, definition.usual_columns(variable), claimed)
            column = column or self._alias(variable, ALIASES.get(variable, ()), claimed)
        if column is None and not optional:
            reader = "A child" if definition.name == variable else definition.name
            raise MappingError(
                f"{reader} needs {variable}, and no column has that name. {self._listing()}",
                variable,
            )
        return column

    def values(self, column: str) -> Values:
        if column not in self._values:
            head, path = self._split(column)
            if len(self._positions[head]) > 1:
                raise MappingError(f"Several columns are named {head!r}. Rename or drop the rest.")
            series = self._frame.iloc[:, self._positions[head][0]].reset_index(drop=True)
            if path:
                series = object_series(_reach(cell, path) for cell in series)
            self._values[column] = Values(column, series)
        return self._values[column]

    def _chosen(self, variable: str, names: list[str], given: Mapping[str, str]) -> str:
        # A column that a child names and this data lacks can be redirected by the run's mapping.
        for name in (names[0], given.get(names[0]), *names[1:]):
            if column := self._find(variable, name):
                return column
        raise MappingError(
            f"{variable} is mapped to {names[0]!r}, which the data does not have. "
            f"{self._listing()}",
            variable,
        )

    def _find(self, variable: str, name: str | None) -> str | None:
        column = self._column(variable, name)
        if column is None or column in self._positions or self._trusts_paths:
            return column
        return None if self.values(column).missing.all() else column

    def _column(self, variable: str, name: str | None) -> str | None:
        parts = name.split(".") if name else []
        for length in range(len(parts), 0, -1):
            head = ".".join(parts[:length])
            spellings = [head] if head in self._positions else self._spelled_like([head])
            if found := _only(variable, spellings):
                return ".".join([found, *parts[length:]])
        return None

    def _claimed(
        self, definition: Eval, variable: str, mappings: Iterable[Mapping[str, str]]
    ) -> set[str]:
        """Columns that the eval's other variables read, which an alias must not take too."""
        others = {*definition.variables, *definition.optional_variables} - {variable}
        names = [next((m[other] for m in mappings if other in m), other) for other in others]
        return set(self._spelled_like(names))

    def _alias(self, variable: str, names: Iterable[str], claimed: Collection[str]) -> str | None:
        return _only(variable, [c for c in self._spelled_like(names) if c not in claimed])

    def _spelled_like(self, names: Iterable[str]) -> list[str]:
        wanted = dict.fromkeys(map(_loosely, names))
        return [column for name in wanted for column in self._spellings.get(name, ())]

    def _split(self, column: str) -> tuple[str, list[str]]:
        parts = column.split(".")
        for length in range(len(parts), 0, -1):
            if (head := ".".join(parts[:length])) in self._positions:
                return head, parts[length:]
        raise MappingError(f"The data has no column {column!r}. {self._listing()}")

    def _listing(self) -> str:
        labels = list(self._positions)
        more = ", …" if len(labels) > _COLUMNS_LISTED else ""
        listed = ", ".join(map(repr, labels[:_COLUMNS_LISTED]))
        return f"The columns are {listed}{more}." if labels else "The data is empty."


def _only(variable: str, columns: list[str]) -> str | None:
    if len(columns) > 1:
        raise MappingError(
            f"{variable} could be {' or '.join(map(repr, columns))}.",
            variable,
            columns,
        )
    return columns[0] if columns else None


def _reach(cell: object, path: list[str]) -> object:
    for step in path:
        try:
            cell = unpacked(cell)
        except ValueError:
            return None
        if isinstance(cell, Mapping):
            cell = cell.get(step)
        elif isinstance(cell, list | tuple | np.ndarray) and re.fullmatch(r"-?[0-9]+", step):
            cell = cell[int(step)] if -len(cell) <= int(step) < len(cell) else None
        else:
            return None
    return cell
