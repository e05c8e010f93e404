"""Remedies on their way from where they arise to the command line's output."""

import json
from pathlib import Path

import pytest

import composite_widget as cw
from composite_widget.cli import main
from composite_widget.cli.advice import with_flags
from tests.support.scripted_server import error

KIND = cw.Judge("kind", "Is {{output}} kind?")
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgoAAAA"}}
PICTURE = [{"role": "assistant", "content": [{"type": "text", "text": "Thanks"}, IMAGE]}]


@pytest.fixture
def run(capsys, server):
    library = cw.Library()
    library.save(cw.Composite("nested", [cw.Composite("inner", [KIND])]))
    library.save(cw.Composite("named", [cw.Child(KIND, model="openai:judge")]))
    library.save(cw.Composite("same", ["equals"]))
    Path("rows.jsonl").write_text('{"output": "Thanks"}\n')

    def run(line):
        model = f"--model openai:judge --base-url {server.base_url}"
        main(["run", *line.replace("MODEL", model).split()])
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("nested rows.jsonl MODEL --estimate", "Give it as --price INPUT,OUTPUT."),
        ("nested rows.jsonl MODEL --max-cost 1", "--max-cost needs a price"),
        ("nested rows.jsonl MODEL --max-cost 0 --price 1,1", "early: Stopped at --max-cost, $0."),
        ("nested rows.jsonl --model openai:judge --base-url nowhere", "--base-url must start"),
        ("named rows.jsonl", "To agree, pass --confirm openai:judge."),
        ("same rows.jsonl", "Choose one with --map expected=COLUMN.\n"),
        ("same spans.csv", "=COLUMN. For a trace export, add --traces."),
        ("same rows.jsonl --traces", "leave out --traces."),
        ("same spans.csv --encoding none", "Pass --encoding."),
        ("same spans.csv --header-row 0", "--header-row counts rows from 1"),
        ("same rows.jsonl --baseline b.parquet --max-drop 2", "The --max-drop must be"),
    ],
)
def test_advice_names_flags(run, line, advice):
    Path("spans.csv").write_text("span_id,name\na,b\n")
    assert advice in run(line)


def test_a_refused_key_names_the_flag(run, server):
    server.reply = lambda request: error(401, "no")
    assert "key with --api-key-env." in run("nested rows.jsonl MODEL")


def test_a_cause_keeps_its_remedy_when_nested_and_stored(run):
    Path("rows.jsonl").write_text(json.dumps({"output": PICTURE}) + "\n")
    said = run("nested rows.jsonl MODEL --min-pass-rate 1 --out r.parquet --junit r.xml")
    for text in (said, Path("r.xml").read_text()):
        assert "pass --media omit." in text
        assert "media=" not in text
    result = cw.Result.load("r.parquet")
    assert with_flags(result.record.children["inner"].cells.errors[0]).endswith("--media omit.")
    for cause in (result.errors.iat[0, 0], result.to_frame(details=True)["inner_error"][0]):
        assert type(cause) is str
        assert cause.endswith('pass media="omit" (--media omit).')


def test_a_stop_keeps_its_remedy_when_stored(run):
    run("nested rows.jsonl MODEL --max-cost 0 --price 1,1 --out r.parquet")
    result = cw.Result.load("r.parquet")
    assert (type(result.stopped), result.stopped) == (str, "Stopped at max_cost, $0.")
    assert with_flags(result.record.stopped) == "Stopped at --max-cost, $0."


def test_a_users_text_is_never_reworded(run):
    name = "Stopped at max_cost or pass on='id'"
    Path("rows.jsonl").write_text(json.dumps({"output": "a", "expected": "a", name: name}) + "\n")
    assert name in run("same rows.jsonl --map expected=missing")
    Path("rows.jsonl").write_text(json.dumps({"output": "a", "expected": "a", "t": name}) + "\n")
    assert name in run("same rows.jsonl --by t")
