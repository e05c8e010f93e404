import json
import re
import sys
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.cli import main

SHOP = """
print("Loading")
calls, prompt = [], "text"

async def answer(question):
    calls.append(question)
    print("Thinking")
    if question == "boom":
        raise RuntimeError("No stock.")
    return {"output": "{}", "route": "faq"}

def stopped(question):
    if question == "boom":
        raise KeyboardInterrupt
    return "{}"
"""


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    Path("shop.py").write_text(SHOP)
    Path("rows.csv").write_text("id,q\n1,a\n2,b\n3,boom\n4,d\n")

    def run(*flags, name="is_json", file="rows.csv"):
        return main(["run", name, file, "--map", "question=q", *flags]), *capsys.readouterr()

    yield run
    sys.modules.pop("shop", None)


def test_the_apps_answers_are_gated_and_compared(run):
    app = ["--app", "shop:answer", "--app-trials", "2", "--app-concurrency", "3"]
    code, out, err = run(
        *app, "--min-pass-rate", "0.75", "--by", "route", "--json", "--out", "a.parquet"
    )
    assert (code, json.loads(out)["crashed"]) == (0, 2)
    assert "Crashed, and so failing: 2 of 8 calls. RuntimeError: No stock." in err
    assert run(*app, "--min-pass-rate", "0.8")[0] == 1
    assert run(*app, "--baseline", "a.parquet", "--on", "id")[0] == 0
    assert "--on" in run(*app, "--baseline", "a.parquet")[2]


def test_an_interrupt_writes_the_finished_rows_and_never_passes(run):
    code, _, err = run("--app", "shop:stopped", "--min-pass-rate", "0", "--out", "a.jsonl")
    assert (code, "Interrupted. Nothing was scored." in err) == (2, True)
    rows = pd.read_json("a.jsonl", lines=True)
    assert rows["app_unfinished"].isna().tolist() == [True, True, False, False]
    assert rows["output"].count() == 2


@pytest.mark.parametrize(
    ("flags", "name", "cause"),
    [
        (["--app-trials", "2"], "is_json", "--app-trials needs --app"),
        (["--app", "shop.py:answer"], "is_json", "MODULE:FUNCTION"),
        (["--app", "shop:gone"], "is_json", "no attribute 'gone'"),
        (["--app", "shop:prompt"], "is_json", "not a function"),
        (["--app", "shop:answer", "--app-timeout", "0"], "is_json", "--app-timeout"),
        (["--app", "shop:answer", "--estimate"], "is_json", "sends nothing"),
        (["--app", "shop:answer", "--baseline", "last"], "is_json", "no last run"),
        (["--app", "shop:answer"], "hosted", "--confirm"),
        (["--app", "shop:answer"], "stale", "which the app has just made"),
    ],
)
def test_a_mistake_is_found_before_the_app_is_called(run, flags, name, cause):
    judge = cw.Child(cw.Judge("kind", "Is {{output}} kind?"), model="openai:judge")
    cw.Library().save(cw.Composite("hosted", [judge]))
    cw.Library().save(cw.Composite("stale", ["is_json"], mapping={"output": "q"}))
    code, _, err = run(*flags, name=name)
    assert (code, cause in err) == (2, True), err
    assert not getattr(sys.modules.get("shop"), "calls", None)


def test_no_answers_are_lost_be_they_old_or_new(run):
    code, _, err = run("--app", "shop:answer", "--by", "rout")
    (kept,) = re.findall(r"answers are in (\S+\.jsonl)", err)
    assert code == 2
    assert main(["run", "is_json", kept, "--min-pass-rate", "0.75"]) == 0
    assert "--keep-previous" in run("--app", "shop:answer", file=kept)[2]
    assert run("--app", "shop:answer", "--keep-previous", file=kept)[0] == 0


def test_crashes_become_the_baseline_only_under_a_gate(run):
    recorded = ["--app", "shop:answer", "--record", "first"]
    code, out, _ = run(*recorded)
    assert (code, "only if it holds a gate" in out) == (0, True)
    assert "last" not in cw.Library().runs("is_json")
    assert run(*recorded, "--min-pass-rate", "0.7")[0] == 0
    assert "last" in cw.Library().runs("is_json")


def test_a_baseline_of_another_composite_is_refused_before_the_app_is_called(run):
    library = cw.Library()
    library.record(cw.Composite("c", ["one_line"]).run([{"output": "a"}]), passed=True)
    library.save(cw.Composite("c", ["is_json"]))
    code, _, err = run("--app", "shop:answer", "--baseline", "last", name="c")
    assert (code, "different composites" in err, sys.modules["shop"].calls) == (2, True, [])
