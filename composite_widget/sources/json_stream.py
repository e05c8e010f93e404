"""The JSON values in a file: one, one a line, or several one after another."""

import json
import re
import uuid
from collections.abc import Callable
from typing import Any

import msgspec

from composite_widget.values.size_limits import too_deep

_SPACE = re.compile(r"[\s\ufeff\x1e]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_LEVELS_AT_ONCE = 100
_OPENS_JSON = re.compile(rb"""\s*(?:\{\s*["}]|\[\s*[\[\]{])""")


def looks_like_json(content: bytes) -> bool:
    return _OPENS_JSON.match(content) is not None


def json_documents(content: bytes, read_float: Callable[[str], Any] | None = None) -> list[Any]:
    try:
        return msgspec.json.Decoder(float_hook=read_float).decode_lines(content)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return _lenient_documents(content.decode(), read_float)


def _lenient_documents(text: str, read_float: Callable[[str], Any] | None) -> list[Any]:
    """Parse with the standard library, which accepts NaN and says on which line a fault is."""
    decoder = json.JSONDecoder(parse_float=read_float, strict=False)
    documents = []
    position = 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, position = decoder.raw_decode(text, position)
        except RecursionError:
            document, position = _deep_document(text, position, read_float)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"Line {error.lineno}, column {error.colno} is not valid JSON: {error.msg}."
            ) from None
        documents.append(document)
    return documents


def _deep_document(
    text: str, start: int, read_float: Callable[[str], Any] | None
) -> tuple[Any, int]:
    """A document past Python's recursion limit, and its end, so that one deep cell costs no other.

    It is parsed from the inside out, with a placeholder for each part that is already parsed.
    """
    key = uuid.uuid4().hex
    parsed: list[Any] = []
    decoder = json.JSONDecoder(
        parse_float=read_float,
        strict=False,
        object_hook=lambda fields: parsed[fields[key]] if key in fields else fields,
    )
    open_parts: list[list[str]] = [[]]
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        if token[0] in "[{":
            if depth % _LEVELS_AT_ONCE == 0:
                open_parts[-1].append(text[start : token.start()])
                open_parts.append([])
                start = token.start()
            depth += 1
        elif token[0] in "]}" and (depth := depth - 1) % _LEVELS_AT_ONCE == 0:
            try:
                parsed.append(decoder.decode("".join(open_parts.pop()) + text[start : token.end()]))
            except json.JSONDecodeError:
                break
            start = token.end()
            if depth == 0:
                return parsed[-1], start
            open_parts[-1].append(f'{{"{key}":{len(parsed) - 1}}}')
    raise too_deep()
