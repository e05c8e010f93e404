"""Ways in which particular servers differ, as their docs and public reports describe them."""

import asyncio
import json
import threading
from contextlib import contextmanager, suppress

import pytest

import composite_widget as cw
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import Endpoint
from tests.support.judging import model_at, rows, run
from tests.support.scripted_server import DROP, Completion, Raw, ScriptedServer, error, verdict


def is_marked(seen):
    return "prompt_cache_options" in seen.body


def marks_in_a_run(reply, name):
    with ScriptedServer(reply) as server:
        result = run(server, rows(12), model=model_at(server, name, concurrency=1))
    assert result.score.notna().all()
    return [is_marked(seen) for seen in server.requests]


@pytest.mark.parametrize("failure", [error(500), DROP])
@pytest.mark.parametrize("times", [1, 2])
def test_marks_outlast_a_chance_failure(failure, times):
    marks = marks_in_a_run(lambda s: failure if s.number < times else None, "openai:gpt-6-luna")
    assert all(marks[times + 1 :])


def test_marks_are_given_up_where_they_always_fail():
    marks = marks_in_a_run(lambda s: error(500) if is_marked(s) else None, "openai:gpt-6-luna")
    assert sum(marks) == 3


def test_an_azure_deployment_is_marked_whatever_its_name():
    assert all(marks_in_a_run(None, "azure:judge"))
    refusal = error(400, "Unknown parameter: 'prompt_cache_options'.")
    assert sum(marks_in_a_run(lambda s: refusal if is_marked(s) else None, "azure:older")) == 1


def test_a_gateways_alias_is_marked_once_a_reply_names_the_model():
    reply = Completion(verdict("pass"), extra={"model": "gpt-6-luna-2026-09-01"})
    assert marks_in_a_run(lambda seen: reply, "openai:judge") == [False] + [True] * 11


@pytest.mark.parametrize(
    ("provider", "given", "path"),
    [
        ("azure", "/openai/v1/chat/completions", "/openai/v1"),
        ("azure", "/openai/deployments/d/chat/completions", "/openai/deployments/d"),
        ("azure", "/team", "/team/openai/v1"),
        ("gemini", "/google", "/google/v1beta/openai"),
        ("gemini", "/google/v1beta", "/google/v1beta/openai"),
        ("gemini", "/v1beta/openai/", "/v1beta/openai"),
        ("gemini", "/v1", "/v1"),
        ("gemini", "/proxy/chat/completions", "/proxy"),
    ],
)
def test_an_address_with_a_path(monkeypatch, provider, given, path):
    monkeypatch.delenv("OPENAI_API_VERSION", raising=False)
    api = ChatCompletions(Endpoint.of(cw.Model(f"{provider}:m", f"https://a.example{given}")))
    assert api.url == f"https://a.example{path}/chat/completions"


@pytest.mark.parametrize(
    ("thought", "ending", "is_scored"),
    [
        (verdict("pass"), "stop", True),
        (f"Perhaps {verdict('pass')}", "stop", False),
        (verdict("pass"), "length", False),
    ],
)
def test_a_verdict_that_lm_studio_files_as_reasoning(thought, ending, is_scored):
    message = {"content": "", "reasoning_content": thought}
    reply = Raw(200, {"choices": [{"message": message, "finish_reason": ending}]})
    with ScriptedServer(lambda seen: reply) as server:
        assert run(server, rows(1)).score.notna().all() == is_scored


def ollama(longest, names_sizes):
    """Ids take a token a byte."""

    def reply(seen):
        window, size = min(seen.body["options"].get("num_ctx", 4096), longest), len(seen.text)
        if size + 20 <= window:
            return None
        if size <= window:
            usage = {"prompt_eval_count": size, "eval_count": window - size}
            return Completion('{"rea', "length", usage=usage)
        said = f"request ({size} tokens) exceeds the available context size ({window} tokens)"
        nested = json.dumps({"error": {"code": 400, "message": said}})
        plain = "the input length exceeds the context length"
        return Raw(400, {"error": nested if names_sizes else plain})

    return reply


@pytest.mark.parametrize("names_sizes", [False, True])
@pytest.mark.parametrize(("longest", "fits"), [(131_072, True), (4096, False)])
def test_ollamas_window_grows_for_a_row_of_ids(names_sizes, longest, fits):
    with ScriptedServer(ollama(longest, names_sizes)) as server:
        result = run(server, rows(1, "7" * 7000), name="ollama:judge")
    assert result.score.notna().all() == fits
    assert fits or "too long" in result.errors["polite"][0]
    assert server.count <= 3
    assert server.requests[-1].body["options"]["num_ctx"] <= 16_384


def test_ollamas_window_grows_when_the_reply_does_not_fit():
    with ScriptedServer(ollama(131_072, True)) as server:
        run(server, rows(1), name="ollama:judge")
        padding = "7" * (4090 - len(server.requests[0].text))
        assert run(server, rows(1, padding), name="ollama:judge").score.notna().all()
    assert server.count == 3


def test_a_reply_that_anthropic_says_to_discard_is_asked_for_again():
    broken = Completion(verdict("pass"), "schema_enforcement_failed")
    with ScriptedServer(lambda seen: verdict("fail") if seen.number else broken) as server:
        assert run(server, rows(1), name="anthropic:judge").score.tolist() == [0]


@contextmanager
def socks_proxy(server):
    """It leads only to `server`, whatever it is asked for. Yields its port and the names asked."""
    names = []

    async def pipe(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def serve(reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\x05\x00")
        names.append((await reader.readexactly((await reader.readexactly(5))[4] + 2))[:-2])
        onward = await asyncio.open_connection("127.0.0.1", int(server.root_url.split(":")[2]))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await asyncio.gather(pipe(reader, onward[1]), pipe(onward[0], writer))

    async def main():
        async with await asyncio.start_server(serve, "127.0.0.1", 0) as proxy:
            ports.append(proxy.sockets[0].getsockname()[1])
            started.set()
            await asyncio.to_thread(done.wait)

    ports, started, done = [], threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: asyncio.run(main()))
    thread.start()
    started.wait()
    try:
        yield ports[0], names
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_carries_the_calls_and_looks_up_the_name(server, monkeypatch, scheme):
    model = cw.Model("openai:judge", "http://judge.invalid/v1")
    with socks_proxy(server) as (port, names):
        proxies = {"all": f"{scheme}://127.0.0.1:{port}"}
        monkeypatch.setattr("urllib.request.getproxies", lambda: proxies)
        assert run(server, model=model).score.notna().all()
    assert set(names) == {b"judge.invalid"}
