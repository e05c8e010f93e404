"""The text that a judge reads for a cell, which never passes media off as text."""

import os
from typing import Any

import numpy as np

from composite_widget.text.errors import FixableError
from composite_widget.text.remedies import Remedy
from composite_widget.values.cell_text import as_text
from composite_widget.values.literals import unpacked
from composite_widget.values.media import MARK, marked, path_kind
from composite_widget.values.objects import SEQUENCES

_NOUNS = {"image": "an image", "audio": "audio", "video": "a video", "file": "a file"}
_ANSWERS = ("output", "expected")


def judge_text(cell: object, variable: str, *, omit_media: bool) -> tuple[str, bool]:
    """The text, and whether media was left out of it.

    Raises ValueError for a cell that has no text form, or that holds media unless `omit_media`.
    """
    kind = _paths_kind(cell)
    may_be_the_answer = kind and variable in _ANSWERS and not isinstance(cell, os.PathLike)
    if kind and not (may_be_the_answer and _only_names(cell, kind)):
        if not omit_media:
            raise _unseen(variable, f"the path of {_NOUNS[kind]}")
        is_name = isinstance(cell, str) and "/" not in cell and "\\" not in cell
        return (as_text(cell, variable) if may_be_the_answer or is_name else ""), True
    # Bytes that spell text are not media to leave out; as_text says to decode them.
    is_text = isinstance(cell, bytes) and _spells_text(cell)
    text = as_text(cell if is_text else marked(cell), variable)
    found = MARK.search(text) if "\ufffc" in text or "\\ufffc" in text else None
    if found is None:
        return text, False
    if not omit_media:
        raise _unseen(variable, _NOUNS[found[1]])
    lines = (line for line in text.split("\n") if not MARK.fullmatch(line.strip()))
    return MARK.sub("", "\n".join(lines)), True


def _paths_kind(cell: object) -> str | None:
    """The kind of media in a cell that is one path, or a list of nothing but paths."""
    items = _items(cell)
    return path_kind(items[0]) if len(items) and all(map(path_kind, items)) else None


def _only_names(cell: object, kind: str) -> bool:
    """Whether the cell only mentions media, as the answer "logo.png" or a link to a PDF does."""
    return all(
        isinstance(item, str)
        and (
            (kind == "file" and item.startswith(("https://", "http://")))
            or not ("/" in item or "\\" in item)
        )
        for item in _items(cell)
    )


def _items(cell: object) -> Any:
    value = unpacked(cell) if isinstance(cell, str) and cell.endswith(("']", '"]')) else cell
    items = np.atleast_1d(value) if isinstance(value, np.ndarray) else value
    return items if isinstance(items, SEQUENCES) else (value,)


def _spells_text(content: bytes) -> bool:
    text = content[:200].decode(errors="replace")[:50]
    is_printable = "".join(text.split()).isprintable() and "\ufffd" not in text
    return is_printable and not text.startswith(("%PDF-", "RIFF", "GIF8"))


def _unseen(variable: str, what: str) -> ValueError:
    return FixableError(
        f"{variable} holds {what}, which a judge would not see.", Remedy.OMIT_MEDIA()
    )
