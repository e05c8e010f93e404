"""Unsaved drafts on disk, one file for each builder of each notebook."""

import inspect
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from composite_widget.evals.base import Eval
from composite_widget.judging.cache import cache_file
from composite_widget.library.spec import to_spec
from composite_widget.runtime.atomic_write import write_text
from composite_widget.widget.protocol.router import jsonable
from composite_widget.widget.state.composite_draft import ChildDraft, CompositeDraft
from composite_widget.widget.state.session import Session
from composite_widget.widget.state.single_draft import SingleDraft

_MARIMO_CELL = "__marimo__cell_"

# The cell run that last made a builder, and how many it has made.
_last_run: tuple[object, int] = (None, 0)


@dataclass(frozen=True)
class NotebookCell:
    notebook: str  # Its path, where the host tells it.
    cell: str  # The folder, the cell's id and which of the cell's builders this is.


def this_place() -> NotebookCell | None:
    """The running notebook cell. None in a script or a served app, which keep no draft."""
    global _last_run
    found = _jupyter_cell() or _marimo_cell()
    if found is None:
        return None
    notebook, cell, run = found
    _last_run = (run, _last_run[1] + 1 if run == _last_run[0] else 1)
    return NotebookCell(notebook, f"{Path.cwd()} {cell} {_last_run[1]}")


def _jupyter_cell() -> tuple[str, str, object] | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    message = getattr(shell, "parent_header", None) or {}
    metadata = message.get("metadata") or {}
    cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    if shell is None or not cell:
        return None
    notebook = shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    return notebook, cell, message["header"]["msg_id"]


def _marimo_cell() -> tuple[str, str, object] | None:
    if "marimo" not in sys.modules or sys.modules["marimo"].app_meta().mode != "edit":
        return None
    frame = inspect.currentframe()
    while frame is not None:
        file = Path(frame.f_code.co_filename).name
        if file.startswith(_MARIMO_CELL) and frame.f_code.co_name == "<module>":
            return str(frame.f_globals.get("__file__")), file, frame
        frame = frame.f_back
    return None


_SHARED_FIELDS = ("name", "description", "mapping")
# A file from an earlier release lacks these.
_NEWER_FIELDS = ("id", "unsaved", "untouched", "loaded_as", "question")


class DraftFile:
    def __init__(self, place: NotebookCell) -> None:
        self._notebook = place.notebook
        self._cell = _digest(place.cell)
        self.path = cache_file().parent / "drafts" / f"{self._cell}-{_digest(place.notebook)}.json"

    def read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            self._follow_rename()
        return json.loads(self.path.read_bytes()) if self.path.exists() else None

    def _follow_rename(self) -> None:
        """Adopt the draft of a renamed notebook: one with this cell id whose file is gone."""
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
    """Rebuild a draft from its file. `in_memory` drafts supply what a file cannot hold."""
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
    """Give children back their notebook functions, which a file cannot hold."""
    for child in draft.children:
        stored = to_spec(child.eval, runnable=False)
        for live in in_memory:
            if live.name == child.name and to_spec(live.eval, runnable=False) == stored:
                child.eval = live.eval


def _use_live_models(draft: CompositeDraft, in_memory: Sequence[CompositeDraft]) -> None:
    """Give children back their endpoints and key variables, which a file never holds."""
    for live in in_memory:
        if live.id == draft.id:
            for child, same in zip(draft.children, live.children, strict=False):
                if child.dump() == same.dump():
                    child.model = same.model


def _use_live_evals(draft: CompositeDraft, handed_in: Sequence[Eval]) -> None:
    """Use the notebook's current evals, since the cell may have run again to change one."""
    live = {(source.kind, source.name): source for source in handed_in}
    for child in draft.children:
        if not child.eval.builtin and not child.eval.version:
            child.eval = live.get((child.eval.kind, child.eval.name), child.eval)


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
