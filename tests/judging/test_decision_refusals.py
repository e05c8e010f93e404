"""What a decision model is refused for before anything is sent, on any release of openai."""

import openai
import pytest

import composite_widget as cw
from tests.support.judging import POLITE, model_at, rows, run

NAME = "openai:decisions:gpt-6-luna"


def test_an_older_client_is_told_to_upgrade(server, monkeypatch):
    monkeypatch.delattr(openai.AsyncOpenAI, "decisions", raising=False)
    with pytest.raises(ValueError, match="pip install -U openai"):
        run(server, name=NAME)
    assert server.count == 0


def test_only_typesafes_own_models_go_to_it_by_default(monkeypatch):
    monkeypatch.delenv("TYPESAFE_BASE_URL", raising=False)
    monkeypatch.delenv("TYPESAFE_API_KEY", raising=False)
    with pytest.raises(ValueError, match="needs an endpoint"):
        POLITE.run(rows(1), model="systemone:laya", progress=False)
    with pytest.raises(ValueError, match="Set TYPESAFE_API_KEY"):
        POLITE.run(rows(1), model="systemone:jev-latest", progress=False)


def test_it_cannot_play_a_simulated_user(server):
    with pytest.raises(ValueError, match="writes no text"):
        cw.simulate(lambda messages: "Hi.", ["Get a refund."], model=model_at(server, NAME))


def test_the_name_needs_a_model():
    with pytest.raises(ValueError, match="Name the model too"):
        cw.Model("openai:decisions")
