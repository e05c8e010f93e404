"""Picking and confirming a cascade or a jury."""

import pytest

import composite_widget as cw
from composite_widget.library.spec import model_from, model_spec
from tests.support.judging import POLITE, model_at, rows
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_forms import child_ids
from tests.support.widget_runs import run_all


def opened(child_model=None, **arguments):
    composite = cw.Composite("c", [cw.Child(POLITE, model=child_model)])
    return Client(cw.Builder(rows(3), composite=composite, **arguments))


def member(name, was=None, endpoint=None):
    return {"name": name, "endpoint": endpoint, "keyVariable": "", "was": was}


def test_members_keep_their_addresses_and_nested_panels_when_moved(server):
    own, inner = model_at(server, price=(1000, 1000)), cw.Jury(["openai:gpt-4o"], samples=3)
    ask = opened(cw.Cascade([own, inner]))
    (child,) = child_ids(ask)
    start = ask("model.providers", child=child)
    assert (start["kind"], [m["isPanel"] for m in start["members"]]) == ("cascade", [False, True])
    assert "127.0.0.1" not in str(start)
    members = [member(""), member(inner.name, 1), member(own.name, 0, endpoint="")]
    panel = {"kind": "cascade", "members": members, "setting": 0.9}
    assert ask("model.panel_cost", panel=panel, child=child).startswith("At most about $")
    ask("model.choose_panel", panel=panel, child=child)
    assert ask.builder.composite.children[0].model == cw.Cascade(["embedded", inner, own], 0.9)
    ask("model.choose", name=own.name, endpoint="", was=2, child=child)
    assert ask.builder.composite.children[0].model == own


@pytest.mark.parametrize(
    ("members", "setting", "said"),
    [
        ([member("openai:a"), member("openai:b", endpoint="")], 1, "Member 2: Enter the endpoint"),
        ([member("openai:a")], "many", "samples must be a whole number"),
    ],
)
def test_a_fault_names_its_place_and_changes_nothing(members, setting, said):
    ask = opened(model="openai:a")
    with pytest.raises(RequestFailed, match=said):
        ask("model.choose_panel", panel={"kind": "jury", "members": members, "setting": setting})
    assert ask.state("model")["chosen"]["name"] == "openai:a"


def test_each_stored_member_is_confirmed_by_itself(server):
    a, b = model_at(server, "openai:a"), model_at(server, "openai:b")
    ask = opened(model_from(model_spec(cw.Cascade(["embedded", a, b]))), model=a)
    assert ask.state("model")["unconfirmed"] == [{"name": "openai:b", "ownEndpoint": True}]
    assert "openai:b" in run_all(ask)["error"]
    assert not server.requests
    ask("model.confirm", name="openai:b", endpoint=server.base_url)
    run_all(ask)
    assert set(ask.builder.result.judged_by["polite"]) == {"openai:a"}


def test_a_visitor_uses_the_authors_jury_within_the_cap_and_cannot_choose_another(server):
    jury = cw.Jury([model_at(server, price=(100, 10))], samples=3)
    ask = Client(cw.Builder(rows(40), POLITE, model=jury, trusted=False, max_cost=0.2))
    assert "$0.20" in run_all(ask)["stopped"]
    assert 0.1 < ask.builder._session.allowance.limit - ask.builder._session.allowance.left <= 0.2
    panel = {"kind": "jury", "members": [member("openai:other")], "setting": 1}
    for method in ("model.choose_panel", "model.panel_cost"):
        with pytest.raises(RequestFailed):
            ask(method, panel=panel)
    assert ask.state("model")["chosen"]["name"] == jury.name


def test_headers_and_tokens_stay_with_their_address_and_parameters_with_their_model(server):
    secrets = {"headers": {"X-Team": "secret"}, "token_provider": lambda: "secret"}
    ask = opened(model=model_at(server, params={"seed": 7}, **secrets))

    def sent_after(name, endpoint):
        ask("model.choose", name=name, endpoint=endpoint)
        run_all(ask)
        seen = server.requests[-1]
        return str(seen.headers).count("secret"), seen.body.get("seed")

    assert "secret" not in str([ask("model.providers"), ask.state("model")])
    assert sent_after("openai:judge", "") == (2, 7)
    assert sent_after("openai:other", "") == (2, None)
    assert sent_after("openai:other", f"{server.root_url}/elsewhere") == (0, None)


def test_a_function_can_join_a_cascade():
    ask = opened(model=cw.Model.from_function(lambda messages: "", "mine"))
    members = [member(""), member("function:mine", 0)]
    ask("model.choose_panel", panel={"kind": "cascade", "members": members, "setting": 0.8})
    assert ask.state("model")["chosen"]["name"] == "cascade(embedded, function:mine)"
