"""Column names."""

from collections.abc import Iterable, Sequence

from composite_widget.evals.validation import FieldError
from composite_widget.sources.tables.options import Options

_PADDING = " \t\r\n\u00a0\u200b\ufeff\u3000"


def column_names(header: Iterable[object]) -> list[str]:
    """Trimmed and distinct, with pandas' spelling for a blank or repeated name."""
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, cell in enumerate(header):
        text = str(cell).strip(_PADDING).encode(errors="backslashreplace").decode()
        name = stem = text or f"Unnamed: {position}"
        while name in names:
            repeats[stem] = repeats.get(stem, 0) + 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def check_text_columns(names: Sequence[str], options: Options) -> None:
    for name in options.text_columns:
        if name not in names:
            raise FieldError(
                f"text_columns names {name!r}, but the columns are {list(names)}.", "text_columns"
            )
