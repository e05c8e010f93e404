"""The history of the saved eval in the form: compare, restore, copy, rename and delete."""

from collections.abc import Sequence
from typing import TypedDict

from composite_widget.evals import validation
from composite_widget.evals.base import Eval
from composite_widget.evals.validation import FieldError
from composite_widget.widget.editors.facts import Difference, differences
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.state.composite_draft import CompositeDraft
from composite_widget.widget.state.draft import Draft
from composite_widget.widget.state.session import Area

MAX_TITLES = 3


class VersionEntry(TypedDict):
    version: int
    summary: str
    readable: bool


class VersionHistory(TypedDict):
    versions: list[VersionEntry]  # Newest first.
    dependents: Sequence[str]
    locked: bool  # A visitor cannot change the author's eval.


class VersionsArea(Area):
    """Each request names its eval, since another view may have opened a different one."""

    name = "versions"

    @request(visitors=True)
    def history(self, name: str) -> VersionHistory:
        library = self.session.library
        entries: list[VersionEntry] = []
        previous: Eval | None = None
        for version in library.versions(name):
            try:
                current = library.get(name, version)
            except ValueError as error:
                # No control can mend a file that does not open, so its advice is not reworded.
                entries.append({"version": version, "summary": str(error), "readable": False})
                continue
            summary = _summary(differences(previous, current)) if previous else "First version"
            entries.append({"version": version, "summary": summary, "readable": True})
            previous = current
        return {
            "versions": entries[::-1],
            "dependents": library.dependents(name),
            "locked": self._is_authors(name),
        }

    def _is_authors(self, name: str) -> bool:
        visit = self.session.visit
        return visit is not None and name in visit.authors_names

    def _require_own(self, name: str) -> None:
        if self._is_authors(name):
            self.session.require_owner(f"change {name}")

    @request(visitors=True)
    def compare(self, name: str, before: int, after: int) -> list[Difference]:
        library = self.session.library
        return differences(library.get(name, before), library.get(name, after))

    @request(visitors=True)
    def restore(self, name: str, version: int) -> int | None:
        """Save an old version as the newest, and give its number. None if they are equal."""
        self._require_own(name)
        newest = max(self.session.library.versions(name), default=None)
        restored = self.session.library.restore(name, version)
        self._open(restored)
        return None if restored.version == newest else int(restored.version)

    @request(visitors=True)
    def copy(self, name: str, new_name: str) -> None:
        self._open(self.session.library.copy(name, validation.eval_name(new_name.strip())))

    @request(visitors=True)
    def rename(self, name: str, new_name: str) -> None:
        """A copy under the new name. The old name is deleted, and keeps the history."""
        session = self.session
        self._require_own(name)
        if users := session.library.dependents(name):
            raise FieldError(
                f"{name} cannot be renamed while {', '.join(users)} depends on it. "
                "Make a copy instead.",
                "name",
            )
        newest = session.library.get(name)
        renamed = session.library.copy(name, validation.eval_name(new_name.strip()))
        for area in session.areas.values():
            area.on_rename(name, renamed.name)
        session.library.delete(name)
        edited = session.draft.unsaved
        for draft in (session.single, session.composite, *session.set_aside):
            _follow_rename(draft, newest, renamed)
        if edited and session.draft.name == renamed.name:
            session.changed("library", "draft")
        else:
            self._open(renamed)

    @request(visitors=True)
    def delete(self, name: str) -> None:
        session = self.session
        self._require_own(name)
        session.library.delete(name)
        for draft in (session.single, session.composite, *session.set_aside):
            if draft.opened and draft.opened.name == name:
                draft.opened = None
                if not draft.unsaved:
                    session.put_in_form(type(draft)())
        session.screen = "list"
        session.changed("library", "draft", "screen")

    def _open(self, saved: Eval) -> None:
        self.session.open(saved, editing=True)
        self.session.changed("library")


def _summary(changes: list[Difference]) -> str:
    titles = [change["title"] for change in changes]
    more = f" and {len(titles) - MAX_TITLES} more" if len(titles) > MAX_TITLES else ""
    return f"Changed: {', '.join(titles[:MAX_TITLES])}{more}" if titles else "Saved again"


def _follow_rename(draft: Draft, newest: Eval, renamed: Eval) -> None:
    """Point a draft at the renamed eval. A draft that holds an older version keeps its copy."""
    if draft.opened and draft.opened.name == newest.name:
        draft.opened = renamed if draft.opened.version == newest.version else None
        draft.loaded_as = renamed.name
        if draft.name == newest.name:
            draft.name = renamed.name
    if isinstance(draft, CompositeDraft):
        for child in draft.children:
            if (child.eval.name, child.eval.version) == (newest.name, newest.version):
                child.eval, draft.unsaved = renamed, True
                if child.name == newest.name:
                    child.name = draft.free_name(renamed.name)
