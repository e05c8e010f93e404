"""Each fault ends as a retried success or as an error in its own cell."""

import socket
import traceback
from email.utils import formatdate

import pytest

import composite_widget as cw
from composite_widget.models.providers import health
from composite_widget.models.providers.faults import Kind, fault_in
from tests.support.judging import POLITE, model_at, row_of, rows, run
from tests.support.scripted_server import (
    DROP,
    HANG,
    Completion,
    Raw,
    ScriptedServer,
    error,
    verdict,
)

TOO_LONG = "This model's maximum context length is 8192 tokens."
PASSING = {
    "server error": error(500),
    "a gateway's page": Raw(502, "<html>Bad gateway</html>"),
    "an error with status 200": Raw(200, {"error": {"code": 502, "message": "Upstream."}}),
    "dropped": DROP,
    "not a model's reply": Raw(200, "<html>Welcome</html>"),
    "no choices": Raw(200, {"choices": []}),
    "empty": Completion(None),
    "cut off": Completion(verdict("pass")[:20], "length"),
    "prose": "It passes, I think.",
    "no label": "{}",
}
CAUSES = ["server error"] * 3 + ["dropped", *["not a model's reply"] * 2, *list(PASSING)[6:]]
LASTING = [
    *zip(PASSING.values(), CAUSES, strict=True),
    (error(400, TOO_LONG, code="context_length_exceeded"), "too long"),
    (error(429, "Request too large for judge on tokens per min."), "too long"),
    (Raw(413), "too long"),
    (error(400, "The response was filtered.", code="content_filter"), "content filter"),
    (Completion(verdict("pass"), "content_filter"), "content filter"),
    (Completion(None, refusal="I cannot help."), "refused to answer: I cannot help"),
    (error(400, "Something odd."), "Something odd"),
    (error(403, "Blocked by a firewall."), "refused access"),
]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(health, "FIRST_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(health, "UNREACHABLE_AT_FIRST_SECONDS", 0.05)
    monkeypatch.setitem(health.PATIENCE_SECONDS, Kind.UNREACHABLE, 0.05)


def test_faults_that_pass_are_retried():
    faults = [*PASSING.values(), error(429), error(429, retry_after=0.1), error(503), error(529)]
    left = dict(enumerate(faults))
    with ScriptedServer(lambda seen: left.pop(row_of(seen), verdict("fail"))) as server:
        result = run(server, rows(len(faults)))
    assert (result.score == 0).all()
    assert result.usage.calls == result.usage.retries == len(faults)


def test_faults_that_last_name_their_cause_and_are_not_cached():
    faults = {row: fault for row, (fault, _) in enumerate(LASTING, 1)}
    with ScriptedServer(lambda seen: faults.get(row_of(seen), verdict("pass"))) as server:
        frame = rows(len(faults) + 2)
        result = run(server, frame, model=model_at(server, concurrency=1))
        for row, (_, cause) in enumerate(LASTING, 1):
            assert cause in result.errors["polite"][row]
        assert result.score.dropna().index.tolist() == [0, len(frame) - 1]
        faults.clear()
        again = run(server, frame)
    assert again.usage.calls == len(LASTING)
    assert (again.score == 1).all()


def test_a_second_try_holds_the_model_to_the_labels():
    def wayward(seen):
        label = seen.body["response_format"]["json_schema"]["schema"]["properties"]["label"]
        return verdict(label.get("enum", ["impolite"])[-1])

    with ScriptedServer(wayward) as server:
        assert run(server).score.tolist() == [0, 0, 0]


def test_a_model_that_never_gives_a_verdict_is_not_paid_for_every_row(monkeypatch):
    monkeypatch.setattr("composite_widget.judging.chat.MAX_CELLS_WITH_NO_VERDICT", 5)
    with ScriptedServer(lambda seen: "Hm.") as server, pytest.raises(ValueError, match="verdicts"):
        run(server, rows(500), model=model_at(server, concurrency=1))
    assert server.count < 40


def test_a_time_out():
    with ScriptedServer(lambda seen: HANG if row_of(seen) == 0 else None) as server:
        result = run(server, rows(1), model=model_at(server, timeout=0.1))
    assert "timed out" in result.errors["polite"][0]


def test_a_limited_server_loses_no_row():
    with ScriptedServer(latency=0.02, limit=4) as server:
        assert run(server, rows(80)).score.notna().all()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, "Incorrect API key."), "refused the key.*OPENAI_API_KEY"),
        (error(404, "No such model.", code="model_not_found"), "no such model"),
        (error(429, "You exceeded your current quota.", code="insufficient_quota"), "quota"),
        (Raw(307, headers={"Location": "/elsewhere"}), "redirects"),
    ],
)
def test_what_is_wrong_for_every_row_is_raised(fault, cause):
    with ScriptedServer(lambda seen: fault) as server, pytest.raises(ValueError, match=cause):
        run(server, rows(500))
    assert server.count < 100
    assert {seen.path for seen in server.requests} == {"/v1/chat/completions"}


