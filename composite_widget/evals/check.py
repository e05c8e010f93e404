"""A user's own Python check."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

from composite_widget.evals import validation
from composite_widget.evals.base import Eval, Kind, Output
from composite_widget.evals.validation import FieldError, FrozenDict

# How a cell is handed to an argument, going by the argument's annotation.
Reading = Literal["text", "list", "dict", "number", "integer", "any"]
_READINGS: dict[str, Reading] = {"str": "text", "list": "list", "Sequence": "list"}
_READINGS |= {"List": "list", "float": "number", "int": "integer"}
_READINGS |= {"dict": "dict", "Dict": "dict", "Mapping": "dict"}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
# What `@cw.check` takes, and the field that holds each: an eval's `version` is the library's.
OPTIONS = {name: name for name in ("name", "description", "tags", "concurrency", "timeout")}
OPTIONS["version"] = "revision"

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class SourceError(FieldError):
    """A fault in a check's source, with its line where that is known."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"Line {line}: {message}" if line else message, "source")
        self.line = line


@dataclass(frozen=True, eq=False, repr=False)
class Check(Eval):
    """A function that is called for each row. It is given live, or as source not yet imported.

    An argument with a default is optional. `defaults` holds its value only where the code spells
    that out, since a computed one may be a secret.
    """

    kind: ClassVar[Kind] = "check"

    output: Output
    arguments: Mapping[str, Reading]
    defaults: Mapping[str, object] = field(default_factory=dict)
    concurrency: int | None = None
    source: str | None = None
    function_name: str = ""
    function: Callable[..., Any] | None = None
    timeout: float | None = field(default=None, kw_only=True)
    revision: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        validation.one_of(self.output, ("pass_fail", "score"), "output")
        if self.concurrency is not None:
            count = validation.number_between(self.concurrency, 1, 1024, "concurrency")
            self._settle(concurrency=int(count))
        if self.timeout is not None:
            self._settle(timeout=validation.positive_number(self.timeout, "timeout"))
        if self.revision is not None:
            if isinstance(self.revision, bool) or not isinstance(self.revision, str | int | float):
                raise FieldError(f"version is text or a number, not {self.revision!r}.", "version")
            self._settle(revision=str(self.revision))
        self._settle(arguments=FrozenDict(self.arguments), defaults=FrozenDict(self.defaults))
        if not self.arguments:
            raise SourceError("A check needs an argument to read, such as output.")

    @classmethod
    def from_function(
        cls, function: Callable[..., Any], *, name: str | None = None, **details: Any
    ) -> Self:
        if not callable(function):
            raise FieldError(f"cw.check takes a function, not {function!r}.", "function")
        signature = inspect.signature(function)
        parameters = signature.parameters.values()
        if any(p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters):
            raise SourceError(_NAMED_ARGUMENTS)
        function_name = getattr(function, "__name__", "")
        details.setdefault("description", _first_paragraph(function.__doc__))
        written = _written_defaults(_own_definition(function))
        return cls(
            name or function_name.lower(),
            _output(_annotation_text(signature.return_annotation)),
            {p.name: _reading(_annotation_text(p.annotation)) for p in parameters},
            {
                # A partial's or a wrapper's default may differ from the one in the source.
                p.name: written.get(p.name) if written.get(p.name) == _plain(p.default) else None
                for p in parameters
                if p.default is not p.empty
            },
            function=function,
            function_name=function_name,
            **_as_fields(details),
        )

    @classmethod
    def from_source(cls, source: str, *, name: str | None = None, **details: Any) -> Self:
        """Read a check without running it: the function marked `@cw.check`, or else the last."""
        node = _check_function(source)
        arguments = node.args
        if arguments.posonlyargs or arguments.vararg or arguments.kwarg:
            raise SourceError(_NAMED_ARGUMENTS, node.lineno)
        details = (
            {"description": _first_paragraph(ast.get_docstring(node))} | _options(node) | details
        )
        marked_name = details.pop("name", None)
        return cls(
            name or marked_name or node.name.lower(),
            _output(ast.unparse(node.returns) if node.returns else ""),
            _written_readings(node),
            _written_defaults(node),
            source=source,
            function_name=node.name,
            **_as_fields(details),
        )

    def replace(self, **changes: Any) -> Self:
        return super().replace(**{OPTIONS.get(name, name): v for name, v in changes.items()})

    def as_written(self) -> Self:
        """With only the defaults that its source spells out, and the types that it names."""
        node = _check_function(self.source) if self.source else None
        defaults, typed = _written_defaults(node), _written_readings(node) if node else {}
        return self.replace(
            defaults={name: defaults.get(name) for name in self.defaults},
            arguments={
                name: stored if typed.get(name, "any") == "any" else typed[name]
                for name, stored in self.arguments.items()
            },
        )

    def _content(self) -> dict[str, object]:
        # The same source is the same check, whether or not it has been imported.
        return super()._content() | ({"function": None} if self.source else {})

    def __getstate__(self) -> dict[str, object]:
        # The decorator took over the function's name, which is how pickle would find it.
        return vars(self) | ({"function": None} if self.source else {})

    @property
    def output_type(self) -> Output:
        return self.output

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.arguments if name not in self.defaults)

    @property
    def optional_variables(self) -> tuple[str, ...]:
        return tuple(name for name in self.arguments if name in self.defaults)

    def params_schema(self) -> dict[str, Any]:
        properties = {
            name: {"type": _JSON_TYPES[type(default)], "title": name, "default": default}
            for name, default in self.defaults.items()
            if default is not None
        }
        return {"type": "object", "properties": properties}

    def checked_params(self, params: Mapping[str, Any]) -> dict[str, Any]:
        for name in params:
            if name not in self.arguments:
                raise FieldError(
                    f"{self.name} has no argument {name!r}; it has {', '.join(self.arguments)}.",
                    "params",
                )
        return dict(params)


