"""What a builder leaves in a saved notebook.

Notebooks get shared, so this holds nothing that came from a row: no cell, reason, error message,
category or group. It shows the composite, counts and a figure.
"""

from functools import reduce

from composite_widget.evals.composite import Composite
from composite_widget.report.configuration import children_table, rule_sentence, run_sentence
from composite_widget.report.summary_views import STOPPED_EARLY, SummaryView
from composite_widget.report.view import Passage, TextTable
from composite_widget.results.record import Record
from composite_widget.runtime.html_templates import render

_COUNTS = ("Passed", "Failed", "Undecided", "Unscored")


def snapshot_html(
    composite: Composite | None,
    record: Record | None,
    *,
    out_of_date: bool = False,
    classes: str = "",
) -> str:
    """The composite and its results, in an element that has these CSS `classes`."""
    if composite is None:
        return notice_html("An eval builder. Run this cell to use it.", classes)
    version = f" v{composite.version}" if composite.version else ""
    notes = [composite.description, rule_sentence(composite)]
    passages = [
        Passage(composite.name + version, notes, tables=[children_table(composite)]),
        _results(record, out_of_date or (record is not None and record.composite != composite)),
    ]
    return render(__package__, "snapshot.html", passages=passages, classes=classes)


def notice_html(text: str, classes: str) -> str:
    """One sentence in the snapshot's place."""
    return render(__package__, "snapshot.html", passages=[Passage(notes=[text])], classes=classes)


def _results(record: Record | None, out_of_date: bool) -> Passage:
    if record is None or not len(record):
        return Passage(notes=["It has not been run on any rows."])
    summary = SummaryView(record)
    notes = (
        "These results are from before the latest changes." if out_of_date else "",
        record.stopped and STOPPED_EARLY,
        *summary.notes,
        run_sentence(record),
    )
    tables = [half for table in summary.tables for half in _halves(table)]
    return Passage(summary.sentence, notes, summary.picture(), tables)


def _halves(table: TextTable) -> tuple[TextTable, TextTable]:
    """Split a table into its counts and its rates, as a printed page cannot scroll sideways."""
    return (
        reduce(TextTable.without, set(table.header[1:]) - set(_COUNTS), table),
        reduce(TextTable.without, _COUNTS, table),
    )
