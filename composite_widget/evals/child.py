"""An eval's place in a composite."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from composite_widget.evals import validation
from composite_widget.evals.base import Definition, Eval
from composite_widget.evals.model import Model, as_model
from composite_widget.evals.validation import FieldError, FrozenDict

MAX_WEIGHT = 10.0
DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Child(Definition):
    """`name` heads the child's column, and is the eval's name unless given.

    `threshold` stays None only for a nested composite, which then passes when it passes alone.
    """

    eval: Eval
    weight: float = 1.0
    threshold: float | None = None
    required: bool = False
    name: str = ""
    params: Mapping[str, Any] = field(default_factory=dict, compare=False)
    mapping: Mapping[str, str] = field(default_factory=dict)
    model: Model | None = None
    # The parameters as the eval receives them: validated, with defaults filled in.
    settings: Mapping[str, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.eval, Eval):
            hint = " Put @cw.check above the function." if callable(self.eval) else ""
            raise FieldError(
                f"A child is an eval or an eval's name, not {self.eval!r}.{hint}", "children"
            )
        name = self.name or self.eval.name
        params = {} if self.params is None else self.params
        validation.of_type(name, str, "name")
        validation.of_type(self.required, bool, "required")
        validation.of_type(params, Mapping, "params")
        self._settle(
            name=name,
            weight=validation.number_between(self.weight, 0, MAX_WEIGHT, "weight"),
            params=FrozenDict({key: _copied(key, value) for key, value in params.items()}),
            mapping=validation.column_mapping(self.mapping),
            model=as_model(self.model),
        )
        if self.threshold is not None:
            self._settle(threshold=validation.number_between(self.threshold, 0, 1, "threshold"))
        self._fit_to_eval()

    def _fit_to_eval(self) -> None:
        if self.threshold is None and self.eval.kind != "composite":
            self._settle(threshold=DEFAULT_THRESHOLD)
        self._settle(settings=FrozenDict(self.eval.checked_params(self.params)))
        readable = (*self.eval.variables, *self.eval.optional_variables)
        for variable in self.mapping:
            if variable not in readable:
                raise FieldError(
                    f"{self.name} has no variable {variable!r} to map; it reads "
                    f"{', '.join(readable)}. A mapping is {{variable: column}}.",
                    "mapping",
                )

    @property
    def pass_mark(self) -> float:
        """The threshold in force: the child's own, or else the nested composite's."""
        inherited: float = getattr(self.eval, "threshold", DEFAULT_THRESHOLD)
        return inherited if self.threshold is None else self.threshold

    @property
    def variables(self) -> tuple[str, ...]:
        return self._not_set_by_params(self.eval.variables)

    @property
    def optional_variables(self) -> tuple[str, ...]:
        return self._not_set_by_params(self.eval.optional_variables)

    def _not_set_by_params(self, names: tuple[str, ...]) -> tuple[str, ...]:
        fixed = self.params if self.eval.kind == "check" else ()
        return tuple(name for name in names if name not in fixed)

    def __repr__(self) -> str:
        required = ", required=True" if self.required else ""
        return f"Child({self.name!r}, weight={self.weight:g}{required})"


def _copied(name: str, value: object) -> object:
    try:
        return copy.deepcopy(value)
    except TypeError:
        raise FieldError(
            f"The parameter {name} is a {type(value).__name__}, which cannot be copied. "
            "Have the check use a client or a connection directly, not through params.",
            "params",
        ) from None
