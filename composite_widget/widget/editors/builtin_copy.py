"""A built-in as the start of an eval of one's own."""

from collections.abc import Mapping
from pprint import pformat
from typing import Any

from composite_widget.evals.base import Eval
from composite_widget.evals.check import Check
from composite_widget.evals.row_value import columns_in
from composite_widget.evals.validation import FieldError

# The copy calls the built-in. A rewrite in plain Python would score awkward cells differently.
_SOURCE = """\
import composite_widget as cw

BUILT_IN = cw.Library().get("{name}")
PARAMS = {params}


def {name}({arguments}) -> {returns}:
    row = {{{row}}}
    result = BUILT_IN.run([row], params=PARAMS, progress=False)
    score = result.children.iat[0, 0]
    if result.errors.notna().iat[0, 0]:
        raise ValueError(result.errors.iat[0, 0])
    reason = result.reasons.fillna("").iat[0, 0] or None
    # Add your own conditions here.
    return {value}, reason
"""


def editable_copy(builtin: Eval, name: str, params: Mapping[str, Any]) -> Eval:
    if builtin.kind == "judge":
        return builtin.replace(name=name)
    for parameter in columns_in(params):
        raise FieldError(
            f"A copy holds its parameters in its code, so type a value for {parameter} first.",
            f"params.{parameter}",
        )
    settings = builtin.checked_params(params)
    if settings.get("unit", "") is None:
        raise FieldError(
            "Choose the unit first: a Python check is given the value, not its column's name.",
            "params.unit",
        )
    pass_fail = builtin.output_type == "pass_fail"
    source = _SOURCE.format(
        name=builtin.name,
        params=pformat(settings, sort_dicts=False, width=70).replace("\n", "\n" + " " * 9),
        arguments=", ".join(builtin.variables),
        returns=f"tuple[{'bool' if pass_fail else 'float'}, str | None]",
        row=", ".join(f'"{variable}": {variable}' for variable in builtin.variables),
        value="score == 1" if pass_fail else "score",
    )
    return Check.from_source(
        source, name=name, description=builtin.description, tags=builtin.tags, concurrency=1
    )
