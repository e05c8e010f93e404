"""A built-in check: a function of whole columns, described by its own signature."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, ClassVar, TypeVar

from attrs import frozen

from composite_widget.catalog.checks.check_parameters import ANY_OF, Parameter, checked
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.check_scores import Scores
from composite_widget.catalog.checks.helpers.column_types import Expected, TypedColumn
from composite_widget.evals.base import Eval, Kind, Output
from composite_widget.evals.validation import EMPTY

Function = TypeVar("Function", bound=Callable[..., Scores])
OnSetup = Callable[[str, int, int], None]

_signature = cache(inspect.signature)


@frozen(slots=False, eq=False, repr=False)
class BuiltinCheck(Eval):
    """A check from the catalog. Give it parameters with `Child(params=)` or `run(params=)`."""

    kind: ClassVar[Kind] = "check"

    function: Callable[..., Scores]
    # Raised whenever the check's scores change, so that no stored score of the old one is reused.
    revision: int = 1
    max_characters: int = check_limits.LINEAR
    aliases: Mapping[str, tuple[str, ...]] = EMPTY
    # Given each variable's whole Series and the parameters; raises what is wrong on every row.
    check_columns: Callable[..., object] | None = None
    # Fetches and loads a model. Such a check stays in this process and uses the cores itself.
    load_model: Callable[[OnSetup], object] | None = None

    def _content(self) -> dict[str, object]:
        return {"builtin_check": self.name}

    @property
    def output_type(self) -> Output:
        returned: type[Scores] = _signature(self.function).return_annotation
        return returned.output

    @property
    def column_types(self) -> dict[str, type[TypedColumn[Any]]]:
        arguments = _signature(self.function).parameters.values()
        return {a.name: a.annotation for a in arguments if a.kind is not a.KEYWORD_ONLY}

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.column_types)

    def usual_columns(self, variable: str) -> tuple[str, ...]:
        return self.aliases.get(variable, ())

    @property
    def parameters(self) -> list[Parameter]:
        arguments = _signature(self.function).parameters.values()
        own = [Parameter.of(a) for a in arguments if a.kind is a.KEYWORD_ONLY]
        return [*own, ANY_OF] if Expected in self.column_types.values() else own

    def params_schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {p.name: p.schema() for p in self.parameters},
            "required": [p.name for p in self.parameters if p.required],
        }

    def checked_params(self, params: Mapping[str, Any]) -> dict[str, Any]:
        return checked(self.name, self.parameters, params)


class Family:
    """Checks that share a tag and defaults for the fields of `BuiltinCheck`."""

    def __init__(self, title: str, *tags: str, **defaults: Any) -> None:
        self.title = title
        self.checks: list[BuiltinCheck] = []
        self._defaults = {"tags": (title.lower(), *tags), **defaults}

    def check(self, *tags: str, **details: Any) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            fields = self._defaults | details
            fields["tags"] = (*fields["tags"], *tags)
            description = " ".join((function.__doc__ or "").split())
            check = BuiltinCheck(function.__name__, function, description=description, **fields)
            self.checks.append(check.with_origin(builtin=True))
            return function

        return register
