"""The JSON values in a file: one, one a line, or several one after another."""

import gc
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from composite_widget.sources.files import decoded
from composite_widget.values.limits import too_deep

_SPACE = re.compile(r"[\s\ufeff\x1e]*")
_OPENS_JSON = re.compile(rb"""\s*(?:\{\s*["}]|\[\s*[\[\]{])""")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Parsed JSON holds no cycles, yet scanning it for them nearly doubles a large file's time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def looks_like_json(content: bytes) -> bool:
    return _OPENS_JSON.match(content) is not None


def json_documents(content: bytes, read_float: Callable[[str], Any] | None = None) -> list[Any]:
    try:
        try:
            return msgspec.json.Decoder(float_hook=read_float).decode_lines(content)
        except (msgspec.DecodeError, UnicodeError):
            return _lenient_documents(decoded(content), read_float)
    except RecursionError:
        raise too_deep() from None


def _lenient_documents(text: str, read_float: Callable[[str], Any] | None) -> list[Any]:
    """The standard library takes the NaN that Python writes, and says on which line a fault is."""
    decoder = json.JSONDecoder(parse_float=read_float, strict=False)
    documents = []
    position = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}."
            ) from None
        documents.append(document)
    return documents
