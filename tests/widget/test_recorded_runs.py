import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.widget.results import recorded
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_runs import run_all

QUALITY = cw.Composite("quality", [cw.Column("a"), cw.Column("b")], threshold=0.6)


def data(passing):
    return pd.DataFrame({"id": range(30), "a": [float(n < passing) for n in range(30)], "b": 1.0})


def against(before, after=""):
    sides = {"before": before, "after": after}
    return {"kind": "comparison", "against": "recorded", "on": ["id"], **sides}


def listed(ask):
    return {run["label"]: run["id"] for run in ask("recorded.listing")["runs"]}


@pytest.fixture
def library():
    library = cw.Library()
    library.save(QUALITY)
    for passing in (5, 25):
        library.record(QUALITY.run(data(passing)), "nightly")
    return library


def test_two_runs_compare_with_no_result_and_one_with_the_result_on_screen(library):
    ask = Client(cw.Builder(data(22), "quality"))
    new, old = listed(ask).values()
    words = ask("views.words", spec=against(old, new))
    assert words["sentence"].startswith("nightly [1] is better")
    assert (words["points"], len(words["tables"][-1]["rows"])) == ([], 20)
    assert "id" in ask("recorded.columns", run=new)
    assert ask("views.plot", spec={"kind": "runs"}, theme="dark", width=300)["regions"] == []
    for spec, cause in ((against(old, old), "Both sides"), (against("../x", new), "not among")):
        with pytest.raises(RequestFailed, match=cause):
            ask("views.words", spec=spec)

    run_all(ask)
    words = ask("views.words", spec=against(new))
    ask("views.pick", token=words["token"], index=0)
    assert ask.builder.selection["id"].tolist() == [22, 23, 24]
    assert ask("views.pair", number=23, spec=against(new))["sides"][0]["title"] == "nightly [1]"
    assert ask("views.pair", number=23, spec=against(old, new)) is None


def test_a_recorded_result_is_last_only_if_accepted_and_whole_and_follows_a_rename(library):
    ask = Client(cw.Builder(data(22), "quality"))
    run_all(ask, rows="sample", size=10)
    assert "Only a whole run" in ask("recorded.record", name="part", as_baseline=True)
    run_all(ask)
    ask("recorded.record", name="accepted", as_baseline=True)
    ask("recorded.record", name="")
    ask("versions.rename", name="quality", new_name="better")
    runs = library.runs("better")
    assert runs.to_frame()["status"].tolist()[2:] == ["sample", "passed", "not gated"]
    assert runs["last"].passed.sum() == 22
    assert len(listed(ask)) == 5


def test_a_visitor_sees_only_their_own_runs(library, monkeypatch):
    monkeypatch.setattr(recorded, "MOST_VISITOR_RUNS", 1)
    monkeypatch.setattr(recorded, "git_commit", lambda: "abc123")
    one, other = (Client(cw.Builder(data(22), "quality", trusted=False)) for _ in range(2))
    run_all(one)
    one("recorded.record", name="mine")
    assert (list(listed(one)), listed(other), len(library.runs("quality"))) == (["mine"], {}, 2)
    assert "abc123" not in str(one("recorded.listing"))
    with pytest.raises(RequestFailed, match="not among"):
        one("views.words", spec=against(library.runs("quality").ids[0]))
    with pytest.raises(RequestFailed, match="up to 1 runs"):
        one("recorded.record", name="more")
