"""A model's `params` and `headers`: what is sent, what is kept, and what is refused."""

import json
import pickle
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import composite_widget as cw
from composite_widget.api.python_code import as_python
from composite_widget.library.spec import model_from, model_spec
from tests.support.judging import POLITE, model_at, rows, run
from tests.support.scripted_server import Completion, ScriptedServer, error

LOW, HIGH = {"reasoning_effort": "low"}, {"reasoning_effort": "high"}
SECRET = "hunter2-of-the-team"


@pytest.mark.parametrize(
    ("provider", "params", "expected"),
    [
        ("openai", {"temperature": 0.5, **LOW}, {"temperature": 0.5, **LOW}),
        ("openai", {"max_tokens": 50}, {"max_tokens": 50, "max_completion_tokens": None}),
        ("anthropic", {"thinking": {"budget_tokens": 2000}}, {"max_tokens": 3024}),
        ("gemini", {"extra_body": {"google": {"a": [1]}}}, {"extra_body": {"google": {"a": [1]}}}),
        (
            "ollama",
            {"options": {"top_k": 3}},
            {"options": {"num_predict": 1024, "temperature": 0, "top_k": 3}},
        ),
    ],
)
def test_parameters_join_the_request(server, provider, params, expected):
    run(server, model=model_at(server, f"{provider}:judge", params=params))
    assert {name: server.requests[0].body.get(name) for name in expected} == expected


def test_a_parameter_beside_the_schema_keeps_it(server):
    run(server, model=model_at(server, "anthropic:m", params={"output_config": {"effort": "low"}}))
    assert server.requests[0].body["output_config"].keys() == {"effort", "format"}


def test_the_users_output_limit_is_never_raised():
    with ScriptedServer(lambda seen: Completion("", "length")) as server:
        result = run(server, rows(1), model=model_at(server, params={"max_tokens": 50}))
    assert "cut off" in result.errors["polite"][0]
    assert {seen.body["max_tokens"] for seen in server.requests} == {50}


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("openai:m", {"model": "other"}, "which model answers"),
        ("openai:m", {"messages": []}, "what the model reads"),
        ("openai:m", {"n": 2}, "form of the reply"),
        ("openai:m", {"transforms": ["middle-out"]}, "cut short"),
        ("anthropic:m", {"output_config": {"format": None}}, "form of the reply"),
        ("anthropic:m", {"output_config": None}, "must be a dict"),
        ("bedrock:m", {"additionalModelRequestFields": {"system": "x"}}, "what the model reads"),
        ("ollama:m", {"truncate": True}, "cut short"),
        ("ollama:m", {"temperature": 1}, "Ollama would ignore"),
        ("openai:m", {"extra_body": {"top_k": 1}}, "up a level"),
        ("openai:m", {"max_tokens": "5"}, "whole number"),
        ("openai:m", {"api_key": SECRET}, "looks like a key"),
        ("openai:m", {"extra_headers": {"a": SECRET}}, "looks like a key"),
        ("azure:m", {"sources": [{"at": f"https://{SECRET}"}]}, "looks like a key"),
        *(
            ("openai:m", {name: SECRET}, "looks like a key")
            for name in (
                "accessToken",
                "clientSecret",
                "hf_token",
                "vertex_credentials",
                "api_base",
            )
        ),
        ("openai:m", {"logit_bias": {1: 2}}, "must be JSON"),
        ("openai:m", {"top_p": float("nan")}, "must be JSON"),
        ("openai:m", [SECRET], "must be a dict"),
        ("local", LOW, "takes no params"),
    ],
)
def test_parameters_that_are_refused(name, params, message):
    with pytest.raises(ValueError, match=message) as refusal:
        cw.Model(name, params=params)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("name", ["temperature", "reasoning_effort", "max_completion_tokens"])
def test_a_rejected_parameter_is_an_error_and_is_never_dropped(name):
    def reply(seen):
        return error(400, f"Unsupported parameter: '{name}'.") if name in seen.body else None

    with ScriptedServer(reply) as server, pytest.raises(ValueError, match=f"the parameter {name}"):
        run(server, rows(20), model=model_at(server, params={name: 1}))
    assert all(name in seen.body for seen in server.requests)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ({}, {"params": LOW}, False),
        ({"params": LOW}, {"params": HIGH}, False),
        ({"params": {"a": 1, "b": [2]}}, {"params": {"b": (2,), "a": 1}}, True),
        ({"headers": {"X-Route": "a"}}, {"headers": {"X-Route": "b"}}, False),
        ({"headers": {"Authorization": "old"}}, {"headers": {"Authorization": "new"}}, True),
    ],
)
def test_what_may_change_a_reply_is_in_the_cache_key_and_the_reuse_key(
    server, first, second, is_same
):
    earlier = run(server, model=model_at(server, **first))
    reused = run(server, model=model_at(server, **second), reuse=earlier, cache=False)
    cached = run(server, model=model_at(server, **second))
    assert reused.usage.calls == cached.usage.calls == (0 if is_same else 3)


