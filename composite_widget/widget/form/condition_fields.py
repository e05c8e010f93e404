"""A child's "Applies when" as the form shows it, and what it makes of the test data."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from composite_widget.engine.conditions import Conditions
from composite_widget.engine.mapping import Mapper, MappingError
from composite_widget.engine.plan import plan
from composite_widget.evals.composite import Composite
from composite_widget.evals.condition import condition_phrase
from composite_widget.text.phrases import count, whole


class ShownCondition(TypedDict):
    column: str  # Empty for every row.
    values: list[str] | None  # None where the column need only have a value, or be true.
    fixed: str | None  # A condition on several columns, which only code can edit, in words.


def show_condition(when: Any) -> ShownCondition:
    if not isinstance(when, Mapping):
        return {"column": when or "", "values": None, "fixed": None}
    (column, values), *others = when.items()
    fixed = condition_phrase(when) if others else None
    return {"column": column, "values": list(map(str, values)), "fixed": fixed}


def typed_condition(column: str, values: list[str] | None) -> Any:
    if not column:
        return None
    return column if values is None else {column: [value.strip() for value in values]}


def rows_met(alone: Composite, mapper: Mapper, rows: int) -> str:
    """How the condition of a composite's only child reads the data. Raises if it cannot."""
    try:
        (task,) = plan(alone, mapper, rows, {}, None)
    except MappingError:  # Test Data says so, beside the variable.
        return ""
    phrase, unmet, unknown = Conditions(mapper, {}).read(task)
    met = rows - int(np.count_nonzero(unmet | unknown))
    doubt = f" On {whole(int(unknown.sum()))} more that is unknown." if unknown.any() else ""
    return f"Applies to {whole(met)} of {count(rows, 'row')}, where {phrase}.{doubt}"