def test_a_dead_endpoint_is_raised_without_its_address():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        model = cw.Model("openai:judge", base_url=f"http://127.0.0.1:{port}/v1")
        with pytest.raises(ValueError, match="Could not connect") as raised:
            POLITE.run(rows(500), model=model)
    assert f":{port}" not in "".join(traceback.format_exception(raised.value))


def test_a_quota_that_runs_out_keeps_what_finished():
    broke = error(429, "No credit.", code="insufficient_quota")
    with ScriptedServer(lambda seen: broke if seen.number >= 10 else None) as server:
        result = run(server, rows(500), model=model_at(server, concurrency=1), cache=False)
    assert result.score.notna().sum() == 10
    assert result.errors["polite"].dropna().str.contains("quota").sum() == 490
    assert server.count == 11


def test_no_key_or_address_reaches_an_error(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "plain-key-123")

    def echo(seen):
        said = f"{seen.headers['authorization'][7:]} at {seen.headers['host']}{seen.path}"
        return [error(400, said), said, Completion(None, refusal=said)][row_of(seen)]

    with ScriptedServer(echo) as server:
        address = f"{server.root_url}/tenant-secret/v1?token=query-secret"
        errors = run(server, model=cw.Model("openai:judge", base_url=address)).errors["polite"]
    assert server.requests[0].path == "/tenant-secret/v1/chat/completions?token=query-secret"
    for secret in ("plain-key", "127.0.0.1", server.root_url[-5:], "secret"):
        assert not errors.str.contains(secret, regex=False).any()
    assert errors.notna().all()


def picky(seen):
    for name in ("temperature", "max_completion_tokens"):
        if name in seen.body:
            return error(400, f"Unsupported parameter: '{name}'.", param=name)
    if seen.body.get("response_format", {}).get("type") == "json_schema":
        return error(400, "This response_format type is unavailable now.")
    if len(seen.messages) > 2:
        return error(400, "Conversation roles must alternate user/assistant.")
    return None


def test_an_unsupported_parameter_is_learned_once():
    with ScriptedServer(picky) as server:
        result = run(server, rows(30), model=model_at(server, concurrency=1))
    assert result.score.notna().all()
    assert server.count == 30 + 4
    assert server.requests[-1].body["response_format"] == {"type": "json_object"}
    assert "max_tokens" in server.requests[-1].body


def test_a_model_that_reasons_is_given_room_once():
    def reasons(seen):
        return Completion("", "length") if seen.body["max_completion_tokens"] < 5000 else None

    with ScriptedServer(reasons) as server:
        result = run(server, rows(20), model=model_at(server, concurrency=1))
    assert result.score.notna().all()
    assert server.count < 30


