"""Anthropic's Message Batches API: a job is one large request, and has no name of ours."""

from datetime import datetime
from urllib.parse import quote

import msgspec

from composite_widget.models.batches.job_api import (
    CANCELLED,
    EXPIRED,
    TRANSFER_SECONDS,
    CallResult,
    JobApi,
    JobState,
    Submission,
    parsed,
)
from composite_widget.models.providers.transport import HttpRequest

# This machine's clock may be off by a time zone.
_CLOCK_SLACK_SECONDS = 24 * 3600
_UNREACHED = {"expired": EXPIRED, "canceled": CANCELLED}
# The status that an ordinary call gets with each type of error.
_STATUS_OF = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "timeout_error": 504,
    "overloaded_error": 529,
}


class _MessageBatch(msgspec.Struct):
    id: str
    processing_status: str
    created_at: datetime
    request_counts: dict[str, int]


class _MessageBatches(msgspec.Struct):
    data: list[_MessageBatch]
    has_more: bool = False


class _ErrorDetail(msgspec.Struct):
    type: str = ""
    message: str = ""


class _ErrorBody(msgspec.Struct):
    error: _ErrorDetail = msgspec.field(default_factory=_ErrorDetail)


class _LineResult(msgspec.Struct):
    type: str
    message: msgspec.Raw = msgspec.Raw()
    error: _ErrorBody = msgspec.field(default_factory=_ErrorBody)


class _ResultLine(msgspec.Struct):
    custom_id: str
    result: _LineResult


class AnthropicJobs(JobApi):
    MAX_REQUESTS = 100_000
    MAX_BYTES = 256_000_000
    FRAME = (b'{"requests":[', b",", b"]}")
    NAMES_JOBS = False

    @property
    def _root(self) -> str:
        address = self._endpoint.address.removesuffix("/messages").removesuffix("/v1")
        return address + "/v1/messages/batches"

    def entry(self, request_id: str, body: bytes) -> bytes:
        return msgspec.json.encode({"custom_id": request_id, "params": msgspec.Raw(body)})

    async def submit(self, submission: Submission, content: bytes) -> str:
        creation = HttpRequest("POST", self._url(""), content)
        return parsed(await self._send(creation, TRANSFER_SECONDS), _MessageBatch).id

    async def find(self, submission: Submission) -> list[str]:
        """Those of its size and time. Only their results can tell them apart."""
        found: list[str] = []
        cursor: dict[str, str] = {}
        while True:
            page = await self._get("", _MessageBatches, limit="1000", **cursor)
            for batch in page.data:  # The newest first.
                later_by = batch.created_at.timestamp() - submission.at
                if later_by < -_CLOCK_SLACK_SECONDS:
                    return found
                size = sum(batch.request_counts.values())
                if size == submission.size and later_by < _CLOCK_SLACK_SECONDS:
                    found.append(batch.id)
            if not (page.has_more and page.data) or cursor == {"after_id": page.data[-1].id}:
                return found
            cursor = {"after_id": page.data[-1].id}

    async def state(self, job_id: str) -> JobState:
        batch = await self._get(_path_of(job_id), _MessageBatch)
        counts, status = batch.request_counts, batch.processing_status
        finished = sum(counts.values()) - counts.get("processing", 0)
        # Not `results_url`: the key goes only to the address that the person named.
        sources = (f"{_path_of(job_id)}/results",)
        return JobState(status, status == "ended", finished, sources=sources)

    async def delete(self, submission: Submission, job_id: str | None) -> None:
        if job_id:
            await self._remove(_path_of(job_id))

    def _read(self, line: bytes) -> tuple[str, CallResult]:
        read = msgspec.json.decode(line, type=_ResultLine)
        result = read.result
        if result.type == "succeeded":
            return read.custom_id, CallResult(bytes(result.message).decode())
        if result.type in _UNREACHED:
            return read.custom_id, CallResult(said=_UNREACHED[result.type])
        status = _STATUS_OF.get(result.error.error.type, 500)
        return read.custom_id, self._failure(status, msgspec.json.encode(result.error))


def _path_of(job_id: str) -> str:
    return "/" + quote(job_id, safe="")
