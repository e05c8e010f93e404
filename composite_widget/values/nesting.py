"""Writing a cell that is nested past Python's recursion limit."""

import json
import reprlib
from collections.abc import Iterator


def deep_json(cell: object) -> Iterator[str]:
    """The pieces of a cell's JSON, without recursion."""
    waiting: list[tuple[str, object]] = [("", cell)]
    around: set[int] = set()
    while waiting:
        before, value = waiting.pop()
        yield before
        if before in ("]", "}"):
            around.discard(id(value))
        elif id(value) in around:
            yield '"..."'
        elif isinstance(value, dict | list | tuple):
            around.add(id(value))
            is_dict = isinstance(value, dict)
            pairs = value.items() if isinstance(value, dict) else enumerate(value)
            items = [
                (", " * (at > 0) + (f"{json.dumps(str(key))}: " if is_dict else ""), item)
                for at, (key, item) in enumerate(pairs)
            ]
            yield "{" if is_dict else "["
            waiting += [("}" if is_dict else "]", value), *reversed(items)]
        else:
            yield json.dumps(value, default=reprlib.repr)
