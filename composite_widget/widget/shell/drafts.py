"""Unsaved work outlives its cell's next run, a kernel restart, and opening another eval."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, NotRequired, TypedDict
from weakref import WeakValueDictionary

from composite_widget.widget.protocol.requests import request
from composite_widget.widget.protocol.router import error_message
from composite_widget.widget.shell.draft_file import (
    DraftFile,
    dump_draft,
    restore_draft,
    this_place,
)
from composite_widget.widget.state.composite_draft import CompositeDraft
from composite_widget.widget.state.session import Area, Mode, Removal, Session, Topic
from composite_widget.widget.state.single_draft import SingleDraft

WRITE_DELAY_SECONDS = 0.3


class DraftBrief(TypedDict):
    id: str
    name: str
    mode: Mode
    children: NotRequired[int]


class UndoOffer(TypedDict):
    id: str
    what: str


class DraftsState(TypedDict):
    undo: dict[str, UndoOffer]  # By the place on screen where it is offered.
    inForm: list[DraftBrief]
    setAside: list[DraftBrief]
    restored: str | None  # The id of the draft that came back when the cell ran.
    sameKernel: bool
    problem: str | None


class DraftsArea(Area):
    name = "drafts"
    watches = ("draft", "screen", "undo")

    _writers: ClassVar["WeakValueDictionary[Path, DraftsArea]"] = WeakValueDictionary()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        place = this_place() if session.trusted else None
        self._file = DraftFile(place) if place else None
        self._timer: threading.Timer | None = None
        self._restored = False
        self._earlier: Session | None = None
        self._same_kernel = False
        self._problem: str | None = None
        if self._file is None:
            return
        if earlier := self._writers.get(self._file.path):
            self._earlier, self._same_kernel = earlier.session, True
            earlier._retire()
        self._writers[self._file.path] = self
        try:
            if kept := self._file.read():
                self._restore(kept)
        except (OSError, ValueError, KeyError, TypeError) as error:
            self._problem = f"This cell's earlier draft could not be read. {error_message(error)}"

    def _retire(self) -> None:
        """Stop this builder's work and refuse further edits, since a newer one has the draft."""
        session = self.session
        for area in session.areas.values():
            area.close()
        with session.lock:
            session.replaced = True
            session.changed("screen")
        session.on_replaced()

    def finish_taking_over(self) -> None:
        """Once every area exists, let each keep what the replaced builder held only in memory."""
        earlier, self._earlier = self._earlier, None
        if earlier is None:
            return
        restored = self._restored
        for name, area in self.session.areas.items():
            area.take_over(earlier.areas[name])
        if earlier.source != "dataset" and self.session.given_record is None:
            self.session.show_source(earlier.source)
        self._restored = restored

    def _composites_in_memory(self) -> list[CompositeDraft]:
        earlier = self._earlier
        before = (*earlier.set_aside, earlier.composite) if earlier else ()
        return [d for d in (*before, self.session.composite) if isinstance(d, CompositeDraft)]

    def _restore(self, kept: dict[str, Any]) -> None:
        session, in_memory = self.session, self._composites_in_memory()
        in_form, session.set_aside = (
            [restore_draft(dumped, session, in_memory) for dumped in kept[part]]
            for part in ("in_form", "set_aside")
        )
        if session.screen == "editor":  # The code gave an eval, so the draft is only offered.
            offered = [draft for draft in (*in_form, *session.set_aside) if draft.unsaved]
            session.set_aside = [d for d in offered if not self._is_in_form(d)]
            return
        for draft in reversed(in_form):
            session.show_draft(draft)
        self._restored = bool(in_form)

    def _is_in_form(self, draft: CompositeDraft | SingleDraft) -> bool:
        built = draft.built().eval
        return built is not None and built == self.session.eval

    def _unsaved_in_form(self) -> list[CompositeDraft | SingleDraft]:
        """The form's unsaved drafts, the one in view first. A new child brings its composite."""
        session = self.session
        other = session.single if session.mode == "composite" else session.composite
        both = session.draft is session.single and session.single.for_composite
        return [draft for draft in (session.draft, other) if draft.unsaved or both]

    def state(self) -> DraftsState:
        session = self.session
        offered = [r for r in session.removals if r.draft is None or r.draft is session.draft]
        return {
            "undo": {r.place: {"id": r.id, "what": r.what} for r in offered},
            "inForm": list(map(_brief, self._unsaved_in_form())),
            "setAside": list(map(_brief, self.session.set_aside)),
            "restored": session.draft.id if self._restored else None,
            "sameKernel": self._same_kernel,
            "problem": self._problem,
        }

    def on_change(self, topics: frozenset[Topic]) -> None:
        self._restored = False
        if self._file and self._timer is None:
            # Not a daemon, so a kernel that is shutting down waits for it.
            self._timer = threading.Timer(WRITE_DELAY_SECONDS, self._write)
            self._timer.daemon = False
            self._timer.start()

    def _write(self) -> None:
        with self.session.lock:
            self._timer = None
            if self._file is None:
                return
            try:
                kept = {
                    "in_form": list(map(dump_draft, self._unsaved_in_form())),
                    "set_aside": list(map(dump_draft, self.session.set_aside)),
                }
                self._file.write(kept if any(kept.values()) else None)
            except (OSError, ValueError) as error:
                self._problem = f"The draft will not outlast this kernel. {error_message(error)}"
                self.publish()

    def close(self) -> None:
        """Write what is pending and leave the file to the cell's next builder."""
        with self.session.lock:
            if self._timer:
                self._timer.cancel()
                self._write()
            self._file = None

    def on_save(self, name: str) -> None:
        self.session.removals = [r for r in self.session.removals if r.draft is None]

    @request(visitors=True)
    def bring_back(self, draft: str) -> None:
        if found := self._take_from_aside(draft):
            self.session.show_draft(found)

    @request(visitors=True)
    def discard(self, draft: str) -> None:
        """Discard a draft, with an undo. Repeating the request does nothing more."""
        session = self.session
        if found := self._take_from_aside(draft):
            self._offer_back(found, lambda: session.set_aside.insert(0, found))
        for shown in (session.single, session.composite):
            if shown.id == draft:
                self._clear_form(shown)

    def _clear_form(self, draft: CompositeDraft | SingleDraft) -> None:
        session = self.session
        unsaved, draft.unsaved = draft.unsaved, False
        session.put_in_form(type(draft)())
        draft.unsaved, session.screen = unsaved, "list"
        session.changed("draft", "screen")
        self._offer_back(draft, lambda: session.show_draft(draft))

    def _offer_back(
        self, draft: CompositeDraft | SingleDraft, put_back: Callable[[], object]
    ) -> None:
        what = f"Discarded the draft {draft.name}." if draft.name else "Discarded an unnamed draft."
        self.session.offer_undo(Removal("drafts", what, put_back))

    def _take_from_aside(self, draft_id: str) -> CompositeDraft | SingleDraft | None:
        aside = self.session.set_aside
        self.session.set_aside = [draft for draft in aside if draft.id != draft_id]
        return next((draft for draft in aside if draft.id == draft_id), None)

    @request(visitors=True)
    def undo(self, removal: str) -> None:
        session = self.session
        for found in [r for r in session.removals if r.id == removal]:
            session.removals.remove(found)
            found.put_back()
            session.changed("undo" if found.draft is None else "draft")

    @request(visitors=True)
    def forget_removals(self, place: str) -> None:
        self.session.removals = [r for r in self.session.removals if r.place != place]

    @request(visitors=True)
    def dismiss(self) -> None:
        self._restored, self._problem = False, None


def _brief(draft: CompositeDraft | SingleDraft) -> DraftBrief:
    if isinstance(draft, SingleDraft):
        return {"id": draft.id, "name": draft.name, "mode": "single"}
    return {
        "id": draft.id,
        "name": draft.name,
        "mode": "composite",
        "children": len(draft.children),
    }
