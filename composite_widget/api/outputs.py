"""Write a result in the format that its file's suffix names."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from composite_widget.evals.validation import FieldError

if TYPE_CHECKING:
    from composite_widget.api.result import Result

SUFFIXES = (".parquet", ".csv", ".xlsx", ".jsonl", ".ndjson", ".html")


def output_suffix(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise FieldError(f"{path} must end in one of {', '.join(SUFFIXES)}.", "path")
    return suffix


def write_result(result: "Result", path: str | os.PathLike[str]) -> Path:
    from composite_widget.library import table_files
    from composite_widget.library.atomic_write import write_atomically

    suffix = output_suffix(path)
    if suffix == ".parquet":
        return result.save(path)
    if suffix == ".html":
        result.to_html(path)
        return Path(path)
    writers = {".csv": table_files.write_csv, ".xlsx": table_files.write_xlsx}
    write = writers.get(suffix, table_files.write_json_lines)
    frame = table_files.flattened(result.to_frame(details=True))
    return write_atomically(path, lambda file: write(frame, file))
