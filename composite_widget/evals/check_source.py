"""Turn a function from a notebook into a file that stands alone, and that file back again."""

import ast
import builtins
import inspect
import linecache
import symtable
import sys
import textwrap
from collections.abc import Callable, Iterator
from hashlib import sha256
from types import FunctionType, ModuleType
from typing import Any

from composite_widget.evals.validation import FieldError
from composite_widget.scoring.not_applicable import NOT_APPLICABLE
from composite_widget.text.remedies import Remedy

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class SourceError(FieldError):
    """A fault in a check's source, with its line where that is known."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"Line {line}: {message}" if line else message, "source")
        self.line = line


def is_check_decorator(decorator: ast.expr) -> bool:
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    return ast.unparse(called).rpartition(".")[2] == "check"


def without_check_decorators(tree: ast.Module) -> ast.Module:
    """`@cw.check` only marks the function, so the source runs without importing us."""
    for node in tree.body:
        if isinstance(node, FunctionNode):
            node.decorator_list = [d for d in node.decorator_list if not is_check_decorator(d)]
    return tree


def standalone_source(name: str, given: Callable[..., Any] | None) -> str:
    """A function's source, with the imports that it uses.

    Values from outside the function are never copied in: any of them might be a secret.
    """
    function = inspect.unwrap(given) if given else None
    try:
        if not isinstance(function, FunctionType) or function.__name__ == "<lambda>":
            raise OSError
        source = _without_check_decorator(_dedented(inspect.getsource(function)))
    except (OSError, SyntaxError):
        raise SourceError(
            f"The source of {name} is not available, so it cannot be saved. "
            "Write it with def, in a notebook cell or a file."
        ) from None
    if function is not given and not _definition(source).decorator_list:
        raise SourceError(f"{name} is wrapped by another function, so it cannot be saved.")
    imports = _imports(name, function, source)
    return "\n".join([*imports, "", "", source]) if imports else source


def _surroundings(function: FunctionType) -> dict[str, object]:
    """Every name outside a function that its code can see, builtins aside."""
    names = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            names[name] = cell.cell_contents
        except ValueError:  # Not assigned yet.
            names.pop(name, None)
    return names


def run_source(name: str, source: str, function_name: str) -> Callable[..., Any]:
    """Run a check's source as a module of its own, and return its function."""
    module_name = f"composite_widget_check_{sha256(source.encode()).hexdigest()[:12]}"
    module, filename = ModuleType(module_name), f"<{name}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    sys.modules[module_name] = module  # Dataclasses look their module up there.
    try:
        tree = without_check_decorators(ast.parse(source, filename))
        exec(compile(tree, filename, "exec", dont_inherit=True), vars(module))
        function: Callable[..., Any] = getattr(module, function_name)
    except (Exception, SystemExit) as error:
        line = error.lineno if isinstance(error, SyntaxError) else line_of(error, filename)
        raise SourceError(
            f"{name} could not be loaded. {type(error).__name__}: {error}", line
        ) from error
    return function


def line_of(error: BaseException, filename: str) -> int | None:
    """The last line of `filename` that an error passed through."""
    line, step = None, error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename == filename:
            line = step.tb_lineno
        step = step.tb_next
    return line


def _definition(source: str) -> FunctionNode:
    return next(node for node in ast.walk(ast.parse(source)) if isinstance(node, FunctionNode))


def _dedented(source: str) -> str:
    if not source[0].isspace():
        return source
    original, dedented = _definition("if True:\n" + source), textwrap.dedent(source)
    # Dedenting keeps comments, but changes a string that spans lines.
    unchanged = not dedented[0].isspace() and ast.dump(_definition(dedented)) == ast.dump(original)
    return dedented if unchanged else ast.unparse(original) + "\n"


def _without_check_decorator(source: str) -> str:
    lines = source.split("\n")
    for decorator in reversed(_definition(source).decorator_list):
        if is_check_decorator(decorator):
            del lines[decorator.lineno - 1 : decorator.end_lineno]
    return "\n".join(lines)


def _imports(check_name: str, function: FunctionType, source: str) -> list[str]:
    outside, imports, missing = _surroundings(function), set(), []
    for name in sorted(set(_global_names(source)) - {function.__name__}):
        if name not in outside and hasattr(builtins, name):
            continue
        if line := _import_line(name, outside.get(name), function.__module__):
            imports.add(line)
        else:
            missing.append(name)
    if missing:
        raise SourceError(
            f"{check_name} would not work outside this notebook: it uses {', '.join(missing)}, "
            "defined outside the function. Define or import that inside the function, or "
            + Remedy.PASS_AS_PARAMETER()
        )
    # `import xml.etree.ElementTree` binds only `xml`, but the function needs the submodule.
    dotted = {ast.unparse(n) for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Attribute)}
    for path in dotted.intersection(sys.modules):
        if f"import {path.partition('.')[0]}" in imports:
            imports.add(f"import {path}")
    return sorted(imports, key=lambda line: (line.startswith("from"), line))


def _global_names(source: str) -> Iterator[str]:
    try:
        tables = [symtable.symtable(source, "<check>", "exec")]
    except SyntaxError as error:  # Such as `nonlocal`.
        raise SourceError(f"The check does not stand alone: {error.msg}.") from None
    while tables:
        table = tables.pop()
        tables.extend(table.get_children())
        yield from (symbol.get_name() for symbol in table.get_symbols() if symbol.is_global())


def _import_line(name: str, value: object, own_module: str) -> str | None:
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + ("" if value.__name__ == name else f" as {name}")
    if value is NOT_APPLICABLE:
        alias = "" if name == value.name else f" as {name}"
        return f"from composite_widget import {value.name}{alias}"
    module, original = getattr(value, "__module__", None), getattr(value, "__name__", None)
    if not isinstance(original, str) or module in (None, "__main__", own_module):
        return None
    if getattr(sys.modules.get(module), original, None) is not value:
        return None
    return f"from {module} import {original}" + ("" if original == name else f" as {name}")
