# ruff: noqa: RUF005
import json
import random
import re
import subprocess
import sys
import threading

import jsonschema
import pydantic
import pytest

from composite_widget.engine.builtin_checks import score_builtin_checks
from composite_widget.runtime.control import Control
from tests.support.checks import outcome, run_check, score, task_for


def is_rfc_8259(text):
    def refuse(constant):
        raise ValueError(constant)

    try:
        json.loads(text, parse_constant=refuse, parse_int=str)
    except ValueError:
        return False
    return True


def test_is_json_agrees_with_a_strict_parser_on_damaged_documents():
    rng = random.Random(0)
    whole = '{"a": [1, -0.5e+3, true, null], "b\\n": {"c": "你好 \\ud83d\\ude00 👍"}, "d": 10}'
    pieces = [*'{}[],:"\\ \t\n\x00\x1f\x0c\ufeff\u00a0.-+e01u', "NaN", "Infinity", "\ud800", ""]
    texts = ["", " ", "NaN", "-Infinity", "1e999", "9" * 5000, '"\\ud800"', "01", "1 2", "'a'"]
    texts += ['"\\x"', "tru", "[1,]"]
    for _ in range(4000):
        at = rng.randrange(len(whole) + 1)
        texts.append(whole[:at] + rng.choice(pieces) + whole[at + rng.randint(0, 2) :])
    scores = run_check("is_json", texts).scores
    assert [t for t, s in zip(texts, scores, strict=True) if s != is_rfc_8259(t)] == []


