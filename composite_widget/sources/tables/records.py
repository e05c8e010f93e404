"""JSON and JSON Lines."""

from typing import Any

import pandas as pd

from composite_widget.sources.documents import collector_paused, json_documents
from composite_widget.sources.tables.names import check_text_columns, column_names, holds_text
from composite_widget.sources.tables.options import Options
from composite_widget.values import limits
from composite_widget.values.cells import describe
from composite_widget.values.conversations.messages import looks_like_messages

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".jsonlines")
_EXACT_IN_A_FLOAT = 2**53


@collector_paused()
def read_records(content: bytes, suffix: str, options: Options) -> pd.DataFrame:
    row_per_line = suffix in JSON_SUFFIXES[1:]
    columns = _columns(json_documents(content), row_per_line)
    check_text_columns(list(columns), options)
    as_typed = [
        name
        for name, cells in columns.items()
        if holds_text(name, options)
        and set(map(type, cells)) & ({float, int} if name in options.text_columns else {float})
    ]
    if as_typed:
        # Parsing made 1.10 into 1.1, so these columns are read again with numbers left as text.
        spelled = _columns(json_documents(content, read_float=str), row_per_line)
        for name in as_typed:
            columns[name] = [
                str(spelling) if type(cell) in (int, float) and cell == cell else cell
                for cell, spelling in zip(columns[name], spelled[name], strict=True)
            ]
    return pd.DataFrame({name: _series(cells) for name, cells in columns.items()}, copy=False)


def _series(cells: list[Any]) -> "pd.Series[Any]":
    series = pd.Series(cells, dtype=None if cells else object)
    if series.dtype == float and series.abs().max() >= _EXACT_IN_A_FLOAT:
        return pd.Series(cells, dtype=object if int in map(type, cells) else float)
    return series


def _columns(documents: list[Any], row_per_line: bool) -> dict[str, list[Any]]:
    rows = _rows(documents[0]) if len(documents) == 1 and not row_per_line else documents
    if set(map(type, rows)) - {dict}:
        rows = [row for number, item in enumerate(rows, 1) for row in _rows_in(item, number)]
    keys: dict[str, None] = {}
    for row in rows:
        if not row.keys() <= keys.keys():
            keys |= dict.fromkeys(row)
            limits.check_shape(len(rows), len(keys))
    if not all(rows):
        rows = [row for row in rows if row]
    names = column_names(keys)
    return {name: [row.get(key) for row in rows] for name, key in zip(names, keys, strict=True)}


def _rows_in(item: Any, number: int) -> list[dict[str, Any]]:
    if isinstance(item, dict):
        return [item]
    if _is_records(item):
        return [{"conversation": item}] if looks_like_messages(item) else item
    if item is None:
        return []
    raise ValueError(f'Row {number} is {describe(item)}, not an object such as {{"output": "Hi"}}.')


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _rows(document: Any) -> list[Any]:
    """The rows of a lone document, in any of the layouts that pandas and most APIs write."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict) or not document:
        return [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = [str(name) for name in document["columns"]]
        return [
            dict(zip(names, row, strict=True)) if isinstance(row, list) else row
            for row in document["data"]
        ]
    if all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for value in values for key in value):
            labels = dict.fromkeys(key for value in values for key in value)
            return [{name: cells.get(at) for name, cells in document.items()} for at in labels]
        if len(values) > 1 and all(value.keys() == values[0].keys() for value in values):
            return [{"key": key, **value} for key, value in document.items()]
    lists = [value for value in values if isinstance(value, list)]
    are_columns = len(lists) == len(values) and len(set(map(len, lists))) == 1
    holds_rows = all(map(_is_records, lists)) or any(
        _is_records(cells) and looks_like_messages(cells) for cells in lists
    )
    if are_columns and not holds_rows:
        return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)]
    return _wrapped_rows(document) or [document]


def _wrapped_rows(document: dict[str, Any]) -> list[Any] | None:
    """`{"data": [...]}`, unless the document is itself one row that holds a list."""
    if any(holds_text(name, Options()) for name in document):
        plain = [name for name, value in document.items() if not _is_records(value)]
        if any(holds_text(name, Options()) for name in plain):
            return None
    tables = {name: value for name, value in document.items() if _is_records(value)}
    if any(looks_like_messages(rows[:5]) for rows in tables.values()):
        return None
    if len(tables) > 1:
        raise ValueError(
            f"It holds several tables: {list(tables)}. Load it with json and pass the one to use."
        )
    return next(iter(tables.values()), None)
