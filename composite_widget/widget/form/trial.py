"""Test Evaluation: the unsaved eval on the row in view."""

import asyncio
import threading
from dataclasses import dataclass

import pandas as pd

from composite_widget.engine.options import RunOptions
from composite_widget.engine.record import Record
from composite_widget.engine.run import Run
from composite_widget.evals.column import Column
from composite_widget.evals.composite import Composite
from composite_widget.scoring.combine import Outcome
from composite_widget.scoring.working import show_range, show_score, working
from composite_widget.widget.area import Area, Json, request
from composite_widget.widget.form.model_choice import ModelArea
from composite_widget.widget.form.variables import bindings, require_mapped
from composite_widget.widget.session import Session, Topic
from composite_widget.widget.transport import error_message


@dataclass(eq=False)
class Trial:
    row: int
    inputs: object  # All that decides the children's scores, to tell when they are out of date.
    run: Run | None = None
    record: Record | None = None
    error: str | None = None

    @property
    def running(self) -> bool:
        return self.record is None and self.error is None


class TrialArea(Area):
    name = "trial"
    watches = ("draft", "row", "model", "screen")
    for_visitors = ("start", "cancel", "poll", "outcome")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trial: Trial | None = None
        self._tested = session.draft
        self._version = 0

    def state(self) -> Json:
        trial = self._trial
        run = trial.run if trial and trial.running else None
        setup = run and run.control.setup
        return {
            "status": "none" if trial is None else "running" if trial.running else "done",
            "version": self._version,
            "setup": setup and {"note": setup.note, "done": setup.done, "total": setup.total},
            "progress": run and run.progress(),
        }

    def on_change(self, topics: frozenset[Topic]) -> None:
        self._version += 1
        if (
            "row" in topics
            or self.session.draft is not self._tested
            or self.session.screen == "list"
        ):
            self.close()

    def close(self) -> None:
        trial, self._trial = self._trial, None
        if trial and trial.run:
            trial.run.cancel()

    @request
    def start(self) -> None:
        session = self.session
        composite = session.runnable()
        if session.frame.empty:
            raise ValueError(
                "There is no row to test. Load some in Test Data, or type one in Custom."
            )
        require_mapped(session)
        session.area(ModelArea).require_usable()
        self.close()
        self._trial, self._tested = Trial(session.row, self._inputs(composite)), session.draft
        job = (self._trial, composite, session.frame, self._row_in_view(), session.run_options())
        threading.Thread(
            target=self._run, args=job, name="composite-widget test", daemon=True
        ).start()

    @request
    def cancel(self) -> None:
        self.close()

    @request
    def poll(self) -> None:
        """Any request publishes the state."""

    def _row_in_view(self) -> pd.DataFrame:
        """A path becomes a column, or one that is null in this row would seem not to exist."""
        session = self.session
        row = session.frame.iloc[[session.row]].reset_index(drop=True)
        paths = {b.column for b in bindings(session) if b.column} - set(map(str, row.columns))
        for path in paths:
            row[path] = pd.Series([session.table.mapper.values(path)[session.row]], dtype=object)
        return row

    def _run(
        self,
        trial: Trial,
        composite: Composite,
        frame: pd.DataFrame,
        row: pd.DataFrame,
        options: RunOptions,
    ) -> None:
        try:
            _check_scales(composite, frame)
            trial.run = Run(composite, row, options)
            if trial is self._trial:
                trial.record = asyncio.run(trial.run.execute())
        except (Exception, SystemExit) as error:
            trial.error = error_message(error)
        with self.session.lock:
            self._version += 1
            self.publish()

    def _inputs(self, composite: Composite) -> object:
        children = [(c.name, c.eval, c.settings, c.model) for c in composite.children]
        columns = [binding.column for binding in bindings(self.session)]
        return children, columns, self.session.model

    @request
    def outcome(self) -> Json | None:
        """It follows the form's weights, function and thresholds without running again."""
        trial = self._trial
        if trial and trial.error is not None:
            raise ValueError(trial.error)
        if trial is None or trial.record is None:
            return None
        now = self.session.runnable() if self.session.eval else None
        current = now is not None and self._inputs(now) == trial.inputs
        record = trial.record.under(now) if now and current else trial.record
        return {"row": trial.row, "outOfDate": not current, **_shown(record)}


def _check_scales(composite: Composite, frame: pd.DataFrame) -> None:
    """Only the whole column shows that a scale is wrong: a rating of 1 also fits 0 to 1."""
    if columns := [child for child in composite.children if isinstance(child.eval, Column)]:
        Run(composite.replace(children=columns, aggregation=None), frame, RunOptions(cache=False))


def _shown(record: Record) -> Json:
    rule, outcome, names = record.composite.rule, record.outcome, record.composite.names
    overall = None
    if rule and outcome:
        overall = {
            "verdict": _verdict(outcome),
            "score": show_range(outcome.low[0], outcome.high[0], rule.threshold),
            "threshold": rule.threshold,
            "working": working(names, list(record.child_outcomes.values()), rule),
        }
    children = [
        {
            "name": child.name,
            "verdict": _verdict(record.child_outcomes[child.name]),
            "score": show_score(scored.cells.scores[0], child.pass_mark),
            "label": scored.cells.labels[0] if child.eval.output_type == "choices" else None,
            "reason": scored.cells.reasons[0],
            "error": scored.cells.causes()[0],
            "model": scored.model_name,
            "seconds": scored.seconds,
        }
        for child, scored in zip(record.composite.children, record.children.values(), strict=True)
    ]
    return {"overall": overall, "children": children, "cached": record.usage.cache_hits}


def _verdict(outcome: Outcome) -> str:
    return "passed" if outcome.passed[0] else "failed" if outcome.failed[0] else "undecided"
