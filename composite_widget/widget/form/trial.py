"""Test Evaluation: the unsaved eval on the row in view."""

import asyncio
import threading
from dataclasses import dataclass
from typing import Literal, TypedDict

from composite_widget.analysis.selection import RowVerdict, verdict_at
from composite_widget.engine.run import Run
from composite_widget.evals.composite import Composite
from composite_widget.evals.keys import draft_key
from composite_widget.report.highlights import marks_of
from composite_widget.report.provenance_text import media_sentence
from composite_widget.results.record import Record
from composite_widget.scoring.working import show_confidence, show_range, show_score, working
from composite_widget.text.remedies import Remedy, advises
from composite_widget.widget.form.model_choice import ModelArea
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.protocol.router import error_message
from composite_widget.widget.results.row_evidence import ShownEvidence, show_evidence
from composite_widget.widget.state.row_run import RowRun
from composite_widget.widget.state.session import Area, Session, Topic
from composite_widget.widget.state.variables import bindings, require_mapped

TrialStatus = Literal["none", "running", "done", "stopping", "stopped"]


class TrialSetup(TypedDict):
    note: str
    done: int
    total: int


class TrialState(TypedDict):
    status: TrialStatus
    stillRunning: int  # Calls of the user's checks that could not be stopped.
    version: int
    setup: TrialSetup | None
    progress: tuple[int, int] | None


class TrialChild(TypedDict):
    name: str
    verdict: RowVerdict
    score: str
    label: str | None
    reason: str | None
    error: str | None
    model: str | None
    seconds: float
    confidence: str | None
    evidence: list[ShownEvidence]


class TrialOverall(TypedDict):
    verdict: RowVerdict
    score: str
    threshold: float
    working: str


class TrialScores(TypedDict):
    overall: TrialOverall | None
    children: list[TrialChild]
    cached: int
    holdsMedia: bool  # A judge gave no score, since it would not see the row's media.
    mediaOmitted: str  # Says which judges saw the text alone, if any did.


class TrialResult(TrialScores):
    row: int
    outOfDate: bool


@dataclass(eq=False)
class Trial:
    row: int
    key: object  # The `draft_key` that was tested. Under another, the scores are out of date.
    run: Run | None = None
    record: Record | None = None
    error: str | None = None
    stopped: bool = False

    @property
    def running(self) -> bool:
        return self.record is None and self.error is None

    def stop(self) -> None:
        self.stopped = self.running
        if self.run:
            self.run.stop()


class TrialArea(Area):
    name = "trial"
    watches = ("draft", "row", "model", "screen")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trial: Trial | None = None
        self._tested = session.draft
        self._version = 0

    def state(self) -> TrialState:
        trial = self._trial
        run = trial.run if trial and trial.running else None
        setup = run.control.setup if run else None
        return {
            "status": _status(trial),
            "stillRunning": trial.record.usage.still_running if trial and trial.record else 0,
            "version": self._version,
            "setup": {"note": setup.note, "done": setup.done, "total": setup.total}
            if setup
            else None,
            "progress": run.progress() if run else None,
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
        if trial:
            trial.stop()

    @request(visitors=True)
    def start(self, omit_media: bool | None = None) -> None:
        session = self.session
        composite = session.runnable()
        if session.frame.empty:
            raise ValueError(
                "There is no row to test. Load some in Test Data, or type one in Custom."
            )
        require_mapped(session)
        session.area(ModelArea).require_usable()
        session.choose_media(omit_media)
        self.close()
        self._trial, self._tested = Trial(session.row, self._key(composite)), session.draft
        job = (self._trial, RowRun.of(session))
        threading.Thread(
            target=self._run, args=job, name="composite-widget test", daemon=True
        ).start()

    @request(visitors=True)
    def cancel(self) -> None:
        """The trial stays, to say so if a check's code cannot be stopped."""
        if self._trial and self._trial.running:
            self._trial.stop()

    @request(visitors=True)
    def poll(self) -> None:
        """Any request publishes the state."""

    def _run(self, trial: Trial, row: RowRun) -> None:
        try:
            with self.session.allowance.run(*row.arguments()) as run:
                models = self.session.area(ModelArea)
                if models.must_ask(downloads := run.downloads()):
                    with self.session.lock:
                        if self._trial is trial and not trial.stopped:
                            models.ask_to_download(downloads, self.start)
                        if self._trial is trial:
                            self.close()
                        self.publish()
                    return
                trial.run = run
                if trial.stopped:
                    run.stop()
                record = asyncio.run(run.execute())
            if record.stopped and not trial.stopped:
                raise ValueError(record.stopped)
            trial.record = record
        except (Exception, SystemExit) as error:
            trial.error = error_message(error)
        with self.session.lock:
            self._version += 1
            self.publish()

    def _key(self, composite: Composite) -> object:
        columns = [binding.column for binding in bindings(self.session)]
        return draft_key(composite, self.session.model, columns)

    @request(visitors=True)
    def outcome(self) -> TrialResult | None:
        """The last test's result, rescored with the form's weights, function and thresholds."""
        trial = self._trial
        if trial and trial.error is not None:
            raise ValueError(trial.error)
        if trial is None or trial.record is None or trial.stopped:
            return None
        now = self.session.runnable() if self.session.eval else None
        current = now is not None and self._key(now) == trial.key
        record = trial.record.under(now) if now and current else trial.record
        return {"row": trial.row, "outOfDate": not current, **_shown(record)}


def _status(trial: Trial | None) -> TrialStatus:
    if trial is None:
        return "none"
    if trial.stopped:
        return "stopping" if trial.running else "stopped"
    return "running" if trial.running else "done"


def _shown(record: Record) -> TrialScores:
    rule, outcome, names = record.composite.rule, record.outcome, record.composite.names
    overall: TrialOverall | None = None
    if rule and outcome:
        overall = {
            "verdict": verdict_at(outcome, 0),
            "score": show_range(outcome.low[0], outcome.high[0], rule.threshold),
            "threshold": rule.threshold,
            "working": working(names, list(record.child_outcomes.values()), rule),
        }
    marks = marks_of(record, 0)
    children: list[TrialChild] = [
        {
            "name": child.name,
            "verdict": verdict_at(record.child_outcomes[child.name], 0),
            "score": show_score(scored.cells.scores[0], child.pass_mark),
            "label": scored.cells.labels[0] if child.eval.output_type == "choices" else None,
            "reason": scored.cells.reasons[0],
            "error": scored.cells.causes()[0],
            "model": scored.judged_by()[0] or scored.model_name,
            "confidence": show_confidence(
                record.confidence[child.name][0], scored.cells.confidence_ceiling[0]
            ),
            "evidence": [show_evidence(mark) for mark in marks if mark.child == child.name],
            "seconds": scored.seconds,
        }
        for child, scored in zip(record.composite.children, record.children.values(), strict=True)
    ]
    causes = (scored.cells.causes()[0] or "" for scored in record.children.values())
    return {
        "overall": overall,
        "children": children,
        "cached": record.usage.cache_hits,
        "holdsMedia": any(advises(cause, Remedy.OMIT_MEDIA) for cause in causes),
        "mediaOmitted": media_sentence(record),
    }
