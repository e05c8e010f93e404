import base64

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from tests.support.widget_client import Client, RequestFailed
from tests.support.widget_runs import run_all

NAN = np.nan


def opened(frame, children=("a", "b"), **rule):
    builder = cw.Builder(frame, cw.Composite("quality", [cw.Column(c) for c in children], **rule))
    ask = Client(builder)
    assert run_all(ask)["error"] is None
    return builder, ask


@pytest.fixture
def five_rows():
    scores = {"a": [1, 0, 0.9, NAN, 0.2], "b": [1, 0, 0.0, 0.6, 1.0]}
    return pd.DataFrame({"note": list("vwxyz"), **scores}, index=[7, 7, 3, 2, 1])


@pytest.fixture
def two_models():
    """The same 40 tasks for each, and the new model is better on ten of them."""
    tasks = np.tile(np.arange(40), 2)
    model = np.repeat(["new", "old"], 40)
    passed = ((tasks >= 20) | ((model == "new") & (tasks >= 10))).astype(float)
    day = pd.Timestamp("2026-03-01") + pd.to_timedelta(tasks // 8, "D")
    columns = {"task": tasks, "model": model, "day": day, "a": passed, "b": passed}
    return pd.DataFrame(columns).assign(note=[f"private {n}" for n in range(80)])


def notes(page):
    return "".join(line["previews"][0] for line in page["rows"])


def plot(ask, **spec):
    return ask("views.plot", spec=spec, theme="light", width=800)


@pytest.mark.parametrize(
    ("name", "rows"),
    [("all", "vwxyz"), ("failed", "wx"), ("undecided", "y"), ("disagree", "xz"), ("unscored", "y")],
)
def test_a_filter_gives_the_table_and_the_selection_the_same_rows(five_rows, name, rows):
    builder, ask = opened(five_rows)
    ask("rows.set_filter", name=name)
    assert notes(ask("rows.page")) == "".join(builder.selection["note"]) == rows


def test_side_by_side_a_row_fails_when_any_child_does(five_rows):
    _, ask = opened(five_rows, aggregation=None)
    ask("rows.set_filter", name="failed")
    assert notes(ask("rows.page")) == "wxz"
    assert len(ask.state("scores")["headline"]["children"]) == 2


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("sort", [-1, 0, 1])
def test_the_pages_of_a_sorted_table_hold_every_row_once_with_unknowns_last(sort, descending):
    values = np.random.default_rng(0).choice([0, 0.25, 0.5, 1, NAN], (35, 2))
    builder, ask = opened(pd.DataFrame(values, columns=["a", "b"]))
    scores = builder.result.score if sort < 0 else builder.result.children.iloc[:, sort]
    pages = [ask("rows.page", offset=n, sort=sort, descending=descending) for n in range(0, 35, 10)]
    expected = scores.sort_values(ascending=not descending, kind="stable").index.tolist()
    assert [line["number"] - 1 for page in pages for line in page["rows"]] == expected
    assert ask("rows.page", offset=999)["offset"] == 30


def test_a_row_shows_its_bounds_and_why_a_child_has_no_score(five_rows):
    _, ask = opened(five_rows)
    detail = ask("rows.detail", number=4)
    assert detail["overall"] == {"score": "0.3–0.8", "verdict": "undecided"}
    assert detail["working"] == "(1 × ? + 1 × 0.6) / 2 = 0.3–0.8; rows pass at 0.5"
    assert detail["children"][0]["score"] is None
    assert detail["children"][0]["error"] in ask("rows.commonest_cause")["sentence"]


def test_a_bar_filters_the_table_and_follows_the_threshold(five_rows):
    builder, ask = opened(five_rows)
    chart = plot(ask, kind="overview")
    assert base64.b64decode(chart["image"].partition(",")[2]).startswith(b"\x89PNG")
    labels = [region["label"] for region in chart["regions"]]
    ask("views.pick", token=chart["token"], index=labels.index("Passed"))
    assert builder.selection["note"].tolist() == ["v", "z"]
    ask("composite.configure", threshold=0.4)
    assert builder.selection["note"].tolist() == ["v", "x", "z"]


def test_a_picked_bar_is_dropped_when_the_result_has_other_rows(two_models):
    builder, ask = opened(two_models)
    chart = plot(ask, kind="summary", by="model")
    ask("views.pick", token=chart["token"], index=0)
    assert set(builder.selection["model"]) == {"new"}
    run_all(ask, rows="sample", size=5)
    ask("views.pick", token=chart["token"], index=0)
    assert (ask.state("rows")["filter"], len(builder.selection)) == ("all", 5)


def test_every_analysis_on_offer_has_words_and_a_figure(two_models):
    calls = [[{"name": "refund", "arguments": {}}] * (n % 2) for n in range(80)]
    frame = two_models.assign(conversation="User: Hello", expected_tool_calls=calls)
    builder = cw.Builder(
        frame, cw.Composite("quality", [cw.Column("a"), "trajectory_match"], child_type="mixed")
    )
    ask = Client(builder)
    run_all(ask)
    offer = ask("views.offer")
    assert (offer["dates"], offer["ratings"]) == (["day"], ["task"])
    assert {"categories", "contributions", "heat_map", "functions"} < set(offer["kinds"])
    for kind in set(offer["kinds"]) - {"ranking"}:  # It needs a column, and has its own test.
        assert ask("views.words", spec={"kind": kind, "by": "model"})["sentence"]
        assert plot(ask, kind=kind, by="model")["regions"]
    words = ask("views.words", spec={"kind": "summary", "by": "day", "cluster": ["task"]})
    summary = builder.result.summary("day", cluster="task")
    assert (words["sentence"], words["notes"]) == (summary.sentence, summary.notes)


def test_a_finding_opens_its_rows(five_rows):
    builder, ask = opened(five_rows)
    words = ask("views.words", spec={"kind": "findings"})
    (index,) = [at for at, point in enumerate(words["points"]) if "threshold" in point["sentence"]]
    ask("views.pick", token=words["token"], index=index)
    assert builder.selection["note"].tolist() == ["x"]


GROUPS = {"kind": "comparison", "against": "groups", "column": "model", "a": 1, "b": 0}


def test_two_groups_are_compared_and_their_flips_shown(two_models):
    builder, ask = opened(two_models)
    assert ask("views.groups", column="model") == ["new", "old"]
    words = ask("views.words", spec=GROUPS | {"on": ["task"]})
    assert words["sentence"].startswith("new is better")
    ask("views.pick", token=words["token"], index=0)
    assert set(builder.selection["task"]) == set(range(10, 20))


def test_better_in_follows_the_threshold(two_models):
    scores = np.where(two_models["model"] == "new", 0.5 + two_models["task"] / 100, 0.1)
    builder, ask = opened(two_models.assign(a=scores, b=scores))
    words = ask("views.words", spec=GROUPS | {"on": ["task"]})
    ask("views.pick", token=words["token"], index=0)
    assert len(builder.selection) == 80
    ask("composite.configure", threshold=0.85)
    assert set(builder.selection["task"]) == set(range(35, 40))
    assert ask("rows.page")["total"] == 10
    ask("composite.configure", threshold=0.05)
    assert builder.selection.empty


def test_a_strip_of_the_heat_map_follows_the_weights(five_rows):
    builder, ask = opened(five_rows.dropna().iloc[2:])
    ask("views.pick", token=plot(ask, kind="heat_map")["token"], index=0)
    assert builder.selection["note"].tolist() == ["x"]
    ask("composite.edit", child=ask.state("composite")["children"][0]["id"], weight=9)
    assert builder.selection["note"].tolist() == ["z"]


def test_advice_names_the_controls_and_not_python_arguments(two_models):
    _, ask = opened(two_models)
    with pytest.raises(RequestFailed, match=r"Pair rows on.*More options") as refused:
        ask("views.words", spec=GROUPS | {"on": ["day"]})
    assert "=True" not in str(refused.value)
    assert "on=" not in " ".join(ask("views.words", spec=GROUPS)["notes"])


def test_a_run_is_compared_with_the_previous_one_or_a_saved_one(two_models):
    old, new = (two_models[two_models["model"] == name] for name in ("old", "new"))
    builder, ask = opened(old)
    previous = {"kind": "comparison", "against": "previous", "on": ["task"]}
    with pytest.raises(RequestFailed, match="no earlier run"):
        ask("views.words", spec=previous)
    builder.result.save("old.parquet")
    builder._session.set_data("dataset", new)
    run_all(ask)
    saved = previous | {"against": "saved", "path": "old.parquet"}
    for spec in (previous, saved):
        assert ask("views.words", spec=spec)["sentence"].startswith("After is better")

    ask("composite.configure", aggregation="min")
    with pytest.raises(RequestFailed, match="Allow a different composite"):
        ask("views.words", spec=saved)
    for spec in (previous, saved | {"different": True}):
        assert ask("views.words", spec=spec)["sentence"].startswith("No winner")
    with pytest.raises(RequestFailed, match="no file"):
        ask("views.words", spec=saved | {"path": "missing.parquet"})


def test_a_ranking_and_reliability_are_offered_only_where_they_apply(two_models, five_rows):
    assert not {"ranking", "reliability"} & set(opened(five_rows)[1]("views.offer")["kinds"])
    builder, ask = opened(two_models)
    offer = ask("views.offer")
    assert ("ranking" in offer["kinds"], offer["variants"]) == (True, ["model"])
    assert "reliability" not in offer["kinds"]  # Each model met each task once.
    spec = {"kind": "ranking", "column": "model"}
    assert ask("views.words", spec=spec)["sentence"].startswith("new wins")
    ask("views.pick", token=plot(ask, **spec)["token"], index=1)
    assert set(builder.selection["model"]) == {"old"}
    _, ask = opened(pd.concat([two_models] * 2, ignore_index=True))
    assert "reliability" in ask("views.offer")["kinds"]
    assert "Of 2 trials" in ask("views.words", spec={"kind": "reliability"})["sentence"]
