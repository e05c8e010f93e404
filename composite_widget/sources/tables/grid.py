"""A table from rows of text, as a CSV file or a sheet holds them."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from composite_widget.sources.input_file import ReadingError
from composite_widget.sources.tables.extra_rows import (
    is_footnote,
    is_totals,
    may_be_totals,
    starts_with_units,
    words_over_numbers,
)
from composite_widget.sources.tables.header import (
    ROWS_TO_INSPECT,
    Row,
    column_names,
    find_header,
    may_be_header,
)
from composite_widget.sources.tables.table_options import ParseLog, TableOptions, rows_named
from composite_widget.sources.tables.type_inference import typed_frame
from composite_widget.values import size_limits
from composite_widget.values.spelling import is_our_export, unguarded

_MAX_ROWS_BELOW = 3


def header_position(rows: Sequence[Row], options: TableOptions) -> int:
    if options.header_row is None:
        return find_header(rows)
    if options.header_row > len(rows):
        raise ReadingError(
            f"The header cannot be row {options.header_row}, since it has {len(rows)} rows.",
            "header_row",
        )
    return options.header_row - 1


def frame_from_grid(
    rows: Sequence[Row],
    position: int,
    options: TableOptions,
    log: ParseLog,
    stored: Collection[int] = (),
) -> pd.DataFrame:
    """The table whose header is at `position`. No row has content beyond the header's width.

    `stored` are the columns that a workbook holds as numbers, whose decimal mark is not in doubt.
    """
    header = rows[position]
    size_limits.check_density(sum(map(bool, rows)), len(header), sum(map(len, rows)))
    log.header_row = position + 1
    notes = [number for number, row in enumerate(rows[:position], 1) if any(map(str.strip, row))]
    log.leave_out(notes, "above the header")
    body = _data_rows(*_body(rows, position, log), log)
    if log.format == "csv" and is_our_export(header):
        header = list(map(unguarded, header))
        body = [list(map(unguarded, row)) for row in body]
    names = column_names(header)
    options.check_text_columns(names)
    cells = pa.array(body, pa.large_list(pa.large_string())).flatten()
    columns = {
        name: cells.take(np.arange(at, len(cells), len(names)))
        for at, name in enumerate(names)
        if header[at].strip() or any(row[at].strip() for row in body)
    }
    return typed_frame(columns, options, log.delimiter, {names[at] for at in stored})


def _body(rows: Sequence[Row], position: int, log: ParseLog) -> tuple[list[Row], list[int]]:
    """The rows with content, as wide as the header, and their numbers."""
    header, width = rows[position], len(rows[position])
    body, numbers, empty, repeats, short = [], [], [], [], []
    for number, row in enumerate(rows[position + 1 :], position + 2):
        # In a table of one column, an empty cell is a case with no value.
        if not (row and (width == 1 or row[0].strip() or any(map(str.strip, row)))):
            empty.append(number)
        elif width > 1 and row == header:
            repeats.append(number)
        else:
            if len(row) < width:
                short.append(number)
            body.append(row if len(row) == width else [*row, *[""] * width][:width])
            numbers.append(number)
    last = numbers[-1] if numbers else 0
    # Empty lines at the end of a file are not rows.
    log.leave_out([number for number in empty if number < last or rows[number - 1]], "empty")
    log.leave_out(repeats, "the header again")
    if short:
        log.notes.append(f"The last cells of {rows_named(short)} are missing.")
    return body, numbers


def _data_rows(body: list[Row], numbers: list[int], log: ParseLog) -> list[Row]:
    if log.delimiter == "|" and body and not "".join(body[0]).strip(" :-"):
        log.leave_out(numbers[:1], "Markdown's rule")
        body, numbers = body[1:], numbers[1:]
    elif starts_with_units(body):
        log.leave_out(numbers[:1], "units")
        body, numbers = body[1:], numbers[1:]
    elif len(body) > 2 and (words := words_over_numbers(body)):
        log.notes.append(
            f"Row {numbers[0]} is read as data, though it has {words[0][:20]!r} above numbers."
        )
    elif len(body) > 2 and may_be_header(body[0], body[1:ROWS_TO_INSPECT]):
        log.notes.append(f"Row {numbers[0]} is read as data, though it may be the header.")
    for above in _last_rows(body):
        is_set_apart = numbers[above] > numbers[above - 1] + 1 == numbers[above - 2] + 2
        if is_set_apart and all(is_footnote(row, body[:above]) for row in body[above:]):
            log.leave_out(numbers[above:], "a note below the table")
            body, numbers = body[:above], numbers[:above]
            break
    for above in _last_rows(body):
        if all(is_totals(row, body[:above]) for row in body[above:]):
            log.leave_out(numbers[above:], "totals")
            return body[:above]
    if len(body) > 2 and may_be_totals(body[-1], body[:-1]):
        log.notes.append(f"Row {numbers[-1]} is read as data, though it may be totals.")
    return body


def _last_rows(body: Sequence[Row]) -> range:
    return range(max(len(body) - _MAX_ROWS_BELOW, 2), len(body))
