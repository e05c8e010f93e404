"""Records made straight from scores, for tests of what is done with a finished run."""

import numpy as np
import pandas as pd

from composite_widget.api.analysis import ResultAnalysis
from composite_widget.evals.child import Child
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite
from composite_widget.evals.keys import CellKey
from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.cells import Cells


class Scored(ResultAnalysis):
    def __init__(self, record):
        self.record = record


def scored(scores, data=None, *, weights=None, required=(), index=None, **rule):
    """`scores` maps each child to its rows' scores, with NaN for none; `data` has other columns."""
    frame = pd.DataFrame({**scores, **(data or {})})
    if index is not None:
        frame.index = index
    children = [
        Child(Column(name), weight=(weights or {}).get(name, 1), required=name in required)
        for name in scores
    ]
    recorded = {
        name: ChildRecord(_cells(values), CellKey(name, {name: name}))
        for name, values in scores.items()
    }
    return Scored(Record(frame, Composite("quality", children, **rule), recorded))


def _cells(values):
    values = np.asarray(values, dtype=float)
    cells, known = Cells.pending(len(values)), ~np.isnan(values)
    cells.set_scores(np.flatnonzero(known), values[known])
    cells.set_error(np.flatnonzero(~known), "The input is null.")
    return cells