def test_a_saved_eval_keeps_its_parameters_and_no_header(server):
    model = model_at(server, params={**LOW, "stop": ["x"]}, headers={"X-Team": SECRET})
    composite = cw.Composite("mine", [cw.Child(POLITE, model=model)])
    library = cw.Library("library")
    library.save(composite)
    result = composite.run(rows(1), cache=False)
    result.save("result.parquet")
    assert server.requests[0].headers["x-team"] == SECRET
    stored = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    shown = [repr(model), repr(model.headers), repr(composite.children), as_python(composite)]
    assert not any(SECRET in str(text) or "x-team" in str(text).lower() for text in stored + shown)
    assert "reasoning_effort" in as_python(composite)

    saved, plain = library.get("mine"), model_at(server)
    saved.run(rows(1), confirm=[plain], cache=False)
    assert server.requests[1].body == server.requests[0].body
    assert saved.run(rows(1), confirm=[plain], reuse="result.parquet", cache=False).usage.calls == 0
    with pytest.raises(ValueError, match="saved with 'openai:judge' and the parameters"):
        saved.run(rows(1), confirm=[plain.replace(params=HIGH)])


WORDS = st.text("abno1.-é ", max_size=4)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(JSON)
def test_any_json_parameter_is_stored_unchanged(value):
    spec = model_spec(cw.Model("openai:m", params={"mine": value}))
    stored = model_from(yaml.safe_load(yaml.safe_dump(spec, sort_keys=False)))
    assert json.dumps(stored.params) == json.dumps({"mine": value})


def test_a_jury_takes_no_samples_that_parameters_would_make_equal():
    cw.Jury([cw.Model("openai:m", params={"seed": seed}) for seed in range(3)])
    with pytest.raises(ValueError, match="same answer every time"):
        cw.Jury([cw.Model("openai:m", params={"temperature": 0})], samples=3)


def test_neither_can_be_changed_afterwards():
    headers, params = {"X-Team": "a"}, {"reasoning": {"effort": "low"}}
    model = pickle.loads(pickle.dumps(cw.Model("openai:m", headers=headers, params=params)))
    headers["X-Key"], params["reasoning"]["effort"] = SECRET, "high"
    assert (model.headers, model.params) == ({"x-team": "a"}, {"reasoning": {"effort": "low"}})
    for mapping in (model.headers, model.params, model.params["reasoning"]):
        with pytest.raises(TypeError):
            mapping["api_key"] = SECRET
    with pytest.raises(TypeError):
        json.dumps(model.headers)


def test_names_that_only_resemble_a_secrets_are_taken():
    params = {"eos_token": "x", "pad_token": "x", "prompt_cache_key": "x", "padToken": "x"}
    assert cw.Model("openai:m", params=params).params == params


@pytest.mark.parametrize(
    ("variable", "calls"), [("OPENAI_CUSTOM_HEADERS", 3), ("OPENAI_PROJECT_ID", 0)]
)
def test_a_route_in_the_environment_is_in_the_cache_key(server, monkeypatch, variable, calls):
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    for route in "ab":
        monkeypatch.setenv(variable, f"X-Route: {route}")
        usage = run(server).usage
    assert usage.calls == calls


def test_an_error_that_quotes_part_of_a_secret_does_not_show_it():
    token = "opaque" + "0123456789" * 9
    with ScriptedServer(lambda seen: error(400, f"Bad {token[:30]}... or {SECRET}")) as server:
        cookie = {"Cookie": f"session={SECRET}; theme=dark"}
        model = model_at(server, token_provider=lambda: token, headers=cookie)
        assert run(server, rows(1), model=model).errors["polite"][0].endswith("Bad … or ….")


def test_an_error_that_quotes_a_header_does_not_show_it():
    with ScriptedServer(lambda seen: error(400, f"Bad {seen.headers['x-team']}")) as server:
        result = run(server, rows(1), model=model_at(server, headers={"X-Team": f"Key {SECRET}"}))
    assert "rejected" in result.errors["polite"][0]
    assert SECRET not in result.errors["polite"][0]


def test_a_key_in_the_headers_takes_the_usual_keys_place(server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "usual")
    model = model_at(server, "azure:m", headers={"Authorization": "Bearer own"})
    run(server, model=model)
    assert "api-key" not in server.requests[0].headers
    with pytest.raises(ValueError, match="both need the Authorization header"):
        run(server, model=model.replace(token_provider=lambda: "token"), cache=False)


@pytest.mark.parametrize(
    "headers",
    [{"a": f"{SECRET}\r\nb: c"}, {f"a: {SECRET}": ""}, {"a": 1}, SECRET, {"a": "", "A": SECRET}],
)
def test_headers_that_are_refused(headers):
    with pytest.raises(ValueError, match="eader") as refusal:
        cw.Model("openai:m", headers=headers)
    assert SECRET not in str(refusal.value)
