"""An eval as plain data that stands alone: the form that eval files and results share."""

import ast
import contextlib
import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from composite_widget import catalog
from composite_widget.evals.base import Definition, Eval
from composite_widget.evals.check import Check, SourceError
from composite_widget.evals.check_source import source_of
from composite_widget.evals.child import Child
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import NEVER_STORED, Model, StoredModel
from composite_widget.evals.validation import FieldError, did_you_mean
from composite_widget.models.connect import uses_private_endpoint

Spec = dict[str, Any]

FORMAT = 2  # Of eval files and of results.

_KINDS: dict[str, type[Eval]] = {kind.kind: kind for kind in (Judge, Check, Column, Composite)}


def to_spec(definition: Eval, *, runnable: bool = True) -> Spec:
    """Holds no key or address. With `runnable=False`, a check that cannot be stored is only
    described, where otherwise it is refused."""
    spec: Spec = {"kind": definition.kind}
    if definition.kind == "check" and not isinstance(definition, Check):
        return spec | {"name": definition.name, "builtin": True}
    spec |= _arguments(definition, "children", "function", "source")
    if definition.builtin:
        spec["builtin"] = True
    if definition.version:
        spec["version"] = definition.version
    if isinstance(definition, Composite):
        spec["aggregation"] = definition.aggregation
        spec["children"] = [_child_spec(child, runnable) for child in definition.children]
    if isinstance(definition, Check):
        try:
            spec["source"] = source_of(definition)
        except SourceError:
            if runnable:
                raise
    return spec


def model_spec(model: Model) -> Spec:
    private = model.private_endpoint if isinstance(model, StoredModel) else None
    if private is None:
        private = uses_private_endpoint(model)
    return _arguments(model, *NEVER_STORED, "private_endpoint") | {"private_endpoint": private}


def from_spec(spec: Mapping[str, Any], expand: Callable[[Spec], Spec | Eval] = dict) -> Eval:
    """Runs no code. `expand` lets a caller resolve what a spec only refers to."""
    arguments = expand(_as_dict(spec, "An eval"))
    if isinstance(arguments, Eval):
        return arguments
    kind = arguments.pop("kind", None)
    version, builtin = arguments.pop("version", None), arguments.pop("builtin", False)
    if not isinstance(kind, str) or kind not in _KINDS:
        raise ValueError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    if kind == "check" and builtin:
        found = catalog.builtin(str(arguments.get("name")))
        if found is None or found.kind != "check":
            raise ValueError(f"There is no built-in check {arguments.get('name')!r}.")
        return found
    if kind == "composite":
        children = arguments.get("children")
        if not isinstance(children, list):
            raise ValueError("children must be a list.")
        arguments["children"] = [_child_from(child, expand) for child in children]
    definition: Eval = _build(_KINDS[kind], arguments)
    if isinstance(definition, Check):  # Format 1 kept computed defaults, such as a token.
        definition = definition.as_written()
    return definition.with_origin(version=version, builtin=bool(builtin))


def check_format(found: object) -> None:
    if found not in range(1, FORMAT + 1):
        raise ValueError(f"it has format {found}; upgrade composite-widget to read it")


def model_from(spec: object) -> StoredModel:
    arguments = {"name": spec} if isinstance(spec, str) else _as_dict(spec, "A model")
    model: StoredModel = _build(StoredModel, arguments)
    return model


def _child_spec(child: Child, runnable: bool) -> Spec:
    spec: Spec = {"name": child.name} | _arguments(child, "eval", "model", "params")
    definition = to_spec(child.eval, runnable=runnable)
    # Today's defaults are kept too, so the child means the same if a default changes.
    for name, value in {**child.settings, **child.params}.items():
        if stored := _stored_param(child, name, value):
            is_literal, form = stored
            key = "literals" if is_literal else "params" if name in child.params else "defaults"
            spec.setdefault(key, {})[name] = form
        elif runnable:
            raise FieldError(
                f"{child.name}'s parameter {name} is a {type(value).__name__}, which cannot be "
                "saved unchanged. Use text, numbers, lists and dicts of them.",
                "params",
            )
        else:
            definition.pop("source", None)  # It must not run again with its default instead.
    if child.model:
        spec["model"] = model_spec(child.model)
    return spec | {"eval": definition}


