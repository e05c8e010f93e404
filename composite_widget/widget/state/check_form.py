"""A Python check as it is being typed. Its source is parsed here, and never run."""

import ast
import builtins
import symtable
import warnings
from dataclasses import dataclass, field
from typing import Any, Self

from composite_widget.evals.check import Check
from composite_widget.evals.check_source import SourceError, without_check_decorators
from composite_widget.evals.validation import FieldError
from composite_widget.text.errors import message_of
from composite_widget.widget.state.draft import Built

PASS_FAIL_STARTER = """\
def my_check(output: str) -> tuple[bool, str]:
    words = len(output.split())
    return words <= 100, f"{words} words"
"""
SCORE_STARTER = """\
def my_check(output: str) -> tuple[float, str]:
    words = len(output.split())
    return max(0.0, 1 - words / 200), f"{words} words"
"""
_OPTIONS = ("concurrency", "timeout", "revision")


@dataclass
class CheckForm:
    source: str = PASS_FAIL_STARTER
    # Options that the check was given outside its source. One in the source comes first.
    concurrency: int | None = None
    timeout: float | None = None
    revision: str | None = None
    # The last check that parsed, so that its variables stay in view through a syntax error.
    parsed: Check | None = field(default=None, compare=False)
    fault_line: int | None = field(default=None, compare=False)

    @classmethod
    def of(cls, check: Check) -> Self:
        assert check.source is not None
        written = Check.from_source(check.source, name=check.name)
        # One that is in the source must go when it is deleted there.
        outside = (name for name in _OPTIONS if getattr(check, name) != getattr(written, name))
        return cls(check.source, **{name: getattr(check, name) for name in outside})

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _OPTIONS}

    def build(self, name: str, description: str, tags: tuple[str, ...]) -> Built:
        self.fault_line = None
        try:
            with warnings.catch_warnings():
                # Half-typed code would otherwise print a warning at every key.
                warnings.filterwarnings("ignore", module="<check>|<unknown>")
                self.parsed = Check.from_source(self.source, name=name)
                _refuse_undefined_names(without_check_decorators(ast.parse(self.source)))
            return Built(
                self.parsed.replace(
                    description=description or self.parsed.description,
                    tags=self.parsed.tags or tags,
                    **{name: getattr(self.parsed, name) or v for name, v in self.options.items()},
                )
            )
        except FieldError as error:
            self.fault_line = getattr(error, "line", None)
            return Built(None, {"source": message_of(error)})
        except (ValueError, RecursionError, MemoryError) as error:
            return Built(None, {"source": f"Python cannot parse this code: {error}"})


def _refuse_undefined_names(tree: ast.Module) -> None:
    """Raise for a name that the code never defines, as code pasted from a cell often has."""
    if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree)):
        return
    tables = [symtable.symtable(ast.unparse(tree), "<check>", "exec")]
    for table in tables:
        tables += table.get_children()
    shared = [symbol for table in tables for symbol in table.get_symbols() if symbol.is_global()]
    defined = {s.get_name() for s in shared if s.is_assigned() or s.is_imported()}
    missing = {symbol.get_name() for symbol in shared} - defined - set(vars(builtins))
    uses = [(n.lineno, n.id) for n in ast.walk(tree) if isinstance(n, ast.Name) and n.id in missing]
    if uses:
        line, name = min(uses)
        raise SourceError(f"{name} is not defined. Import or define it in this code.", line)
