"""`gate`, which stops once the verdict on all the rows is known."""

import asyncio
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.cli import main
from composite_widget.engine.draw import LEAST_ROWS_AHEAD, SHARE_AHEAD
from composite_widget.report.notebook_snapshot import snapshot_html
from composite_widget.scoring.sequential import StoppingRule
from tests.support.judging import POLITE, model_at, row_of, rows
from tests.support.scripted_server import ScriptedServer, error, verdict

JSON = cw.Composite("quality", ["is_json"])


def given(rate, size=5000, **columns):
    """Sorted, with the passes first."""
    return pd.DataFrame({"output": np.where(np.arange(size) < rate * size, "{}", "no"), **columns})


def one_in(failing, slow=0.0):
    async def reply(seen):
        fails = row_of(seen) % failing == 0
        await asyncio.sleep(slow * fails)
        return verdict("fail" if fails else "pass")

    return reply


def judged(server, frame, judge=POLITE, **arguments):
    arguments = {"model": model_at(server), "min_pass_rate": 0.8, **arguments}
    return judge.gate(frame, progress=False, **arguments)


@pytest.mark.parametrize(("rate", "passed"), [(0.97, True), (0.8, False)])
def test_it_settles_sorted_rows_from_a_few_and_keeps_their_index_and_order(rate, passed):
    frame = given(rate).set_axis([f"case {n}" for n in range(5000, 0, -1)])
    gate = JSON.gate(frame, min_pass_rate=0.9)
    assert (gate.passed, bool(gate)) == (passed, passed)
    assert gate.verdict == ("holds" if passed else "fails")
    assert len(gate.result) < 600
    assert (np.diff(frame.index.get_indexer(gate.result.passed.index)) > 0).all()
    assert gate.result.passed.equals(JSON.run(frame).passed[gate.result.passed.index])
    line = gate.to_frame().loc["quality"]
    assert line.pass_rate_low < rate < line.pass_rate_high
    assert gate.result.stopped is None
    assert gate.plot().png()
    assert "wrong at most 1%" in gate._repr_html_()


@pytest.mark.parametrize(("minimum", "passed"), [(0.9, True), (0.9001, False)])
def test_at_the_line_it_scores_every_row_and_is_exact(minimum, passed):
    frame = given(0.9, 1000)
    gate = JSON.gate(frame, min_pass_rate=minimum)
    assert (gate.passed, gate.result.record.coverage.kind) == (passed, "all")
    assert gate.result.to_frame().equals(JSON.run(frame).to_frame())
    assert "every row scored" in gate.sentence


def test_a_near_miss_is_not_rounded_up_to_the_minimum():
    gate = JSON.gate(given(0.89995, 20_000), min_pass_rate=0.9)
    assert "passes 89.995% of all the rows (minimum 90%)" in gate.sentence


def test_the_seed_decides_the_rows():
    drawn = [JSON.gate(given(0.5), min_pass_rate=0.9, seed=s).result.passed for s in (3, 3, 4)]
    assert drawn[0].equals(drawn[1])
    assert not drawn[0].index.equals(drawn[2].index)


def test_slow_failures_change_nothing_and_every_call_sent_is_kept():
    frame = rows(4000)
    with ScriptedServer(one_in(2)) as server:
        quick = judged(server, frame, cache=False)
    with ScriptedServer(one_in(2, slow=0.2)) as server:
        slow = judged(server, frame)
        sent, counted = server.count, len(slow.result)
        assert slow.verdict == "fails"
        assert slow.result.passed.equals(quick.result.passed)
        assert (slow.result.usage.calls, slow.result.usage.abandoned) == (sent, 0)
        assert counted <= sent <= counted + max(LEAST_ROWS_AHEAD, SHARE_AHEAD * counted)
        assert POLITE.estimate(frame, model=model_at(server)).calls == len(frame) - sent
        assert judged(server, frame).result.passed.equals(slow.result.passed)


