"""Nothing large is downloaded for rows that cannot be judged, or in the builder unasked."""

import pytest

import composite_widget as cw
from composite_widget.models.connection import ModelUnusable
from composite_widget.models.local import fetch
from composite_widget.models.local.language_model import LocalLanguageModel
from composite_widget.models.providers.endpoint import PROVIDERS
from tests.support.widget_client import Client
from tests.support.widget_runs import settled, wait_until

CODE = cw.Composite("code", ["contains_code"])  # Its limit is 173 tokens.
SHORT, LONG = {"output": "Hello there, friend."}, {"output": "The cat sat on the mat. " * 40}


@pytest.fixture(autouse=True)
def fetched(monkeypatch, tmp_path):
    """Each attempt to fetch the language model, which is not on this machine."""
    attempts = []

    async def prepare(model, on_setup):
        attempts.append(model.name)
        raise ModelUnusable("The hub is out of reach.")

    monkeypatch.setattr(LocalLanguageModel, "prepare", prepare)
    monkeypatch.setattr(fetch, "models_folder", lambda: tmp_path)
    monkeypatch.setattr(fetch, "_is_whole", lambda parts: False)
    monkeypatch.delenv("COMPOSITE_WIDGET_LOCAL_MODEL", raising=False)
    for provider in PROVIDERS.values():
        for variable in provider.key_variables:
            monkeypatch.delenv(variable, raising=False)
    return attempts


def test_rows_that_do_not_fit_are_declined_with_no_weights(fetched):
    foreign = {"output": "Die Fähre verlässt den Hafen jeden Morgen um acht Uhr."}
    too_long, not_english = CODE.run([LONG, foreign]).errors["contains_code"]
    assert "281 tokens" in too_long
    assert "English" in not_english
    assert "No row fits" in too_long
    assert "No provider's key is set" in too_long
    assert not fetched


def test_the_estimate_prices_the_providers_whose_keys_are_set(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    rows = [{"output": f"{n}. {LONG['output']}"} for n in range(100)]
    estimate, hosted = CODE.estimate(rows), CODE.estimate(rows, model="anthropic:claude-haiku-4-5")
    assert (estimate.calls, estimate.too_long, estimate.downloads) == (0, 100, {})
    assert f"set for: anthropic:claude-haiku-4-5, about ${hosted.cost:.2f}." in repr(estimate)


def test_a_bare_name_is_not_taken_for_another_language():
    rows = [{"output": "NYC", "expected": "Vienna"}]
    assert cw.Composite("match", ["ground_truth_match"]).estimate(rows).calls == 1


def test_one_row_that_fits_is_worth_the_download():
    estimate = CODE.estimate([LONG, SHORT])
    assert (estimate.calls, estimate.unfit) == (1, [])
    assert "SmolLM3-3B (6.2 GB)" in repr(estimate)


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("action", ["trial", "simulation"])
def test_a_test_or_a_simulation_asks_first(action, trusted, fetched):
    ask = Client(cw.Builder([SHORT], CODE, trusted=trusted))
    setup = ask("simulation.form")["setup"] | {"prompt": "Help."}
    for agreed in (False, True):
        ask(f"{action}.start", **({"setup": setup} if action == "simulation" else {}))
        wait_until(lambda: ask.state("model")["download"])
        assert "6.2 GB" in ask.state("model")["download"]
        assert not fetched
        ask("model.download", agreed=agreed)
    wait_until(lambda: fetched)


def test_even_a_small_sample_asks_first(fetched):
    ask = Client(cw.Builder([SHORT], CODE))
    ask("runs.start", rows="sample")
    assert "6.2 GB" in " ".join(settled(ask)["estimate"]["notes"])
    assert not fetched


@pytest.mark.parametrize("trusted", [True, False])
def test_only_the_owner_is_told_which_keys_are_set(trusted, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret")
    ask = Client(cw.Builder([LONG], CODE, trusted=trusted))
    ask("runs.start")
    notes = " ".join(settled(ask)["estimate"]["notes"])
    assert "No row fits" in notes
    assert ("anthropic" in notes) == trusted


def test_the_drawer_says_what_a_judges_figures_rest_on():
    basis = {e["name"]: e["basis"] for e in Client(cw.Builder([SHORT]))("evals.listing")["evals"]}
    assert basis["faithfulness"].startswith("deberta")
    assert "People labelled them" in basis["faithfulness"]
    assert "22 test cases" in basis["contains_code"]
    assert "model-written" in basis["contains_code"]
