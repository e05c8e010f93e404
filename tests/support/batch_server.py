"""OpenAI's and Anthropic's batch APIs on a loopback port, beside their ordinary calls.

Whatever is received or sent is checked against the official clients' types. `reply` answers each
request as in `ScriptedServer`, and may also return EXPIRE, CANCEL or OMIT. Results come in reverse
order. `before` and `after` get each step's name, around its effect: they may return a Raw
response or DROP to stand in for its own.
"""

import json
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache

import pydantic
from aiohttp import web

from tests.support.scripted_server import DROP, Raw, ScriptedServer, Seen, default_reply, error

EXPIRE, CANCEL, OMIT = object(), object(), object()

_ROUTES = [
    ("POST", r"/v1/files", "upload"),
    ("GET", r"/v1/files", "files"),
    ("GET", r"/v1/files/([\w-]+)/content", "download"),
    ("DELETE", r"/v1/files/([\w-]+)", "delete"),
    ("POST", r"/v1(?:/messages)?/batches", "create"),
    ("GET", r"/v1(?:/messages)?/batches", "list"),
    ("GET", r"/v1(?:/messages)?/batches/(\w+)", "poll"),
    ("GET", r"/v1/messages/batches/(\w+)/results", "download"),
    ("DELETE", r"/v1/messages/batches/(\w+)", "delete"),
]
_ERROR_TYPES = {400: "invalid_request_error", 404: "not_found_error", 529: "overloaded_error"}


@cache
def _adapter(kind):
    return pydantic.TypeAdapter(kind)


def _check_sent(kind, value):
    """Validation drops unknown fields, so what is left must be the whole."""

    def whole(part):  # Iterables are validated only as they are read.
        if isinstance(part, dict):
            return {key: whole(inner) for key, inner in part.items()}
        is_iterable = hasattr(part, "__iter__") and not isinstance(part, str)
        return [whole(inner) for inner in part] if is_iterable else part

    assert whole(_adapter(kind).validate_python(value)) == value


@dataclass
class Job:
    id: str
    is_anthropic: bool
    requests: dict  # Bodies by custom id.
    size: int = 0  # In bytes.
    params: dict = field(default_factory=dict)
    created: float = field(default_factory=time.time)
    failure: dict | None = None
    answers: dict | None = None  # Once it has ended.


