"""The recorded runs of one eval: for each, its result and a small entry that describes it."""

import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from composite_widget.evals.validation import eval_name
from composite_widget.library.result_file import load_result, save_result
from composite_widget.results.record import Record
from composite_widget.runtime.atomic_write import write_atomically, write_text

Entry = TypeVar("Entry")

_RUNS = ".runs"
_GITIGNORE = "# Runs hold the rows that they scored. To commit them, empty this file.\n*\n"


class RunFolder:
    """Holds each run as `.runs/EVAL/ID.parquet` and `ID.json`. An id is a time and a random part.

    No file is shared or rewritten, so writers need no lock. The entry is written last, so a run
    is either listed whole or not at all.
    """

    def __init__(self, library: Path, name: str) -> None:
        self.path = library / _RUNS / eval_name(name)

    def add(self, record: Record, entry: bytes, time: datetime) -> str:
        """Store a run, and return its id."""
        self._keep_out_of_git()
        run_id = f"{time:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}"
        save_result(record, self.path / f"{run_id}.parquet")
        write_atomically(self.path / f"{run_id}.json", lambda file: file.write_bytes(entry))
        return run_id

    def ids(self) -> list[str]:
        """Oldest first."""
        return sorted(path.stem for path in self.path.glob("[0-9]*.json"))

    def entries(self, read: Callable[[bytes], Entry]) -> tuple[dict[str, Entry], dict[str, str]]:
        """By id: the entries, oldest first, and why each of the others cannot be read."""
        entries, problems = {}, {}
        for run_id in self.ids():
            try:
                entries[run_id] = read((self.path / f"{run_id}.json").read_bytes())
            except OSError as error:
                problems[run_id] = f"{run_id}.json cannot be read: {error.strerror}."
            except ValueError as error:
                problems[run_id] = f"{run_id}.json cannot be read: {str(error).rstrip('.')}."
        return entries, problems

    def load(self, run_id: str) -> Record:
        try:
            return load_result(self.path / f"{run_id}.parquet")
        except FileNotFoundError:
            raise ValueError(f"The run's rows, in {run_id}.parquet, have been deleted.") from None

    def move_to(self, other: "RunFolder") -> None:
        """Add every run to those of `other`."""
        for run_id in self.ids():
            other.path.mkdir(exist_ok=True)
            for file in sorted(self.path.glob(f"{run_id}.*"), reverse=True):  # The entry goes last.
                file.rename(other.path / file.name)

    def _keep_out_of_git(self) -> None:
        if not (rules := self.path.with_name(".gitignore")).exists():
            write_text(rules, _GITIGNORE)
