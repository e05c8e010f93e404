"""Cascades and juries, told by what the endpoint received."""

import asyncio
import pickle
import threading
import time
from collections import Counter

import dask.dataframe as dd
import pytest

import composite_widget as cw
from composite_widget.api.python_code import as_python
from composite_widget.cli import main
from composite_widget.engine.options import RunOptions
from composite_widget.engine.run import Run
from composite_widget.evals.panel import as_model_or_panel, names_only_local
from composite_widget.judging.chat import ChatGrader
from composite_widget.judging.next_token import NextTokenGrader
from composite_widget.judging.request import Reply
from composite_widget.library.spec import model_from
from composite_widget.models.local.language_model import LocalLanguageModel
from composite_widget.runtime.blocking import run_in_background
from tests.support.judging import POLITE, model_at, row_of, rows, run
from tests.support.scripted_server import error, verdict


def models(server, names, **settings):
    return [model_at(server, f"openai:{name}", **settings) for name in names.split()]


def calls(server):
    return dict(Counter(seen.model for seen in server.requests))


def small_fails_odd_rows(seen):
    return error(400) if seen.model == "small" and row_of(seen) % 2 else verdict("pass")


def test_a_cascade_asks_the_next_step_only_for_what_is_left_and_says_who_decided(server):
    server.reply = small_fails_odd_rows
    cascade = cw.Cascade(["embedded", *models(server, "small large", price=(1000, 1000))])
    result = run(server, rows(4), model=cascade)
    assert calls(server) == {"small": 4, "large": 2}
    assert list(result.judged_by["polite"]) == ["openai:small", "openai:large"] * 2
    small, large = map(result.usage.by_model.get, ["openai:small", "openai:large"])
    assert (small.calls, small.failures, large.calls) == (4, 2, 2)
    assert small.cost + large.cost == pytest.approx(result.usage.cost)
    reopened = cw.Result.load(result.save("result.parquet"))
    assert reopened.usage == result.usage
    summary = " ".join(str(reopened).split())
    assert "openai:large decided 2 cells and took 2 calls ($" in summary
    assert "openai:small gave no answer to 2 questions" in summary
    assert "Scripted error" in summary
    assert (
        "openai:small gave no answer to 2 questions" in reopened.export("report.html").read_text()
    )


@pytest.mark.parametrize("kind", [cw.Cascade, cw.Jury])
def test_a_refused_key_stops_the_run_before_another_member_is_paid(server, kind):
    server.reply = lambda seen: error(401) if seen.model == "a" else None
    with pytest.raises(ValueError, match=r"openai:a.*401"):
        run(server, rows(20), model=kind(models(server, "a b c")))
    assert calls(server).keys() == {"a"}


def test_members_of_one_name_are_told_apart(server):
    efforts = [model_at(server, params={"reasoning_effort": effort}) for effort in ("low", "high")]
    second = verdict("pass")

    def reply(seen):
        if seen.body["reasoning_effort"] == "high":
            return second
        return error(400) if row_of(seen) % 2 else verdict("pass")

    server.reply = reply
    result = run(server, rows(4), model=cw.Cascade(efforts), cache=False)
    assert list(result.judged_by["polite"]) == ["openai:judge", "openai:judge #2"] * 2
    used = {name: (own.calls, own.failures) for name, own in result.usage.by_model.items()}
    assert used == {"openai:judge": (4, 2), "openai:judge #2": (2, 0)}
    second = error(400)
    assert "openai:judge #2 gave no answer" in str(run(server, model=cw.Cascade(efforts)))
    # The first one's calls must not make the second one's wrong key look like an outage.
    second = error(401)
    with pytest.raises(ValueError, match="401"):
        run(server, rows(4), model=cw.Cascade(efforts))


def test_a_step_that_goes_away_is_made_up_for_and_named(server):
    server.reply = lambda seen: error(401) if seen.model == "small" and seen.number else None
    cascade = cw.Cascade(models(server, "small large", concurrency=1))
    result = run(server, rows(6), model=cascade)
    assert (result.stopped, calls(server)["large"]) == (None, 5)
    assert result.score.notna().all()
    assert "openai:small stopped answering" in str(result.summary())


