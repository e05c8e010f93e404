import asyncio
import subprocess
import sys

import pytest

import composite_widget as cw
from composite_widget.evals.model import Model
from composite_widget.judging.chat import judge_messages, reply_schema
from composite_widget.models.connect import named_model, open_chat, uses_private_endpoint
from composite_widget.models.connection import Spent
from composite_widget.models.providers.api import Question
from composite_widget.models.providers.chat_completions import ChatCompletions
from composite_widget.models.providers.endpoint import PROVIDERS, Endpoint
from tests.support.judging import POLITE, model_at, rows, run
from tests.support.scripted_server import Completion, Raw, ScriptedServer, error, verdict
from tests.support.tiny_model import tiny_server

KEYS = [variable for provider in PROVIDERS.values() for variable in provider.key_variables]


@pytest.fixture(autouse=True)
def nothing_set(monkeypatch):
    for name in [*KEYS, *(p.address_variable for p in PROVIDERS.values()), "OPENAI_API_VERSION"]:
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("provider", "path", "header", "value"),
    [
        ("openai", "/chat/completions", "authorization", "Bearer secret-OPENAI_API_KEY"),
        ("azure", "/openai/v1/chat/completions", "api-key", "secret-AZURE_OPENAI_API_KEY"),
        (
            "azure",
            "/openai/v1/chat/completions",
            "authorization",
            "Bearer secret-AZURE_OPENAI_AD_TOKEN",
        ),
        (
            "bedrock",
            "/model/judge/converse",
            "authorization",
            "Bearer secret-AWS_BEARER_TOKEN_BEDROCK",
        ),
        ("anthropic", "/v1/messages", "authorization", "Bearer secret-ANTHROPIC_API_KEY"),
        (
            "gemini",
            "/v1beta/openai/chat/completions",
            "authorization",
            "Bearer secret-GOOGLE_API_KEY",
        ),
        ("ollama", "/api/chat", "authorization", "Bearer secret-OLLAMA_API_KEY"),
    ],
)
def test_each_provider_gets_its_own_key_and_no_other(
    server, monkeypatch, provider, path, header, value
):
    for name in [*KEYS, "OPENAI_ADMIN_KEY"]:
        monkeypatch.setenv(name, f"secret-{name}")
    if header == "api-key":  # As in OpenAI's client, a token comes before a key.
        monkeypatch.delenv("AZURE_OPENAI_AD_TOKEN")
    if provider != "openai":
        monkeypatch.setenv("OPENAI_ORG_ID", "secret-organization")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: secret-header")
    monkeypatch.setenv(PROVIDERS[provider].address_variable, server.root_url)
    result = run(server, model=f"{provider}:judge")
    seen = server.requests[0]
    assert (seen.path, seen.model) == (path, "judge")
    secrets = {text.removeprefix("Bearer ") for text in seen.headers.values() if "secret" in text}
    assert secrets == {value.removeprefix("Bearer ")}
    # Anthropic's client has moved its key from one header to the other.
    assert seen.headers.get(header) == value or provider == "anthropic"
    assert seen.headers["content-type"] == "application/json"
    assert result.score.notna().all()
    assert result.usage.input_tokens > 0


@pytest.mark.parametrize("provider", [name for name in PROVIDERS if name != "systemone"])
def test_an_endpoint_needs_no_key_and_can_chat(server, provider):
    async def chat():
        connection = open_chat(Model(f"{provider}:judge", base_url=server.base_url))
        try:
            messages = [{"role": "user", "content": "Hi."}]
            return await connection.chat(messages, max_tokens=9, seed=0, spent=spent)
        finally:
            await connection.close()

    spent = Spent()
    assert "order" in asyncio.run(chat())
    assert spent.tokens.input == 1
    assert not {"authorization", "x-api-key", "api-key"} & set(server.requests[0].headers)
    assert not {"response_format", "output_config", "format"} & set(server.requests[0].body)


def test_the_public_endpoint_needs_a_key_but_an_estimate_does_not():
    with pytest.raises(ValueError, match="Set OPENAI_API_KEY"):
        Endpoint.of(Model("openai:judge")).require_key()
    assert POLITE.estimate(rows(3), model="openai:judge").calls == 3


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_user_and_password_in_the_address(server, provider):
    address = server.base_url.replace("//", "//me:p%40ss@")
    run(server, model=cw.Model(f"{provider}:judge", base_url=address))
    assert server.requests[0].headers["authorization"] == "Basic bWU6cEBzcw=="


