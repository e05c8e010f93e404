"""The evals that users make: the definitions, able to run and to find a child by name."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, overload

from composite_widget import catalog
from composite_widget.api.runner import Runnable
from composite_widget.catalog.checks import definition as builtin_check
from composite_widget.evals import check as user_check
from composite_widget.evals import child, column, composite, judge, validation
from composite_widget.evals.base import Definition, Eval
from composite_widget.evals.check_source import load_function, source_of
from composite_widget.evals.model import Model
from composite_widget.scoring.combine import Aggregation

DEFAULT_LIBRARY = "evals"

Defined = TypeVar("Defined", bound=Definition)


class Judge(judge.Judge, Runnable):
    __doc__ = judge.Judge.__doc__


class Column(column.Column, Runnable):
    __doc__ = column.Column.__doc__


class BuiltinCheck(builtin_check.BuiltinCheck, Runnable):
    """A check from the catalog. Give it parameters with `Child(params=)` or `run(params=)`."""


class Check(user_check.Check, Runnable):
    """A function marked with `@cw.check`. It can still be called."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return load_function(self)(*args, **kwargs)


class _Named(Eval):
    """Stands for a saved eval until the composite that holds it is built."""

    def _check_name(self) -> None:
        """A name that no eval could have is reported as unknown, with the nearest match."""


class Child(child.Child):
    """An eval, or an eval's name, with its place in a composite.

    weight: 0 to 10, read by `weighted_avg`.
    threshold: the child passes at this score or above. Left out, it is 0.5, and a nested
        composite passes when it passes alone.
    required: a row on which this child fails scores 0 and fails.
    name: heads the child's column; the eval's name unless given.
    params: the eval's parameters.
    mapping: columns for this child's variables, ahead of any other mapping.
    model: judges this child, whatever model the run names.
    """

    def __init__(
        self,
        eval: Eval | str,
        weight: float = 1.0,
        threshold: float | None = None,
        required: bool = False,
        name: str | None = None,
        params: Mapping[str, Any] | None = None,
        mapping: Mapping[str, str] | None = None,
        model: Model | str | None = None,
    ) -> None:
        found = (catalog.builtin(eval) or _Named(eval)) if isinstance(eval, str) else eval
        unchecked: list[Any] = [name, params, mapping, model]
        super().__init__(publish(found), weight, threshold, required, *unchecked)

    def _fit_to_eval(self) -> None:
        if not isinstance(self.eval, _Named):
            super()._fit_to_eval()


class Composite(composite.Composite, Runnable):
    """Child evals whose scores are combined, row by row.

    children: each a `Child`, an eval, or the name of a built-in or of an eval in `./evals`.
    aggregation: "weighted_avg", "avg", "min", "max" or "pass_rate"; None for side by side.
    threshold: a row passes at this score or above.
    child_type: "pass_fail", "score", "choices", "code" or "mixed"; None for the first that fits.
    mapping: columns for the variables, each used when the data has that column.
    """

    def __init__(
        self,
        name: str,
        children: Sequence[child.Child | Eval | str],
        aggregation: Aggregation | None = "weighted_avg",
        threshold: float = 0.5,
        child_type: composite.ChildType | None = None,
        *,
        description: str = "",
        tags: Sequence[str] = (),
        mapping: Mapping[str, str] | None = None,
    ) -> None:
        if not isinstance(children, list | tuple):
            raise validation.FieldError(f"children must be a list, not {children!r}.", "children")
        super().__init__(
            name,
            [_as_child(entry) for entry in children],
            aggregation,
            threshold,
            child_type,
            description=description,
            tags=validation.texts(tags, "tags"),
            mapping=validation.column_mapping(mapping),
        )


@overload
def check(function: Callable[..., Any], /, **details: Any) -> Check: ...
@overload
def check(**details: Any) -> Callable[[Callable[..., Any]], Check]: ...
def check(
    function: Callable[..., Any] | None = None, /, **details: Any
) -> Check | Callable[[Callable[..., Any]], Check]:
    """Make a function, plain or async, an eval. Its arguments are its variables.

    `-> bool` is Pass / Fail and `-> float` a Score. It may also return `(value, reason)` or
    `(value, reason, category)`. Besides `name=`, `description=` and `tags=`, it takes:

    version: promises that equal rows score alike until you change it, which lets `reuse=` keep
        the scores. Without one the check runs again on every run.
    concurrency: how many rows it may be called on at once. Default: one.
    timeout: seconds for each row, after which that cell is an error. Default: no limit.
    """
    if function is None:
        return lambda decorated: check(decorated, **details)
    made = Check.from_function(function, **details)
    # Taken now, while the file or cell still matches the function. Saving reports a failure.
    with contextlib.suppress(user_check.SourceError):
        return made.replace(source=source_of(made))
    return made


_PUBLIC: dict[type, type[Definition]] = {
    public.__bases__[0]: public for public in (Judge, Column, BuiltinCheck, Check, Child, Composite)
}


def publish(definition: Defined) -> Defined:
    """The same definition as its public class, children included."""
    public = _PUBLIC.get(type(definition))
    if public is None:
        return definition
    published: Any = object.__new__(public)
    values = {f.name: getattr(definition, f.name) for f in dataclasses.fields(definition)}
    if "children" in values:
        values["children"] = tuple(map(publish, values["children"]))
    if "eval" in values:
        values["eval"] = publish(values["eval"])
    vars(published).update(values)
    return published  # type: ignore[no-any-return]


def _as_child(entry: child.Child | Eval | str) -> child.Child:
    made = publish(entry) if isinstance(entry, child.Child) else Child(entry)
    if isinstance(made.eval, _Named):
        from composite_widget.library.folder import Folder

        return made.replace(eval=Folder(DEFAULT_LIBRARY).get(made.eval.name))
    return made