class BatchServer(ScriptedServer):
    def __init__(self, reply=None, *, is_held=False, queue_holds=None):
        super().__init__(reply)
        self.is_held = is_held  # While it is, no job ends.
        self.queue_holds = queue_holds  # Requests that OpenAI's jobs may have waiting in all.
        self.before = self.after = self.job_failure = None
        self.jobs, self.created, self.files, self.steps, self.faults = {}, [], {}, [], []
        self._filenames = {}

    def __exit__(self, *exception):
        super().__exit__(*exception)
        assert not self.faults

    @property
    def submitted(self):
        """Every request of every job that was not turned down."""
        return [
            Seen("", {}, body, 0, 0.0)
            for job in self.created
            if not job.failure
            for body in job.requests.values()
        ]

    @property
    def sizes(self):
        return [len(job.requests) for job in self.created]

    @property
    def is_clean(self):
        """Whether it holds no rows or replies."""
        return not self.files and not any(job.is_anthropic for job in self.jobs.values())

    def add_job(self, is_anthropic, requests, **details):
        name = f"{'msgbatch' if is_anthropic else 'batch'}_{len(self.created)}"
        job = self.jobs[name] = Job(name, is_anthropic, requests, **details)
        self.created.append(job)
        return job

    async def _handle(self, request):
        for method, pattern, step in _ROUTES:
            if method == request.method and (found := re.fullmatch(pattern, request.path)):
                try:
                    return await self._step(request, step, *found.groups())
                except (AssertionError, pydantic.ValidationError) as fault:
                    self.faults.append(fault)
                    return web.Response(status=418)
        return await super()._handle(request)

    async def _step(self, request, step, *names):
        self.steps.append(step)
        request = request.clone(client_max_size=2**30)
        await (request.post() if step == "upload" else request.read())
        answer = self.before and self.before(step)
        if answer is None:
            try:
                answer = await getattr(self, f"_{step}")(request, *names)
            except KeyError:
                answer = error(404, "No such object.")
            answer = (self.after and self.after(step)) or answer
        if answer is DROP:
            if request.transport:
                request.transport.abort()
            return web.Response()
        answer = answer if isinstance(answer, Raw) else Raw(200, answer)
        text = answer.body if isinstance(answer.body, str) else json.dumps(answer.body)
        return web.Response(status=answer.status, text=text, headers=answer.headers)

    async def _upload(self, request):
        from openai.types.file_create_params import ExpiresAfter

        form = await request.post()
        life = {key: form[f"expires_after[{key}]"] for key in ("anchor", "seconds")}
        assert 3600 <= _adapter(ExpiresAfter).validate_python(life)["seconds"] <= 2592000
        assert form["purpose"] == "batch"
        assert form["file"].filename.endswith(".jsonl")
        with form["file"].file as file:
            return self._file(self._add_file(file.read().decode(), form["file"].filename))

    def _add_file(self, text, filename="results.jsonl"):
        name = f"file-{len(self._filenames)}"
        self.files[name], self._filenames[name] = text, filename
        return name

    def _file(self, name):
        from openai.types import FileObject

        file = {"id": name, "bytes": len(self.files[name]), "created_at": 0, "object": "file"}
        file |= {"filename": self._filenames[name], "purpose": "batch", "status": "processed"}
        FileObject.model_validate(file)
        return file

    async def _files(self, request):
        return {"object": "list", "data": list(map(self._file, self.files)), "has_more": False}

    async def _create(self, request):
        params = await request.json()
        if "/messages" in request.path:
            from anthropic.types.messages.batch_create_params import BatchCreateParams

            _check_sent(BatchCreateParams, params)
            assert request.headers["anthropic-version"]
            entries, size = params["requests"], request.content_length
            assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", e["custom_id"]) for e in entries)
            job = self.add_job(True, {e["custom_id"]: e["params"] for e in entries}, size=size)
        else:
            from openai.types import BatchCreateParams
            from openai.types.chat.completion_create_params import (
                CompletionCreateParamsNonStreaming,
            )

            _check_sent(BatchCreateParams, params)
            text = self.files[params["input_file_id"]]
            entries = [json.loads(line) for line in text.split("\n")[:-1]]
            for entry in entries:
                assert (entry["method"], entry["url"]) == ("POST", params["endpoint"])
                _check_sent(CompletionCreateParamsNonStreaming, entry["body"])
            waiting = sum(len(j.requests) for j in self.created if j.answers is None)
            bodies = {entry["custom_id"]: entry["body"] for entry in entries}
            job = self.add_job(False, bodies, size=len(text.encode()), params=params)
            job.failure = self.job_failure
            if self.queue_holds and waiting + len(entries) > self.queue_holds:
                job.failure = {"code": "token_limit_exceeded", "message": "Enqueued token limit."}
            job.answers = {} if job.failure else None
        assert len(job.requests) == len(entries) > 0
        return self._shown(job)

    async def _list(self, request):
        """Two to a page, the newest first."""
        kind = "/messages" in request.path
        assert 1 <= int(request.query["limit"]) <= (1000 if kind else 100)
        names = [job.id for job in reversed(self.jobs.values()) if job.is_anthropic == kind]
        if cursor := request.query.get("after_id" if kind else "after"):
            names = names[names.index(cursor) + 1 :]
        return {"data": [self._shown(self.jobs[n]) for n in names[:2]], "has_more": len(names) > 2}

    async def _poll(self, request, name):
        job = self.jobs[name]
        if job.answers is None and not self.is_held:
            self._run(job)
        return self._shown(job)

    async def _download(self, request, name):
        if name.startswith("file"):
            return self.files[name]
        return "".join(self._anthropic_line(*each) for each in self.jobs[name].answers.items())

    async def _delete(self, request, name):
        if name.startswith("file"):
            del self.files[name]
            return {"id": name, "deleted": True, "object": "file"}
        assert self.jobs.pop(name).answers is not None
        return {"id": name, "type": "message_batch_deleted"}

    def _run(self, job):
        job.answers, path = {}, "/messages" if job.is_anthropic else "/chat/completions"
        for name, body in reversed(job.requests.items()):
            seen = Seen(path, {}, body, 0, 0.0)
            answer = (self.reply and self.reply(seen)) or default_reply(seen)
            is_ready = isinstance(answer, Raw) or answer in (EXPIRE, CANCEL, OMIT)
            job.answers[name] = answer if is_ready else Raw(200, self._shaped(seen, answer))
        if job.is_anthropic:
            return
        for key, succeeded in (("output_file_id", True), ("error_file_id", False)):
            if lines := "".join(
                _openai_line(name, answer)
                for name, answer in job.answers.items()
                if (getattr(answer, "status", 0) == 200) == succeeded
            ):
                job.params[key] = self._add_file(lines)

    def _anthropic_line(self, name, answer):
        from anthropic.types.messages import MessageBatchIndividualResponse

        if answer is OMIT:
            return ""
        if not isinstance(answer, Raw):
            result = {"type": "expired" if answer is EXPIRE else "canceled"}
        elif answer.status == 200:
            message = {"id": "msg_1", "type": "message", "role": "assistant", **answer.body}
            result = {"type": "succeeded", "message": message}
        else:
            kind = _ERROR_TYPES.get(answer.status, "api_error")
            detail = {"type": kind, "message": answer.body["error"]["message"]}
            result = {"type": "errored", "error": {"type": "error", "error": detail}}
        line = {"custom_id": name, "result": result}
        MessageBatchIndividualResponse.model_validate(line)
        return json.dumps(line) + "\n"

    def _shown(self, job):
        answers = list((job.answers or {}).values())
        good = sum(getattr(answer, "status", 0) == 200 for answer in answers)
        return (_message_batch if job.is_anthropic else _batch)(job, answers, good)


