"""What a caller may say about a table instead of having it found."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from composite_widget.evals.validation import FieldError, one_of
from composite_widget.text.remedies import Remedy
from composite_widget.values.numbers import DecimalMark

Quoting = Literal["csv", "none"]


@dataclass(frozen=True, slots=True)
class Options:
    sheet: str | int | None = None
    header_row: int | None = None
    delimiter: str | None = None
    encoding: str | None = None
    text_columns: Collection[str] = ()
    decimal: DecimalMark | None = None
    quoting: Quoting | None = None

    def __post_init__(self) -> None:
        if isinstance(self.text_columns, str):
            object.__setattr__(self, "text_columns", (self.text_columns,))
        row, delimiter = self.header_row, self.delimiter
        if row is not None and not (isinstance(row, int) and row >= 1):
            raise FieldError(Remedy.FIX_HEADER_ROW() + f", so it cannot be {row!r}.", "header_row")
        if delimiter is not None and not (
            len(delimiter) == 1 and delimiter.isascii() and delimiter not in '"\r\n'
        ):
            raise FieldError(
                f'delimiter is one character, such as ";", not {delimiter!r}.', "delimiter"
            )
        one_of(self.decimal, (".", ",", None), "decimal")
        one_of(self.quoting, ("csv", "none", None), "quoting")