def _stored_param(child: Child, name: str, value: object) -> tuple[bool, object] | None:
    """A form that gives the eval the same setting: JSON's, or failing that a Python literal's,
    which keeps tuples, sets and keys that are numbers. The flag is true for a literal."""

    if isinstance(value, np.number | np.bool_):
        value = value.item()

    def is_unchanged(loaded: object) -> bool:
        if isinstance(child.eval, Check) and not _same_types(loaded, value):
            return False
        return bool(child.eval.checked_params({**child.params, name: loaded}) == child.settings)

    for candidate in (value, child.settings.get(name, value)):
        with contextlib.suppress(TypeError, ValueError):
            if is_unchanged(plain := json.loads(json.dumps(candidate))):
                return False, plain
    with contextlib.suppress(TypeError, ValueError, SyntaxError):
        if is_unchanged(ast.literal_eval(repr(value))):
            return True, repr(value)
    return None


def _same_types(loaded: object, value: object) -> bool:
    """A Counter equals its dict, and an enum member its text, but code can tell them apart."""
    if isinstance(loaded, dict) and type(value) is dict:
        return _same_types(list(loaded.items()), list(value.items()))
    if isinstance(loaded, list | tuple) and isinstance(value, list | tuple):
        return type(loaded) is type(value) and all(map(_same_types, loaded, value))
    return type(loaded) is type(value.item() if isinstance(value, np.generic) else value)


def _literal(name: str, text: object) -> object:
    try:
        return ast.literal_eval(str(text))
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise ValueError(f"The parameter {name} is not a Python literal.") from None


def _child_from(spec: object, expand: Callable[[Spec], Spec | Eval]) -> Child:
    arguments = _as_dict(spec, "A child")
    arguments["eval"] = from_spec(arguments.get("eval"), expand)  # type: ignore[arg-type]
    if arguments.get("model"):
        arguments["model"] = model_from(arguments["model"])
    if literals := _as_dict(arguments.pop("literals", {}), "literals"):
        params = _as_dict(arguments.get("params", {}), "params")
        arguments["params"] = params | {name: _literal(name, t) for name, t in literals.items()}
    defaults = _as_dict(arguments.pop("defaults", {}), "defaults")
    child: Child = _build(Child, arguments)
    changed = {name: old for name, old in defaults.items() if child.settings.get(name) != old}
    return child.replace(params={**changed, **child.params}) if changed else child


def _arguments(definition: Definition, *left_out: str) -> Spec:
    """The arguments that were set, as JSON's types."""
    names = [f.name for f in dataclasses.fields(definition) if f.init and f.name not in left_out]
    values = {name: getattr(definition, name) for name in names}
    given = {name: value for name, value in values.items() if value not in (None, "", (), {})}
    plain: Spec = json.loads(json.dumps(given, default=str))
    return plain


def _as_dict(value: object, what: str) -> Spec:
    if not isinstance(value, Mapping):
        raise ValueError(f"{what} must be a block of keys and values, not {value!r:.60}.")
    return dict(value)


def _build(kind: type[Definition], arguments: Spec) -> Any:
    known = [f.name for f in dataclasses.fields(kind) if f.init]
    known = [name for name in known if name not in ("function", *NEVER_STORED)]
    for name in arguments:
        if name not in known:
            raise ValueError(f"Unknown key {name!r}.{did_you_mean(str(name), known)}")
    try:
        return kind(**arguments)
    except TypeError as error:
        raise ValueError(str(error).replace(".__init__()", "")) from None