def test_a_jury_goes_on_through_one_members_outage(server, monkeypatch):
    monkeypatch.setattr("composite_widget.judging.chat.MAX_CELLS_WITH_NO_VERDICT", 10)
    server.reply = lambda seen: "No verdict." if seen.model == "a" else verdict("pass")
    result = run(server, rows(20), model=cw.Jury(models(server, "a b c")))
    assert result.passed.all()
    assert result.usage.by_model["openai:a"].dropped_out


def test_the_embedded_step_keeps_what_it_is_sure_of(server, monkeypatch):
    async def sure_of_row_0(grader, request, spent):
        return Reply(("pass",), confidence=0.95 if "row 0" in request.texts["output"] else 0.85)

    async def prepare(connection, on_setup):
        pass

    monkeypatch.setattr("composite_widget.judging.choice.refuse_unmeasured", lambda judge: None)
    monkeypatch.setattr(NextTokenGrader, "call", sure_of_row_0)
    monkeypatch.setattr(LocalLanguageModel, "prepare", prepare)
    cascade = cw.Cascade(["embedded", *models(server, "large")], min_confidence=0.9)
    job = Run(cw.Composite("c", [POLITE]), rows(2), RunOptions(model=cascade))
    result = cw.Result(asyncio.run(job.execute()))
    assert [name.partition(":")[0] for name in result.judged_by["polite"]] == ["local", "openai"]
    (sent,) = server.requests
    shown = [[m["content"] for m in job.prompts("polite", row)["polite"]] for row in (0, 1)]
    assert shown[1] == sent.messages
    assert shown[0][0] != sent.messages[0]


def test_the_last_steps_failure_stands(server):
    server.reply = lambda seen: error(400, f"No from {seen.model}.")
    result = run(server, rows(1), model=cw.Cascade(models(server, "small large")))
    assert "No from large" in result.errors["polite"][0]


def test_a_spent_budget_sends_nothing_on_to_a_free_step(server):
    cascade = cw.Cascade(
        [*models(server, "paid", price=(1000, 1000)), *models(server, "free", price=(0, 0))]
    )
    result = run(server, rows(20), model=cascade, max_cost=1)
    assert calls(server).keys() == {"paid"}
    assert 0 < result.usage.cost <= 1
    assert result.score.notna().sum() == len(server.requests) < 20
    assert "max_cost" in result.stopped
    with pytest.raises(ValueError, match="none is known for openai:x"):
        run(server, model=cw.Cascade([cascade, *models(server, "x")]), max_cost=1)


def test_samples_are_separate_calls_each_cached(server):
    server.reply = lambda seen: verdict("pass")
    (a,) = models(server, "a")
    first = run(server, rows(1), model=cw.Jury([a], samples=5))
    assert [seen.body.get("temperature") for seen in server.requests] == [None] * 3
    assert first.confidence["polite"][0] == 0.6
    assert first.reasons["polite"][0].endswith("Votes: openai:a: pass, pass, pass; 2 not needed.")
    equal_members = run(server, rows(1), model=cw.Jury([a] * 7))
    assert (equal_members.usage.calls, equal_members.usage.cache_hits) == (1, 3)


def test_nested_juries_share_no_sample(server):
    server.reply = lambda seen: verdict("pass")
    three = cw.Jury(models(server, "a"), samples=3)
    run(server, rows(1), model=cw.Jury([three, cw.Cascade([three]), *models(server, "a")]))
    assert calls(server) == {"a": 4}


def test_a_doubtful_jury_sends_the_cell_on(server):
    def second_dissents_on_row_1(seen):
        return verdict("fail" if (seen.model, row_of(seen)) == ("b", 1) else "pass")

    server.reply = second_dissents_on_row_1
    *jurors, large = models(server, "a b c large")
    result = run(server, rows(2), model=cw.Cascade([cw.Jury(jurors), large]))
    assert calls(server) == {"a": 2, "b": 2, "c": 1, "large": 1}
    assert list(result.judged_by["polite"]) == [
        "jury(openai:a, openai:b, openai:c)",
        "openai:large",
    ]


