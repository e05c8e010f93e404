"""Checks that the whole output is well formed. A Markdown fence around it is not removed."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from composite_widget.catalog.checks.definition import Family, ParameterRule, about
from composite_widget.catalog.checks.helpers import check_limits, links
from composite_widget.catalog.checks.helpers.check_scores import Scores, Verdicts, listed, shown
from composite_widget.catalog.checks.helpers.column_types import Texts, Verbatim
from composite_widget.catalog.checks.parsers import json_schemas, python_source, sql, xml_html
from composite_widget.catalog.checks.parsers.child_process import Prepared, answer_or_raise, answers
from composite_widget.catalog.checks.parsers.strict_json import JSON_START, json_fault

family = Family("Format", max_characters=check_limits.PARSED, revision=2)


Schema = Annotated[
    dict[str, Any],
    about(
        "Schema",
        "A JSON Schema. It is draft 2020-12 unless its $schema names another. "
        "It may be inside a provider's response format or tool definition.",
    ),
    ParameterRule(json_schemas.as_data, before_type_check=True),
    ParameterRule(json_schemas.valid),
]
Dialect = Annotated[sql.Dialect, about("Dialect", "The database whose SQL this is.")]


@family.check("json", max_characters=check_limits.LINEAR)
def is_json(output: Texts) -> Verdicts:
    """Passes when the whole output is one JSON value by RFC 8259. `NaN`, single quotes and a
    Markdown fence around it all fail."""
    # Most prose is told at its first character, without an exception's cost.
    rows = output.starting_with(JSON_START)
    parsed = Verdicts.faults(json_fault, output.take(rows))
    passed = np.zeros(len(output), dtype=bool)
    reasons = np.repeat(np.array("not JSON: it does not start with a value", object), len(output))
    passed[rows], reasons[rows] = parsed.values, parsed.reason_for_each()
    return Verdicts(passed, reasons, errors={rows[n]: cause for n, cause in parsed.errors.items()})


@family.check("json", check_columns=json_schemas.refuse_if_ignored)
def json_schema(output: Verbatim, *, schema: Schema) -> Verdicts:
    """Passes when the output is JSON that the schema accepts. As the standard has it, `format` is
    not enforced. A `$ref` to another document is refused, never fetched."""
    return _parsed(Prepared(json_schemas.fault_finder, schema), output)


@family.check()
def is_xml(output: Verbatim) -> Verdicts:
    """Passes when the output is a well-formed XML document, with one root. A document that declares
    entities gets no score, since they are never expanded."""
    return _parsed(xml_html.xml_fault, output)


@family.check()
def is_html(output: Verbatim) -> Verdicts:
    """Passes when the output holds at least one HTML element and its tags nest properly. A fragment
    will do, and end tags that HTML makes optional may be left out."""
    return Verdicts.faults(xml_html.html_fault, output)


@family.check("code", max_characters=check_limits.QUADRATIC)
def is_sql(output: Verbatim, *, dialect: Dialect = "generic") -> Verdicts:
    """Passes when sqlglot parses the output as one or more SQL statements. A bare expression, a
    stray comma and a query cut short fail. Nothing is run, and sqlglot accepts some SQL that a
    database would not."""
    return _parsed(Prepared(sql.fault_finder, dialect), output, check_limits.SQL_SECONDS)


@family.check("links")
def is_url(output: Verbatim) -> Verdicts:
    """Passes when the output is one well-formed http or https address. It is never fetched."""
    return Verdicts.faults(links.url_fault, map(str.strip, output))


@family.check()
def is_email(output: Verbatim) -> Verdicts:
    """Passes when the output is one well-formed email address, such as name@example.com."""
    return Verdicts.faults(links.email_fault, map(str.strip, output))


@family.check("links")
def contains_valid_link(output: Verbatim) -> Verdicts:
    """Passes when the output holds at least one well-formed link that starts with http, https or
    www. Links are never fetched, so a dead one passes."""
    passed = [any(fault is None for _, fault in links.links_in(text)) for text in output]
    return Verdicts(passed, "no well-formed link")


@family.check("links")
def no_invalid_links(output: Verbatim) -> Verdicts:
    """Passes when every link in the output is well formed, or there is none. Links are never
    fetched, so a dead one passes."""

    def faults(text: str) -> str | None:
        invalid = [f"{shown(link)} {fault}" for link, fault in links.links_in(text) if fault]
        return listed(invalid, "; ") or None

    return Verdicts.faults(faults, output)


@family.check("code", max_characters=check_limits.QUADRATIC)
def syntax_validation(output: Verbatim) -> Verdicts:
    """Passes when the whole output compiles as Python and is not empty. It is never run."""
    return _parsed(python_source.python_fault, output)


@family.check("code", max_characters=check_limits.QUADRATIC)
def code_complexity(output: Verbatim) -> Scores:
    """9 / (8 + c), where c is the cyclomatic complexity of the most complex Python function. Code
    with no branch scores 1, and McCabe's limit of 10 scores 0.5."""

    def score(found: tuple[int, str] | Exception) -> tuple[float, str]:
        complexity, name = answer_or_raise(found)
        return 9 / (8 + complexity), f"complexity {complexity} in {name}"

    return Scores.each(
        score, answers(python_source.most_complex, output, seconds=check_limits.PARSE_SECONDS)
    )


def _parsed(
    find_fault: Callable[[str], str | None],
    output: Verbatim,
    seconds: float = check_limits.PARSE_SECONDS,
) -> Verdicts:
    return Verdicts.faults(answer_or_raise, answers(find_fault, output, seconds=seconds))
