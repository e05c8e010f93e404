"""The result on screen: finished scores, combined by whatever rule the form shows now."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from composite_widget.engine.mapping import MappingError
from composite_widget.engine.plan import plan
from composite_widget.engine.task import Task
from composite_widget.evals.composite import Composite
from composite_widget.evals.keys import draft_key, surely_equal
from composite_widget.evals.row_value import parameter_named
from composite_widget.models.connect import named_model
from composite_widget.report.summary_views import SummaryView
from composite_widget.results.provenance import Coverage
from composite_widget.results.record import Record
from composite_widget.text.errors import message_of
from composite_widget.text.phrases import listed
from composite_widget.widget.results.changes import Changes
from composite_widget.widget.results.headline import (
    ResultHeadline,
    ScoresState,
    headline,
    shown_gate,
)
from composite_widget.widget.results.history import History, Match, PastRun, Scope
from composite_widget.widget.results.question import question_of
from composite_widget.widget.state.session import Area, Session, Table, Topic
from composite_widget.widget.wording import on_screen


@dataclass(frozen=True, eq=False)
class Shown:
    record: Record
    match: Match
    previous: "Shown | None"  # What was on screen when the last run started.

    @property
    def scope(self) -> Scope:
        return self.match.scope

    @cached_property
    def changes(self) -> Changes | None:
        earlier = self.previous
        if earlier is None or earlier.scope.table is not self.scope.table:
            return None
        return Changes(earlier.record, self.record, earlier.scope.rows_at(self.scope.positions))

    @cached_property
    def summary(self) -> SummaryView:
        return SummaryView(self.record)

    @cached_property
    def numbers(self) -> ResultHeadline:
        changes = self.changes
        compared = int(changes.compared.sum()) if changes else 0
        return {
            **headline(self.summary),
            "gate": shown_gate(self.record, self.match.latest.gates),
            "scope": self.scope.number,
            "compared": compared,
            "changed": int(changes.changed.sum()) if changes else 0,
            "hasPrevious": self.previous is not None,
        }


class ScoresArea(Area):
    name = "scores"
    watches = ("draft", "library", "data", "model")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.history = History()
        self.shown: Shown | None = None
        self.out_of_date: str | None = None
        self.listeners: list[Callable[[], None]] = []
        # The eval that the result is of, whose marks go with it. The form may have moved on.
        self.question = question_of(session.draft)
        self.given_table = session.table if session.given_record is not None else None
        self._previous: Shown | None = None
        self._revision = 0
        self._matched: tuple[object, Match | str] | None = None
        if session.given_record is not None and len(session.given_record):
            self._adopt(session.given_record)

    def state(self) -> ScoresState:
        return {
            "revision": self._revision,
            "headline": self.shown.numbers if self.shown else None,
            "outOfDate": self.out_of_date,
        }

    def current(self) -> Shown:
        with self.session.lock:
            if self.shown is None:
                raise ValueError("There is no result yet. Press Run all.")
            return self.shown

    @property
    def scope(self) -> Scope:
        """The rows of the result on screen, or before any run those of the data."""
        if self.shown:
            return self.shown.scope
        table = self.session.table
        return Scope(table, np.arange(len(table.frame)), self.coverage_of(table))

    def coverage_of(self, table: Table) -> Coverage:
        """The rows of a result that was passed in may be only a part of their data."""
        given = self.session.given_record
        return given.coverage if given is not None and table is self.given_table else Coverage()

    def on_change(self, topics: frozenset[Topic]) -> None:
        self._follow_form()

    def begin(self, run: PastRun, question: str) -> None:
        shown, self.question = self.shown, question
        self._previous = shown and Shown(shown.record, shown.match, None)
        self.history.add(run)
        self._matched = None
        self._show(run.record, run.as_match())
        self._follow_form()

    def update(self, run: PastRun, record: Record) -> None:
        run.record = record
        self._follow_form()
        shown = self.current()
        if self.out_of_date and shown.match.latest is run:
            # The form has moved on, and the run's rows still fill in.
            self._show(shown.match.record(shown.record.composite), shown.match)

    def _show(self, record: Record, match: Match) -> None:
        old = self.shown and self.shown.record
        if not (
            old and _same_scores(old, record) and surely_equal(old.composite, record.composite)
        ):
            self.shown = Shown(record, match, self._previous)
            self._revision += 1
            for listener in self.listeners:
                listener()

    def _follow_form(self) -> None:
        self.out_of_date = None
        if not self.history.runs:
            self.question = question_of(self.session.draft)
            return
        try:
            composite = self.session.runnable()
        except ValueError as fault:
            self.out_of_date = on_screen(message_of(fault)) + self._whose()
            return
        found = self._match(composite)
        if isinstance(found, str):
            self.out_of_date = found + self._whose()
        else:
            self.question = question_of(self.session.draft)
            self._show(found.record(composite), found)

    def _whose(self) -> str:
        if self.question == question_of(self.session.draft):
            return ""
        return (
            f" The scores and marks on screen are those of {self.current().record.composite.name}."
        )

    def _match(self, composite: Composite) -> Match | str:
        """The scores that fit the form, or the reason that none do."""
        session = self.session
        scored = what_is_scored(session, composite)
        if self._matched is None or self._matched[0] != scored:
            try:
                tasks = self._tasks(composite)
                answer = self.history.match(session.table, tasks) or self._what_is_new(tasks)
            except MappingError:
                answer = (
                    self._what_is_new([]) or "A variable has no column. Choose one in Test Data."
                )
            except ValueError as error:
                answer = on_screen(message_of(error))
            self._matched = scored, answer
        return self._matched[1]

    def _tasks(self, composite: Composite) -> list[Task]:
        table, model = self.session.table, named_model(self.session.model)
        return plan(composite, table.mapper, len(table.frame), {}, model)

    def _what_is_new(self, tasks: list[Task]) -> str:
        scope = self.current().scope
        if scope.table is not self.session.table:
            return "These scores are for other test data."
        new = [task.child.name for task in tasks if not self.history.source(scope, task)]
        if not new:
            return ""
        rest = " The other scores are kept." if len(new) < len(tasks) else ""
        verb = "has" if len(new) == 1 else "have"
        return f"{listed(new)} {verb} not been run as the form now stands.{rest}"

    def _adopt(self, record: Record) -> None:
        session = self.session
        rule = record.coverage.stopping
        self.begin(PastRun(self.scope, record, rule.gates if rule else ()), self.question)
        if self.out_of_date:
            # The run may have been given its columns in code, which the form has not heard of.
            session.draft.mapping |= {
                path.rpartition("/")[2]: column
                for child in record.composite.children
                for path, column in record.children[child.name].columns.items()
                if path not in child.mapping and not parameter_named(path)
            }
            session.changed("draft")
            self._follow_form()


def form_composite(session: Session) -> Composite | None:
    try:
        return session.runnable()
    except ValueError:
        return None


def what_is_scored(session: Session, composite: Composite) -> object:
    """Changes with the data, or with anything else that decides the children's scores."""
    return session.table, draft_key(composite, session.model)


def _same_scores(first: Record, second: Record) -> bool:
    return list(first.children.values()) == list(second.children.values())
