"""What a gate prints: every child's pass rate, and the worst rows when it does not hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from composite_widget.analysis.cases import clusters_of
from composite_widget.analysis.gates import Gate, GateVerdict, unanswered_cells
from composite_widget.report.numbers import count, percent, row_names, shortened
from composite_widget.report.provenance_text import covered_rows
from composite_widget.report.summary_views import ResultView
from composite_widget.results.record import Record
from composite_widget.scoring.combine import TOLERANCE
from composite_widget.scoring.working import show_range

WORST_ROWS = 5


def gate_report(record: Record, verdict: GateVerdict, other_gates: Sequence[str] = ()) -> str:
    lines = "\n".join(filter(None, (gate_lines(record, verdict), *other_gates)))
    parts = [lines, repr(ResultView(record))]
    if len(record) and verdict.missed:
        parts.append(worst_rows(record, verdict.missed[0]))
    return "\n\n".join(filter(None, parts))


def gate_lines(record: Record, verdict: GateVerdict) -> str:
    if not len(record):
        return "FAILED: there are no rows to score."
    lines = [
        f"{'FAILED' if gate in verdict.missed else 'Held'}: {gate_sentence(record, gate)}"
        for gate in verdict.gates
    ]
    if verdict.hangs_on_calls:
        calls = count(unanswered_cells(record), "model call")
        lines.append(f"The outcome hangs on {calls} that failed or did not run. Run it again.")
    return "\n".join(lines)


def gate_sentence(record: Record, gate: Gate) -> str:
    outcome = gate.outcome(record)
    passed, undecided = int(outcome.passed.sum()), int(outcome.undecided.sum())
    unknown = f", with {undecided:,} undecided" if undecided else ""
    scope = "" if record.coverage.kind == "all" else f", on {covered_rows(record)},"
    minimum = f"; the minimum is {percent(gate.minimum)}" if gate.minimum else ""
    return (
        f"{gate.child or record.composite.name}{scope} passed {passed:,} of "
        f"{count(len(record), 'row')} ({percent(passed / max(len(record), 1))}){unknown}{minimum}."
        f"{_by_case(record, gate)}"
    )


def _by_case(record: Record, gate: Gate) -> str:
    """A gate counts rows, so say when it holds only through the repeats of cases that pass."""
    cases = clusters_of(record) if gate.minimum and gate.holds(record) else None
    if cases is None:
        return ""
    rate = pd.Series(gate.outcome(record).passed).groupby(cases.codes).mean().mean()
    if rate >= gate.minimum - TOLERANCE:
        return ""
    return (
        f" Cases that pass are repeated more often: with each of the {count(cases.count, 'case')} "
        f"counted once, the rate is only {percent(rate)}."
    )


def worst_rows(record: Record, gate: Gate) -> str:
    outcome = gate.outcome(record)
    rows = np.flatnonzero(~outcome.passed)
    worst = rows[np.lexsort((outcome.low[rows], outcome.high[rows]))[:WORST_ROWS]]
    lines = [f"Worst {len(worst)} of the {count(len(rows), 'row')} that did not pass:"]
    for row, label in zip(worst.tolist(), row_names(record.frame.index, worst), strict=True):
        verdict = "failed" if outcome.failed[row] else "undecided"
        lines.append(f"  row {label}: {show_range(outcome.low[row], outcome.high[row])}, {verdict}")
        for name, child in record.children.items():
            own = record.child_outcomes[name]
            if not own.passed[row]:
                cells = child.cells.take(np.array([row]))
                why = cells.causes()[0] or cells.reasons[0]
                score = show_range(own.low[row], own.high[row])
                lines.append(f"    {name} {score}" + (f": {shortened(why, 300)}" if why else ""))
    return "\n".join(lines)
