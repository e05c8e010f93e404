"""One model's batch jobs on disk, shared by every run and process that uses the folder.

A job is a few files that start with its submission's name:

    NAME.requests   its requests' ids, written before anything is sent
    NAME.id.ID      empty; there until the provider's copy is deleted
    NAME.results    its results, until runs have used them
    NAME.gone       empty; a run has reported that the provider does not know the job

What finds a job again is in the files' names, so damage to their content loses no job. A run has
RUN.live, which it keeps locked, and leaves RUN.used, which lists the results that it is done with.
Nothing here is a key, an address or a prompt.
"""

import asyncio
import hashlib
import re
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, unquote

import msgspec
from filelock import FileLock, Timeout

from composite_widget.models.batches.job_api import CallResult, Submission
from composite_widget.runtime.atomic_write import write_atomically

T = TypeVar("T")

LOCK_POLL_SECONDS = 0.05
# Providers keep results no longer.
KEPT_SECONDS = 30 * 24 * 3600

_JOB_FILE = re.compile(r"((\d+)-(\d+)-(\d+)-[0-9a-f]+)\.(requests|results|gone|id\.(.+))")


@dataclass(eq=False)
class StoredJob:
    submission: Submission
    number: int  # A later job has a higher one, whatever the clock said.
    # Those that no run is done with. None if their file is damaged.
    request_ids: set[str] | None = None
    id: str | None = None
    is_collected: bool = False
    is_gone: bool = False