def _openai_line(name, answer):
    line = {"id": "batch_req_1", "custom_id": name, "response": None, "error": None}
    if isinstance(answer, Raw):
        line["response"] = {"status_code": answer.status, "request_id": "r", "body": answer.body}
    elif answer is EXPIRE:
        line["error"] = {"code": "batch_expired", "message": "Not executed in the window."}
    else:
        return ""
    return json.dumps(line) + "\n"


def _batch(job, answers, good):
    from openai.types import Batch

    status = "expired" if EXPIRE in answers else "cancelled" if CANCEL in answers else "completed"
    failed = len(answers) - good - answers.count(CANCEL)
    batch = {
        **job.params,
        "id": job.id,
        "object": "batch",
        "created_at": int(job.created),
        "status": "failed" if job.failure else "in_progress" if job.answers is None else status,
        "errors": job.failure and {"object": "list", "data": [job.failure]},
        "request_counts": {"total": len(job.requests), "completed": good, "failed": failed},
    }
    Batch.model_validate(batch)
    return batch


def _message_batch(job, answers, good):
    from anthropic.types.messages import MessageBatch

    counts = {
        "succeeded": good,
        "canceled": answers.count(CANCEL),
        "expired": answers.count(EXPIRE),
    }
    counts["errored"] = len(answers) - sum(counts.values())
    batch = {
        "id": job.id,
        "type": "message_batch",
        "created_at": datetime.fromtimestamp(job.created, UTC).isoformat(),
        "expires_at": datetime.fromtimestamp(job.created + 86400, UTC).isoformat(),
        "processing_status": "in_progress" if job.answers is None else "ended",
        "request_counts": {**counts, "processing": len(job.requests) - len(answers)},
    }
    MessageBatch.model_validate(batch)
    return batch
