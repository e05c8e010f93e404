"""Rows picked from an analysis, which stay what their label says while the result moves."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from composite_widget.analysis.selection import Selection, with_code
from composite_widget.report.comparison_view import ComparisonView
from composite_widget.report.explore_views import HeatMapView
from composite_widget.report.view import View
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags

# Their selections are lists of rows. Any other is a test of rows, which follows by itself.
_FROM_THE_RULE = ("comparison", "heat_map")
_FROM_THE_SCORES = ("categories", "choices")


def kept_current(
    selection: Selection, kind: str, index: int, current_view: Callable[[], View]
) -> Selection:
    """`selection` is the one at `index` in an analysis of this `kind`."""
    if kind not in (*_FROM_THE_RULE, *_FROM_THE_SCORES):
        return selection

    @lru_cache(maxsize=1)
    def found(basis: object) -> Selection | None:
        try:
            return _again(current_view(), selection.label, index)
        except ValueError:  # The analysis says why, in its tab.
            return None

    def matches(record: Record) -> Flags:
        now = found(record if kind in _FROM_THE_RULE else tuple(record.children.items()))
        return now.matches(record) if now else np.zeros(len(record), bool)

    return Selection(selection.label, matches)


def _again(view: View, label: str, index: int) -> Selection | None:
    if isinstance(view, HeatMapView):
        return with_code(label, view.strip_of_row, index)
    if isinstance(view, ComparisonView):
        offered = [view.improved, view.regressed]
    else:
        offered = [region.selection for region in view.plot().regions]
    return next((selection for selection in offered if selection.label == label), None)
