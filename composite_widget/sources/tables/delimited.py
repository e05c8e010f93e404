"""CSV and TSV. Arrow parses a well-formed file; any other is read field by field."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import pandas as pd
import pyarrow as pa

from composite_widget.sources.files import decoded
from composite_widget.sources.tables.account import Reading
from composite_widget.sources.tables.columns import typed_frame
from composite_widget.sources.tables.header import ROWS_TO_INSPECT, filled, find_header
from composite_widget.sources.tables.names import is_familiar
from composite_widget.sources.tables.options import Options
from composite_widget.sources.tables.well_formed import parse_well_formed
from composite_widget.values import limits

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)')
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_TOP_BYTES = 100_000


@dataclass(frozen=True, slots=True)
class _Record:
    cells: list[str]
    start: int
    end: int
    has_open_quote: bool = False


def read_delimited(content: bytes, suffix: str, options: Options, reading: Reading) -> pd.DataFrame:
    top_end = content.find(b"\n", _TOP_BYTES) + 1 or len(content)
    text = decoded(content[:top_end])
    hint = _EXCEL_HINT.match(text)
    delimiter = options.delimiter or (hint[1] if hint else _find_delimiter(text, suffix))
    top = _top_records(
        text, delimiter, options.header_row or ROWS_TO_INSPECT, hint.end() if hint else 0
    )
    if options.header_row and options.header_row > len(top):
        raise ValueError(f"header_row is {options.header_row}, but it has {len(top)} rows.")
    header = top[-1 if options.header_row else find_header([record.cells for record in top])]
    reading.delimiter, reading.header_row = delimiter, top.index(header) + 1
    width = len(header.cells)
    limits.check_shape(1, width)
    spaced = _is_spaced(top[top.index(header) :], text)
    body_start = len(text[: header.end].encode())
    columns = None if spaced else parse_well_formed(content, body_start, delimiter, width)
    if columns is None:
        columns = _parse_by_field(decoded(content), delimiter, header, spaced)
    return typed_frame(header.cells, columns, options, decimal_comma=delimiter != ",")


def _top_records(text: str, delimiter: str, count: int, start: int = 0) -> list[_Record]:
    """The first records, short of one that the end of `text` cuts inside its quotes."""
    top: list[_Record] = []
    for record in islice(_records(text, delimiter, start), count):
        if len(top) > 1 and record.has_open_quote:
            break
        top.append(record)
    return top


def _find_delimiter(text: str, suffix: str) -> str:
    """The one that splits the header, and most rows into as many cells."""
    usual = "\t" if suffix in (".tsv", ".tab") else ","

    def fit(delimiter: str) -> tuple[bool, float, int, bool, int]:
        rows = [record.cells for record in _top_records(text, delimiter, ROWS_TO_INSPECT)]
        position = find_header(rows) if any(map(filled, rows)) else 0
        header = rows[position]
        widths = Counter(len(row) for row in rows[position + 1 :] if filled(row))
        share = widths[len(header)] / widths.total() if widths else 1.0
        familiar = sum(map(is_familiar, header))
        splits = len(header) > 1 and (position == 0 or share > 0.5)
        return splits or familiar > 0, round(share, 1), familiar, delimiter == usual, len(header)

    top = text[:20_000]
    candidates = [each for each in _DELIMITERS if each == usual or each in top]
    return max(candidates, key=fit) if len(candidates) > 1 else usual


def _is_spaced(records: list[_Record], text: str) -> bool:
    """Typed by hand as `a, b, c`: every cell that needs no quotes follows a space."""
    unquoted = (
        cell
        for record in records
        for cell in record.cells[1:]
        if cell and '"' + cell.replace('"', '""') not in text[record.start : record.end]
    )
    return next(unquoted, "").startswith(" ") and all(cell.startswith(" ") for cell in unquoted)


def _records(text: str, delimiter: str, position: int = 0) -> Iterator[_Record]:
    """A quote mark counts only where a pair encloses a whole field; elsewhere it is text."""
    mark = re.escape(delimiter)
    field = re.compile(
        rf'(?: *"((?:[^"]++|"")*+)" *|([^{mark}\r\n]*+))(?:({mark})|\r\n?|\n|\Z)'.replace(
            " *", "" if delimiter == " " else " *+"
        )
    )
    while position < len(text):
        start = position
        line = _LINE.match(text, position)
        assert line is not None
        if '"' not in line[1]:
            position = line.end()
            yield _Record(line[1].split(delimiter), start, position)
            continue
        cells, has_open_quote = [], False
        for match in field.finditer(text, position):
            quoted, bare, more = match.groups()
            cells.append(bare if quoted is None else quoted.replace('""', '"'))
            has_open_quote |= quoted is None and bare.startswith('"') and bare.count('"') % 2 == 1
            if not more:
                position = match.end()
                break
        yield _Record(cells, start, position, has_open_quote)


def _parse_by_field(text: str, delimiter: str, header: _Record, spaced: bool) -> list[pa.Array]:
    width = len(header.cells)
    rows: list[list[str]] = []
    for record in _records(text, delimiter, header.end):
        cells = record.cells
        if record.has_open_quote and delimiter != "\t":
            raise ValueError(
                f"Line {_line_number(text, record)} opens a quote that does not close at the end "
                'of its cell. Close it, and write a quote mark inside a cell twice ("").'
            )
        if len(cells) == 1 and not text[record.start : record.end].strip():
            continue
        if len(cells) != width:
            if filled(cells[width:]):
                raise ValueError(
                    f"Line {_line_number(text, record)} has {len(cells)} cells, but the header on "
                    f"line {_line_number(text, header)} has {width}. Put quotes around text that "
                    f"holds {delimiter!r}, or pass delimiter= or header_row=."
                )
            limits.check_shape(len(rows), width, limits.MAX_SHEET_CELLS)
            cells = (cells + [""] * width)[:width]
        rows.append([cell.removeprefix(" ") for cell in cells] if spaced else cells)
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [pa.array(column, pa.large_string()) for column in columns]


def _line_number(text: str, record: _Record) -> int:
    return (text.count("\n", 0, record.start) or text.count("\r", 0, record.start)) + 1