class JobStore:
    """Change jobs only inside `locked`. Raises OSError."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._run = folder, secrets.token_hex(8)
        self._live: FileLock | None = None
        self._jobs: dict[str, StoredJob] = {}
        self._used_before = self._notes()
        self.refresh()

    @property
    def jobs(self) -> list[StoredJob]:
        """The newest first."""
        return sorted(self._jobs.values(), key=lambda job: -job.number)

    @property
    def is_joined(self) -> bool:
        return bool(self._live and self._live.is_locked)

    def newest_with(self, request_id: str) -> StoredJob | None:
        holders = (job for job in self._jobs.values() if request_id in (job.request_ids or ()))
        return max(holders, key=lambda job: job.number, default=None)

    def join(self) -> None:
        """Until `leave`, no other run deletes results."""
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._live = _lock_on(self._folder / f"{self._run}.live")
        self._live.acquire()

    def leave(self, used: Mapping[str, set[str]]) -> None:
        """`used` has request ids by job. Later runs no longer see those results."""
        try:
            if used:
                self._write(f"{self._run}.used", used)
        finally:
            if self._live:
                self._live.release()
                Path(self._live.lock_file).unlink(missing_ok=True)

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """A kill frees the lock. So inside it, nobody is still sending a job that has no id."""
        lock = _lock_on(self._folder / "lock")
        while not _try(lock):  # noqa: ASYNC110 - Another process holds it.
            await asyncio.sleep(LOCK_POLL_SECONDS)
        try:
            self.refresh()
            yield
        finally:
            lock.release()

    def refresh(self) -> None:
        found: dict[str, list[re.Match[str]]] = defaultdict(list)
        for path in self._folder.glob("*"):
            if match := _JOB_FILE.fullmatch(path.name):
                found[match[1]].append(match)
        self._jobs = {name: self._updated(name, files) for name, files in found.items()}

    def begin(self, request_ids: list[str]) -> StoredJob:
        number = 1 + max((job.number for job in self._jobs.values()), default=0)
        at, size = int(time.time()), len(request_ids)
        name = f"{number}-{at}-{size}-{secrets.token_hex(8)}"
        self._write(f"{name}.requests", request_ids)
        self._jobs[name] = StoredJob(Submission(name, at, size), number, set(request_ids))
        return self._jobs[name]

    def set_id(self, job: StoredJob, job_id: str | None) -> None:
        if job_id:
            write_atomically(self._id_file(job, job_id), lambda _: None)
        elif job.id:
            self._id_file(job, job.id).unlink(missing_ok=True)
        job.id = job_id

    def mark_gone(self, job: StoredJob) -> None:
        (self._folder / f"{job.submission.name}.gone").touch()

    def keep_results(self, job: StoredJob, results: Mapping[str, CallResult]) -> None:
        self._write(f"{job.submission.name}.results", results)
        job.is_collected = True
        if job.request_ids is None:
            job.request_ids = results.keys() - self._used_before[job.submission.name]

    def results(self, job: StoredJob) -> dict[str, CallResult] | None:
        """None if they are damaged. The job then counts as one still to collect."""
        name = f"{job.submission.name}.results"
        results = self._read(name, dict[str, CallResult])
        if results is None:
            (self._folder / name).unlink(missing_ok=True)
            job.is_collected = False
        return results

    def forget(self, job: StoredJob) -> None:
        # The requests go first: alone, they would look like a job that is still to be found.
        name = job.submission.name
        for path in sorted(self._folder.glob(f"{name}.*"), key=lambda p: p.suffix != ".requests"):
            path.unlink(missing_ok=True)
        self._jobs.pop(name, None)

    async def tidy(self) -> None:
        """Delete used and outdated results, unless another run is under way and may need them."""
        if not self._is_in_use():
            async with self.locked():
                if not self._is_in_use():
                    self._delete_results()

    def _is_in_use(self) -> bool:
        return any(map(_is_held, self._folder.glob("*.live")))

    def _delete_results(self) -> None:
        notes = list(self._folder.glob("*.used"))
        used = self._notes()
        for job in self.jobs:
            name = job.submission.name
            if time.time() - job.submission.at > KEPT_SECONDS:
                self.forget(job)
            elif job.is_collected and (used[name] or job.id is None):
                self._drop(job, used[name])
        for path in (*notes, *self._folder.glob(".*.tmp")):
            path.unlink(missing_ok=True)

    def _drop(self, job: StoredJob, request_ids: Iterable[str]) -> None:
        if (results := self.results(job)) is None:
            return
        left = results.keys() - request_ids
        if not left and job.id is None:
            self.forget(job)
        elif len(left) < len(results):
            self._write(f"{job.submission.name}.requests", left)
            self._write(f"{job.submission.name}.results", {key: results[key] for key in left})

    def _updated(self, name: str, files: list[re.Match[str]]) -> StoredJob:
        parts = {file[5] for file in files}
        number, at, size = map(int, files[0].group(2, 3, 4))
        job = self._jobs.get(name) or StoredJob(
            Submission(name, at, size), number, is_gone="gone" in parts
        )
        job.id = next((unquote(file[6]) for file in files if file[6]), None)
        job.is_collected = "results" in parts
        if job.request_ids is None:
            listed: Iterable[str] | None = self._read(f"{name}.requests", list[str])
            if listed is None and job.is_collected:
                listed = self._read(f"{name}.results", dict[str, msgspec.Raw])
                job.is_collected = listed is not None
            job.request_ids = None if listed is None else set(listed) - self._used_before[name]
        return job

    def _notes(self) -> dict[str, set[str]]:
        used: dict[str, set[str]] = defaultdict(set)
        for path in self._folder.glob("*.used"):
            for name, request_ids in (self._read(path.name, dict[str, set[str]]) or {}).items():
                used[name] |= request_ids
        return used

    def _id_file(self, job: StoredJob, job_id: str) -> Path:
        return self._folder / f"{job.submission.name}.id.{quote(job_id, safe='')}"

    def _write(self, name: str, value: object) -> None:
        """With a checksum, since a changed byte could make one verdict another."""
        content = msgspec.json.encode(value)
        write_atomically(
            self._folder / name, lambda file: file.write_bytes(_checksum(content) + content)
        )

    def _read(self, name: str, shape: type[T]) -> T | None:
        try:
            with (self._folder / name).open("rb") as file:
                checksum, content = file.readline(100), file.read()
            is_whole = checksum == _checksum(content)
            return msgspec.json.decode(content, type=shape) if is_whole else None
        except (FileNotFoundError, ValueError):
            return None


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode() + b"\n"


def _lock_on(path: Path) -> FileLock:
    return FileLock(path, thread_local=False)


def _try(lock: FileLock) -> bool:
    try:
        lock.acquire(timeout=0)
    except Timeout:
        return False
    return True


def _is_held(path: Path) -> bool:
    """A killed run's file is removed."""
    lock = _lock_on(path)
    if not _try(lock):
        return True
    lock.release()
    path.unlink(missing_ok=True)
    return False
