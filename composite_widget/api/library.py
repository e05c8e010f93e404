"""The public library: the built-ins and a folder of saved evals."""

from __future__ import annotations

import builtins
import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from composite_widget import catalog
from composite_widget.evals.base import Eval
from composite_widget.evals.composite import Composite
from composite_widget.evals.validation import FieldError
from composite_widget.library.eval_file import UnreadableEval, dump_yaml
from composite_widget.library.folder import DEFAULT_LIBRARY, Folder
from composite_widget.library.spec import to_spec

if TYPE_CHECKING:
    from composite_widget.analysis.recorded_run import RecordedRun
    from composite_widget.api.result import Result
    from composite_widget.api.run_history import Runs


class Library:
    """A folder of saved evals and recorded runs, `evals` in the working directory by default."""

    def __init__(self, path: str | os.PathLike[str] = DEFAULT_LIBRARY) -> None:
        self._folder = Folder(path)

    @property
    def path(self) -> Path:
        return self._folder.path

    def __contains__(self, name: str) -> bool:
        return bool(catalog.builtin(name) or self._folder.versions(name))

    def __repr__(self) -> str:
        return f"<Library {self.path.name!r}: {len(self._folder.names())} saved evals>"

    def get(self, name: str, version: int | None = None) -> Any:
        """An eval by name; a saved one in its latest version unless one is given."""
        # Saved first: a later release may add a built-in under a name already in use here.
        found = None if self._folder.versions(name) else catalog.builtin(name)
        if found and version is not None:
            raise FieldError(f"{name} is built in, so it has no versions.", "version")
        return found or self._folder.get(name, version)

    def list(self) -> builtins.list[Eval]:
        """The saved evals, then the built-ins. Files that cannot be read are in `problems()`."""
        saved, _ = self._read_all()
        return [*saved, *catalog.builtins().values()]

    def problems(self) -> dict[str, str]:
        """Why each unreadable eval cannot be read, by name."""
        return self._read_all()[1]

    def save(self, definition: Eval) -> Any:
        """Store the next version and return it. Unchanged content is not stored twice."""
        if not isinstance(definition, Eval):
            raise FieldError(f"Only an eval can be saved, not {definition!r}.")
        return self._folder.save(definition)

    def versions(self, name: str) -> builtins.list[int]:
        return self._folder.versions(name)

    def holds(self, definition: Eval) -> bool:
        """Whether some saved version has just this name and content."""
        return self._folder.pinned_version(definition) is not None

    def diff(self, name: str, before: int, after: int) -> str:
        """What changed between two versions, as a unified diff."""
        old, new = (self.show(name, version).splitlines(True) for version in (before, after))
        return "".join(difflib.unified_diff(old, new, f"v{before}", f"v{after}"))

    def show(self, name: str, version: int | None = None) -> str:
        """The eval's whole definition as YAML, children and source included."""
        spec = to_spec(self.get(name, version))
        spec.pop("version", None)
        return dump_yaml(spec)

    def restore(self, name: str, version: int) -> Any:
        """Save an earlier version again as the newest."""
        return self.save(self._folder.get(name, version))

    def copy(self, name: str, new_name: str) -> Any:
        """Save an eval under a new name. With `delete`, this is how to rename one."""
        if new_name in self:
            raise FieldError(f"The name {new_name} is taken.", "name")
        original = self.get(name)
        if original.kind == "check" and original.builtin:
            raise FieldError(f"{name} is a built-in check. Set its parameters on a child.", "name")
        return self.save(original.replace(name=new_name))

    def dependents(self, name: str) -> builtins.list[str]:
        return self._folder.dependents(name)

    def delete(self, name: str) -> None:
        """Set an eval aside until `undelete`. Refused while a saved composite depends on it."""
        self._folder.delete(name)

    def deleted(self) -> builtins.list[str]:
        return self._folder.deleted()

    def undelete(self, name: str) -> None:
        self._folder.undelete(name)

    def newer_children(self, composite: Composite) -> dict[str, int]:
        """The newest version of each saved child that is not at its newest, by child name."""
        newest = {
            child.name: max(self.versions(child.eval.name))
            for child in composite.children
            if child.eval.version and self._folder.pinned_version(child.eval)
        }
        return {
            child.name: newest[child.name]
            for child in composite.children
            if newest.get(child.name, 0) > (child.eval.version or 0)
        }

    def update_children(self, composite: Composite) -> Composite:
        """The composite with each saved child at its newest version. Nothing is saved."""
        newer = self.newer_children(composite)
        children = [
            child.replace(eval=self.get(child.eval.name)) if child.name in newer else child
            for child in composite.children
        ]
        return composite.replace(children=children)

    def record(
        self,
        result: Result,
        name: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        *,
        passed: object = None,
    ) -> RecordedRun:
        """Store a result, rows and all, with the time and the git commit that is checked out.

        `name` is the time by default, and may repeat. `passed` is a gate, or whether the run's
        gates held: only a whole run that passed becomes "last", the baseline of later ones.
        """
        from composite_widget.api.result import Result
        from composite_widget.api.run_history import git_commit, record_run

        if not isinstance(result, Result):
            raise FieldError(f"Only a result can be recorded, not a {type(result).__name__}.")
        commit = result.record.provenance.commit or git_commit()
        return record_run(self.path, result.record, name, metadata, passed, commit)

    def runs(self, name: str | Eval) -> Runs:
        """An eval's recorded runs, without their rows. The eval itself need not be saved."""
        from composite_widget.api.run_history import Runs
        from composite_widget.engine.run import as_composite

        return Runs(self.path, as_composite(name).name if isinstance(name, Eval) else name)

    def _read_all(self) -> tuple[builtins.list[Eval], dict[str, str]]:
        saved, problems = [], {}
        for name in self._folder.names():
            try:
                saved.append(self._folder.get(name))
            except UnreadableEval as error:
                problems[name] = str(error)
        return saved, problems
