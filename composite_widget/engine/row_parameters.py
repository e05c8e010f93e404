"""What a judge's parameters and a checklist's items are on one row."""

from collections.abc import Mapping
from typing import Any

from composite_widget.evals.checklist import Checklist, Item, read_items
from composite_widget.evals.judge import Judge
from composite_widget.evals.row_value import col, columns_in
from composite_widget.values.objects import is_null
from composite_widget.values.parameters import as_entries, as_parameter


class NoItems(ValueError):
    """A row's checklist is empty, so the judge does not apply to it."""


def settings_on_row(
    judge: Judge, settings: Mapping[str, Any], cells: Mapping[str, object]
) -> Mapping[str, Any]:
    """`cells` has the row's cell for each parameter from a column. Raises ValueError."""
    own = dict(settings)
    for name, column in columns_in(settings).items():
        try:
            json_type = judge.params_schema()["properties"][name]["type"]
            own[name] = as_parameter(cells[name], json_type)
        except ValueError as error:
            raise ValueError(f"{name} (column {column!r}) {error}.") from None
    return judge.checked_params(own) if cells else settings


def items_on_row(judge: Judge, cells: Mapping[str, object]) -> tuple[Item, ...]:
    """Nothing, unless the judge is a checklist. Raises NoItems, or ValueError for a bad list."""
    if not isinstance(judge, Checklist):
        return ()
    if not isinstance(judge.items, col):
        return judge.fixed_items
    source = f"items (column {judge.items.column!r})"
    try:
        if is_null(cells["items"]):
            raise ValueError("is null")
        items = read_items(as_entries(cells["items"]))
    except ValueError as error:
        raise ValueError(f"{source} {error}.") from None
    if not items:
        raise NoItems(f"{source} is an empty list, so there is nothing to check.")
    return items
