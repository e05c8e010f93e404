import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.cli import main
from tests.support.judging import POLITE, model_at, rows
from tests.support.scripted_server import ScriptedServer, verdict

QUALITY = cw.Composite("quality", [cw.Column("a"), cw.Column("b")], threshold=0.6)


def data(passing=8, size=10):
    return pd.DataFrame({"id": range(size), "a": (np.arange(size) < passing) * 1.0, "b": 1.0})


def run(passing=8):
    return QUALITY.run(data(passing))


@pytest.fixture
def library():
    return cw.Library()


def files(suffix):
    return sorted(Path("evals/.runs/quality").glob(f"*.{suffix}"))


def test_a_listing_has_the_summary_s_figures_and_reads_no_rows(library):
    frame = data().assign(b=[np.nan, *[1.0] * 9], never=False)
    unused = cw.Child(cw.Column("a"), name="unused", when="never")
    result = QUALITY.replace(children=[*QUALITY.children, unused]).run(frame)
    library.record(result, name="v1", metadata={"prompt": {"tone": ["dry"]}, "n": np.int64(2)})
    assert library.runs("quality")["v1"].to_frame().equals(result.to_frame())
    files("parquet")[0].unlink()

    runs = library.runs(QUALITY)
    (line,) = runs.to_frame().to_dict("records")
    assert (line["name"], line["metadata"]) == ("v1", {"prompt": {"tone": ["dry"]}, "n": 2})
    for name, stats in result.summary().to_frame().filter(regex="mean|pass_rate").iterrows():
        prefix = "" if name == "quality" else f"{name}_"
        for column, value in stats.items():
            stored = line[prefix + column]
            assert pd.isna(stored) if pd.isna(value) else stored == value
    assert "<img" in runs._repr_html_()
    with pytest.raises(ValueError, match="have been deleted"):
        runs["v1"]


def test_names_are_never_paths_and_may_repeat(library):
    names = ["../../up", "/a/b", "C:\\x", "<b>é</b>", "same", "same"]
    for passing, name in enumerate(names):
        library.record(run(passing), name)
    runs = library.runs("quality")
    assert runs.names == names
    assert [result.passed.sum() for result in runs] == list(range(6))
    assert runs["same"].passed.sum() == 5
    assert len(list(Path().rglob("*.parquet"))) == len(files("parquet")) == 6
    with pytest.raises(KeyError, match="Did you mean"):
        runs["samee"]
    with pytest.raises(ValueError, match="lowercase letters"):
        library.runs("../quality")
    assert library.runs("other").to_frame().empty


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "last"}, "Choose another name"),
        ({"name": "two\nlines"}, "one line"),
        ({"name": 7}, "one line"),
        ({"metadata": {"OPENAI_API_KEY": "hunter2"}}, "looks like a key"),
        ({"metadata": {"repo": ["https://me:hunter2@example.com"]}}, "looks like a key"),
        ({"metadata": {"command": "ask --key sk-hunter2hunter2hunter2"}}, "looks like a key"),
        ({"metadata": {"HF_TOKEN": "hf_hunter2hunter2hunter2"}}, "looks like a key"),
        ({"metadata": {"when": object()}}, "must be JSON"),
        ({"metadata": {"text": "x" * 10_000}}, "at most 10,000"),
        ({"passed": "no"}, "True, False or a gate"),
    ],
)
def test_bad_arguments_store_nothing(library, arguments, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        library.record(run(), **arguments)
    assert "hunter2" not in str(caught.value)
    assert not library.path.exists()


def test_only_a_whole_run_that_passed_is_last(library):
    result = run()
    library.record(result, "not gated")
    assert "last" not in library.runs("quality")
    library.record(result, "good", passed=cw.compare(result, result, on="id").gate())
    library.record(run(2), "bad", passed=cw.compare(result, run(2), on="id").gate())
    library.record(result[result.passed], "filter", passed=True)
    with ScriptedServer(lambda _: verdict("pass")) as server:
        judged = cw.Composite("quality", [POLITE])
        gate = judged.gate(rows(2000), min_pass_rate=0.5, model=model_at(server))
    library.record(gate.result, "early", passed=gate)
    library.record(cw.Result(replace(result.record, stopped="No money.")), "cut", passed=True)
    runs = library.runs("quality")
    frame = runs.to_frame()
    statuses = ["not gated", "passed", "did not pass", "filter", "early-stopped", "stopped"]
    assert frame["status"].tolist() == statuses
    assert frame["name"][frame["last"]].tolist() == ["good"]
    assert runs["last"].record.provenance.name == "good"
    assert frame["pass_rate_low"].isna().tolist() == [status == "filter" for status in statuses]


def test_changes_of_the_composite_are_marked_and_break_only_their_own_lines(library):
    library.record(run(), "v1")
    library.record(QUALITY.replace(children=QUALITY.children[::-1]).run(data()), "reordered")
    library.record(run().rescore({"a": 3}), "weighted")
    runs = library.runs("quality")
    assert runs.to_frame()["changed"].tolist() == ["", "", "the weights differ"]
    panels = {axes.get_title("left"): axes for axes in runs.plot().axes}
    stretches = {title: [len(line.get_xdata()) for line in p.lines] for title, p in panels.items()}
    assert (stretches["Overall: mean score"], stretches["a: pass rate"]) == ([2, 1], [3])
    for axes in panels.values():
        assert [segment[0, 0] for segment in axes.collections[-2].get_segments()] == [1.5]


def test_git_gives_its_commit_and_takes_no_rows_and_no_address_is_stored(library, monkeypatch):
    def git(*arguments):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *settings, *arguments], text=True).strip()

    monkeypatch.setenv("JUDGE_KEY", "hunter2")
    judged = cw.Composite("quality", [POLITE])
    git("init", "-q", "work")
    monkeypatch.chdir("work")
    library = cw.Library()
    Path("app.py").write_text("")
    git("remote", "add", "origin", "https://me:hunter2@example.com/app.git")
    git("add", ".")
    git("commit", "-qm", "Start")
    git("tag", "-a", "v1", "-m", "v1")
    with ScriptedServer() as server:
        model = model_at(server).replace(api_key_env="JUDGE_KEY")
        library.record(judged.run(rows(3), model=model), "one")
        Path("app.py").write_text("edited = True")
        library.record(judged.run(rows(3), model=model.replace(name="openai:other")), "two")
    runs, commit = library.runs("quality"), git("rev-parse", "HEAD")
    assert runs.to_frame()["commit"].tolist() == [commit, f"{commit}-dirty"]
    assert f"At two another model or revision scored {POLITE.name}." in runs.notes
    assert git("status", "--porcelain") == "M app.py"
    for path in files("*"):
        for secret in (b"hunter2", b"example.com", b"127.0.0.1", str(Path.cwd()).encode()):
            assert secret not in path.read_bytes()