def test_a_cascade_from_a_decision_model_to_a_jury_pays_only_for_the_rows_drawn(server):
    support = pytest.importorskip("tests.support.decision_server", exc_type=ImportError)

    def is_doubted(text):
        return "0.\n" in text

    server.reply = lambda seen: verdict("pass")
    two = cw.Composite("two", [POLITE, cw.Judge("brief", "Is {{output}} brief?")])
    with support.DecisionServer(
        lambda text, _: {"yes": 0.4, "no": 0.6} if is_doubted(text) else "yes"
    ) as d:
        cascade = cw.Cascade(
            ["embedded", d.model(support.SYSTEM_ONE), cw.Jury([model_at(server)], 3)]
        )
        gate = judged(server, rows(5000), two, model=cascade)
    assert gate.passed
    assert gate.result.passed.all()
    assert len(gate.result) <= d.count <= len(gate.result) + LEAST_ROWS_AHEAD
    assert {len(support.questions_in(seen)) for seen in d.requests} == {2}
    assert {row_of(seen) % 10 for seen in server.requests} == {0}
    assert gate.result.usage.calls == d.count + server.count


def test_undecided_rows_count_against_a_pass_and_never_towards_a_fail():
    frame = given(1.0)
    frame.loc[::3, "output"] = None
    gate = JSON.gate(frame, min_pass_rate=0.9)
    assert (gate.passed, gate.verdict) == (False, "unknown")
    assert len(gate.result) < 300
    assert "Too many rows are undecided" in repr(gate)
    assert JSON.gate(frame, min_pass_rate=0.5).passed


def test_a_few_failed_calls_are_not_blamed_for_rows_that_can_never_be_decided(server):
    frame = rows(2000)
    frame.loc[::2, "output"] = None
    first = next(row for row in StoppingRule(()).order(2000) if row % 2)
    server.reply = lambda seen: error(400) if row_of(seen) == first else verdict("pass")
    gate = judged(server, frame)
    assert gate.result.usage.by_model["openai:judge"].failures == 1
    assert gate.verdict == "unknown"
    assert "scoring every row would fail the gate" in repr(gate)
    assert "Run it again" not in repr(gate)


def test_crashed_rows_fail():
    frame = given(1.0, app_error=[None, "Timeout"] * 2500)
    assert JSON.gate(frame, min_pass_rate=0.9).verdict == "fails"


def test_rows_that_do_not_apply_are_skipped():
    answered = cw.Composite("quality", [cw.Child("is_json", when="output")])
    frame = given(1.0)
    frame.loc[::2, "output"] = None
    line = answered.gate(frame, min_pass_rate=0.9).to_frame().iloc[0]
    assert (line.verdict, line.undecided, line.rows) == ("holds", 0, line.passed)
    assert "of all the rows that apply" in answered.gate(frame, min_pass_rate=0.9).sentence
    none = answered.gate(frame.iloc[::2], min_pass_rate=0)
    assert (none.verdict, "applies to none" in none.sentence) == ("fails", True)


def test_every_gate_must_hold_and_one_failure_is_enough():
    both = cw.Composite("quality", ["is_json", "one_line"], aggregation="max")
    alone = both.gate(given(0.7), min_pass_rate=0.9)
    shared = both.gate(given(0.7), min_pass_rate=0.9, per_child={"one_line": 0.9})
    assert alone.passed
    assert shared.passed
    assert len(shared.result) > len(alone.result)
    failed = both.gate(given(0.3), min_pass_rate=0.9, per_child={"is_json": 0.9})
    assert failed.to_frame().verdict.to_dict() == {"quality": "unknown", "is_json": "fails"}
    assert failed.verdict == "fails"
    side_by_side = both.replace(aggregation=None).gate(given(0.7), min_pass_rate=0.5)
    assert side_by_side.to_frame().verdict.tolist() == ["holds", "holds"]


