"""What each provider's batch API has to supply: submitting a job, watching it, and its results."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import msgspec

from composite_widget.models.providers.endpoint import Endpoint
from composite_widget.models.providers.faults import Fault, Kind, fault_in
from composite_widget.models.providers.transport import HttpRequest, Transport

T = TypeVar("T")

# For a job's requests or results, which may be hundreds of megabytes, and for all else.
TRANSFER_SECONDS, REPLY_SECONDS = 1800.0, 60.0

EXPIRED = "The batch job expired before it reached this call, which was not billed."
CANCELLED = "The batch job was cancelled before it reached this call, which was not billed."


class NotSubmitted(Fault):
    """It failed before the job was asked for, so there is surely none."""


class CallResult(msgspec.Struct, frozen=True, omit_defaults=True):
    """What became of one request in a job. It is stored, so `said` holds no key or address."""

    reply: str | None = None  # The body that an ordinary call would have been answered with.
    kind: str | None = None  # The name of a `Kind`, if the provider turned the request down.
    said: str = ""
    status: int | None = None
    parameter: str = ""
    is_jobs_fault: bool = False  # The whole job was turned down.
    is_queue_full: bool = False

    @property
    def fault(self) -> Fault:
        kind = Kind.__members__.get(self.kind or "", Kind.REJECTED)
        return Fault(kind, self.said, self.status, parameter=self.parameter)


_LEFT_OUT = CallResult(said="The batch job's results leave this call out.")


@dataclass(frozen=True)
class JobState:
    status: str  # In the provider's words.
    has_ended: bool
    finished: int  # Requests with a result so far.
    # For the requests that the results leave out.
    others: CallResult = _LEFT_OUT
    sources: tuple[str, ...] = ()  # The paths of its results.


@dataclass(frozen=True)
class Submission:
    """Enough to find a job whose id was never heard."""

    name: str
    at: int  # Seconds since the epoch, just before it was sent.
    size: int  # In requests.


class JobApi(ABC):
    """Each method makes one attempt, and raises Fault."""

    MAX_REQUESTS: ClassVar[int]
    MAX_BYTES: ClassVar[int]
    # What stands before, between and after a job's entries.
    FRAME: ClassVar[tuple[bytes, bytes, bytes]]
    # Whether a job carries its submission's name, so that `find` is never mistaken.
    NAMES_JOBS: ClassVar[bool]

    def __init__(self, endpoint: Endpoint, transport: Transport) -> None:
        self._endpoint, self._transport = endpoint, transport

    @property
    @abstractmethod
    def _root(self) -> str: ...

    @abstractmethod
    def entry(self, request_id: str, body: bytes) -> bytes:
        """One ordinary request, as a job holds it."""

    @abstractmethod
    async def submit(self, submission: Submission, content: bytes) -> str:
        """The new job's id."""

    @abstractmethod
    async def find(self, submission: Submission) -> list[str]:
        """The ids of the jobs that it may have made."""

    @abstractmethod
    async def state(self, job_id: str) -> JobState: ...

    @abstractmethod
    async def delete(self, submission: Submission, job_id: str | None) -> None:
        """Remove the rows and replies that the provider holds, once the job has ended."""

    @abstractmethod
    def _read(self, line: bytes) -> tuple[str, CallResult]:
        """Raises ValueError."""

    async def results(self, state: JobState) -> dict[str, CallResult]:
        """By request id. An unreadable line costs no other."""
        results: dict[str, CallResult] = {}
        for path in state.sources:
            for line in (await self._call("GET", path, seconds=TRANSFER_SECONDS)).splitlines():
                try:
                    request_id, result = self._read(line)
                except (ValueError, RecursionError):
                    continue
                if result.reply or request_id not in results:
                    results[request_id] = result
        return results

    def _failure(self, status: int, body: bytes) -> CallResult:
        fault = fault_in(status, {}, body)
        said, parameter = map(self._endpoint.quote, (fault.said, fault.parameter))
        return CallResult(None, fault.kind.name, said, status, parameter)

    def _url(self, path: str, query: Mapping[str, str] | None = None) -> str:
        return self._endpoint.with_query(self._root + path, dict(query or {}))

    async def _get(self, path: str, shape: type[T], **query: str) -> T:
        return parsed(await self._send(HttpRequest("GET", self._url(path, query))), shape)

    async def _call(self, method: str, path: str, seconds: float = REPLY_SECONDS) -> bytes:
        return await self._send(HttpRequest(method, self._url(path)), seconds)

    async def _remove(self, path: str) -> None:
        try:
            await self._call("DELETE", path)
        except Fault as fault:
            if fault.status != 404:
                raise

    async def _send(self, request: HttpRequest, seconds: float = REPLY_SECONDS) -> bytes:
        try:
            async with asyncio.timeout(seconds):
                response = await self._transport.send(request)
        except TimeoutError:
            raise Fault(Kind.DROPPED, f"no reply in {seconds:,.0f} s") from None
        if response.status >= 300:
            raise fault_in(response.status, response.headers, response.content)
        return response.content


def parsed(content: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=shape)
    except (ValueError, RecursionError):
        raise Fault(Kind.NOT_A_REPLY, "it does not follow the batch API") from None
