"""Python that rebuilds an eval exactly, with no library at hand."""

import dataclasses
import json
import math
from collections.abc import Mapping

from composite_widget import catalog
from composite_widget.engine.check_source import source_of
from composite_widget.evals.base import Definition, Eval
from composite_widget.evals.check import OPTIONS, Check, SourceError
from composite_widget.evals.child import DEFAULT_THRESHOLD, Child
from composite_widget.evals.composite import Composite
from composite_widget.evals.model import Model, StoredModel

LINE_LENGTH = 88
ADDRESS_VARIABLE = "JUDGE_BASE_URL"


class _Code(str):
    """Text that is already Python."""


def as_python(definition: Eval) -> str:
    variable = "composite" if isinstance(definition, Composite) else f"my_{definition.kind}"
    expression = _expression(definition, 0)
    if catalog.builtin(definition.name) == definition:
        expression = f"cw.Library().get({expression})"
    imports = "import os\n\n" if ADDRESS_VARIABLE in expression else ""
    return f"{imports}import composite_widget as cw\n\n{variable} = {expression}\n"


def _expression(value: object, depth: int) -> str:
    if isinstance(value, _Code):
        return value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Definition):
        return _definition(value, depth)
    if isinstance(value, Mapping):
        pairs = [f"{_expression(k, 0)}: {_expression(v, depth + 1)}" for k, v in value.items()]
        return _bracketed("{", pairs, "}", depth)
    if isinstance(value, list | tuple):
        return _bracketed("[", [_expression(item, depth + 1) for item in value], "]", depth)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(value)


def _definition(value: Definition, depth: int) -> str:
    if isinstance(value, Eval) and catalog.builtin(value.name) == value:
        return _text(value.name)
    if isinstance(value, Check):
        return _check(value, depth)
    changed = _changed_arguments(value)
    if isinstance(value, Child):
        if value.name == value.eval.name:
            del changed["name"]
        if value.threshold == DEFAULT_THRESHOLD and not isinstance(value.eval, Composite):
            del changed["threshold"]
        return _call("cw.Child", changed.pop("eval"), changed, depth)
    if isinstance(value, Model):
        changed.pop("private_endpoint", None)
        # The code will be pasted into a notebook, which must not hold the address.
        if value.base_url or (isinstance(value, StoredModel) and value.private_endpoint):
            changed["base_url"] = _Code(f'os.environ["{ADDRESS_VARIABLE}"]')
        name = changed.pop("name")
        return _call("cw.Model", name, changed, depth) if changed else _text(value.name)
    assert isinstance(value, Eval)
    if isinstance(value, Composite):
        changed |= {"aggregation": value.aggregation, "threshold": value.threshold}
    return _call(f"cw.{value.kind.title()}", None, changed, depth)


def _check(check: Check, depth: int) -> str:
    try:
        source = source_of(check)
    except SourceError:
        return check.function_name if check.function_name.isidentifier() else check.name
    plain = Check.from_source(source, name=check.name)
    details = {
        option: getattr(check, name)
        for option, name in OPTIONS.items()
        if option != "name" and getattr(check, name) != getattr(plain, name)
    }
    return _call("cw.Check.from_source", source, {"name": check.name, **details}, depth)


def _changed_arguments(definition: Definition) -> dict[str, object]:
    changed = {}
    for field in sorted(dataclasses.fields(definition), key=lambda field: bool(field.kw_only)):
        factory = field.default_factory
        default = factory() if callable(factory) else field.default
        if field.init and getattr(definition, field.name) != default:
            changed[field.name] = getattr(definition, field.name)
    return changed


def _call(name: str, first: object, arguments: Mapping[str, object], depth: int) -> str:
    parts = [] if first is None else [_expression(first, depth + 1)]
    parts += [f"{key}={_expression(value, depth + 1)}" for key, value in arguments.items()]
    return _bracketed(f"{name}(", parts, ")", depth)


def _bracketed(opening: str, parts: list[str], closing: str, depth: int) -> str:
    line, indent = f"{opening}{', '.join(parts)}{closing}", "    " * depth
    if "\n" not in line and len(indent + line) <= LINE_LENGTH - len("children=,"):
        return line
    return (
        f"{opening}\n{''.join(f'{indent}    {part},{chr(10)}' for part in parts)}{indent}{closing}"
    )


def _text(text: str) -> str:
    if not text.replace("\n", "").isprintable():
        return repr(text)
    if "\n" not in text:
        return json.dumps(text, ensure_ascii=False)
    escaped = text.replace("\\", "\\\\")
    if '"""' in escaped or escaped.endswith('"'):
        escaped = escaped.replace('"', '\\"')
    return f'"""\\\n{escaped}"""'