WRITER = """
import os, signal, sys, composite_widget as cw
from composite_widget.library import run_folder
result, library = cw.Composite("quality", [cw.Column("a")]).run([{"a": 1}]), cw.Library()
library.runs("quality")
print(flush=True)
sys.stdin.read()
for _ in range(15):
    library.record(result, "same", {"writer": sys.argv[1]})
# It dies with a run's rows written, and half of its entry.
def die(path, write):
    path.with_name(".half.tmp").write_text("{")
    os.kill(os.getpid(), signal.SIGKILL)
run_folder.write_atomically = die
library.record(result, "killed")
"""


def test_two_writers_lose_none_and_a_killed_one_hides_none(library):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", WRITER, "a"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", WRITER, "b"], **pipes) as second,
    ):
        for writer in (first, second):
            writer.stdout.readline()
        for writer in (first, second):
            writer.stdin.close()
    assert first.returncode == second.returncode == -signal.SIGKILL
    runs = library.runs("quality")
    assert sorted(run.metadata["writer"] for run in runs.entries) == ["a"] * 15 + ["b"] * 15
    assert not runs.problems
    assert sum(map(len, runs)) == 30


@pytest.mark.parametrize("damage", [b"", b'{"format": 2', b"[]", b'{"format": 99}', b"\xff"])
def test_a_damaged_entry_is_named_and_hides_no_other(library, damage):
    for name in "abc":
        library.record(run(), name)
    files("json")[1].write_bytes(damage)
    runs = library.runs("quality")
    assert runs.names == ["a", "c"]
    assert f"{files('json')[1].name} cannot be read" in repr(runs)


def test_the_command_records_and_gates_on_the_last_run_that_passed(library, capsys):
    def command(passing, *flags):
        data(passing).to_csv("rows.csv", index=False)
        code = main(["run", "quality", "rows.csv", *flags])
        return code, "".join(capsys.readouterr())

    library.save(QUALITY)
    against = ("--baseline", "last", "--on", "id", "--record")
    code, said = command(8, *against, "first")
    assert (code, "No run of quality is recorded" in said) == (2, True)
    assert command(8, "--record", "low", "--min-pass-rate", "0.9")[0] == 1
    assert command(8, *against, "first")[0] == 2
    assert command(8, "--record", "last")[0] == command(8, "--metadata", "a=b")[0] == 2
    assert command(8, "--record", "estimate", "--estimate")[0] == 0
    code, said = command(8, "--record", "first", "--metadata", "branch=main")
    assert (code, "Recorded as first, which is now “last”" in said) == (0, True)
    for _ in range(2):  # A regression does not become the baseline of its own rerun.
        code, said = command(6, *against, "worse")
        assert (code, "The baseline is first" in said) == (1, True)
    code, said = command(9, *against, "better", "--json")
    assert (code, json.loads(said)["recorded"]) == (0, {"name": "better", "last": True})
    runs = library.runs("quality")
    assert runs.names == ["low", "first", "worse", "worse", "better"]
    assert runs.entries[1].metadata == {"branch": "main"}

    files("parquet")[-1].write_bytes(b"damaged")
    assert command(8, *against, "next")[0] == 2
    files("json")[-1].write_bytes(b"damaged")
    code, said = command(8, *against, "next")
    assert (code, "The baseline is first" in said, "1 newer run" in said) == (0, True, True)


def test_a_run_on_an_interrupted_apps_rows_is_never_last(library):
    def app(question):
        if question == "stop":
            raise KeyboardInterrupt
        return "{}"

    composite = cw.Composite("quality", ["is_json"])
    for second, standing in (("stop", "stopped"), (None, "passed")):
        answered = cw.generate([{"question": "a"}, {"question": second}], app)
        assert library.record(composite.run(answered), passed=True).standing == standing