def test_azure_with_a_dated_api(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    run(server, model=cw.Model("azure:mine", base_url=server.root_url))
    assert (
        server.requests[0].path
        == "/openai/deployments/mine/chat/completions?api-version=2024-10-21"
    )


def test_anthropic_marks_the_values_and_counts_cached_input():
    usage = {"input_tokens": 10, "output_tokens": 5, "cache_read_input_tokens": 2000}
    answers = [Completion(verdict("pass"), usage=usage), Completion(None, "refusal")]
    with ScriptedServer(lambda seen: answers[seen.number]) as server:
        passed = run(server, rows(1), name="anthropic:judge", cache=False)
        refused = run(server, rows(1), name="anthropic:judge", cache=False)
    body = server.requests[0].body
    assert ["cache_control" in turn["content"][0] for turn in body["messages"]] == [True, False]
    assert body["output_config"]["format"]["type"] == "json_schema"
    assert (passed.usage.input_tokens, passed.usage.cached_input_tokens) == (2010, 2000)
    assert "refused" in refused.errors["polite"][0]


def test_ollama_is_told_not_to_shorten_and_given_room(server):
    run(server, rows(1, "word " * 8000), name="ollama:judge")
    body = server.requests[0].body
    assert body["truncate"] is body["shift"] is False
    assert body["options"]["num_ctx"] > 11_000


def test_ollama_behind_a_proxy_for_the_openai_api():
    with ScriptedServer(lambda seen: Raw(404) if "/api/" in seen.path else None) as server:
        assert run(server, name="ollama:judge").score.notna().all()


@pytest.mark.parametrize(
    ("host", "address"),
    [("box", "http://box:11434"), (":81", "http://127.0.0.1:81"), ("https://box", "https://box")],
)
def test_ollama_host(monkeypatch, host, address):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert Endpoint.of(Model("ollama:judge")).address == address


@pytest.mark.parametrize(
    ("name", "marked"),
    [("gpt-6-luna", True), ("gpt-5.6", True), ("gpt-5.5", False), ("gpt-35-turbo", False)],
)
def test_what_openai_itself_is_sent(name, marked):
    api = ChatCompletions(Endpoint.of(Model(f"openai:{name}")))
    first, second = (
        api.payload(Question(judge_messages({"output": "Hi."}, criterion), 9, reply_schema())).body
        for criterion in "ab"
    )
    assert first["store"] is False
    assert first["prompt_cache_key"] == second["prompt_cache_key"]
    assert ("prompt_cache_breakpoint" in str(first["messages"][1])) is marked


def test_marks_are_dropped_for_a_gateway_that_stumbles_on_them():
    with ScriptedServer(
        lambda seen: error(500) if "prompt_cache_options" in seen.body else None
    ) as s:
        assert run(s, name="openai:gpt-6-luna").score.notna().all()


def test_the_environment_names_a_model_and_an_endpoint(monkeypatch):
    assert named_model(None) is None
    assert not uses_private_endpoint(Model("openai:a"))
    monkeypatch.setenv("COMPOSITE_WIDGET_MODEL", "openai:a")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://gateway.invalid/v1")
    assert (named_model(None).name, named_model("local").name) == ("openai:a", "local")
    assert uses_private_endpoint(Model("openai:a"))


def test_a_cached_rerun_loads_no_client(server):
    run(server)
    script = f"""
import sys, composite_widget as cw
model = cw.Model("openai:judge", base_url={server.base_url!r})
result = cw.Judge("polite", {POLITE.instructions!r}).run({rows(3).to_dict("records")}, model=model)
assert result.usage.cache_hits == 3
assert not {{"openai", "aiohttp", "genai_prices"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_real_server(monkeypatch):
    """The tiny model's label is anyone's guess, but its reply must be read or be explained."""
    monkeypatch.setattr("composite_widget.judging.chat.OUTPUT_LIMITS", (40,))
    monkeypatch.setenv("COMPOSITE_WIDGET_LOCAL_THREADS", "1")
    frame = rows(2).assign(output=["Thank you, and have a lovely day!", "word " * 10_000])
    with tiny_server() as server:
        for provider in ("openai", "anthropic"):
            model = model_at(server, f"{provider}:tiny", api_key_env="TINY_KEY")
            monkeypatch.setenv("TINY_KEY", "wrong")
            with pytest.raises(ValueError, match="refused the key"):
                run(server, frame, model=model)
            monkeypatch.setenv("TINY_KEY", server.api_key)
            result = run(server, frame, model=model)
            short, long = result.errors["polite"]
            assert result.score.notna()[0] or short.startswith(("The model's", "The model replied"))
            assert "too long" in long
            assert result.usage.input_tokens > 100
            assert not result.usage.tokens_estimated