def test_a_cell_kept_at_one_threshold_is_not_reused_as_sure_at_another(server, monkeypatch):
    real = ChatGrader.call

    async def small_estimates(grader, request, spent):
        if grader.name == "openai:small":
            return Reply(score=0.8, pass_chances=(1.0, 1.0, 0.95, 0.6, 0.1))
        return await real(grader, request, spent)

    monkeypatch.setattr(ChatGrader, "call", small_estimates)
    cascade, judge = cw.Cascade(models(server, "small large")), POLITE.replace(output="score")

    def at(threshold, **arguments):
        composite = cw.Composite("c", [cw.Child(judge, threshold=threshold)])
        return run(server, rows(1), composite, model=cascade, **arguments)

    sure = at(0.5)
    assert at(0.4, reuse=sure).usage.reused == 1
    assert calls(server) == {}
    for earlier in (sure, sure.rescore(thresholds={"polite": 0.75})):
        assert at(0.75, reuse=earlier).judged_by["polite"][0] == "openai:large"


def test_reuse_and_comparison_follow_the_members_and_the_rule(server):
    a, b = models(server, "a b")
    first = cw.Result.load(run(server, model=cw.Cascade([a, b])).save("first.parquet"))
    assert run(server, model=cw.Cascade([a.replace(timeout=9), b]), reuse=first).usage.reused == 3
    for other in (cw.Cascade([b, a]), cw.Cascade([a, b], 0.9), cw.Jury([a, b]), a):
        later = run(server, model=other, reuse=first)
        assert later.usage.reused == 0
        assert "Another model judged polite" in str(cw.compare(first, later))


def test_an_estimate_is_the_most_that_the_cache_leaves(server):
    server.reply = lambda seen: verdict("pass")
    a, b = models(server, "a b", price=(1, 1))
    panel = cw.Cascade(["embedded", cw.Jury([a], samples=3), b])
    estimate = POLITE.estimate(rows(5), model=panel)
    assert str(estimate).startswith("At most 20 calls to openai:a, openai:b")
    assert not estimate.too_long
    run(server, rows(2), model=panel)
    estimate = POLITE.estimate(rows(5), model=panel)
    assert (estimate.calls, estimate.cache_hits) == (12, 2)


def test_a_cancel_keeps_the_vote_that_is_paid_for_and_asks_for_no_more(server):
    release = threading.Event()

    async def held(seen):
        await asyncio.to_thread(release.wait)
        return verdict("pass")

    server.reply, jury = held, cw.Jury(models(server, "a b c"))
    job = Run(cw.Composite("c", [POLITE]), rows(1), RunOptions(model=jury))
    outcome, deadline = run_in_background(job.execute()), time.monotonic() + 30
    while not server.in_flight and time.monotonic() < deadline:
        time.sleep(0.01)
    job.cancel()
    release.set()
    assert (outcome.result().usage.abandoned, calls(server)) == (0, {"a": 1})
    assert run(server, rows(1), model=jury).passed.all()
    assert calls(server) == {"a": 1, "b": 1}


def test_a_saved_panel_holds_no_address_and_every_hosted_member_needs_agreement(server, tmp_path):
    a, b = models(server, "a b", api_key_env="PANEL_KEY")
    panel = cw.Cascade(["embedded", cw.Jury([a], samples=3), b], min_confidence=0.6)
    composite = cw.Composite("c", [cw.Child(POLITE, model=panel)])
    cw.Library(tmp_path / "evals").save(composite)
    written = "".join(path.read_text() for path in (tmp_path / "evals").rglob("*.yaml"))
    assert "openai:b" in written
    assert "127.0.0.1" not in written
    assert "PANEL_KEY" not in written
    stored, (a, b) = cw.Library(tmp_path / "evals").get("c"), models(server, "a b")
    with pytest.raises(ValueError, match=r"'openai:a'.*'openai:b'"):
        stored.run(rows(1))
    with pytest.raises(ValueError, match="'openai:b'"):
        stored.run(rows(1), confirm=[a])
    assert not server.requests
    for confirm in ([a, b], cw.Jury([a, b])):
        assert stored.run(rows(1), confirm=confirm).score.notna().all()


@pytest.mark.parametrize(
    "spec", ["jury(openai:a, samples=3)", {"kind": "cascade", "steps": ["jury(openai:a)"]}]
)
def test_a_panel_written_by_hand_in_a_file_needs_agreement_too(spec):
    with pytest.raises(ValueError, match="a model named in its file"):
        cw.Composite("c", [cw.Child(POLITE, model=model_from(spec))]).run(rows(1))


