"""What a builder leaves in a saved notebook.

Notebooks get shared, so this holds nothing that came from a row: no cell, reason, error message,
category or group. It shows the composite, counts and a figure.
"""

from functools import reduce

from composite_widget.evals.composite import Composite
from composite_widget.report import rendering as markup
from composite_widget.report.configuration import children_table, rule_sentence, run_sentence
from composite_widget.report.summary_views import STOPPED_EARLY, SummaryView
from composite_widget.report.view import TextTable
from composite_widget.results.record import Record

_COUNTS = ("Passed", "Failed", "Undecided", "Unscored")


def snapshot_html(composite: Composite, record: Record | None, *, out_of_date: bool = False) -> str:
    version = f" v{composite.version}" if composite.version else ""
    return markup.block(
        markup.paragraph(composite.name + version, strong=True),
        *map(markup.paragraph, filter(None, (composite.description, rule_sentence(composite)))),
        children_table(composite).as_html(),
        *_results(record, out_of_date or (record is not None and record.composite != composite)),
    )


def _results(record: Record | None, out_of_date: bool) -> list[str]:
    if record is None or not len(record):
        return [markup.paragraph("It has not been run on any rows.")]
    summary = SummaryView(record)
    notes = (
        out_of_date and "These results are from before the latest changes.",
        record.stopped and STOPPED_EARLY,
        *summary.notes,
        run_sentence(record),
    )
    return [
        markup.paragraph(summary.sentence, strong=True),
        *(markup.paragraph(note) for note in notes if note),
        summary.figure_html(),
        *(half.as_html() for table in summary.tables for half in _halves(table)),
    ]


def _halves(table: TextTable) -> tuple[TextTable, TextTable]:
    """The counts, then the rates. A printed or narrow page cannot scroll to a wide table's end."""
    return (
        reduce(TextTable.without, set(table.header[1:]) - set(_COUNTS), table),
        reduce(TextTable.without, _COUNTS, table),
    )
