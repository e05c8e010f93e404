"""Write the front end's types from the widget's requests and states: python js/write_protocol.py"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Any,
    Literal,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from composite_widget.widget.builder import AREAS
from composite_widget.widget.protocol.requests import handler_of

TARGET = Path(__file__).parent / "src" / "bridge" / "protocol.ts"
HEADER = "// Generated from composite_widget/widget by `python js/write_protocol.py`. Do not edit."
PRIMITIVES = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    NoneType: "null",
    object: "unknown",
    Any: "unknown",
}


class TypeScript:
    """Translates annotations, and collects a declaration for each named type that they use."""

    def __init__(self, aliases: Mapping[object, str]) -> None:
        self.declarations: dict[str, str] = {}
        self._aliases = aliases
        self._declared: dict[str, object] = {}

    def type_of(self, hint: Any) -> str:
        origin, arguments = get_origin(hint), get_args(hint)
        if hint in PRIMITIVES:
            return PRIMITIVES[hint]
        if is_typeddict(hint):
            return self._named(hint.__name__, hint)
        if origin is Literal:
            return (
                self._named(self._aliases[hint], hint) if hint in self._aliases else _any_of(hint)
            )
        if origin in (Union, UnionType):
            return " | ".join(dict.fromkeys(map(self.type_of, arguments)))
        if origin in (list, Sequence):
            item = self.type_of(arguments[0])
            return f"({item})[]" if " | " in item else f"{item}[]"
        if origin is tuple and ... not in arguments:
            return f"[{', '.join(map(self.type_of, arguments))}]"
        if origin in (dict, Mapping) and arguments[0] is str:
            return f"Record<string, {self.type_of(arguments[1])}>"
        raise TypeError(f"{hint} cannot cross to the front end. Use JSON types and TypedDicts.")

    def fields(self, shape: Any) -> list[str]:
        return [
            f"{name}{'?' * (name in shape.__optional_keys__)}: {self.type_of(hint)}"
            for name, hint in get_type_hints(shape).items()
        ]

    def _named(self, name: str, hint: Any) -> str:
        if name not in self._declared:
            self._declared[name] = hint  # First, since a type may refer to itself.
            self.declarations[name] = (
                _interface(name, self.fields(hint))
                if is_typeddict(hint)
                else f"export type {name} = {_any_of(hint)};"
            )
        if self._declared[name] != hint:
            raise TypeError(f"Two of the widget's types are named {name}.")
        return name


def protocol() -> str:
    script, states, requests = TypeScript(_literal_aliases()), [], []
    for area in AREAS:
        if "state" in vars(area):
            states.append(f"{area.name}: {script.type_of(get_type_hints(area.state)['return'])}")
        for method in dir(area):
            if handler := handler_of(area, method):
                fields = "; ".join(script.fields(handler.arguments))
                params = f"{{ {fields} }}" if fields else "Record<string, never>"
                reply = script.type_of(get_type_hints(handler.function)["return"])
                requests.append(f'"{area.name}.{method}": {{ params: {params}; reply: {reply} }}')
    named = (script.declarations[name] for name in sorted(script.declarations))
    parts = HEADER, _interface("States", states), _interface("Requests", requests), *named
    return "\n\n".join(parts) + "\n"


def _literal_aliases() -> dict[object, str]:
    """The name of each `Literal` that a module of the widget defines or imports."""
    return {
        value: name
        for module in sorted(sys.modules)
        if module.startswith("composite_widget.widget.")
        for name, value in vars(sys.modules[module]).items()
        if get_origin(value) is Literal
    }


def _any_of(literal: object) -> str:
    return " | ".join(map(json.dumps, get_args(literal)))


def _interface(name: str, fields: list[str]) -> str:
    return "\n".join([f"export interface {name} {{", *(f"  {field};" for field in fields), "}"])


if __name__ == "__main__":
    TARGET.write_text(protocol(), encoding="utf-8")
