"""How a table was read, for programs and for people."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

import pandas as pd

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
_FORMAT_NAMES = {"xlsx": "a workbook", "json": "JSON", "jsonl": "JSON Lines", "parquet": "Parquet"}
_ROWS_LISTED = 5


def delimiter_name(delimiter: str) -> str:
    return _DELIMITER_NAMES.get(delimiter, repr(delimiter))


def rows_named(numbers: Sequence[int]) -> str:
    """Such as "row 3" or "rows 3, 4 and 9"."""
    listed = [str(number) for number in numbers[:_ROWS_LISTED]]
    if len(numbers) > _ROWS_LISTED:
        listed.append(f"{len(numbers) - _ROWS_LISTED:,} more")
    *others, last = listed
    return f"rows {', '.join(others)} and {last}" if others else f"row {last}"


@dataclass(slots=True)
class Reading:
    """Filled in by the readers. Rows count from 1, as a spreadsheet shows them."""

    format: str = "csv"
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Shown only in the sentence.

    def leave_out(self, numbers: Sequence[int], why: str) -> None:
        if numbers:
            self.left_out.append(f"Left out {rows_named(numbers)} ({why}).")

    @property
    def sentence(self) -> str:
        parts = [
            "Read as " + " in ".join(filter(None, (_FORMAT_NAMES.get(self.format), self.encoding)))
        ]
        if self.sheet:
            parts.append(f"sheet {self.sheet!r}")
        if self.delimiter:
            parts.append(f"split on {delimiter_name(self.delimiter)}")
        if self.header_row:
            parts.append(f"header on row {self.header_row}")
        return " ".join([", ".join(parts) + ".", *self.left_out, *self.notes])

    def attached_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        facts = {name: value for name, value in asdict(self).items() if name != "notes"}
        frame.attrs["reading"] = facts | {"sentence": self.sentence}
        return frame
