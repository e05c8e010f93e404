"""Settle the cells of the rows that a child's `when` leaves out, before anything is scored."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from composite_widget.engine.mapping import ALIASES, Mapper, MappingError
from composite_widget.engine.task import Task
from composite_widget.evals.condition import APPLIES_ONLY, columns_in, one_of_phrase
from composite_widget.evals.validation import FieldError, did_you_mean
from composite_widget.scoring.arrays import Flags
from composite_widget.scoring.cells import Cells, Status
from composite_widget.values.cell_match import Census, holds_one_of, says_yes_or_no
from composite_widget.values.series import Values

_REFERENCE_NAMES = ("expected", *ALIASES["expected"])


class _Test(NamedTuple):
    """One column's part of a condition."""

    phrase: str  # Such as "kind is query".
    unmet: Flags
    unknown: Mapping[str, Flags]  # By cause.


class Conditions:
    """Reads conditions in a frame, which may be a piece of a larger table.

    A bare column is a flag or not by all of its cells, so a piece is given the `census` of the
    whole. A piece with none is part of a stream, and each of its rows is read as if it were alone.
    """

    def __init__(
        self,
        mapper: Mapper,
        given: Mapping[str, str],
        census: Mapping[str, Census] | None = None,
        *,
        is_partition: bool = False,
    ) -> None:
        self._mapper, self._given = mapper, given
        self._is_stream = is_partition and census is None
        self.census = dict(census or {})  # Of each bare column that was read.

    def apply(self, task: Task) -> None:
        """A nested composite's condition holds for all of its children, on top of their own."""
        for part in task.parts:
            self.apply(part)
        tests = list(self._tests(task))
        said = APPLIES_ONLY + " and ".join(test.phrase for test in tests)
        for cells in (leaf.cells for leaf in task.leaves() if tests):
            for test in tests:
                for cause, rows in test.unknown.items():
                    applies = cells.status != Status.NOT_APPLICABLE.value
                    cells.set_error(np.flatnonzero(rows & applies), f"{said}, and {cause}.")
                cells.set_not_applicable(np.flatnonzero(test.unmet), f"{said}.")

    def read(self, task: Task) -> tuple[str, Flags, Flags]:
        """A task's own condition in words, the rows that miss it, and those that leave it open."""
        tests = list(self._tests(task))
        unmet = np.logical_or.reduce([test.unmet for test in tests])
        unknown = np.logical_or.reduce([unmet, *(r for t in tests for r in t.unknown.values())])
        return " and ".join(test.phrase for test in tests), unmet, unknown & ~unmet

    def _tests(self, task: Task) -> Iterator[_Test]:
        when = task.child.when
        for name in columns_in(when):
            values = self._values(task, name)
            if when is None or isinstance(when, str):
                yield self._bare_column(task, values)
                continue
            column, (matches, several) = values.column, holds_one_of(values, when[name])
            unknown = {f"{column} is null": values.blank, f"{column} holds several values": several}
            unmet = ~(matches | values.blank | several)
            yield _Test(one_of_phrase(column, when[name]), unmet, unknown)

    def _values(self, task: Task, name: str) -> Values:
        """The column that the child's variable `name` reads, or else the column of that name."""
        variables = {leaf.inputs[name].column for leaf in task.leaves() if name in leaf.inputs}
        sought = self._given.get(name) or name
        try:
            column = variables.pop() if len(variables) == 1 else self._mapper.find(sought)
            if column is not None:
                return self._mapper.values(column)
        except MappingError as error:
            problem = f"{task.child.name} applies by the column {name!r}. {error.problem}"
            raise FieldError(problem, "when") from None
        raise FieldError(
            f"{task.child.name} applies by the column {sought!r}, which the data does not have."
            f"{did_you_mean(sought, self._mapper.labels)} {self._mapper.listing()}",
            "when",
        )

    def _bare_column(self, task: Task, values: Values) -> _Test:
        column = values.column
        has_a_value = _Test(f"{column} has a value", values.blank, {})
        read_as = {
            "expected" if leaf.child.eval.kind == "column" else variable
            for leaf in task.leaves()
            for variable, read in leaf.inputs.items()
            if read.column == column
        }
        # A reference of 0 or False is still a reference, and a score of 0 is a score.
        if "expected" in read_as or column.lower() in _REFERENCE_NAMES:
            return has_a_value
        if self._is_stream:
            unmet = holds_one_of(values, [False])[0]
            unclear = {f"{column} holds a word such as no": says_yes_or_no(values)}
            # No column of a trace is a flag, but a path into its cells may lead to one.
            if column in self._mapper.labels or read_as:
                unmet |= values.blank
            else:
                unclear[f"{column}, which may be a flag, is null"] = values.blank
            return _Test(f"{column} has a value that is not false", unmet, unclear)
        if column not in self.census:
            self.census[column] = Census.of(values)
        census = self.census[column]
        if census.is_unclear or (census.is_flag and read_as):
            raise _two_readings(task.child.name, column, is_flag=census.is_flag)
        if not census.is_flag:
            return has_a_value
        unmet = holds_one_of(values, [False])[0]
        return _Test(f"{column} is true", unmet, {f"{column} is null": values.blank})


def _two_readings(child: str, column: str, *, is_flag: bool) -> FieldError:
    held = (
        "holds only true and false, and the child also reads it"
        if is_flag
        else "mostly says yes or no, but is not all true and false or 1 and 0"
    )
    return FieldError(
        f"{child} could apply wherever {column!r} has a value, or only where it says yes: it "
        f"{held}. List the values that it applies to, or name a true/false column made for this.",
        "when",
    )


def settled_by_a_condition(cells: Cells) -> Flags:
    """These cells say nothing of the row's inputs, so no other row may reuse them."""
    settled = np.zeros(len(cells), dtype=bool)
    for status, texts in ((Status.NOT_APPLICABLE, cells.reasons), (Status.ERROR, cells.errors)):
        rows = np.flatnonzero(cells.status == status.value)
        codes, said = pd.factorize(texts[rows])
        settled[rows] = np.array([*(text.startswith(APPLIES_ONLY) for text in said), False])[codes]
    return settled
