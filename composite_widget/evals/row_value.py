"""`cw.col`: a parameter whose value each row gives."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from composite_widget.evals import validation
from composite_widget.evals.base import Definition, definitions_in
from composite_widget.evals.validation import FieldError

# No variable's name has a space, so a judge may have both {{choices}} and the parameter.
_AS_INPUT = " parameter"


def _as_label(column: str | int) -> str:
    return str(validation.checked(column, str | int, "column", "the name of a column"))


@frozen(slots=False, eq=False, repr=False)
class col(Definition):
    """In place of a parameter's value, or a checklist's items: each row's own, from this column.

    `column` may be a dotted path into the cells. A null or bad value is that cell's error.
    """

    column: str = field(converter=_as_label)

    def __repr__(self) -> str:
        return f"cw.col({self.column!r})"


def columns_in(params: Mapping[str, object]) -> dict[str, str]:
    """The column of each parameter that comes from one."""
    return {name: value.column for name, value in params.items() if isinstance(value, col)}


def typed_params(params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that are the same on every row."""
    return {name: value for name, value in params.items() if not isinstance(value, col)}


def as_columns(columns: Mapping[str, str]) -> dict[str, col]:
    """The reverse of `columns_in`."""
    return {name: col(column) for name, column in columns.items()}


def refuse_misplaced_columns(params: Mapping[str, object]) -> None:
    for name, value in params.items():
        if isinstance(value, col) and not value.column:
            raise FieldError(f"Choose the column that {name} comes from.", f"params.{name}")
        if not isinstance(value, Definition) and col in map(type, definitions_in(value)):
            raise FieldError(
                f"cw.col gives the whole of the parameter {name}, and cannot stand for a part.",
                f"params.{name}",
            )


def input_name(parameter: str) -> str:
    """What a parameter from a column is called among the variables that a child reads."""
    return parameter + _AS_INPUT


def parameter_named(variable: str) -> str | None:
    """The reverse of `input_name`. None for an ordinary variable."""
    return variable.removesuffix(_AS_INPUT) if variable.endswith(_AS_INPUT) else None