def test_repeated_trials_count_as_the_rows_that_they_are():
    frame = given(0.98, task_id=np.arange(5000) // 100)
    gate = JSON.gate(frame, min_pass_rate=0.9)
    assert gate.passed
    assert "trials of one" not in repr(gate.result)


def test_a_users_check_runs_only_on_the_rows_needed():
    calls = []

    @cw.check
    def slow(output: str) -> bool:
        calls.append(output)
        time.sleep(0.001)
        return output == "{}"

    gate = slow.gate(given(0.5), min_pass_rate=0.9)
    assert gate.verdict == "fails"
    assert len(gate.result) <= len(calls) <= len(gate.result) + LEAST_ROWS_AHEAD
    assert gate.result.usage.still_running == 0


def test_reuse_and_verdict_only_save_calls():
    frame = rows(400)
    with ScriptedServer(one_in(2)) as server:
        whole = POLITE.run(frame, model=model_at(server), cache=False, progress=False)
        reused = judged(server, frame, reuse=whole, cache=False)
        assert (reused.verdict, len(reused.result), server.count) == ("fails", 400, 400)
        guarded = cw.Composite(
            "g", [cw.Child("is_json", required=True), POLITE], child_type="mixed"
        )
        skipped = judged(server, frame, guarded, verdict_only=True, cache=False)
        assert (skipped.verdict, server.count) == ("fails", 400)
        with pytest.raises(ValueError, match="gate on a child"):
            judged(server, frame, guarded, verdict_only=True, per_child=0.5)


def test_a_cost_limit_leaves_it_unsettled_and_a_second_run_goes_on():
    with ScriptedServer(one_in(10_000)) as server:
        model = model_at(server, price=(1000, 1000))
        first = judged(server, rows(2000), model=model, max_cost=2)
        assert (first.verdict, first.passed) == ("unknown", False)
        assert 0 < len(first.result) <= server.count
        assert first.result.usage.cost <= 2
        assert "max_cost" in repr(first)
        assert judged(server, rows(2000), model=model).passed
        assert len({row_of(seen) for seen in server.requests}) == server.count
        nothing = judged(server, rows(2000), model=model, max_cost=0, cache=False)
        assert (nothing.verdict, len(nothing.result)) == ("unknown", 0)
        assert "Not settled" in nothing._repr_html_()


def test_an_interrupt_keeps_the_rows_counted_and_gives_no_verdict():
    seen = []

    @cw.check
    def interrupted(output: str) -> bool:
        seen.append(output)
        if len(seen) > 10:
            raise KeyboardInterrupt
        return True

    gate = interrupted.gate(given(1.0), min_pass_rate=0.9)
    assert (gate.verdict, len(gate.result), gate.result.stopped) == ("unknown", 10, "Interrupted.")


def test_everything_made_from_the_result_says_what_it_covers(tmp_path):
    result = JSON.gate(given(0.97, team=["a", "b"] * 2500), min_pass_rate=0.9).result
    loaded = cw.Result.load(result.save(tmp_path / "r.parquet"))
    assert loaded.record.coverage == result.record.coverage
    texts = [
        *map(repr, (loaded, loaded.summary("team"), loaded.rescore(threshold=0.2))),
        loaded.to_html(tmp_path / "r.html").read_text(),
        snapshot_html(loaded.composite, loaded.record),
    ]
    for text in texts:
        assert f"early-stopped random sample of {len(result)} of the 5,000 rows" in text
        assert "99% anytime-valid interval" in text
        assert "95% interval" not in text
    assert "95% interval" not in repr(loaded.functions())
    for suffix in ("csv", "jsonl"):
        assert "early-stopped" in loaded.export(tmp_path / f"r.{suffix}").read_text()
    gated = JSON.gate(given(0.97), min_pass_rate=0.9).to_frame().iloc[0]
    figures = loaded.summary().to_frame().iloc[0]
    assert figures.pass_rate_low == gated.pass_rate_low
    assert pd.isna(figures.mean_low)


def test_an_analysis_shown_alone_says_that_it_is_of_the_sample():
    frame = given(1.0)
    result = JSON.gate(frame, min_pass_rate=0.9).result
    labels = pd.Series(frame.index % 2 == 0)
    with pytest.raises(ValueError, match=r"only some.*labels\.reindex\(result\.children\.index\)"):
        result.agreement(labels)
    agreement = result.agreement(labels.reindex(result.children.index))
    views = (result.failures(), result.contributions(), result.findings(), result.functions())
    for text in (*map(repr, (*views, agreement)), result.findings()._repr_html_()):
        assert text.count("early-stopped random sample") == 1
        assert "95% interval" not in text


def test_the_sample_cannot_pass_for_a_whole_run():
    gate = JSON.gate(given(1.0), min_pass_rate=0.9)
    gate.result.assert_passes(0.9)
    with pytest.raises(AssertionError, match="Not settled"):
        gate.result.assert_passes(0.99)  # Although every row drawn passed.
    whole = JSON.run(given(1.0))
    for pair in ((gate.result, whole), (whole, gate.result)):
        with pytest.raises(ValueError, match="stopped early"):
            cw.compare(*pair)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs min_pass_rate"),
        ({"min_pass_rate": 90}, "minimum pass rate"),
        ({"per_child": {"other": 1}}, "no child 'other'"),
        ({"min_pass_rate": 0.9, "seed": -1}, "seed"),
        ({"min_pass_rate": 0.9, "seed": None}, "seed"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        JSON.gate(given(1.0, 10), **arguments)


def test_no_rows_fail():
    gate = JSON.gate(given(1.0, 0), min_pass_rate=0.9)
    assert gate.verdict == "fails"
    assert "no rows" in gate._repr_html_()


@pytest.fixture
def cli(capsys):
    cw.Library().save(JSON)
    cw.Library().save(POLITE)
    given(0.97).to_csv("given.csv", index=False)

    def cli(command):
        return main(command.split()), "".join(capsys.readouterr())

    return cli


def test_the_command_line(cli):
    run = "run quality given.csv --stop-early --min-pass-rate"
    code, out = cli(f"{run} 0.9 --json --out r.parquet --out r.html --junit j.xml --by output")
    printed = json.loads(out, parse_constant=pytest.fail)
    assert (code, printed["coverage"]["total_rows"]) == (0, 5000)
    assert printed["coverage"]["stopping"] == {"gates": [[None, 0.9]], "seed": 0}
    assert printed["overall"]["pass_rate"]["low"] >= 0.9
    assert "early-stopped" in Path("j.xml").read_text()
    code, out = cli(f"{run} 0.999 --seed 7")
    assert (code, out[:7]) == (1, "FAILED:")
    for command, message in [
        ("run quality given.csv --baseline r.parquet --allow-missing", "stopped early"),
        (f"{run} 0.9 --baseline r.parquet", "cannot go with --baseline"),
        (f"{run} 0.9 --reuse r.parquet --out r.parquet", "would replace"),
        ("run quality given.csv --stop-early", "needs --min-pass-rate"),
        ("run quality given.csv --seed 1", "needs --stop-early"),
    ]:
        code, out = cli(command)
        assert code == 2
        assert message in out


def test_an_outage_is_exit_2(cli):
    rows(3000).to_csv("rows.csv", index=False)
    answered = set(StoppingRule(()).order(3000)[:5].tolist())

    def reply(seen):
        return verdict("pass") if row_of(seen) in answered else error(400, "Out of order.")

    with ScriptedServer(reply) as server:
        run = "run polite rows.csv --stop-early --min-pass-rate 0.9 --model openai:judge"
        assert "At most 3,000 calls" in cli(f"{run} --base-url {server.base_url} --estimate")[1]
        code, out = cli(f"{run} --base-url {server.base_url}")
    assert (code, "Not settled" in out, "FAILED" in out) == (2, True, False)
    assert server.count < 400