_NAMED_ARGUMENTS = "A check's arguments are its variables, so it cannot use *args, **kwargs or /."


def is_check_decorator(decorator: ast.expr) -> bool:
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    return ast.unparse(called).rpartition(".")[2] == "check"


def without_check_decorators(tree: ast.Module) -> ast.Module:
    """`@cw.check` only marks the function, so the source runs without importing us."""
    for node in tree.body:
        if isinstance(node, FunctionNode):
            node.decorator_list = [d for d in node.decorator_list if not is_check_decorator(d)]
    return tree


def _as_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    for option in options.keys() - OPTIONS:
        hint = validation.did_you_mean(option, OPTIONS)
        raise FieldError(f"cw.check has no option {option}.{hint}", option)
    return {OPTIONS[option]: value for option, value in options.items()}


def _own_definition(function: Callable[..., Any]) -> FunctionNode | None:
    try:
        source = inspect.getsource(function)
        tree = ast.parse("if True:\n" + source if source[0].isspace() else source)
    except (OSError, TypeError, SyntaxError):
        return None
    return next((node for node in ast.walk(tree) if isinstance(node, FunctionNode)), None)


def _written_readings(function: FunctionNode) -> dict[str, Reading]:
    return {
        argument.arg: _reading(ast.unparse(argument.annotation or ast.Name("")))
        for argument in (*function.args.args, *function.args.kwonlyargs)
    }


def _written_defaults(function: FunctionNode | None) -> dict[str, object]:
    if function is None:
        return {}
    arguments, defaults = function.args, dict[str, object]()
    for argument, default in (
        *zip(arguments.args[::-1], arguments.defaults[::-1], strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ):
        if default is not None:
            try:
                defaults[argument.arg] = _plain(ast.literal_eval(default))
            except (ValueError, TypeError):
                defaults[argument.arg] = None
    return defaults


def _options(function: FunctionNode) -> dict[str, Any]:
    options = {}
    for decorator in filter(is_check_decorator, function.decorator_list):
        for keyword in getattr(decorator, "keywords", ()):
            if keyword.arg not in OPTIONS:
                raise SourceError(f"cw.check has no option {keyword.arg}.", keyword.lineno)
            try:
                options[keyword.arg] = ast.literal_eval(keyword.value)
            except (ValueError, TypeError):
                raise SourceError(f"Write {keyword.arg}'s value out.", keyword.lineno) from None
    return options


def _check_function(source: str) -> FunctionNode:
    try:
        compile(source, "<check>", "exec", dont_inherit=True)
        body = ast.parse(source).body
    except SyntaxError as error:
        raise SourceError(error.msg, error.lineno) from None
    functions = [node for node in body if isinstance(node, FunctionNode)]
    marked = [node for node in functions if any(map(is_check_decorator, node.decorator_list))]
    if not functions:
        raise SourceError("Define a function, such as: def my_check(output: str) -> bool:")
    if len(marked) > 1:
        raise SourceError("Only one function can be marked as the check.", marked[1].lineno)
    return (marked or functions)[-1]


def _annotation_text(annotation: object) -> str:
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def _type_names(annotation: str) -> list[str]:
    names = (name.rpartition(".")[2] for name in re.findall(r"[\w.]+", annotation))
    return [name for name in names if name not in ("Optional", "Union", "None")]


def _output(annotation: str) -> Output:
    names = set(_type_names(annotation))
    return "pass_fail" if names & {"bool", "bool_"} and "float" not in names else "score"


def _reading(annotation: str) -> Reading:
    outer = _type_names(re.sub(r"\b([Ll]ist|Sequence|[Dd]ict|Mapping)\[.*\]", r"\1", annotation))
    readings = {_READINGS.get(name, "any") for name in outer}
    if readings == {"integer", "number"}:
        return "number"
    return readings.pop() if len(readings) == 1 else "any"


def _plain(default: object) -> object:
    return default if type(default) in _JSON_TYPES else None


def _first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").strip().split("\n\n")[0].split())
