from dataclasses import replace

import numpy as np
import pytest

from composite_widget.analysis.comparison import Comparison
from composite_widget.analysis.gates import BaselineDecision, conclusion, decide_run
from composite_widget.results.record import INTERRUPTED
from composite_widget.scoring.cells import Status
from composite_widget.scoring.sequential import Gate
from tests.support.records import scored


def run(*scores):
    """NaN stands for a failed call."""
    record = scored({"a": scores}, {"id": range(len(scores))}).record
    cells = record.children["a"].cells
    cells.set_error(np.flatnonzero(np.isnan(cells.scores)), "No reply.", Status.CALL_FAILED)
    return record


@pytest.mark.parametrize(
    ("scores", "minimums", "expected"),
    [
        ([1, 0], [0.5], "holds"),
        ([1, np.nan], [0.5], "holds"),
        ([1, np.nan], [], "unknown"),
        ([1, np.nan], [1], "unknown"),
        ([np.nan], [0], "unknown"),
        ([0, np.nan], [0.5, 1], "fails"),
        ([], [], "fails"),
    ],
)
def test_failed_calls_are_no_verdict_unless_the_gate_fails_anyway(scores, minimums, expected):
    gates = [Gate(None, minimum) for minimum in minimums]
    assert conclusion(decide_run(run(*scores), gates, None)) == expected


@pytest.mark.parametrize(
    ("scores", "expected"),
    [([1, 1], "holds"), ([1, np.nan], "unknown"), ([0, np.nan], "fails"), ([1], "fails")],
)
def test_so_too_against_a_baseline(scores, expected):
    after = run(*scores)
    against = BaselineDecision(Comparison(run(1, 1), after, "id"), 0, allow_missing=False)
    assert conclusion(decide_run(after, [], against)) == expected


def test_an_interrupted_run_does_not_hold_though_its_gates_do():
    record = replace(run(1), stopped=INTERRUPTED)
    assert conclusion(decide_run(record, [Gate(None, 1)], None)) == "unknown"
