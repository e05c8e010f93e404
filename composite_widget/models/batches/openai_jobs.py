"""OpenAI's Batch API: a job reads an uploaded file, and leaves files of replies and errors."""

from dataclasses import replace
from urllib.parse import quote

import msgspec

from composite_widget.models.batches.job_api import (
    CANCELLED,
    EXPIRED,
    TRANSFER_SECONDS,
    CallResult,
    JobApi,
    JobState,
    NotSubmitted,
    Submission,
    parsed,
)
from composite_widget.models.providers.faults import Fault
from composite_widget.models.providers.transport import HttpRequest, Upload

_ENDPOINT = "/v1/chat/completions"
_LABEL = "composite_widget"
# If no run ever comes back for a job, its rows still go soon after the job's day is over.
_UPLOAD_LIFE_SECONDS = 3 * 24 * 3600
_UNREACHED = {"expired": EXPIRED, "cancelled": CANCELLED}


class _Error(msgspec.Struct):
    code: str | None = None
    message: str | None = None
    param: str | None = None


class _Errors(msgspec.Struct):
    data: list[_Error] | None = None


class _Counts(msgspec.Struct):
    completed: int = 0
    failed: int = 0


class _Batch(msgspec.Struct):
    id: str
    status: str
    input_file_id: str
    output_file_id: str | None = None
    error_file_id: str | None = None
    errors: _Errors | None = None
    request_counts: _Counts | None = None
    metadata: dict[str, object] | None = None


class _BatchPage(msgspec.Struct):
    data: list[_Batch]
    has_more: bool = False


class _File(msgspec.Struct):
    id: str
    filename: str = ""


class _Files(msgspec.Struct):
    data: list[_File]


class _LineResponse(msgspec.Struct):
    status_code: int
    body: msgspec.Raw


class _OutputLine(msgspec.Struct):
    custom_id: str
    response: _LineResponse | None = None
    error: _Error | None = None


class OpenAIJobs(JobApi):
    MAX_REQUESTS = 50_000
    MAX_BYTES = 199_000_000  # Of 200 MB, with room for the form around the file.
    FRAME = (b"", b"\n", b"\n")
    NAMES_JOBS = True

    @property
    def _root(self) -> str:
        return self._endpoint.address.removesuffix("/chat/completions")

    def entry(self, request_id: str, body: bytes) -> bytes:
        line = {"custom_id": request_id, "method": "POST", "url": _ENDPOINT}
        return msgspec.json.encode({**line, "body": msgspec.Raw(body)})

    async def submit(self, submission: Submission, content: bytes) -> str:
        form: dict[str, str | Upload] = {
            "purpose": "batch",
            "expires_after[anchor]": "created_at",
            "expires_after[seconds]": str(_UPLOAD_LIFE_SECONDS),
            "file": Upload(_filename(submission), content),
        }
        try:
            upload = HttpRequest("POST", self._url("/files"), form=form)
            file = parsed(await self._send(upload, TRANSFER_SECONDS), _File)
        except Fault as fault:
            raise NotSubmitted(fault.kind, fault.said, fault.status, fault.wait) from None
        job = {
            "input_file_id": file.id,
            "endpoint": _ENDPOINT,
            "completion_window": "24h",
            "metadata": {_LABEL: submission.name},
        }
        creation = HttpRequest("POST", self._url("/batches"), msgspec.json.encode(job))
        return parsed(await self._send(creation), _Batch).id

    async def find(self, submission: Submission) -> list[str]:
        cursor: dict[str, str] = {}
        while True:
            page = await self._get("/batches", _BatchPage, limit="100", **cursor)
            for batch in page.data:
                if (batch.metadata or {}).get(_LABEL) == submission.name:
                    return [batch.id]
            if not (page.has_more and page.data) or cursor == {"after": page.data[-1].id}:
                return []
            cursor = {"after": page.data[-1].id}

    async def state(self, job_id: str) -> JobState:
        batch = await self._get(f"/batches/{quote(job_id, safe='')}", _Batch)
        counts, files = batch.request_counts or _Counts(), _result_files(batch)
        state = JobState(
            batch.status,
            batch.status in ("completed", "failed", *_UNREACHED),
            counts.completed + counts.failed,
            sources=tuple(f"{_path_of(file)}/content" for file in files),
        )
        if batch.status in _UNREACHED:
            return replace(state, others=CallResult(said=_UNREACHED[batch.status]))
        if batch.status == "failed":
            error = ((batch.errors and batch.errors.data) or [_Error(message="no cause given")])[0]
            is_full = error.code == "token_limit_exceeded"
            failure = msgspec.structs.replace(
                self._error(error), is_jobs_fault=True, is_queue_full=is_full
            )
            return replace(state, others=failure)
        return state

    async def delete(self, submission: Submission, job_id: str | None) -> None:
        if job_id:
            batch = await self._get(f"/batches/{quote(job_id, safe='')}", _Batch)
            files = [batch.input_file_id, *_result_files(batch)]
        else:
            listed = await self._get("/files", _Files, purpose="batch")
            files = [file.id for file in listed.data if file.filename == _filename(submission)]
        for file in files:
            await self._remove(_path_of(file))

    def _read(self, line: bytes) -> tuple[str, CallResult]:
        read = msgspec.json.decode(line, type=_OutputLine)
        response, error = read.response, read.error or _Error()
        if response and response.status_code < 300:
            return read.custom_id, CallResult(bytes(response.body).decode())
        if response:
            return read.custom_id, self._failure(response.status_code, bytes(response.body))
        unreached = _UNREACHED.get((error.code or "").removeprefix("batch_"))
        return read.custom_id, CallResult(said=unreached) if unreached else self._error(error)

    def _error(self, error: _Error) -> CallResult:
        """Such an error comes with no status."""
        failure = self._failure(400, msgspec.json.encode({"error": error}))
        return msgspec.structs.replace(failure, status=None)


def _filename(submission: Submission) -> str:
    return f"composite-widget-{submission.name}.jsonl"


def _result_files(batch: _Batch) -> list[str]:
    return [file for file in (batch.output_file_id, batch.error_file_id) if file]


def _path_of(file_id: str) -> str:
    return f"/files/{quote(file_id, safe='')}"
