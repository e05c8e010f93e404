"""What `run` concludes, as an exit code, as text, as JSON and as a report."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from composite_widget.analysis.gates import (
    Gate,
    broken_children,
    check_gates,
    unanswered_cells,
    with_calls_at_best,
)
from composite_widget.analysis.intervals import Estimate
from composite_widget.analysis.summary import unscored_causes
from composite_widget.api.result import Result
from composite_widget.cli import COULD_NOT_RUN, DOES_NOT_HOLD, HOLDS
from composite_widget.cli.advice import with_flags
from composite_widget.engine.run import INTERRUPTED
from composite_widget.report.baseline_gate import BaselineGate, baseline_row_names
from composite_widget.report.comparison_view import ComparisonView
from composite_widget.report.gate_text import gate_report, gate_sentence, worst_rows
from composite_widget.report.numbers import count, listed
from composite_widget.report.page import write_report
from composite_widget.report.provenance_text import (
    crashed_rows,
    has_users_checks,
    provenance,
    reading_sentence,
    uncounted_sentence,
    variables_read,
)
from composite_widget.report.summary_views import cluster_note
from composite_widget.report.view import View
from composite_widget.results.record import Record

_CAUSES_IN_JSON = 20
_MISSING_IN_JSON = 1000


@dataclass(frozen=True)
class Baseline:
    record: Record
    on: list[str] | None
    trials: bool
    max_drop: float
    allow_missing: bool

    def compared_with(self, after: Record) -> ComparisonView:
        return ComparisonView(self.record, after, self.on, trials=self.trials)

    def gate(self, comparison: ComparisonView) -> BaselineGate:
        return comparison.gate(self.max_drop, allow_missing=self.allow_missing)


@dataclass(frozen=True)
class Condition:
    name: str
    holds: bool
    sentence: str
    is_error: bool = False  # The run is at fault, and says nothing against the rows.
    details: str = ""


class RunOutcome:
    def __init__(
        self,
        result: Result,
        gates: list[Gate],
        baseline: Baseline | None,
        by: str | None,
        labels: str | None,
    ) -> None:
        self.result, self._record = result, result.record
        self._by, self._labels = by, labels
        self._verdict = check_gates(result.record, gates)
        self._comparison = baseline.compared_with(result.record) if baseline and result else None
        self._agreement = result.agreement(labels) if labels and result else None
        self._others = list(self._other_conditions(baseline, gated=bool(gates)))
        self.conditions = [*map(self._pass_rate, gates), *self._others] if result else self._others

    def _pass_rate(self, gate: Gate) -> Condition:
        verdict = check_gates(self._record, [gate])
        return Condition(
            gate.child or self.result.composite.name,
            verdict.holds,
            gate_sentence(self._record, gate),
            verdict.hangs_on_calls,
            "" if verdict.holds else worst_rows(self._record, gate),
        )

    def _other_conditions(self, baseline: Baseline | None, gated: bool) -> Iterator[Condition]:
        record = self._record
        if not self.result:
            yield Condition("rows", False, "There are no rows to score.")
        elif baseline and self._comparison:
            gate = baseline.gate(self._comparison)
            may_hang = not gate and unanswered_cells(record)
            hangs = may_hang and baseline.gate(baseline.compared_with(with_calls_at_best(record)))
            yield Condition("baseline", gate.passed, gate.verdict, bool(hangs), gate.sentence)
        elif not gated:
            if unanswered := unanswered_cells(record):
                sentence = f"{count(unanswered, 'cell')} failed or did not run. Run it again."
                yield Condition("model calls", False, sentence, is_error=True)
            if broken := broken_children(record):
                sentence = f"{listed(broken)} could not score any row."
                yield Condition("scores", False, sentence, is_error=True)
        if record.stopped == INTERRUPTED:
            yield Condition("run", False, "The run was interrupted.", is_error=True)

    @property
    def notes(self) -> list[str]:
        """What the verdict rests on."""
        record = self._record
        notes = [
            record.stopped and with_flags(f"The run stopped early: {record.stopped}"),
            *provenance(record),
            reading_sentence(record, quoting=True),
            uncounted_sentence(record),
        ]
        return [note for note in notes if note]

    def ungated_children(self) -> list[Condition]:
        gated = {gate.child for gate in self._verdict.gates}
        names = [name for name in self._record.children if name not in gated]
        rates = (Condition(n, True, gate_sentence(self._record, Gate(n, 0))) for n in names)
        return list(rates) if self.result else []

    @property
    def exit_code(self) -> int:
        missed = [condition for condition in self.conditions if not condition.holds]
        if not missed:
            return HOLDS
        return COULD_NOT_RUN if all(c.is_error for c in missed) else DOES_NOT_HOLD

    def _views(self) -> list[View]:
        return [view for view in (self._comparison, self._agreement) if view is not None]

    def text(self) -> str:
        others = [other.sentence for other in self._others] if self.result else []
        parts = [gate_report(self._record, self._verdict, others)]
        breakdown = [self.result.summary(self._by)] if self._by and self.result else []
        parts += [view.as_text(said=self.notes) for view in (*breakdown, *self._views())]
        return with_flags("\n\n".join(parts))

    def write_report(self, path: str, *, rows: bool) -> None:
        def verdict(condition: Condition) -> str:
            if condition.name == "baseline" and self._comparison:
                # Its sentence names rows by their text.
                brief = f"The baseline gate {'holds' if condition.holds else 'failed'}."
                return with_flags(condition.sentence) if rows else brief
            return f"{'Held' if condition.holds else 'FAILED'}: {condition.sentence}"

        write_report(
            self._record,
            path,
            by=self._by,
            labels=self._labels,
            include=self._comparison,
            rows=rows,
            verdicts=list(map(verdict, self.conditions)),
        )

    def as_json(self) -> dict[str, Any]:
        result, comparison = self.result, self._comparison
        summary = result.summary(self._by) if result else None
        groups = summary and summary.groups
        method = cluster_note(summary.clusters, kinds=summary.kinds) if summary else []
        return {
            "name": result.composite.name,
            "version": result.composite.version,
            "exit_code": self.exit_code,
            "rows": len(result),
            "coverage": _plain(self._record.coverage),
            "crashed": crashed_rows(self._record),
            "columns": self._columns(),
            "reading": self._record.frame.attrs.get("reading"),
            "media_omitted": [n for n, c in self._record.children.items() if c.media_omitted],
            "uncounted_checks": has_users_checks(self._record),
            "notes": [*self.notes, *method],
            "overall": summary and _plain(summary.overall),
            "children": _plain(summary.children) if summary else {},
            "groups": summary
            and groups
            and {
                groups.label(group): {n: _plain(s.at(group)) for n, s in summary.by_group.items()}
                for group in range(len(groups))
            },
            "gates": [
                {"name": c.name, "holds": c.holds, "message": with_flags(c.sentence)}
                for c in self.conditions
            ],
            "baseline": comparison
            and {
                "matched": comparison.matched,
                "dropped": comparison.dropped,
                "missing": baseline_row_names(
                    comparison, comparison.unpaired_rows[:_MISSING_IN_JSON]
                ),
                "notes": [comparison.sentence, *comparison.notes],
                "mean": _plain(comparison.means),
                "pass_rate": _plain(comparison.pass_rates),
            },
            "agreement": self._agreement and self._agreement.sentence,
            "unscored": [
                _plain(cause) | {"message": with_flags(cause.message)}
                for cause in unscored_causes(self._record)[:_CAUSES_IN_JSON]
            ],
            "models": result.models,
            "usage": _plain(result.usage),
            "stopped": result.stopped and with_flags(result.stopped),
        }

    def _columns(self) -> dict[str, dict[str, str]]:
        columns: dict[str, dict[str, str]] = {}
        for child, variable, column in variables_read(self._record.children):
            columns.setdefault(child, {})[variable] = column
        return columns


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return _plain(({"value": value.value} if isinstance(value, Estimate) else {}) | fields)
