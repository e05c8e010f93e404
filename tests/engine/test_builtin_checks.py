"""How built-in checks are run: in batches, on threads and in processes."""

import os
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import loky
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from composite_widget.catalog.checks.helpers.check_scores import Verdicts
from composite_widget.catalog.checks.helpers.column_types import Expected, Texts
from composite_widget.engine import builtin_checks as engine
from composite_widget.runtime.control import Control
from composite_widget.scoring.cells import Status
from composite_widget.values.series import Values
from tests.support.checks import long_job, run_check, task_for, task_of

needs_two_cores = pytest.mark.skipif(loky.cpu_count() < 2, reason="One core starts no processes.")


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


def test_a_batch_is_freed_without_waiting_for_the_garbage_collector():
    batches = []

    def same(output: Texts, expected: Expected) -> Verdicts:
        batches.extend(map(weakref.ref, (output, expected)))
        return Verdicts([True] * len(output))

    task = task_of(same, ["a"] * 10)
    engine.score_builtin_checks([task], Control())
    assert [batch() for batch in batches] == [None, None]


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


@needs_two_cores
def test_processes_score_in_order_and_a_cell_that_cannot_travel_stays_here():
    task = long_job(last_cell={"lock": threading.Lock()})
    engine.score_builtin_checks([task], Control())
    rows, pids = zip(*(reason.rsplit(" ", 1) for reason in task.cells.reasons), strict=True)
    assert rows[:-1] == tuple(map(str, range(len(rows) - 1)))
    assert int(pids[0]) == int(pids[-1]) == os.getpid()
    assert len(set(pids)) > 1
    assert task.seconds > 0


@needs_two_cores
def test_the_run_finishes_when_its_workers_die(tmp_path):
    def die():
        (tmp_path / "died").touch()
        os._exit(1)

    task = long_job(in_a_worker=die)
    engine.score_builtin_checks([task], Control())
    assert (tmp_path / "died").exists()
    assert (task.cells.status == Status.SCORED).all()


@needs_two_cores
def test_a_script_with_no_main_guard_runs_once(tmp_path):
    printed = run_script(tmp_path, "print('started', flush=True)\nprint(processes_used() > 1)")
    assert printed == ["started", "True"]


@needs_two_cores
def test_a_child_process_such_as_a_dask_worker_starts_no_workers(tmp_path):
    printed = run_script(
        tmp_path,
        "from concurrent.futures import ProcessPoolExecutor\n"
        "if __name__ == '__main__':\n"
        "    print(ProcessPoolExecutor(1).submit(processes_used).result())",
    )
    assert printed == ["1"]


def run_script(folder, code):
    script = folder / "script.py"
    script.write_text(
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})\n"
        f"from tests.support.checks import processes_used\n{code}"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert "Traceback" not in finished.stderr
    return finished.stdout.split()
