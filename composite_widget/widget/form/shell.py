"""Which screen is in view, the fields that both kinds of eval have, and saving."""

from composite_widget.api.python_code import as_python
from composite_widget.evals import validation
from composite_widget.evals.base import Eval
from composite_widget.evals.composite import admits
from composite_widget.evals.validation import FieldError
from composite_widget.widget.area import Area, Json, request
from composite_widget.widget.draft import Draft
from composite_widget.widget.editors.single_draft import SingleDraft
from composite_widget.widget.form.composite_draft import CompositeDraft
from composite_widget.widget.session import Mode, Screen, Session, Source, Topic


class ShellArea(Area):
    name = "shell"
    watches = ("draft", "screen", "library", "data", "row")
    for_visitors = (
        "show",
        "show_source",
        "show_row",
        "create",
        "create_child",
        "describe",
        "code",
        "save",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._draft_version = 0
        self._library_version = 0
        # The single eval that is being written to become a child of the composite.
        self._new_child: SingleDraft | None = None
        self._refused_name: str | None = None
        self._saved: Eval | None = None

    def on_change(self, topics: frozenset[Topic]) -> None:
        self._draft_version += "draft" in topics
        self._library_version += "library" in topics
        if "draft" in topics:
            self._saved = None

    def state(self) -> Json:
        session, draft = self.session, self.session.draft
        return {
            "trusted": session.trusted,
            "replaced": session.replaced,
            "screen": session.screen,
            "mode": session.mode,
            "name": draft.name,
            "description": draft.description,
            "opened": _origin(draft.opened),
            "saved": _origin(self._saved),
            "unsaved": draft.unsaved,
            "addingChild": draft is self._new_child,
            "valid": session.eval is not None,
            "faults": self._shown_name_fault() | session.built.faults,
            "source": session.source,
            "label": session.table.label,
            "rows": len(session.frame),
            "row": session.row,
            "dataVersion": session.data_version,
            "draftVersion": self._draft_version,
            "libraryVersion": self._library_version,
        }

    def _check_name(self) -> None:
        draft = self.session.draft
        name = validation.eval_name(draft.name)
        opened = draft.opened if draft.opened and draft.opened.name == name else None
        if opened and opened.builtin:
            raise FieldError(f"{name} is built in. Give your copy another name.", "name")
        if not opened and name in self.session.library:
            raise FieldError(
                f"The name {name} is taken. Choose another, or open that eval.", "name"
            )

    def _shown_name_fault(self) -> dict[str, str]:
        """A name that the user has not typed is at fault only once they try to save."""
        draft = self.session.draft
        typed = draft.name not in ("", draft.opened and draft.opened.name)
        try:
            if typed or draft.name == self._refused_name:
                self._check_name()
        except FieldError as error:
            return {"name": str(error)}
        return {}

    @request
    def show(self, screen: Screen, mode: Mode | None = None) -> None:
        session, before = self.session, self.session.draft
        session.screen, session.mode = screen, mode or session.mode
        if session.draft is not before:
            _carry_name(before, session.draft)
        session.changed("draft", "screen")

    @request
    def show_source(self, source: Source) -> None:
        self.session.show_source(source)

    @request
    def show_row(self, row: int) -> None:
        self.session.show_row(row)

    @request
    def create(self) -> None:
        self._refused_name = None
        self.session.put_in_form(CompositeDraft())
        self.session.show_draft(SingleDraft())

    @request
    def create_child(self) -> None:
        self._refused_name = None
        self._new_child = SingleDraft.for_child_type(self.session.composite.child_type)
        self.session.show_draft(self._new_child)

    @request
    def describe(self, name: str | None = None, description: str | None = None) -> None:
        draft = self.session.draft
        draft.name = draft.name if name is None else name
        draft.description = draft.description if description is None else description
        self.session.changed("draft")

    @request
    def code(self) -> str:
        return as_python(self.session.valid_eval())

    @request
    def save(self) -> None:
        session, draft = self.session, self.session.draft
        self._refused_name = draft.name
        self._check_name()
        saved = session.library.save(session.valid_eval())
        draft.opened, draft.unsaved, self._refused_name = saved, False, None
        session.changed("library", "screen")
        if draft is self._new_child:
            self._add_to_composite(saved, draft.mapping)
        self._saved = saved

    def _add_to_composite(self, saved: Eval, mapping: dict[str, str]) -> None:
        composite, self._new_child = self.session.composite, None
        if not admits(composite.child_type, saved):
            composite.child_type = "mixed" if composite.children else saved.output_type
        composite.add(saved)
        composite.mapping = mapping | composite.mapping
        composite.unsaved = True
        self.session.show_draft(composite)


def _carry_name(before: Draft, after: Draft) -> None:
    """A name typed before choosing Single or Composite follows the choice."""
    name, description, unsaved = before.name, before.description, before.unsaved
    only_named = before == type(before)(name=name, description=description, unsaved=unsaved)
    if only_named and after == type(after)():
        after.name, after.description, after.unsaved = name, description, unsaved
        before.name, before.description, before.unsaved = "", "", False


def _origin(source: Eval | None) -> Json | None:
    if source is None:
        return None
    return {"name": source.name, "version": source.version, "builtin": source.builtin}
