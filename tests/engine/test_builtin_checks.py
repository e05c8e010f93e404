"""How built-in checks are run: in batches, on threads and in processes."""

import multiprocessing
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from composite_widget.catalog.checks.definition import BuiltinCheck
from composite_widget.catalog.checks.helpers.check_scores import Verdicts
from composite_widget.catalog.checks.helpers.column_types import Texts
from composite_widget.engine import builtin_checks as engine
from composite_widget.engine.task import Task
from composite_widget.evals.child import Child
from composite_widget.runtime.control import Control
from composite_widget.scoring.cells import Cells, Status
from composite_widget.values.series import Values
from tests.support.checks import run_check, task_for

AT_ONCE = (
    "THREADS_AFTER_SECONDS",
    "PROCESSES_AFTER_SECONDS",
    "PROCESSES_AFTER_BATCHES",
    "PROCESSES_PAY_FOR_SECONDS",
    "PROCESSES_PAY_FOR_SECONDS_A_ROW",
)


@pytest.fixture
def in_processes(monkeypatch):
    monkeypatch.setattr(engine, "_free_cores", lambda: 2)
    for name in AT_ONCE:
        monkeypatch.setattr(engine, name, -1)


def task_of(function, cells):
    values = Values("output", pd.Series(cells, dtype=object))
    return Task(Child(BuiltinCheck("own", function)), {"output": values}, Cells.pending(len(cells)))


def test_only_pending_cells_are_filled_and_each_task_has_its_own():
    output = Values("output", pd.Series([f"row {number}" for number in range(30_000)]))
    sevens, lines = task_for("contains", output, text="7"), task_for("one_line", output)
    sevens.cells.set_error(np.arange(0, 30_000, 2), "kept")
    lines.cells.set_scores(np.arange(20_000), np.full(20_000, 0.25))
    engine.score_builtin_checks([sevens, lines], Control())
    assert sevens.cells.scores[1::2].tolist() == ["7" in text for text in output.series[1::2]]
    assert set(sevens.cells.errors[::2]) == {"kept"}
    assert lines.cells.scores.tolist() == [0.25] * 20_000 + [1] * 10_000


def test_a_null_that_another_task_skips_is_left_alone():
    output = Values("output", pd.Series(["a", "b", "c"]))
    expected = Values("expected", pd.Series(["a", None, "x"], dtype="string[pyarrow]"))
    tasks = [task_for("equals", output, expected), task_for("one_line", output)]
    tasks[0].cells.set_error(1, "no value")
    engine.score_builtin_checks(tasks, Control())
    np.testing.assert_array_equal(tasks[0].cells.scores, [1, np.nan, 0])
    assert tasks[0].cells.errors[1] == "no value"
    assert tasks[1].cells.scores.tolist() == [1, 1, 1]


def test_a_column_in_many_arrow_chunks():
    chunks = pa.chunked_array([["a b", "c"]] * 200)
    for column in (pd.arrays.ArrowStringArray(chunks), pd.arrays.ArrowExtensionArray(chunks)):
        cells = run_check("rouge_score", pd.Series(column), ["a b"] * 400)
        assert cells.scores.tolist() == [1, 0] * 200


def test_an_exception_costs_only_its_own_cell():
    def fragile(output: Texts) -> Verdicts:
        return Verdicts([1 / len(text) for text in output])

    task = task_of(fragile, ["a"] * 500 + [""] + ["a"] * 500)
    engine.score_builtin_checks([task], Control())
    assert np.flatnonzero(task.cells.status != Status.SCORED).tolist() == [500]
    assert task.cells.errors[500] == "ZeroDivisionError: division by zero"


def test_stopping_keeps_what_finished():
    control = Control()

    def stops(output: Texts) -> Verdicts:
        if "stop" in output.cells:
            control.stop("Cancelled.")
        return Verdicts([True] * len(output))

    task = task_of(stops, ["a"] * 20_000 + ["stop"] + ["a"] * 200_000)
    engine.score_builtin_checks([task], control)
    assert 100_000 < len(task.cells.pending_rows()) < len(task.cells)
    assert task.cells.scores[0] == 1


def test_processes_score_in_order_and_a_cell_that_cannot_travel_stays_here(in_processes):
    def where(output: Texts) -> Verdicts:
        return Verdicts([False] * len(output), [f"{text} {os.getpid()}" for text in output])

    task = task_of(where, [{"lock": threading.Lock()}, *range(1, 3000)])
    engine.score_builtin_checks([task], Control())
    rows, pids = zip(*(reason.rsplit(" ", 1) for reason in task.cells.reasons), strict=True)
    assert rows[1:] == tuple(map(str, range(1, 3000)))
    assert int(pids[0]) == os.getpid() != int(pids[-1])
    assert task.seconds > 0


def test_the_run_finishes_when_its_workers_die(in_processes):
    here = os.getpid()

    def dies_in_a_worker(output: Texts) -> Verdicts:
        if os.getpid() != here:
            os._exit(1)
        return Verdicts([True] * len(output))

    task = task_of(dies_in_a_worker, ["a"] * 3000)
    engine.score_builtin_checks([task], Control())
    assert task.cells.scores.sum() == 3000


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import composite_widget as cw\n"
        "from composite_widget.engine import builtin_checks as engine\n"
        "print('started', flush=True)\n"
        f"vars(engine).update(dict.fromkeys({AT_ONCE}, -1), _free_cores=lambda: 2)\n"
        "rows = [{'output': '[1]'}, {'output': '['}] * 500\n"
        "print(cw.Composite('valid', ['is_json']).run(rows).score.sum())\n"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert finished.stdout.split() == ["started", "500.0"]
    assert "Traceback" not in finished.stderr


def test_a_daemon_process_such_as_a_dask_worker_starts_no_workers():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(engine._free_cores) == 1