@pytest.mark.parametrize(
    ("name", "params", "cell"),
    [
        ("is_json", {}, "[" * 100_000),
        ("json_schema", {"schema": {}}, "[" * 100_000 + "]" * 100_000),
        ("is_sql", {}, "select " + "(" * 5000 + "1" + ")" * 5000),
        ("syntax_validation", {}, "-" * 100_000 + "1"),
        ("code_complexity", {}, "1+" * 50_000 + "1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_deep_nesting_is_an_error_for_that_cell(name, params, cell):
    assert outcome(name, cell, **params) == (None, "The cell is nested too deeply to check.")


SCHEMAS = [
    {"type": "object", "required": ["a"], "properties": {"a": {"type": "integer", "minimum": 1}}},
    {"items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"enum": [1, "a"]}}, "uniqueItems": True},
    {"oneOf": [{"type": "string", "pattern": "^(?=.*b).{2}$"}, {"const": None}]},
    {"additionalProperties": False, "maxLength": 1, "format": "email", "multipleOf": 0.5},
    {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "boolean"}]},
]
VALUES = [None, True, 1, 1.0, 1.25, "", "ab", "👍", [], [1, "a"], [1, 1.0], [True], {}, {"a": 0}]


@pytest.mark.parametrize("schema", SCHEMAS)
def test_json_schema_agrees_with_jsonschema(schema):
    reference = jsonschema.validators.validator_for(schema)(schema)
    cells = run_check("json_schema", list(map(json.dumps, VALUES)), schema=schema)
    assert cells.scores.tolist() == list(map(reference.is_valid, VALUES))


def test_json_schema_names_the_field_and_takes_a_model_or_text():
    class Order(pydantic.BaseModel):
        items: list[int]

    for schema in (Order, json.dumps(Order.model_json_schema())):
        assert score("json_schema", {"items": [1]}, schema=schema) == 1
        assert outcome("json_schema", '{"items": [1, "x"]}', schema=schema) == (
            0,
            'items.1: "x" is not of type "integer"',
        )
    assert outcome("json_schema", "Sure!", schema={})[1].startswith("not JSON")


def test_json_schema_never_reads_another_document(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    with pytest.raises(ValueError, match="self-contained"):
        score("json_schema", "1", schema={"$ref": (tmp_path / "other.json").as_uri()})


def test_json_schema_cannot_hang():
    branch = {"type": "array", "items": {"$ref": "#"}}
    union = {"anyOf": [branch, {**branch, "minItems": 1}]}
    assert score("json_schema", "[" * 60 + "1" + "]" * 60, schema=union) == 0
    text = json.dumps("a" * 60 + "b")
    assert score("json_schema", text, schema={"pattern": "^(a+)+$"}) == 0
    value, cause = outcome("json_schema", text, schema={"pattern": r"^(?=(a+)+$)\1"})
    assert value == 0 or "too long" in cause


CASES = {
    "is_xml": (
        ["<a/>", '\n<?xml version="1.0" encoding="utf-16"?><a b="1">你好 &amp;</a>'],
        ["", "text", "<a>", "<a/><b/>", "<a>&nbsp;</a>", "<a b=1/>", "<a>\0</a>"],
    ),
    "is_html": (
        [
            "<!DOCTYPE html><html><body><p>One<p>Two<br></body></html>",
            "<ul><li>a<li>b</ul>",
            "<DIV title='a > b'>1 < 2 <!-- <b> --><my-tag/></div>",
            "<script>if (a<b) x = '</div>'</script>",
            "<svg><path d='M0'/></svg>",
        ],
        ["", "a < b", "<div>", "<b><i></b></i>", "</p>", "<note>x</note>", '<a href="x>y</a>']
        + ["```html\n<p>a</p>\n```"],
    ),
    "is_sql": (
        ["SELECT a FROM t WHERE b = '你'", "drop table t; select 1; -- done", "(select 1)"]
        + ["INSERT INTO t VALUES (1, 2)", "DELETE FROM t"],
        ["", "hello", "hello world", "42", "1 + 1", "SELECT", "SELECT * FROM", "select 'a", "[1]"]
        + ["SELECT a, FROM t", "SELECT a,, b", "SELECT * users", "SELECT 1 AS", "Delete it"]
        + ["SELECT a FROM t GROUP BY", "SELECT * FROM a JOIN b ON", "INSERT INTO t"],
    ),
    "is_url": (
        ["https://example.com", " HTTP://例え.jp:80/a?b=%20#c\n", "http://[2001:db8::1]/"],
        [
            *("", "example.com", "javascript:alert(1)", "https://", "https://example", "http://a..b"),
            *("https://example.com/a b", "https://example.com:port", "http://999.1.1.1", "http://["),
        ],
    ),
    "is_email": (
        ["a.b+c@example.co.uk", "josé@exämple.de "],
        ["", "a", "a@b", "@example.com", "a..b@example.com", "a b@example.com", "a@-x.com"],
    ),
    "contains_valid_link": (
        ["See (https://example.com/a_(b)).", "[http://a.org](http://a.org)", "www.a.org"],
        ["", "example.com", "See https://", "http://nohost"],
    ),
    "no_invalid_links": (
        ["", "No link.", "**https://example.com**, 见https://example.com。", "<https://example.com>"]
        + ["|https://a.org|", "https://a.org—see", "https://a.org's", "https://a.org[1]"]
        + ["https://a.org,https://b.org", '{"a": "https://a.org\\nBye"}'],
        ["https://example.com and https://bad..com", "[a](http://)", "https:/example.com"],
    ),
    "syntax_validation": (
        ["def f(x):\n    return x is 1", "await job()", "import sys; sys.exit(1)", "'\\d'"],
        ["", "def f(:", "return 1", "a\0", "```python\nx = 1\n```"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_passes_and_failures(name, recwarn, caplog):
    passing, failing = CASES[name]
    assert {text: score(name, text) for text in passing + failing} == {
        text: text in passing for text in passing + failing
    }
    assert all(run_check(name, failing).reasons)
    assert not caplog.records


def test_the_compiler_does_not_warn_about_the_data(recwarn):
    assert score("syntax_validation", "x = '\\d' is 1") == 1
    assert not recwarn


def test_xml_entities_are_never_expanded():
    value, error = outcome("is_xml", '<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>')
    assert value is None
    assert "entity 'b'" in error


def test_sql_is_read_in_its_dialect():
    assert score("is_sql", "SELECT TOP 3 [a b] FROM t", dialect="tsql") == 1
    assert score("is_sql", "SELECT TOP 3 [a b] FROM t", dialect="postgres") == 0


def test_sql_that_sqlglot_does_not_parse_gets_no_verdict(caplog):
    assert score("is_sql", "show me the money") is None
    assert not caplog.records


def test_complexity_is_that_of_the_worst_function():
    branches = "".join(f"    if x == {n}: return {n}\n" for n in range(7))
    source = f"def simple(): pass\ndef busy(x):\n{branches}    return [y for y in x] or x"
    assert outcome("code_complexity", source) == (0.5, "complexity 10 in busy")
    assert score("code_complexity", "x = 1") == 1
    assert "not Python" in outcome("code_complexity", "Here is the code")[1]


ORDER = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}


@pytest.mark.parametrize(
    "envelope",
    [
        {"name": "order", "strict": True, "schema": ORDER},
        {"type": "json_schema", "json_schema": {"name": "order", "schema": ORDER}},
        {"format": {"type": "json_schema", "name": "order", "schema": ORDER}},
        {"type": "function", "function": {"name": "order", "parameters": ORDER}},
        {"name": "order", "description": "An order.", "input_schema": ORDER},
        {"text": {"format": {"type": "json_schema", "name": "order", "schema": ORDER}}},
        {"toolSpec": {"name": "order", "inputSchema": {"json": ORDER}}},
        {"response_mime_type": "application/json", "response_json_schema": ORDER},
        {"type": "json_object", "schema": ORDER},
    ],
)
def test_a_schema_is_taken_out_of_a_providers_envelope(envelope):
    cells = run_check("json_schema", ["5", '{"id": 5}'], schema=envelope)
    assert cells.scores.tolist() == [0, 1]


def test_a_schema_with_no_keyword_is_refused():
    with pytest.raises(ValueError, match="would accept anything"):
        score("json_schema", "5", schema={"name": "string", "age": "integer"})


@pytest.mark.parametrize(
    ("schema", "says"),
    [
        ({"$defs": {"Order": ORDER}}, "would accept anything"),
        ({"id": "integer", "format": "string"}, "would accept anything"),
        ({"id": {"type": "integer"}, "text": {"type": "string"}}, "would accept anything"),
        ({"type": "object", "id": {"type": "integer"}}, "Fields go under"),
        ({"id": {"type": "integer"}, "items": {"type": "array"}}, "Fields go under"),
        ({"type": "object", "require": ["id"]}, "Did you mean 'required'"),
        ({"name": "order", "inputSchema": ORDER, "outputSchema": ORDER}, "give one of them"),
    ],
)
def test_a_schema_whose_demands_would_be_ignored_is_refused(schema, says):
    with pytest.raises(ValueError, match=says):
        score("json_schema", "5", schema=schema)


def test_a_schema_may_hold_other_vocabularies():
    notes = {"example": {"type": "string"}, "propertyOrdering": ["id"], "x-type": 1, "strict": True}
    assert score("json_schema", '{"id": 5}', schema={"properties": {}, **ORDER, **notes}) == 1


def test_a_long_ordinary_query_is_given_time():
    rows = ",".join(f"({n}, 'name {n}', 2.5)" for n in range(6000))
    assert score("is_sql", f"INSERT INTO t VALUES {rows}") == 1


def test_a_child_process_that_cannot_start_is_named(tmp_path):
    script = (
        "import sys; from tests.support.checks import run_check\n"
        "sys.executable = sys.argv[1]\n"
        "print(*run_check('is_xml', ['<a/>'] * 3).errors)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "python"], text=True
    )
    assert printed.count("did not start") == 3


NESTED_LISTS = {"type": "array", "items": {"$ref": "#"}}
NESTED_FINALLY = "".join(f"{' ' * n}try: pass\n{' ' * n}finally:\n" for n in range(19)) + " " * 19


@pytest.mark.parametrize(
    ("name", "params", "good", "endless"),
    [
        ("is_sql", {}, "SELECT 1", "SELECT * FROM a" + " JOIN b" * 24),
        ("is_sql", {}, "SELECT 1", "SELECT " + "DATE(" * 24 + "x" + ")" * 24),
        ("json_schema", {"schema": {"allOf": [NESTED_LISTS] * 2}}, "[]", "[" * 60 + "]" * 60),
        ("syntax_validation", {}, "x = 1", NESTED_FINALLY + "x = [a, b, c, d]"),
    ],
    ids=["joins", "calls", "references", "finally"],
)
def test_a_cell_that_would_take_hours_spoils_only_itself(name, params, good, endless):
    cells = run_check(name, [good, endless, good], **params)
    assert cells.scores[[0, 2]].tolist() == [1, 1]
    assert cells.scores[1] == 1 or re.search("it was stopped|too deeply", cells.errors[1])


def test_a_stop_does_not_wait_for_a_batch_of_endless_cells():
    task, control = task_for("is_sql", ["SELECT * FROM a" + " JOIN b" * 24] * 16), Control()
    threading.Timer(1, control.stop, ["interrupted"]).start()
    score_builtin_checks([task], control)
    assert len(task.cells.pending_rows()) == 16
    assert score("is_sql", "SELECT 1") == 1
