"""Excel workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from composite_widget.sources.tables.account import Reading
from composite_widget.sources.tables.columns import typed_frame
from composite_widget.sources.tables.header import ROWS_TO_INSPECT, filled, find_header
from composite_widget.sources.tables.names import column_names, holds_text
from composite_widget.sources.tables.options import Options
from composite_widget.values import limits

_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,})\d+"[^>]*+(?<!/)>')
_CELL_ROW = re.compile(rb' r="[A-Z]*(\d{1,12})"')


def read_workbook(content: bytes, options: Options, reading: Reading) -> pd.DataFrame:
    if content.startswith(b"PK"):
        _check_archive(content)
    rows = _sheet_rows(content, options.sheet)
    top = [[_cell_text(cell) for cell in row] for row in rows[:ROWS_TO_INSPECT]]
    if options.header_row is None:
        position = find_header(top)
    elif (position := options.header_row - 1) >= len(rows):
        raise ValueError(f"header_row is {options.header_row}, but it has {len(rows)} rows.")
    header = [_cell_text(cell) for cell in rows[position]]
    reading.header_row = position + 1
    body = rows[position + 1 :]
    if len(filled(header)) == 1:
        body = [row for row in body if any(cell != "" for cell in row)]
    cells = zip(*body, strict=True) if body else [()] * len(header)
    columns = [
        _column(column, holds_text(name, options))
        for name, column in zip(column_names(header), cells, strict=True)
    ]
    return typed_frame(header, columns, options, decimal_comma=False)


def _sheet_rows(content: bytes, sheet: str | int | None) -> list[list[Any]]:
    """The named sheet, or else the first visible one that holds a table rather than a note."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        if sheet is None:
            candidates = [
                each.name
                for each in workbook.sheets_metadata
                if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet
            ]
        elif sheet in names or sheet in range(len(names)):
            candidates = [names[sheet] if isinstance(sheet, int) else sheet]
        else:
            raise ValueError(f"It has no sheet {sheet!r}. Its sheets are {names}.")
        narrow: list[list[Any]] = []
        for name in candidates:
            cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if cells.height and cells.width:
                rows = cells.to_python(skip_empty_area=False)
                if cells.height > 1 and cells.width > 1:
                    return rows
                narrow = narrow or rows
        return narrow
    except CalamineError as error:
        raise ValueError(
            f"It is not a workbook that can be opened ({error}). Remove any password, "
            "or unzip it if it is an archive."
        ) from None


def _check_archive(content: bytes) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
            limits.check_expansion(sum(part.file_size for part in parts), len(content))
            # Reading each part also proves that the sizes it declares are true.
            for part in parts:
                xml = archive.read(part)
                if b"sheetData" in xml:
                    _check_extent(xml)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ValueError(f"It is damaged or cut short ({error}).") from None


def _check_extent(xml: bytes) -> None:
    """A sheet is loaded as a full grid, so one far cell could take all the memory there is."""
    last_value = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    last_cell = _CELL_ROW.match(xml, max(xml.rfind(b' r="', 0, last_value), 0))
    widest = max(set(_FAR_COLUMN.findall(xml)), key=lambda name: (len(name), name), default=b"Z")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest[:4])))
    limits.check_shape(int(last_cell[1]) if last_cell else 1, columns, limits.MAX_SHEET_CELLS)


def _column(cells: Sequence[Any], is_text: bool) -> pa.Array:
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return pa.array(cells, pa.large_string())
    values = [None if cell == "" else cell for cell in cells] if str in kinds else cells
    kinds = set(map(type, values)) - {type(None)}
    if not is_text and kinds <= {int, float}:
        numbers = pa.array(values, pa.float64())
        try:
            return numbers.cast(pa.int64())
        except pa.ArrowInvalid:
            return numbers
    if not is_text and kinds <= {datetime.date, datetime.datetime}:
        return pa.array(pd.to_datetime(pd.Series(values)))
    return pa.array([_cell_text(cell) for cell in cells], pa.large_string())


def _cell_text(cell: object) -> str:
    """As Excel shows it in the General format."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
