"""A cell as a parameter's value, the same whichever container it came from."""

import numpy as np

from composite_widget.values.cell_number import NotANumber, as_number
from composite_widget.values.cell_text import as_list, checked_text
from composite_widget.values.literals import parse_json, parse_saved, unpacked
from composite_widget.values.objects import SEQUENCES, describe, fields_of, is_null, to_json

MAX_PARAMETER_CHARACTERS = 1_000_000


def as_parameter(cell: object, json_type: str) -> object:
    """The cell as a value of this JSON Schema type. The eval still has to check it.

    Raises ValueError, with a message that completes "<column> …".
    """
    if isinstance(cell, str) and len(cell) > MAX_PARAMETER_CHARACTERS:
        raise ValueError(f"has over {MAX_PARAMETER_CHARACTERS:,} characters")
    match json_type:
        case "string":
            return _text(cell)
        case "array":
            return [_text(item) for item in _list(cell)]
        case "integer" | "number":
            if isinstance(cell, bool | np.bool_) or str(cell).strip().lower() in ("true", "false"):
                raise ValueError(f"holds {cell}, which is not a number")
            return _number(cell)
        case "boolean":
            return _truth(cell)
    return _dict(cell)


def as_entries(cell: object) -> list[object]:
    """A list of texts and dicts. Raises as `as_parameter` does."""
    return [item if fields_of(item) is None else _dict(item) for item in _list(cell)]


def unpadded_schema(schema: object, *, is_literal: bool = False) -> object:
    """A row's JSON Schema without the null keys that Arrow pads each dict with.

    Only under `const` and `enum` can such a null constrain anything, so there it has two
    readings. Raises as `as_parameter` does.
    """
    if isinstance(schema, list):
        return [unpadded_schema(item, is_literal=is_literal) for item in schema]
    if not isinstance(schema, dict):
        return schema
    for key, value in schema.items():
        if value is None and (is_literal or key == "const"):
            raise ValueError(
                f'has "{key}": null, which may be meant or may be padding from pd.read_parquet. '
                'Pass a Parquet file by its path, and require a null with {"type": "null"}'
            )
    return {
        key: unpadded_schema(value, is_literal=is_literal or key in ("const", "enum"))
        for key, value in schema.items()
        if value is not None
    }


def _text(cell: object) -> str:
    if isinstance(cell, str):
        # This is how CSV keeps a list, which a frame would have refused.
        saved = parse_saved(cell) if cell.startswith("[") else None
        if not (saved and all(isinstance(item, str) for item in saved)):
            return str(cell)
        cell = saved
    if is_null(cell) or isinstance(cell, (*SEQUENCES, set, dict)):
        raise ValueError(f"holds {describe(cell)} where one text is needed")
    return checked_text(cell, "the cell")


def _list(cell: object) -> list[object]:
    if not isinstance(value := unpacked(cell), (*SEQUENCES, set, frozenset)):
        raise ValueError(f'holds {describe(cell)}, not a list such as ["a", "b"]')
    return as_list(value)


def _number(cell: object) -> float:
    try:
        return as_number(cell)
    except NotANumber as held:
        raise ValueError(f"holds {held}") from None


def _truth(cell: object) -> bool:
    try:
        return {0.0: False, 1.0: True}[as_number(cell)]
    except (NotANumber, KeyError):
        raise ValueError(f"holds {describe(cell)}, not true or false") from None


def _dict(cell: object) -> object:
    if hasattr(cell, "model_json_schema"):
        return cell
    if fields_of(value := unpacked(cell)) is None:
        raise ValueError(f"holds {describe(cell)}, not a dict or a JSON object")
    return parse_json(to_json(value))  # Parquet leaves arrays inside a dict.
