"""The few numbers that are synced, and so follow a slider in a single message."""

import numpy as np

from composite_widget.analysis.summary import Stats
from composite_widget.report import configuration, numbers, provenance_text
from composite_widget.report.summary_views import SummaryView
from composite_widget.scoring.cells import Status
from composite_widget.widget.protocol.requests import Json


def headline(summary: SummaryView) -> Json:
    """Side by side, the first children stand in for the combined score."""
    record, overall = summary.record, summary.overall
    children = [] if overall else list(summary.children.values())[:12]
    statuses = (child.cells.status for child in record.children.values())
    return {
        "name": record.composite.name,
        "shape": str(hash((record.composite.aggregation, *record.children))),
        "rows": len(record),
        "covers": provenance_text.covered_rows(record),
        "coverage": record.coverage.kind,
        "hasIntervals": provenance_text.has_intervals(record),
        "columns": provenance_text.columns_sentence(record),
        "caveats": provenance_text.caveats(record),
        "mediaOmitted": any(child.media_omitted for child in record.children.values()),
        "overall": overall and _figures(overall),
        "children": [_figures(stats) for stats in children],
        "rule": configuration.rule_sentence(record.composite),
        "method": " ".join(summary.method_notes),
        "models": configuration.model_sentence(record),
        "usage": configuration.cost_sentence(record),
        "failedCalls": sum(np.count_nonzero(s == Status.CALL_FAILED.value) for s in statuses),
        "unscoredCells": sum(int(np.isnan(scores).sum()) for scores in record.scores),
    }


def _figures(stats: Stats) -> Json:
    return {
        "name": stats.name,
        "passed": stats.passed,
        "failed": stats.failed,
        "undecided": stats.undecided,
        "passRate": numbers.value(stats.pass_rate, numbers.percent),
        "passRateInterval": numbers.interval(stats.pass_rate, numbers.percent),
        "mean": numbers.value(stats.mean, numbers.score),
        "meanInterval": numbers.interval(stats.mean, numbers.score),
    }