def test_one_long_thought_raises_no_other_calls_limit():
    def reasons(seen):
        is_cut = row_of(seen) == 0 and seen.body["max_completion_tokens"] < 5000
        return Completion("", "length") if is_cut else None

    with ScriptedServer(reasons) as server:
        assert run(server, rows(20), model=model_at(server, concurrency=1)).score.notna().all()
    limits = [seen.body["max_completion_tokens"] for seen in server.requests]
    assert limits == [1024, 8192] + [1024] * 19


def groq_refusal(generation):
    said = "Failed to generate JSON. Please adjust your prompt."
    return error(400, said, code="json_validate_failed", failed_generation=generation)


def test_groqs_refusal_of_a_reply_is_the_rows_fault_alone():
    def groq(seen):
        if row_of(seen) == 1 and seen.body["max_completion_tokens"] < 5000:
            return groq_refusal("max completion tokens reached before generating a valid document")
        return groq_refusal('{"reason": "Your credit balance') if row_of(seen) == 2 else None

    with ScriptedServer(groq) as server:
        result = run(server, rows(4), model=model_at(server, concurrency=1))
    assert result.score.isna().tolist() == [False, False, True, False]
    assert "not the JSON" in result.errors["polite"][2]
    assert {seen.body["response_format"]["type"] for seen in server.requests} == {"json_schema"}


def test_openrouters_budget_is_waited_for_and_its_providers_words_are_kept():
    raw = '{"error": {"message": "Odd stop sequence."}}'
    busy = [error(402, code=402, metadata={"reason": "in_flight_budget_exhausted"})]
    lasting = {
        1: error(400, "Provider returned error", metadata={"raw": raw}),
        2: error(402, "Too dear.", metadata={"reason": "weight_exceeds_budget"}),
        3: error(403, "Input was flagged", metadata={"flagged_input": "my credit balance"}),
    }
    with ScriptedServer(lambda seen: busy.pop() if busy else lasting.get(row_of(seen))) as server:
        result = run(server, rows(5), model=model_at(server, concurrency=1))
    assert result.score.dropna().index.tolist() == [0, 4]
    assert "Provider returned error: Odd stop sequence" in result.errors["polite"][1]
    assert "content filter" in result.errors["polite"][3]


def test_input_that_fits_only_without_room_for_the_reply():
    full = error(400, f"{TOO_LONG} You asked for 7500 in the messages, 1024 in the completion.")
    with ScriptedServer(lambda seen: full if "max_completion_tokens" in seen.body else None) as s:
        assert run(s).score.notna().all()


def test_input_that_ollama_shortened_gets_no_verdict():
    usage, extra = {"prompt_tokens": 2048}, {"system_fingerprint": "fp_ollama"}
    with ScriptedServer(lambda seen: Completion(verdict("pass"), usage=usage, extra=extra)) as s:
        assert "too long" in run(s, rows(1, "word " * 8000)).errors["polite"][0]


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, '[{"error": {"message": "API key not valid."}}]', Kind.BAD_KEY),
        (400, "Your credit balance is too low.", Kind.NO_QUOTA),
        (
            429,
            '{"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}',
            Kind.NO_QUOTA,
        ),
        (429, 'You exceeded your current quota. "retryDelay": "7s"', Kind.RATE_LIMIT),
        (429, '"quotaId": "RequestsPerDayPerProject", "retryDelay": "7s"', Kind.NO_QUOTA),
        (400, "prompt is too long: 210000 tokens > 200000 maximum", Kind.TOO_LONG),
        (500, '{"error": "the input length exceeds the context length"}', Kind.TOO_LONG),
    ],
)
def test_providers_own_words(status, body, kind):
    assert fault_in(status, {}, body.encode()).kind is kind


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "2"}, 2),
        ({"retry-after": "2", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "-1"}, None),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1s500ms"}, 1.5),
    ],
)
def test_how_long_to_wait(headers, wait):
    assert fault_in(429, headers, b"").wait == wait
