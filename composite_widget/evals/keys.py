"""What decides a child's scores, apart from its inputs and its model."""

import dataclasses
import inspect
import json
import pickle
from collections.abc import Callable
from hashlib import sha256
from typing import Any

from composite_widget.catalog.checks.definition import BuiltinCheck
from composite_widget.evals.base import Eval
from composite_widget.evals.check import Check
from composite_widget.evals.child import Child
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge

# Goes up when a cell reaches judges differently. In 1, unknown content was blanked.
JUDGE_REVISION = 2

_NOT_SCORED_BY = {"name", "description", "tags", "version", "builtin"}


def child_key(child: Child) -> str:
    """A digest of the definition and its parameters. It covers a user's check's own code, and
    nothing that the code reads."""
    parts = [child.eval.kind, _behaviour(child), sorted(child.settings.items())]
    if isinstance(child.eval, Check) and not _is_json(parts):
        parts[-1] = _digest(dict(child.settings))  # JSON would take the key 2 for "2".
    return sha256(json.dumps(parts, default=_digest).encode()).hexdigest()[:32]


def revision_of(definition: Eval) -> int:
    if isinstance(definition, Composite):
        return max(revision_of(child.eval) for child in definition.children)
    if isinstance(definition, BuiltinCheck):
        return definition.revision
    return JUDGE_REVISION if isinstance(definition, Judge) else 1


def _behaviour(child: Child) -> object:
    definition = child.eval
    if isinstance(definition, Composite):
        children = [(inner.name, child_key(inner)) for inner in definition.children]
        return [children, definition.rule and dataclasses.astuple(definition.rule)]
    if isinstance(definition, Check):
        # Closures from one factory share their code, so there the names tell them apart.
        code = definition.source or [definition.name, child.name, _own_code(definition.function)]
        declared = [] if definition.revision is None else [definition.revision]
        return [code, definition.function_name, *declared]
    if isinstance(definition, Judge | Column):
        names = [f.name for f in dataclasses.fields(definition) if f.name not in _NOT_SCORED_BY]
        return {name: getattr(definition, name) for name in names}
    return definition.name


def _own_code(function: Callable[..., Any] | None) -> str:
    try:
        return inspect.getsource(function) if function else ""
    except (OSError, TypeError):  # Typed at a prompt, or an object that can be called.
        code = getattr(function, "__code__", None)
        if code is None:
            return type(function).__qualname__
        constants = [c for c in code.co_consts if isinstance(c, str | int | float)]
        return ascii((code.co_code, code.co_names, constants))


def _is_json(parts: list[Any]) -> bool:
    settings = dict(parts[-1])
    try:
        return bool(json.loads(json.dumps(settings)) == settings)
    except (TypeError, ValueError):
        return False


def _digest(value: object) -> str:
    try:
        return sha256(pickle.dumps(value)).hexdigest()
    except Exception:
        return f"{id(value)}"
