"""An eval's parameters, as the form generated from its schema edits them."""

import contextlib
import json
from collections.abc import Mapping
from typing import Any, TypedDict, cast

from composite_widget.evals.row_value import col, typed_params


class ParameterSchema(TypedDict, total=False):
    """The part of JSON Schema that evals describe their parameters with."""

    type: str
    title: str
    description: str
    default: object
    enum: list[str]
    minimum: float
    maximum: float
    properties: dict[str, "ParameterSchema"]


def show_schema(schema: dict[str, Any]) -> ParameterSchema:
    return cast(ParameterSchema, schema)


def with_param(
    params: Mapping[str, Any],
    path: list[str],
    value: Any,
    as_json: bool = False,
    as_column: bool = False,
) -> dict[str, Any]:
    """A copy of `params` with the value at `path` set, or removed if it is empty.

    Broken JSON stays text, so that the eval refuses it with its own message. With `as_column`,
    the value names the column that the parameter comes from, or is empty until one is chosen.
    """
    name, *rest = path
    if as_column:
        return {**params, name: col(value)}
    if rest:
        value = with_param(typed_params(params).get(name, {}), rest, value, as_json) or None
    elif as_json:
        with contextlib.suppress(ValueError, RecursionError):
            value = json.loads(value)
    if value in (None, "", []):
        return {key: kept for key, kept in params.items() if key != name}
    return {**params, name: value}
