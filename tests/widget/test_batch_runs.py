"""A batch model in the builder: only a run waits for a job, and never unasked."""

import pytest

import composite_widget as cw
from tests.support.batch_runs import batch_model, hurry
from tests.support.batch_server import BatchServer
from tests.support.judging import POLITE, rows
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_runs import run_all, settled, wait_until


@pytest.fixture
def server(monkeypatch):
    hurry(monkeypatch)
    with BatchServer(is_held=True) as server:
        yield server


def opened(**arguments):
    return Client(cw.Builder(rows(3), composite=cw.Composite("c", [POLITE]), **arguments))


def waiting_for_a_job(ask, **rows):
    ask("runs.start", **rows)
    assert "can take a day" in " ".join(settled(ask)["estimate"]["notes"])
    ask("runs.confirm")
    wait_until(lambda: "batch_0 (in progress)" in str(ask.state("runs")["progress"]))


def try_a_row(ask):
    ask("trial.start")
    wait_until(lambda: ask.state("trial")["status"] == "done")
    return ask("trial.outcome")


def test_a_test_is_an_ordinary_call_and_a_cancelled_run_is_collected_by_the_next(server):
    ask = opened()
    ask("model.choose", name="openai:judge", endpoint=server.base_url, batch=True)
    assert ask.state("model")["chosen"]["batch"]
    assert try_a_row(ask)["children"][0]["error"] is None
    assert (server.count, server.sizes) == (1, [])

    waiting_for_a_job(ask, rows="sample")
    ask("runs.cancel")
    said = settled(ask)["stopped"] + repr(ask.builder.result)
    assert "Batch jobs go on with 2 calls" in said
    server.is_held = False
    run_all(ask)
    assert (ask.builder.result.children["polite"].count(), server.sizes) == (3, [2])
    ask("model.choose", name="openai:judge", endpoint="")
    assert "batch" not in ask.state("model")["chosen"]


def test_under_a_spending_limit_a_test_does_not_queue_behind_a_job(server):
    ask = opened(model=batch_model(server, price=(1, 1)), max_cost=1.0)
    waiting_for_a_job(ask)
    with pytest.raises(RequestFailed, match="waiting for a batch job"):
        try_a_row(ask)
    ask("runs.cancel")
    settled(ask)
