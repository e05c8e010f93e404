"""Reading JSON by RFC 8259."""

import json
from typing import Any, NoReturn

import msgspec

JSON_START = r'\s*(?:[\[{"\d-]|true|false|null|NaN|Infinity)'
_skim = msgspec.json.Decoder(msgspec.Raw).decode


class NotJson(ValueError):
    """The text does not follow RFC 8259."""


def json_fault(text: str) -> str | None:
    """Why the text is not JSON. No value is built."""
    try:
        _skim(text)
    except (msgspec.DecodeError, UnicodeEncodeError) as error:
        cause = str(error)
        if "\\u" not in text and isinstance(error, msgspec.DecodeError):
            return f"not JSON: {cause.removeprefix('JSON is malformed: ')}"
        try:
            parse_strictly(text)
        except NotJson as confirmed:
            return str(confirmed)
    return None


def parse_strictly(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeEncodeError):
        pass  # The grammar allows lone surrogates and numbers of any size; msgspec does not.
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise NotJson(f"not JSON: {error.msg.lower()} (character {error.pos})") from None


def _refuse_constant(name: str) -> NoReturn:
    raise NotJson(f"not JSON: {name} is not a JSON value")
