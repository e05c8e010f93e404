"""Whether a text is SQL, by sqlglot. Nothing is ever run."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal

Dialect = Literal[
    "generic", "athena", "bigquery", "clickhouse", "databricks", "doris", "drill", "duckdb", "hive",
    "materialize", "mysql", "oracle", "postgres", "presto", "redshift", "snowflake", "spark",
    "sqlite", "starrocks", "teradata", "trino", "tsql",
]  # fmt: skip

_ALLOW_A_LAST_COMMA = ("bigquery", "clickhouse", "duckdb", "snowflake", "tsql")
_ENDS = ("END OF TEXT", "SEMICOLON", "R_PAREN")


def fault_finder(dialect: str) -> Callable[[str], str | None]:
    import sqlglot

    reader = sqlglot.Dialect.get_or_raise(None if dialect == "generic" else dialect)
    reader.parse("SELECT 1")  # Whatever it imports on first use is not the first cell's cost.

    def fault(text: str) -> str | None:
        try:
            tokens = reader.tokenize(text)
            parsed = reader.parser().parse(tokens, text)
        except sqlglot.errors.ParseError as error:
            if isinstance(error.__cause__, RecursionError):
                raise error.__cause__ from None
            place = error.errors[0] if error.errors else {}
            return f"not SQL: cannot read {place.get('highlight')!r} (line {place.get('line')})"
        except sqlglot.errors.TokenError:
            return "not SQL: a quote or a comment is never closed"
        statements = [part for part in parsed if part and part.key != "semicolon"]
        faults = [_statement_fault(statement, dialect) for statement in statements]
        found = next(filter(None, faults), None) or _overlooked_fault(tokens, dialect)
        return f"not SQL: {found}" if found else None if statements else "not SQL: it is empty"

    return fault


def _statement_fault(statement: Any, dialect: str) -> str | None:
    from sqlglot import exp

    if isinstance(statement, exp.Command):
        raise ValueError(
            f"sqlglot cannot tell whether this {statement.name.upper()} statement is valid. "
            "Setting the dialect may help."
        )
    # sqlglot also reads a bare expression, so that "hello world" is a column with an alias.
    bare = exp.Condition | exp.Alias | exp.Aliases | exp.Tuple | exp.Star | exp.Interval
    if isinstance(statement, bare):
        return "it is not a statement"
    if isinstance(statement, exp.Select | exp.Update) and not statement.expressions:
        return f"the {statement.key.upper()} names no columns"
    if isinstance(statement, exp.Select) and any(
        isinstance(column, exp.Alias) and isinstance(column.this, exp.Star)
        for column in statement.expressions
    ):
        return "FROM is missing after *"
    if isinstance(statement, exp.Insert) and not any(
        statement.args.get(part) for part in ("expression", "source", "default")
    ):
        return "the INSERT has no values"
    needs_from = dialect in ("generic", "mysql", "postgres", "sqlite")
    if isinstance(statement, exp.Delete) and needs_from and not statement.this:
        return "the DELETE has no FROM"
    return None


def _overlooked_fault(tokens: list[Any], dialect: str) -> str | None:
    """What sqlglot overlooks and a database does not: a stray comma, or a query cut short."""
    kinds = [*(token.token_type.name for token in tokens), _ENDS[0]]
    for kind, following in pairwise(kinds):
        if kind == "COMMA":
            is_last = following in (*_ENDS, "FROM") and dialect not in _ALLOW_A_LAST_COMMA
            if is_last or following == "COMMA":
                return "nothing follows a comma"
        elif following in _ENDS and (
            kind in ("ALIAS", "GROUP_BY") or (kind == "ON" and kinds[0] in ("SELECT", "WITH"))
        ):
            return f"nothing follows {kind.replace('ALIAS', 'AS').replace('_', ' ')}"
    return None
