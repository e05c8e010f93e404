"""A chat model explains a decision model's verdict, in the open row."""

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.judging import POLITE, model_at, rows
from tests.support.scripted_server import error, verdict
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_runs import run_all

pytest.importorskip("typesafe_sdk")

from tests.support.decision_server import SYSTEM_ONE, DecisionServer

CHAT = "openai:gpt-4o-mini"
CELL = {"number": 2, "child": "polite"}


@pytest.fixture
def decider():
    with DecisionServer(lambda text, q: "no" if q.kind == "noul" else None) as server:
        yield server.model(SYSTEM_ONE)


def scored(model, children=(POLITE,), frame=None, **arguments):
    composite = cw.Composite("c", children, child_type="mixed")
    ask = Client(
        cw.Builder(rows(3) if frame is None else frame, composite, model=model, **arguments)
    )
    assert run_all(ask)["error"] is None
    return ask


def test_the_named_model_explains_once_and_changes_no_score(decider, server):
    server.reply = lambda seen: verdict("pass", "It is only a row number.")
    ask = scored(decider)
    before = ask.builder.result.to_frame()
    assert ask("explain.offers", **CELL)[0]["model"] is None
    with pytest.raises(RequestFailed, match="Name the chat model first"):
        ask("explain.ask", **CELL, path="polite", model=CHAT)
    for name in (SYSTEM_ONE, "local"):
        with pytest.raises(RequestFailed, match="gives no reasons"):
            ask("explain.choose", name=name)
    ask("explain.choose", name=CHAT, endpoint=server.base_url)
    (offer,) = ask("explain.offers", **CELL)
    assert offer["cost"].startswith("About $")
    assert (offer["explanation"], server.count) == (None, 0)

    said = ask("explain.ask", **CELL, path="polite", model=CHAT)
    assert (said["text"], said["differs"]) == ("It is only a row number.", "pass")
    assert said["cost"].startswith("It cost $")
    assert "row 1." in server.requests[0].text
    assert 'the verdict "fail"' in server.requests[0].text
    assert ask("explain.offers", **CELL)[0]["explanation"]["text"] == said["text"]
    assert server.count == 1
    assert ask.builder.result.to_frame().equals(before)
    assert server.root_url not in str(ask.state("explain"))


def test_nested_and_sentence_judges_are_explained_from_the_columns_they_read(decider, server):
    frame = pd.DataFrame({"said": ["It leaves at eight."] * 2, "context": ["A timetable."] * 2})
    inner = cw.Composite("inner", ["faithfulness", "detect_hallucination"], child_type="mixed")
    ask = scored(decider, [cw.Child(inner, mapping={"output": "said"})], frame)
    ask("explain.choose", name=CHAT, endpoint=server.base_url)
    paths = [offer["path"] for offer in ask("explain.offers", number=1, child="inner")]
    assert paths == ["inner/faithfulness", "inner/detect_hallucination"]
    for path in paths:
        assert ask("explain.ask", number=1, child="inner", path=path, model=CHAT)["text"]
        assert "It leaves at eight." in server.requests[-1].text


def test_a_failed_call_is_reported_and_a_chat_models_cell_has_no_offer(decider, server):
    assert scored(model_at(server))("explain.offers", **CELL) == []
    ask = scored(decider)
    ask("explain.choose", name=CHAT, endpoint=server.base_url)
    server.reply = lambda seen: error(400, "content filter")
    with pytest.raises(RequestFailed, match="content filter"):
        ask("explain.ask", **CELL, path="polite", model=CHAT)


def test_a_visitor_gets_only_the_authors_chat_model_within_the_allowance(decider, server):
    ask = scored(decider, trusted=False)
    assert ask("explain.offers", **CELL) == []
    with pytest.raises(RequestFailed, match="author"):
        ask("explain.choose", name=CHAT, endpoint=server.base_url)

    cascade = cw.Cascade([decider, model_at(server, CHAT, price=(1000, 0))])
    ask = scored(cascade, trusted=False, max_cost=0.35)
    with pytest.raises(RequestFailed, match="author"):
        ask("explain.ask", **CELL, path="polite", model="openai:other")
    assert ask("explain.ask", **CELL, path="polite", model=CHAT)["text"]
    assert ask.builder._session.allowance.left < 0.15
    with pytest.raises(RequestFailed, match="limit"):
        ask("explain.ask", number=3, child="polite", path="polite", model=CHAT)
    assert server.count == 1
