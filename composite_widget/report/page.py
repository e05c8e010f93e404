"""A result as one HTML file that needs nothing else and can request nothing."""

import base64
import hashlib
import os
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from composite_widget.analysis.cases import Cluster
from composite_widget.analysis.given_labels import GivenLabels, read_labels
from composite_widget.analysis.grouping import Columns, column_names
from composite_widget.analysis.summary import is_single
from composite_widget.library.atomic_write import write_atomically
from composite_widget.report import rendering as markup
from composite_widget.report.comparison_view import ComparisonView
from composite_widget.report.configuration import children_table, rule_sentence, run_sentence
from composite_widget.report.explore_views import CategoriesView, ChoicesView, FailuresView
from composite_widget.report.findings_views import FindingsView
from composite_widget.report.label_views import AgreementView, CorrectedView
from composite_widget.report.page_rows import most_rows, rows_html
from composite_widget.report.provenance_text import provenance, reading_sentence
from composite_widget.report.summary_views import (
    STOPPED_EARLY,
    ResultView,
    SummaryView,
    causes_table,
)
from composite_widget.report.view import View
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Positions


def write_report(record: Record, path: str | os.PathLike[str], **options: Any) -> Path:
    """`options` are those of `report_html`."""
    page = report_html(record, **options).encode(errors="replace")
    return write_atomically(path, lambda file: file.write_bytes(page))


def report_html(
    record: Record,
    *,
    by: Columns | None = None,
    cluster: Cluster = None,
    labels: GivenLabels = None,
    include: View | Sequence[View] | None = None,
    rows: bool | int = True,
    columns: Columns | None = None,
    title: str | None = None,
    row_numbers: Positions | None = None,
    verdicts: Sequence[str] = (),
) -> str:
    """Without rows, nothing that could quote one is shown, beyond the analyses asked for.

    `row_numbers` are the places, from 1, of a sample's or a filter's rows in the whole data.
    `verdicts` are those of the command's gates.
    """
    most, included = most_rows(rows), _as_views(include)
    title = title or record.composite.name
    if not len(record):
        return _page(title, [_lead(ResultView(record).sentence), _configuration(record)])
    summary = SummaryView(record, cluster=cluster)
    asked: list[View] = [] if by is None else [SummaryView(record, by, cluster=cluster)]
    asked += _unless_among(included, _against_labels(record, labels, cluster)) + included
    stopped = record.stopped and (
        f"The run stopped early: {record.stopped}" if most else STOPPED_EARLY
    )
    causes = causes_table(record, messages=bool(most))
    automatic = _unless_among(included, _explanations(record, by, quoting=bool(most)))
    # Nothing says that labels given for some rows are a random sample, so they head no report.
    leading = asked if labels is None or read_labels(record, labels).sampled.all() else included
    said = [*provenance(record), reading_sentence(record, quoting=bool(most))]
    return _page(
        title,
        [
            *map(_lead, verdicts),
            _lead(summary.sentence),
            *(_lead(v.sentence) for v in leading if isinstance(v, ComparisonView | CorrectedView)),
            *map(markup.paragraph, filter(None, (stopped, *said))),
            _configuration(record),
            _section("Summary", *_body(summary, said), causes.as_html() if causes else ""),
            *(
                _section(
                    view.title, markup.paragraph(view.sentence, strong=True), *_body(view, said)
                )
                for view in asked + automatic
            ),
            _section(
                "Rows",
                rows_html(record, most, columns, column_names(by), row_numbers),
                wide=bool(most),
            ),
        ],
    )


def _as_views(include: object) -> list[View]:
    views = (
        list(include) if isinstance(include, list | tuple) else [include] * (include is not None)
    )
    for view in views:
        if not isinstance(view, View):
            raise ValueError(
                "include takes analyses, such as cw.compare(before, after) or result.fit(labels), "
                f"not a {type(view).__name__}."
            )
    return [view for view in views if isinstance(view, View)]


def _unless_among(included: list[View], views: list[View]) -> list[View]:
    return [view for view in views if type(view) not in map(type, included)]


def _against_labels(record: Record, labels: GivenLabels, cluster: Cluster) -> list[View]:
    if labels is None and (record.labels is None or np.isnan(record.labels.values).all()):
        return []
    read = read_labels(record, labels)
    agreement, labelled = AgreementView(record, read, cluster=cluster), ~np.isnan(read.values)
    if record.outcome and agreement.verdicts and (labelled & read.sampled).any():
        return [agreement, CorrectedView(record, read, cluster=cluster)]
    return [agreement]


def _explanations(record: Record, by: Columns | None, *, quoting: bool) -> list[View]:
    """The analyses that have something to say. A category is free text, and may quote its row."""
    views: list[View] = []
    if len(record.children) > 1 and (failures := FailuresView(record)).failed:
        views.append(failures)
    tallies = [ChoicesView(record, by), *([CategoriesView(record, by)] if quoting else [])]
    views += [tally for tally in tallies if tally.tags]
    if not is_single(record) and (findings := FindingsView(record)):
        views.append(findings)
    return views


def _lead(sentence: str) -> str:
    return f'<p class="lead">{escape(sentence)}</p>'


def _section(title: str, *pieces: str, wide: bool = False) -> str:
    opening = '<section class="wide">' if wide else "<section>"
    return f"{opening}<h2>{escape(title)}</h2>{''.join(pieces)}</section>"


def _configuration(record: Record) -> str:
    composite = record.composite
    version = f"Version {composite.version} of {composite.name}." if composite.version else ""
    sentences = (composite.description, version, rule_sentence(composite), run_sentence(record))
    paragraphs = map(markup.paragraph, filter(None, sentences))
    return _section("Configuration", *paragraphs, children_table(composite, record).as_html())


def _body(view: View, said: list[str]) -> list[str]:
    pieces = [markup.paragraph(note) for note in view.notes if note not in said]
    if view.has_figure:
        dark = markup.data_uri(view.plot(theme="dark").png())
        source = f'<source media="(prefers-color-scheme: dark)" srcset="{dark}">'
        pieces.append(f"<picture>{source}{view.figure_html()}</picture>")
    return pieces + [table.as_html() for table in view.tables]


def _page(title: str, sections: list[str]) -> str:
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,">'
        f"<style>{style}</style></head>"
        f"<body><main><h1>{escape(title)}</h1>{''.join(sections)}</main>"
        f"<script>{script}</script></body></html>\n"
    )
