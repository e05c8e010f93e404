"""An analysis as the front end shows it, less its figure."""

import dataclasses

import numpy as np

from composite_widget.analysis.selection import Selection
from composite_widget.report import numbers
from composite_widget.report.comparison_view import ComparisonView
from composite_widget.report.findings_views import FindingsView
from composite_widget.report.label_views import CorrectedView
from composite_widget.report.view import TextTable, View
from composite_widget.results.record import Labels
from composite_widget.widget.area import Json
from composite_widget.widget.wording import on_screen

Point = tuple[str, Selection | None]


def in_words(view: View, *more: TextTable | None) -> Json:
    notes = [] if isinstance(view, FindingsView) else view.notes
    return {
        "sentence": view.sentence,
        "notes": list(map(on_screen, notes)),
        "tables": [dataclasses.asdict(table) for table in (*view.tables, *more) if table],
        "hasPlot": view.has_figure,
    }


def points(view: View) -> list[Point]:
    """Sentences that deserve a line of their own, each with the rows that it speaks of."""
    if isinstance(view, FindingsView):
        return [(finding.sentence, finding.selection) for finding in view]
    if isinstance(view, ComparisonView):
        flipped = zip((view.improved, view.regressed), view.flips, strict=True)
        return [
            (f"{rows.label}: {numbers.count(flips.sum(), 'pair')}.", rows)
            for rows, flips in flipped
            if flips.any()
        ]
    if isinstance(view, CorrectedView) and view.skipped:
        return [(_if_skipped_rows_went_one_way(view), None)]
    return []


def _if_skipped_rows_went_one_way(view: CorrectedView) -> str:
    labels = view.record.labels
    assert labels is not None
    skipped = labels.sampled & np.isnan(labels.values)
    worst, best = (
        CorrectedView(view.record, Labels(np.where(skipped, mark, labels.values), labels.sampled))
        for mark in (0.0, 1.0)
    )
    return (
        f"The sample is not finished. Its {numbers.count(view.skipped, 'unlabelled row')} could "
        f"make the rate {numbers.span(worst.value, best.value, numbers.percent)}."
    )
