"""Unsaved drafts on disk, one file for each builder of each notebook."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from composite_widget.evals.base import Eval
from composite_widget.judging.cache import cache_file
from composite_widget.library.atomic_write import write_text
from composite_widget.library.spec import to_spec
from composite_widget.widget.editors.single_draft import SingleDraft
from composite_widget.widget.form.composite_draft import ChildDraft, CompositeDraft
from composite_widget.widget.form.notebook_cell import Place
from composite_widget.widget.session import Session
from composite_widget.widget.transport import jsonable

_SHARED_FIELDS = ("name", "description", "mapping")
# A file from an earlier release lacks these.
_NEWER_FIELDS = ("id", "unsaved", "untouched", "loaded_as", "question")


class DraftFile:
    def __init__(self, place: Place) -> None:
        self._notebook = place.notebook
        self._cell = _digest(place.cell)
        self.path = cache_file().parent / "drafts" / f"{self._cell}-{_digest(place.notebook)}.json"

    def read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            self._follow_rename()
        return json.loads(self.path.read_bytes()) if self.path.exists() else None

    def _follow_rename(self) -> None:
        """A copy of a notebook has the same cell ids too, but then the original still exists."""
        for other in self.path.parent.glob(f"{self._cell}-*.json"):
            if not Path(json.loads(other.read_bytes())["notebook"]).exists():
                other.replace(self.path)
                return

    def write(self, content: dict[str, Any] | None) -> None:
        if content is None:
            self.path.unlink(missing_ok=True)
            return
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_text(self.path, json.dumps(jsonable(content | {"notebook": self._notebook})))


def dump_draft(draft: CompositeDraft | SingleDraft) -> dict[str, Any]:
    opened = draft.opened
    return {name: getattr(draft, name) for name in _SHARED_FIELDS + _NEWER_FIELDS} | {
        "composite": isinstance(draft, CompositeDraft),
        "tags": draft.tags,
        "opened": opened and (opened.name, opened.version),
        "own": draft.dump(),
    }


def restore_draft(
    dumped: dict[str, Any], session: Session, in_memory: Sequence[CompositeDraft]
) -> CompositeDraft | SingleDraft:
    """`in_memory` are drafts that this kernel holds. Of two that fit, the later is taken."""
    library = session.library
    draft = CompositeDraft() if dumped["composite"] else SingleDraft()
    draft.restore(dumped["own"])
    for name in _SHARED_FIELDS:
        setattr(draft, name, dumped[name])
    draft.tags, draft.unsaved = tuple(dumped["tags"]), True
    for name in dumped.keys() & _NEWER_FIELDS:
        setattr(draft, name, dumped[name])
    if dumped["opened"]:
        name, version = dumped["opened"]
        if version is None or version in library.versions(name):
            draft.opened = library.get(name, version)
    if isinstance(draft, CompositeDraft):
        _use_live_functions(draft, [child for live in in_memory for child in live.children])
        _use_live_models(draft, in_memory)
        _use_live_evals(draft, session.notebook_evals)
    return draft


def _use_live_functions(draft: CompositeDraft, in_memory: Sequence[ChildDraft]) -> None:
    """A file cannot hold a function that needs its notebook, but this kernel still may."""
    for child in draft.children:
        stored = to_spec(child.eval, runnable=False)
        for live in in_memory:
            if live.name == child.name and to_spec(live.eval, runnable=False) == stored:
                child.eval = live.eval


def _use_live_models(draft: CompositeDraft, in_memory: Sequence[CompositeDraft]) -> None:
    """A file holds no address or key's variable, but the draft that it was written from does."""
    for live in in_memory:
        if live.id == draft.id:
            for child, same in zip(draft.children, live.children, strict=False):
                if child.dump() == same.dump():
                    child.model = same.model


def _use_live_evals(draft: CompositeDraft, handed_in: Sequence[Eval]) -> None:
    """The cell may have been run again because one of the notebook's evals changed."""
    live = {(source.kind, source.name): source for source in handed_in}
    for child in draft.children:
        if not child.eval.builtin and not child.eval.version:
            child.eval = live.get((child.eval.kind, child.eval.name), child.eval)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
