"""CSV and TSV. The standard library splits the text; this module says which reading fits."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import TYPE_CHECKING

import pandas as pd

from composite_widget.sources.input_file import ReadingError
from composite_widget.sources.tables.grid import frame_from_grid, header_position
from composite_widget.sources.tables.header import Row, filled, find_header
from composite_widget.sources.tables.table_options import ParseLog, TableOptions, delimiter_name
from composite_widget.values import size_limits

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?:\r\n?|\n)')
_LINES_TO_INSPECT = 200
_ENCLOSED = re.compile(r'\s*".*"\s*', re.DOTALL)
_FIELD_LIMIT_LOCK = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Dialect:
    delimiter: str
    has_quotes: bool = True
    is_spaced: bool = False

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> "Reader":
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=self.is_spaced,
            strict=strict,
        )


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    """The csv module's limit on a cell, 131,072 characters, is less than a long conversation.

    The limit is the whole process's, so it is put back, and files are read one at a time.
    """
    with _FIELD_LIMIT_LOCK:
        before = csv.field_size_limit(max(csv.field_size_limit(), size_limits.MAX_BYTES))
        try:
            yield
        finally:
            csv.field_size_limit(before)


@_long_cells_allowed()
def read_delimited(
    content: bytes, suffix: str, options: TableOptions, log: ParseLog
) -> pd.DataFrame:
    if hint := _EXCEL_HINT.match(content):
        content = content[hint.end() :]
    top = list(islice(_lines(content), _LINES_TO_INSPECT))
    delimiter = options.delimiter or (hint[1].decode() if hint else _find_delimiter(top, suffix))
    dialect = _Dialect(delimiter, is_spaced=_is_spaced(top, delimiter))
    rows, dialect = _split(content, dialect, options)
    position = header_position(rows, options)
    width = len(rows[position])
    for at in range(position + 1, len(rows)):
        if len(rows[at]) > width and filled(rows[at][width:]):
            line, header_line = (_line_of(row, content, dialect) for row in (at, position))
            raise ReadingError(
                f"Line {line} has {len(rows[at])} cells, but the header on line {header_line} has "
                f"{width}. Put quotes around text that holds {delimiter!r}, unless the file has "
                "another delimiter or header row.",
                "delimiter",
            )
    log.delimiter = delimiter
    if not dialect.has_quotes:
        log.notes.append("Quote marks are read as text.")
    return frame_from_grid(rows, position, options, log)


def _lines(content: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")


def _line_of(row: int, content: bytes, dialect: _Dialect) -> int:
    reader = dialect.reader(_lines(content), strict=False)
    for _ in islice(reader, row):
        pass
    return reader.line_num + 1


def _find_delimiter(top: list[str], suffix: str) -> str:
    """The delimiter that splits the longest run of lines. A wrong one fails on the header."""
    usual = "\t" if suffix in (".tsv", ".tab") else ","
    widths = {each: _widths(top, each) for each in _DELIMITERS if any(each in line for line in top)}
    split = [at for at in range(len(top)) if any(each[at] > 1 for each in widths.values())]

    def fit(delimiter: str) -> tuple[int, int, bool]:
        stretches = groupby((widths[delimiter][at] for at in split), key=lambda width: width > 1)
        run = max(
            (list(stretch) for is_split, stretch in stretches if is_split), key=len, default=[]
        )
        alike = max(Counter(run).values(), default=0)
        return len(run), alike, not _is_punctuation(top[split[0] + 1 :], delimiter)

    if not split:
        return usual
    fits = {delimiter: fit(delimiter) for delimiter in widths}
    best = [delimiter for delimiter in fits if fits[delimiter] == max(fits.values())]
    best = [each for each in best if each == usual or _splits_the_header(top, each)]
    if len(best) > 1 and not (usual == "\t" and usual in best):
        names = " or ".join(map(delimiter_name, best))
        raise ReadingError(f"Its rows split evenly on {names}.", "delimiter", best)
    return usual if usual in best or not best else best[0]


def _widths(lines: list[str], delimiter: str) -> list[int]:
    """For each line, the number of cells in the row that it is a part of."""
    reader = _Dialect(delimiter).reader(lines, strict=False)
    widths: list[int] = []
    for row in reader:
        widths += [len(row)] * (reader.line_num - len(widths))
    return widths


def _is_punctuation(lines: list[str], delimiter: str) -> bool:
    """Whether the mark stands only where prose or a number would have it: `yes, 4,5`."""
    mark = re.escape(delimiter)
    elsewhere = re.compile(rf"(?<!\d){mark}(?! )|{mark}(?![ \d])")
    return delimiter != "\t" and not any(map(elsewhere.search, lines))


def _splits_the_header(top: list[str], delimiter: str) -> bool:
    """False for a file of one column whose text happens to hold the delimiter."""
    rows = list(_Dialect(delimiter).reader(top, strict=False))
    is_split = [len(row) > 1 for row in rows if filled(row)]
    # Below a title, a table is one stretch of split rows; a stray mark comes and goes.
    stretches = [each for each, _ in groupby(is_split)]
    if stretches[:4] == [False, True, False, True] and 4 * sum(is_split) < 3 * len(is_split):
        return False
    try:
        return len(rows[find_header(rows)]) > 1
    except ValueError:
        return True  # The caller's header_row may settle it.


def _is_spaced(top: list[str], delimiter: str) -> bool:
    """Whether a space follows each delimiter, as in `a, b, c`, in the header too."""
    rows = [row for row in _Dialect(delimiter).reader(top, strict=False) if filled(row)]
    if not rows or len(rows[0]) == 1:
        return False
    header, *body = ([cell.startswith(" ") for cell in row[1:] if cell] for row in rows)
    return bool(header) and all(header) and 2 * sum(map(any, body)) >= len(body)


def _split(content: bytes, dialect: _Dialect, options: TableOptions) -> tuple[list[Row], _Dialect]:
    """The rows, with quote marks either enclosing cells or as plain text, whichever fits."""
    bare = replace(dialect, has_quotes=False)
    if options.quoting == "none":
        return list(bare.reader(_lines(content))), bare
    rows: list[Row] = []
    try:
        # Tuples, because the garbage collector stops scanning a tuple of texts but never a list.
        rows.extend(map(tuple, dialect.reader(_lines(content))))
    except csv.Error:
        plain = None if options.quoting else _unquoted_rows(content, bare)
        if plain and (bare.delimiter == "\t" or _quotes_pair_up(plain)):
            return plain, bare
        raise ReadingError(
            f"Line {_line_of(len(rows), content, dialect)} opens a quote that does not close at "
            'the end of its cell. Close it, and write a quote mark inside a cell twice (""), '
            "unless no cell is meant to be quoted.",
            "quoting",
            ["none"],
        ) from None
    if options.quoting or b'"' not in content or not (plain := _unquoted_rows(content, bare)):
        return rows, dialect
    if len(plain) == len(rows):
        # A program that quotes cells would have quoted one that holds a quote mark.
        is_bare = bare.delimiter == "\t" and any(
            '"' in cell and not cell.lstrip().startswith('"') for row in plain for cell in row
        )
        return (plain, bare) if is_bare else (rows, dialect)
    # Between commas, two columns fit both ways whenever each line of a long cell has one comma.
    if bare.delimiter == "," and len(plain[-1]) < 3:
        return rows, dialect
    raise ReadingError(
        f"It has {len(rows)} rows if quote marks enclose cells, and {len(plain)} if they are text.",
        "quoting",
        ["csv", "none"],
    )


def _unquoted_rows(content: bytes, bare: _Dialect) -> list[Row] | None:
    """The rows with quote marks as text, if they make an even table that no program quoted."""
    rows: list[Row] = []
    width, is_header = 0, True
    for row in bare.reader(_lines(content)):
        rows.append(row)
        if not row or (not width and len(row) == 1 and '"' not in row[0]):
            continue
        enclosed = [cell.strip()[1:-1] for cell in row if _ENCLOSED.fullmatch(cell)]
        if len(row) != (width := width or len(row)) or width == 1:
            return None
        is_quoted_header = is_header and any(cell.startswith('"') for cell in row)
        if is_quoted_header or any('""' in cell for cell in enclosed):
            return None
        is_header = False
    return rows


def _quotes_pair_up(rows: list[Row]) -> bool:
    """Whether each cell that opens with a quote mark goes on after it closes: `"Hi" she said`."""
    opened = (cell.strip() for row in rows for cell in row if cell.lstrip().startswith('"'))
    return all(cell.count('"') % 2 == 0 and not cell.endswith('"') for cell in opened)
