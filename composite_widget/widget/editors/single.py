"""The Single editor: a judge's form, a check's code, or a built-in to try and copy."""

import inspect
from dataclasses import asdict
from itertools import count
from typing import Any, Literal

from composite_widget.catalog.checks.definition import BuiltinCheck
from composite_widget.engine.judges import prompt_for
from composite_widget.engine.run import Run
from composite_widget.evals.base import VOCABULARY, Eval
from composite_widget.evals.check import Check, source_of
from composite_widget.evals.check_source import SourceError
from composite_widget.evals.judge import Judge
from composite_widget.judging.chat import criterion_of, judge_messages
from composite_widget.models.connect import named_model
from composite_widget.models.connection import Message
from composite_widget.widget.editors.builtin_copy import editable_copy
from composite_widget.widget.editors.facts import facts_of
from composite_widget.widget.form.parameter_fields import with_param
from composite_widget.widget.protocol.requests import Json, request
from composite_widget.widget.protocol.transport import error_message
from composite_widget.widget.state.row_run import RowRun
from composite_widget.widget.state.session import Area, Removal, Session
from composite_widget.widget.state.single_draft import SingleDraft
from composite_widget.widget.state.variables import require_mapped

Part = Literal["choices", "examples", "questions", "rule"]


class SingleArea(Area):
    name = "single"
    watches = ("draft", "library")

    @property
    def _draft(self) -> SingleDraft:
        return self.session.single

    def state(self) -> Json:
        draft = self._draft
        if self.session.mode != "single":
            return {"editor": None}
        built = self.session.eval
        if draft.editor == "judge":
            form = draft.judge
            derived = {"variables": form.variables, "labels": form.labels, "usual": VOCABULARY}
            return {"editor": "judge", **asdict(form), **derived}
        if draft.editor == "check" and self.session.trusted:
            check = built if isinstance(built, Check) else None
            return {
                "editor": "check",
                "source": draft.check.source,
                "faultLine": draft.check.fault_line,
                "function": check and check.function_name,
                "concurrency": check and check.concurrency,
                "timeout": check and check.timeout,
                "version": check and check.revision,
                "output": built and built.output_type,
            }
        assert draft.loaded is not None
        return {"editor": "fixed", "params": draft.params, **_show_fixed(draft.loaded)}

    @request
    def choose_editor(self, editor: Literal["judge", "check"]) -> None:
        self._draft.editor = editor
        self.session.changed("draft")

    @request(visitors=True)
    def edit(self, path: list[str | int], value: Any = None) -> None:
        self._draft.judge.edit(path, value)
        self.session.changed("draft")

    @request(visitors=True)
    def add(self, part: Part) -> None:
        self._draft.judge.add(part)
        self.session.changed("draft")

    @request(visitors=True)
    def remove(self, part: Part, entry: int) -> None:
        if removed := self._draft.judge.remove(part, entry):
            what, put_back = removed
            self.session.offer_undo(Removal(part, f"Deleted {what}.", put_back, self._draft))
            self.session.changed("draft")

    @request(visitors=True)
    def set_optional(self, variable: str, optional: bool) -> None:
        others = [name for name in self._draft.judge.optional if name != variable]
        self.edit(["optional"], others + [variable] * optional)

    @request(visitors=True)
    def review(self, keep: bool) -> None:
        self._draft.judge.review(keep)
        self.session.changed("draft")

    @request
    def write(self, source: str) -> None:
        self._draft.check.source = source
        self.session.changed("draft")

    @request(visitors=True)
    def set_param(self, path: list[str], value: Any, as_json: bool = False) -> None:
        if isinstance(self._draft.loaded, Check):
            self.session.require_owner(f"set the parameters of {self._draft.loaded.name}")
        self._draft.params = with_param(self._draft.params, path, value, as_json)
        self.session.changed("draft")

    @request(visitors=True)
    def copy_builtin(self) -> None:
        session, original = self.session, self._draft
        if original.loaded is None or not original.loaded.builtin:
            raise ValueError("Open a built-in first.")
        if original.loaded.kind == "check":
            session.require_owner("write a Python check")
        names = (f"my_{original.loaded.name}" + (f"_{n}" if n > 1 else "") for n in count(1))
        name = next(name for name in names if name not in session.library)
        copy = SingleDraft(unsaved=True, mapping=dict(original.mapping))
        copy.load(editable_copy(original.loaded, name, original.params))
        original.unsaved = False
        session.show_draft(copy)

    @request(visitors=True)
    def prompt(self) -> Json:
        return preview_prompt(self.session)


def _show_fixed(source: Eval) -> Json:
    shown = {
        "name": source.name,
        "kind": source.kind,
        "builtin": source.builtin,
        "facts": [asdict(fact) for fact in facts_of(source) if fact.part_of_the_rubric],
    }
    if isinstance(source, BuiltinCheck):
        return shown | {"schema": source.params_schema(), "code": _code_of(source)}
    if isinstance(source, Check):
        try:
            source_of(source)
        except SourceError as error:
            return shown | {"whyFixed": str(error)}
    return shown


def _code_of(check: BuiltinCheck) -> str | None:
    try:
        return inspect.getsource(check.function)
    except OSError:  # Installed without its sources.
        return None


def preview_prompt(session: Session) -> Json:
    """The exact prompt for the row in view, or else the prompt with gaps, and why."""
    judge = session.valid_eval()
    if not isinstance(judge, Judge):
        raise ValueError("Only a judge has a prompt.")
    try:
        if session.frame.empty:
            raise ValueError("Test Data has no rows yet.")
        require_mapped(session)
        prompts = Run(*RowRun.of(session).arguments()).prompts(judge.name, 0)
        return {"messages": prompts[judge.name], "whyNotExact": None}
    except ValueError as error:
        return {"messages": _with_gaps(judge, session), "whyNotExact": error_message(error)}


def _with_gaps(judge: Judge, session: Session) -> list[Message]:
    values = {name: f"(the row's {name})" for name in judge.all_variables}
    if model := named_model(session.model):
        return prompt_for(judge, values, model)
    return judge_messages(values, criterion_of(judge))
