"""The few numbers that are synced, and so follow a slider in a single message."""

from collections.abc import Sequence
from typing import Literal, TypedDict

from composite_widget.analysis.summary import Stats
from composite_widget.report import configuration, numbers, provenance_text
from composite_widget.report.gate_view import GateView
from composite_widget.report.summary_views import SummaryView
from composite_widget.results.record import Record
from composite_widget.scoring.cells import Status
from composite_widget.scoring.sequential import Gate
from composite_widget.widget.wording import on_screen


class HeadlineFigures(TypedDict):
    name: str
    passed: int
    failed: int
    undecided: int
    notApplicable: int
    passRate: str
    passRateInterval: str
    mean: str
    meanInterval: str


class RecordHeadline(TypedDict):
    name: str
    shape: str  # Differs when the result has other children or another function.
    rows: int
    covers: str  # A phrase, such as "a random sample of 50 of the 422 rows".
    coverage: Literal["all", "sample", "filter"]
    intervalName: str  # Empty where no interval holds. A mean may have none while a rate has.
    columns: str  # Which column each variable read.
    caveats: list[str]  # What the figures alone would hide.
    mediaOmitted: bool
    overall: HeadlineFigures | None  # None side by side, where `children` stand in for it.
    children: list[HeadlineFigures]
    rule: str
    method: str  # How the ranges and intervals were worked out.
    models: str
    usage: str
    failedCalls: int
    unscoredCells: int
    hasNotApplicable: bool  # Some child does not apply to some row.
    doubtful: int  # Rows whose verdict rests on a doubtful cell.


class ShownGate(TypedDict):
    verdict: Literal["holds", "fails", "unknown"]
    sentence: str
    certainty: str


class ResultHeadline(RecordHeadline):
    gate: ShownGate | None
    scope: int  # Differs when the result is of other rows.
    compared: int  # Rows that the last run had too.
    changed: int  # Those of them whose verdict differs.
    hasPrevious: bool


class ScoresState(TypedDict):
    revision: int  # Grows whenever the result on screen changes.
    headline: ResultHeadline | None
    outOfDate: str | None


def headline(summary: SummaryView) -> RecordHeadline:
    record, overall = summary.record, summary.overall
    children = [] if overall else list(summary.children.values())[:12]
    statuses = (child.cells.status for child in record.children.values())
    return {
        "name": record.composite.name,
        "shape": str(hash((record.composite.aggregation, *record.children))),
        "rows": len(record),
        "covers": provenance_text.covered_rows(record),
        "coverage": record.coverage.kind,
        "intervalName": provenance_text.rate_interval_name(record),
        "columns": provenance_text.columns_sentence(record),
        "caveats": provenance_text.caveats(record),
        "mediaOmitted": any(child.media_omitted for child in record.children.values()),
        "overall": _figures(overall) if overall else None,
        "children": [_figures(stats) for stats in children],
        "rule": configuration.rule_sentence(record.composite),
        "method": " ".join(
            filter(None, [provenance_text.partial_children_sentence(record), *summary.method_notes])
        ),
        "models": configuration.model_sentence(record),
        "usage": configuration.cost_sentence(record),
        "failedCalls": sum(int((s == Status.CALL_FAILED.value).sum()) for s in statuses),
        "doubtful": int(record.doubtful[None].sum()),
        "unscoredCells": sum(
            int(child.cells.unknown().sum()) for child in record.children.values()
        ),
        "hasNotApplicable": any(stats.not_applicable for stats in summary.stats.values()),
    }


def shown_gate(record: Record, gates: Sequence[Gate]) -> ShownGate | None:
    """None once the form has dropped what the gates were about."""
    known = {*record.children, *([None] if record.outcome else [])}
    if not gates or any(gate.child not in known for gate in gates):
        return None
    view = GateView(record, gates)
    certainty = on_screen(view.certainty)
    return {"verdict": view.verdict, "sentence": view.sentence, "certainty": certainty}


def _figures(stats: Stats) -> HeadlineFigures:
    return {
        "name": stats.name,
        "passed": stats.passed,
        "failed": stats.failed,
        "undecided": stats.undecided,
        "notApplicable": stats.not_applicable,
        "passRate": numbers.value(stats.pass_rate, numbers.percent),
        "passRateInterval": numbers.interval(stats.pass_rate, numbers.percent),
        "mean": numbers.value(stats.mean, numbers.score),
        "meanInterval": numbers.interval(stats.mean, numbers.score),
    }
