"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd

from composite_widget.sources.input_file import ReadingError
from composite_widget.sources.tables.grid import frame_from_grid, header_position
from composite_widget.sources.tables.header import names_an_answer
from composite_widget.sources.tables.table_options import ParseLog, TableOptions
from composite_widget.values import size_limits

_FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^>]*?\br=[\"']([A-Z]{1,4})(\d{1,12})[^>]*+(?<!/)>")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ />]")
_TEXT_IN_USE = re.compile(rb"t=[\"']s[\"'][^>]*+>\s*<(?:\w+:)?v>(\d{1,9})<")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?")


def read_workbook(content: bytes, options: TableOptions, log: ParseLog) -> pd.DataFrame:
    if content.startswith(b"PK"):
        _check_archive(content)
    log.sheet, cells = _sheet(content, options.sheet)
    rows = [[cell if type(cell) is str else _cell_text(cell) for cell in row] for row in cells]
    position = header_position(rows, options)
    columns = enumerate(zip(*cells[position + 1 :], strict=True))
    stored = [at for at, column in columns if _is_stored_as_numbers(column)]
    frame = frame_from_grid(rows, position, options, log, stored)
    for name in frame.columns.difference(list(options.text_columns)):
        if not names_an_answer(name) and (dates := _dates(frame[name])) is not None:
            frame[name] = dates
    return frame


def _sheet(content: bytes, sheet: str | int | None) -> tuple[str | None, Sequence[list[Any]]]:
    """The named sheet, or else the one visible sheet that holds a table rather than a note."""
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
            raise ReadingError(f"It has no sheet {sheet!r}, only {names}.", "sheet", names)
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in candidates
        }
        used = [name for name, cells in sheets.items() if cells.height and cells.width]
        tall = [name for name in used if sheets[name].height > 1]
        tables = [name for name in tall if sheets[name].width > 1] or tall or used
        if len(tables) > 1:
            listed = ", ".join(map(repr, tables))
            raise ReadingError(f"It has a table on each of the sheets {listed}.", "sheet", tables)
        if not tables:
            return None, []
        return tables[0], sheets[tables[0]].to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(
            f"It is not a workbook that can be opened ({error}). Remove any password, "
            "or unzip it if it is an archive."
        ) from None


def _check_archive(content: bytes) -> None:
    """Refuse a workbook that would be too large once loaded.

    A sheet is loaded as a full grid, with a copy of a text for each cell that shares it.
    """
    lengths: list[int] = []
    uses: Counter[bytes] = Counter()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
            size_limits.check_expansion(sum(part.file_size for part in parts), len(content))
            # Reading each part also proves that the sizes it declares are true.
            for part in parts:
                xml = archive.read(part)
                if part.filename.lower().endswith("sharedstrings.xml"):
                    lengths = [len(text) for text in _SHARED_TEXT.split(xml)[1:]]
                elif b"sheetData" in xml:
                    _check_extent(xml)
                    uses.update(_TEXT_IN_USE.findall(xml))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ValueError(f"It is damaged or cut short ({error}).") from None
    size = sum(lengths[int(at)] * count for at, count in uses.items() if int(at) < len(lengths))
    size_limits.check_expansion(size, len(content))


def _check_extent(xml: bytes) -> None:
    if cells := _FILLED_CELL.findall(xml):
        widest = max({letters for letters, _ in cells}, key=lambda name: (len(name), name))
        columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(widest)))
        rows = max(int(row) for _, row in cells)
        size_limits.check_shape(rows, columns, size_limits.MAX_SHEET_CELLS)
        size_limits.check_density(rows, columns, len(cells))


def _is_stored_as_numbers(cells: Sequence[object]) -> bool:
    """Whether the sheet holds a fraction as a number, which settles the column's decimal mark.

    Whole numbers do not settle it: a sheet may keep 950 as a number and 1.200 as text.
    """
    numbers = [cell for cell in cells if type(cell) is float]
    return not all(number.is_integer() for number in numbers)


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return str(cell).removesuffix(".0")


def _dates(column: "pd.Series[Any]") -> "pd.Series[Any] | None":
    cells = column.dropna()
    if cells.empty or not all(isinstance(cell, str) and _DATE.fullmatch(cell) for cell in cells):
        return None
    try:
        return pd.to_datetime(column, format="ISO8601")
    except ValueError:
        return None