def test_a_panel_survives_its_name_python_and_pickle():
    jury = cw.Jury(["openai:a", "ollama:b:7b"], samples=3)
    panel = cw.Cascade(["embedded", jury, "anthropic:c"], min_confidence=1)
    assert as_model_or_panel(panel.name) == pickle.loads(pickle.dumps(panel)) == panel
    composite, names = cw.Composite("c", [cw.Child(POLITE, model=panel)]), {}
    exec(as_python(composite), names)
    assert names["composite"] == composite
    assert panel != panel.replace(min_confidence=0.5)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: cw.Cascade([]), "one or more models"),
        (lambda: cw.Cascade("openai:a"), "a list"),
        (lambda: cw.Cascade([None]), "a list"),
        (lambda: cw.Cascade(["gpt"]), "Unknown model"),
        (lambda: cw.Cascade(["openai:a"], min_confidence=80), "from 0 to 1"),
        (lambda: cw.Jury(["openai:a"], samples=0), "from 1 to 99"),
        (lambda: cw.Jury([cw.Jury(["openai:a"], samples=10)], samples=10), "up to 99 calls"),
        (lambda: cw.Jury(["embedded"], samples=3), "same answer every time"),
        (lambda: cw.Jury(["local", cw.Cascade(["embedded", "openai:a"])]), "same answer"),
        (lambda: as_model_or_panel("jury(openai:a"), "brackets"),
        (lambda: as_model_or_panel("jury(openai:a) x"), "brackets"),
        (lambda: as_model_or_panel("jury(" * 5000), "nest"),
        (lambda: as_model_or_panel("jury(openai:a, key=sk-secret)"), "samples=NUMBER once.$"),
        (lambda: POLITE.run(rows(1), model="cascade(embedded)"), "needs a larger model"),
        (lambda: cw.simulate("Be kind.", ["Hi"], model="jury(openai:a)"), "A jury only judges"),
    ],
)
def test_what_cannot_work_is_refused(make, said):
    with pytest.raises(ValueError, match=said):
        make()


def test_the_environment_can_name_one_for_dask(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
    monkeypatch.setenv("COMPOSITE_WIDGET_MODEL", "cascade(embedded, openai:small, openai:large)")
    server.reply = small_fails_odd_rows
    scored = POLITE.run(dd.from_pandas(rows(4), npartitions=2)).compute(scheduler="sync")
    assert scored["passed"].all()
    assert calls(server) == {"small": 4, "large": 2}


def test_the_command_line_gives_each_member_its_address_and_price(server, capsys):
    server.reply = small_fails_odd_rows
    cw.Library().save(POLITE)
    rows(4).to_csv("rows.csv", index=False)
    command = ["run", "polite", "rows.csv", "--model", "cascade(openai:small, openai:large)"]
    assert main([*command, "--base-url", server.base_url]) == 2
    assert "does not say which model" in capsys.readouterr().err
    for name in ("openai:small", "openai:large"):
        command += ["--base-url", f"{name}={server.base_url}", "--price", f"{name}=1,1"]
    assert main([*command, "--max-cost", "1", "--concurrency", "2"]) == 0
    printed = " ".join(" ".join(capsys.readouterr()).split())
    assert "openai:large decided 2 cells" in printed
    assert "openai:small gave no answer to 2 questions" in printed


def test_a_jury_of_local_models_is_not_called_hosted():
    assert names_only_local(cw.Jury(["embedded", "local:owner/name:Q4_K_M"]).name)
    assert names_only_local("local:owner/name")
    for name in ("ollama:local:7b", "jury(local:a, openai:b)", "jury(jury(openai:b), embedded)"):
        assert not names_only_local(name)


@pytest.mark.parametrize(
    ("judge", "own"),
    [("toxicity", "local:unitary/toxic-bert"), ("faithfulness", cw.Cascade(["local"]))],
)
def test_a_local_model_gets_no_second_vote_under_another_name(server, judge, own):
    frame = rows(1).assign(context="Some text.")
    with pytest.raises(ValueError, match="same answer every time"):
        cw.Composite("one", [judge]).estimate(frame, model=cw.Jury(["embedded", own]))


def test_an_estimate_does_not_call_a_cell_that_needs_no_model_cached(server):
    frame = rows(1).assign(context="Some text.", output="I don't know.")
    model = cw.Cascade(models(server, "a b"))
    estimate = cw.Composite("one", ["faithfulness"]).estimate(frame, model=model)
    assert (estimate.calls, estimate.cache_hits) == (0, 0)
