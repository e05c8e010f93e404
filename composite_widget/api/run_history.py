"""Recording a result in a library, and the runs recorded there."""

import json
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from composite_widget.analysis.recorded_run import LAST, RecordedRun
from composite_widget.api.result import Result
from composite_widget.evals.model_options import storable
from composite_widget.evals.validation import MAX_NAME_LENGTH, FieldError, did_you_mean
from composite_widget.library.run_folder import RunFolder
from composite_widget.report.trend_view import TrendView
from composite_widget.results.record import Record
from composite_widget.text.phrases import encodable

_MOST_METADATA = 10_000  # Characters of JSON. Every listing reads it.
_GIT_SECONDS = 10


class Runs(TrendView):
    """An eval's recorded runs, oldest first, as they stood when it was made.

    `runs[name]` loads the newest result with that name, `runs[position]` any one, and
    `runs["last"]` the newest whole run that passed its gates. Nothing else reads a run's rows.
    """

    def __init__(self, library: Path, name: str) -> None:
        self._folder = RunFolder(library, name)
        entries, problems = self._folder.entries(RecordedRun.from_json)
        self.ids = list(entries)
        super().__init__(name, list(entries.values()), problems)

    @property
    def names(self) -> list[str]:
        return [run.name for run in self.entries]

    def __contains__(self, name: object) -> bool:
        return self.last_at is not None if name == LAST else name in self.names

    def __getitem__(self, which: str | int) -> Result:
        if not isinstance(which, str):
            return Result(self._folder.load(self.ids[which]))
        if which == LAST:
            if self.last_at is None:
                raise KeyError(f"No whole run of {self.name} is recorded as passing its gates.")
            return self[self.last_at]
        if which not in self:
            hint = did_you_mean(which, self.names)
            raise KeyError(f"No run of {self.name} is named {which!r}.{hint}")
        return self[-1 - self.names[::-1].index(which)]


def record_run(
    library: Path,
    record: Record,
    name: str | None,
    metadata: Mapping[str, Any] | None,
    passed: object,
    commit: str | None,
) -> RecordedRun:
    if not len(record):
        raise ValueError("The result has no rows, so there is nothing to record.")
    time, earlier = datetime.now(UTC), record.provenance
    provenance = replace(
        earlier,
        name=f"{time:%Y-%m-%d %H:%M:%S}" if name is None else run_name(name),
        commit=commit,
        metadata=run_metadata(earlier.metadata if metadata is None else metadata),
    )
    record = replace(record, provenance=provenance)
    run = RecordedRun.of(record, time, _verdict(passed))
    RunFolder(library, record.composite.name).add(record, run.to_json(), time)
    return run


def run_name(name: object) -> str:
    """Any line of text will do, since a name is never part of a path."""
    text = name.strip() if isinstance(name, str) else ""
    if not (0 < len(text) <= MAX_NAME_LENGTH and text.isprintable()):
        raise FieldError(
            f"A run's name is one line of 1 to {MAX_NAME_LENGTH} characters, such as prompt-v7.",
            "name",
        )
    if text == LAST:
        raise FieldError(
            f"“{LAST}” stands for the newest run that passed its gates. Choose another name.",
            "name",
        )
    return str(storable(text, "run's name", "name"))


def run_metadata(metadata: object) -> dict[str, Any]:
    if not isinstance(metadata, Mapping):
        raise FieldError("metadata must be a dict, such as {'prompt': 'v7'}.", "metadata")
    text = json.dumps(storable(metadata, "metadata", "metadata"), default=dict, ensure_ascii=False)
    if encodable(text) != text:
        raise FieldError("metadata holds half of a surrogate pair.", "metadata")
    if len(text) > _MOST_METADATA:
        raise FieldError(f"metadata has at most {_MOST_METADATA:,} characters.", "metadata")
    return dict(json.loads(text))


def _verdict(passed: object) -> bool | None:
    verdict = getattr(passed, "passed", passed)
    if passed is not None and not isinstance(verdict, bool | np.bool_):
        raise FieldError(
            "passed takes True, False or a gate, such as cw.compare(old, new).gate().", "passed"
        )
    return None if passed is None else bool(verdict)


def git_commit() -> str | None:
    """The working directory's commit, with "-dirty" if tracked files differ. None outside git."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=64", "--exclude=*"]
    try:
        found = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, timeout=_GIT_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return found.stdout.decode().strip()
