"""A frame as CSV, XLSX or JSON Lines, in which text stays text."""

import csv
import datetime
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from composite_widget.library.stored_frame import UNENCODABLE, encodable
from composite_widget.results.row_identity import plain
from composite_widget.results.table import free_names
from composite_widget.values.spelling import guarded

XLSX_MAX_ROWS = 1_048_575
XLSX_MAX_CHARACTERS = 32_767

_BATCH_ROWS = 10_000
_encode = json.JSONEncoder(default=plain, ensure_ascii=False).encode


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With unique text headers, and with the index as columns unless it only counts rows."""
    index = frame.index
    flat = frame.reset_index(drop=True).set_axis(free_names(map(str, frame.columns), ()), axis=1)
    if index.name is None and index.equals(pd.RangeIndex(len(frame))):
        return flat
    names = free_names((str(name or "index") for name in index.names), flat.columns)
    keys = pd.DataFrame({name: index.get_level_values(n) for n, name in enumerate(names)})
    return pd.concat([keys, flat], axis=1)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    # The byte order mark is what makes Excel read UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, frame.columns))
        writer.writerows(map(_csv_cell, row) for row in _rows(frame))


def write_json_lines(frame: pd.DataFrame, path: Path) -> None:
    names = list(frame.columns)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for row in _rows(frame):
            record = dict(zip(names, row, strict=True))
            try:
                line = _encode(record)
            except UNENCODABLE:
                line = _encode({name: encodable(cell) for name, cell in record.items()})
            if "NaN" in line or "Infinity" in line:  # Not JSON, if they are numbers.
                line = _encode(json.loads(line, parse_constant=lambda _: None))
            file.write(line + "\n")


def write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    from xlsxwriter import Workbook

    if len(frame) > XLSX_MAX_ROWS:
        raise ValueError(f"A sheet holds at most {XLSX_MAX_ROWS:,} rows. Write .parquet or .csv.")
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(path, options) as workbook:
        sheet = workbook.add_worksheet("results")
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(frame.columns):
            sheet.write_string(0, column, _sheet_text(name))
        for number, row in enumerate(_rows(frame), 1):
            for column, cell in enumerate(row):
                if _fits_a_sheet(cell):
                    sheet.write(number, column, cell)
                else:
                    sheet.write_string(number, column, _sheet_text(cell))


def _rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = frame.iloc[start : start + _BATCH_ROWS]
        columns = (s.astype(object).where(s.notna(), None).tolist() for _, s in batch.items())
        yield from zip(*columns, strict=True)


def _text(cell: object) -> str:
    if not pd.api.types.is_list_like(cell):
        return str(cell)
    try:
        return _encode(cell)
    except UNENCODABLE:
        return str(encodable(cell))


def _csv_cell(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = cell if isinstance(cell, str) else _text(cell)
    return guarded(text)


def _fits_a_sheet(cell: object) -> bool:
    if isinstance(cell, datetime.date):
        return getattr(cell, "tzinfo", None) is None and cell.year >= 1900
    if isinstance(cell, float):
        return math.isfinite(cell)
    return cell is None or (isinstance(cell, int) and abs(cell) < 10**15)


def _sheet_text(cell: object) -> str:
    text = _text(cell).encode(errors="backslashreplace").decode()
    if (
        len(text) <= XLSX_MAX_CHARACTERS // 2
        or len(text.encode("utf-16-le")) <= 2 * XLSX_MAX_CHARACTERS
    ):
        return text
    note = f" … [cut from {len(text):,} characters to fit a cell; .parquet and .csv keep it all]"
    kept = text.encode("utf-16-le")[: 2 * (XLSX_MAX_CHARACTERS - len(note))]
    return kept.decode("utf-16-le", errors="ignore") + note
