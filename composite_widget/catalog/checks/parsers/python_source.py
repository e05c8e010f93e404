"""Reading Python. Nothing is ever run."""

import ast

_FILE_NAME = "<checked output>"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_BRANCHES = (ast.If, ast.IfExp, ast.For, ast.AsyncFor, ast.While, ast.ExceptHandler, ast.match_case)


def python_fault(source: str) -> str | None:
    if not source.strip():
        return "not Python: it is empty"
    try:
        _compiled(source, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except SyntaxError as error:
        return f"not Python: {error.msg} (line {error.lineno or 1})"
    return None


def most_complex(source: str) -> tuple[int, str]:
    """The highest cyclomatic complexity, and the function that has it."""
    if not source.strip():
        raise ValueError("The output is not Python: it is empty.")
    try:
        module = _compiled(source, ast.PyCF_ONLY_AST)
    except SyntaxError as error:
        raise ValueError(f"The output is not Python: {error.msg} (line {error.lineno}).") from None
    assert isinstance(module, ast.Module)
    worst = (1, "the top level")
    scopes: list[ast.AST] = [module]
    for scope in scopes:
        paths, nodes = 1, list(ast.iter_child_nodes(scope))
        for node in nodes:
            if isinstance(node, _FUNCTIONS):
                scopes.append(node)
            else:
                paths += _decisions(node)
                nodes.extend(ast.iter_child_nodes(node))
        if paths > worst[0]:
            worst = paths, getattr(scope, "name", "the top level")
    return worst


def _compiled(source: str, flags: int) -> object:
    if "\0" in source:
        raise SyntaxError("it holds a null character")
    return compile(source, _FILE_NAME, "exec", flags, dont_inherit=True)


def _decisions(node: ast.AST) -> int:
    if isinstance(node, ast.BoolOp):
        return len(node.values) - 1
    if isinstance(node, ast.comprehension):
        return 1 + len(node.ifs)
    return isinstance(node, _BRANCHES)
