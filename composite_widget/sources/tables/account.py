"""How a table was read, for programs and for people."""

from dataclasses import asdict, dataclass, field

import pandas as pd

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
_FORMAT_NAMES = {"xlsx": "a workbook", "json": "JSON", "jsonl": "JSON Lines", "parquet": "Parquet"}


def delimiter_name(delimiter: str) -> str:
    return _DELIMITER_NAMES.get(delimiter, repr(delimiter))


@dataclass(slots=True)
class Reading:
    """Filled in by the readers. `header_row` and the rows in `left_out` count from 1."""

    format: str = "csv"
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    left_out: list[str] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        kinds = (_FORMAT_NAMES.get(self.format), self.encoding)
        parts = (
            "Read as " + " in ".join(filter(None, kinds)),
            self.sheet and f"sheet {self.sheet!r}",
            self.delimiter and f"split on {delimiter_name(self.delimiter)}",
            self.header_row and f"header on row {self.header_row}",
        )
        return " ".join(
            [", ".join(part for part in parts if isinstance(part, str)) + ".", *self.left_out]
        )

    def attached_to(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame.attrs["reading"] = asdict(self) | {"sentence": self.sentence}
        return frame
