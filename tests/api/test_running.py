import asyncio
import math
import os
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.interrupts import ctrl_c

NAN = math.nan


def of_columns(weights, aggregation="weighted_avg", threshold=0.5):
    children = [cw.Child(cw.Column(name), weight) for name, weight in weights.items()]
    return cw.Composite("c", children, aggregation, threshold)


@pytest.mark.parametrize(
    ("aggregation", "scores", "weights", "score", "passed"),
    [
        ("weighted_avg", (1, 0), (2, 1), 2 / 3, True),
        ("weighted_avg", (1, NAN), (2, 1), NAN, True),
        ("weighted_avg", (NAN, 1), (2, 1), NAN, pd.NA),
        ("weighted_avg", (1, NAN), (1, 0), 1, True),
        ("min", (1, NAN), (1, 1), NAN, pd.NA),
        ("min", (0, NAN), (1, 1), 0, False),
    ],
)
def test_unknown_scores(aggregation, scores, weights, score, passed):
    composite = of_columns(dict(zip("ab", weights, strict=True)), aggregation)
    result = composite.run([dict(zip("ab", scores, strict=True))])
    assert result.score[0] == pytest.approx(score, nan_ok=True)
    assert result.passed.dtype == "boolean"
    assert result.passed.tolist()[0] is passed


def test_weight_zero_keeps_the_childs_own_score():
    result = of_columns({"a": 1, "b": 0}).run([{"a": 1, "b": 0.25}])
    assert (result.children["b"][0], result.score[0]) == (0.25, 1)


def test_threshold_zero_is_a_threshold():
    result = of_columns({"a": 1}, threshold=0).run([{"a": 0}])
    assert result.passed[0]
    assert not result.rescore(threshold=0.5).passed[0]
    assert result.rescore(threshold=0.5).rescore(threshold=0).passed[0]


@pytest.mark.parametrize(
    "index", [pd.Index([7, 7, 3]), pd.MultiIndex.from_tuples([("b", 1), ("b", 1), ("a", 2)])]
)
def test_the_index_comes_back_and_the_input_is_untouched(index):
    frame = pd.DataFrame({"output": ["{}", "no", None]}, index=index)
    before = frame.copy()
    result = cw.Composite("c", ["is_json", "one_line"]).run(frame)
    for part in ("children", "score", "passed", "reasons", "errors", "bounds"):
        pd.testing.assert_index_equal(getattr(result, part).index, index)
    pd.testing.assert_frame_equal(result.to_frame()[["output"]], before)
    pd.testing.assert_frame_equal(frame, before)
    assert result.score.tolist() == pytest.approx([1, 0.5, NAN], nan_ok=True)
    assert result.errors["is_json"].tolist() == [None, None, "output is null."]


def test_a_result_does_not_follow_edits_to_the_input_or_to_its_own_frames():
    frame = pd.DataFrame({"a": [1.0]})
    result = of_columns({"a": 1}).run(frame)
    frame.loc[0, "a"] = result.children.loc[0, "a"] = 0
    assert result.rescore().to_frame().loc[0].tolist() == [1, 1, 1, True]


def test_to_frame_overwrites_no_column():
    frame = pd.DataFrame({"output": ["{}"], "score": ["mine"], "is_json": ["also"]})
    table = (
        cw.Composite("c", ["is_json", cw.Child("one_line", name="passed")]).run(frame).to_frame()
    )
    assert table.loc[0].to_dict() == {
        **frame.loc[0].to_dict(),
        **{"eval_is_json": 1, "eval_passed": 1, "eval_score": 1, "passed": True},
    }


def test_side_by_side_has_no_combined_score():
    result = cw.Composite("c", ["is_json", "one_line"], None).run([{"output": "x"}])
    assert (result.score, result.passed) == (None, None)
    assert list(result.to_frame()) == ["output", "is_json", "one_line"]
    assert result.rescore(aggregation="max").score[0] == 1


def test_a_nested_composite_is_a_score_child():
    inner = cw.Composite("inner", [cw.Child("is_json", required=True), cw.Column("a")])
    rows = [{"output": "{}", "a": 0.5}, {"output": "x", "a": None}, {"output": "{}", "a": None}]
    result = cw.Composite("outer", [inner, "one_line"]).run(rows)
    assert result.children["inner"].tolist() == pytest.approx([0.75, 0, NAN], nan_ok=True)
    assert result.reasons["inner"][1].startswith("is_json failed")
    assert result.errors["inner"].tolist() == [None, None, "a: a is null."]


def test_a_single_eval_runs_like_a_composite():
    result = cw.Library().get("contains").run([{"output": "abc"}], params={"text": "b"})
    assert result.children.to_dict("list") == {"contains": [1]}
    assert result.passed[0]


def test_rescore_names_an_unknown_child_and_refuses_all_zero_weights():
    result = of_columns({"alpha": 1}).run([{"alpha": 1}])
    with pytest.raises(ValueError, match="Did you mean 'alpha'"):
        result.rescore(weights={"alpah": 2})
    with pytest.raises(ValueError, match="All weights are 0"):
        result.rescore(weights={"alpha": 0})


def test_an_empty_frame_gives_an_empty_result_that_fails_any_gate():
    result = cw.Composite("c", ["is_json"]).run(pd.DataFrame({"output": []}))
    assert "no rows" in repr(result)
    with pytest.raises(AssertionError, match="no rows"):
        result.assert_passes(0)
    with pytest.raises(ValueError, match="data is empty"):
        cw.Composite("c", ["is_json"]).run(pd.DataFrame())


def test_causes_that_differ_only_in_their_figures_are_counted_together():
    result = cw.Column("a", scale=(1, 5)).run([{"a": value} for value in (7, 8.5, 7, 1000, 3)])
    (line,) = [line for line in repr(result).splitlines() if "outside its scale" in line]
    assert (line.split()[3], line.split()[-1]) == ("7,", "4")


def test_half_an_emoji_stops_nothing():
    @cw.check
    def echoes(output: str) -> bool:
        return True, output

    result = cw.Composite("c", [echoes, "one_line"]).run([{"output": "\ud83d"}, {"output": "a"}])
    assert result.to_frame(details=True)["echoes_reason"].tolist() == ["\ud83d", "a"]
    for suffix in ("parquet", "csv", "xlsx", "jsonl", "html"):
        assert result.export(f"r.{suffix}").stat().st_size


def test_a_misspelled_argument_is_refused():
    with pytest.raises(TypeError, match="Did you mean 'max_cost'"):
        cw.Composite("c", ["is_json"]).run([{"output": ""}], maxcost=1)


def test_run_and_arun_work_inside_a_running_loop():
    composite, rows = cw.Composite("c", ["is_json"]), [{"output": "{}"}]

    async def both():
        return composite.run(rows).score[0], (await composite.arun(rows)).score[0]

    assert asyncio.run(both()) == (1, 1)


def test_an_interrupt_keeps_the_finished_cells(capsys):
    release = threading.Event()

    @cw.check(concurrency=1)
    def stalls(output: int) -> bool:
        if output == 2:
            press()
            release.wait(30)
        return True

    with ctrl_c() as press:
        result = stalls.run([{"output": n} for n in range(4)])
    release.set()
    assert result.passed.tolist() == [True, True, pd.NA, pd.NA]
    assert result.errors["stalls"][3] == "Not run yet."
    assert result.stopped == "Interrupted."
    assert "2 of 4 cells" in capsys.readouterr().err


def test_long_work_shows_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr("composite_widget.runtime.progress_bar.QUIET_SECONDS", 0)

    @cw.check
    def slow(output: str) -> bool:
        time.sleep(0.3)
        return True

    slow.run([{"output": ""}])
    assert "1/1" in capsys.readouterr().err


class TestColumn:
    def test_scale_and_direction(self):
        rows = [{"stars": value} for value in (1, "4", 5, 6, "Failed")]
        result = cw.Column("stars", scale=(1, 5), higher_is_better=False).run(rows)
        assert result.score.tolist() == pytest.approx([1, 0.25, 0, NAN, NAN], nan_ok=True)
        assert result.errors["stars"].tolist()[3:] == [
            "stars holds 6, outside its scale of 1 to 5.",
            "stars holds 'Failed', which is not a number.",
        ]

    def test_booleans(self):
        frame = pd.DataFrame({"ok": pd.array([True, False, None], "boolean")})
        assert cw.Column("ok").run(frame).passed.tolist() == [True, False, pd.NA]

    def test_ratings_without_a_scale_are_refused(self):
        with pytest.raises(ValueError, match="scale="):
            cw.Column("stars").run([{"stars": value} for value in (1, 1, 1, 3, 5)])

    def test_real_ratings(self, shared_data):
        frame = cw.read_table(shared_data / "tables" / "azure_eval_results.jsonl")
        result = cw.Column("gpt_groundedness", scale=(1, 5)).run(frame)
        ratings = pd.to_numeric(frame["gpt_groundedness"], errors="coerce").astype(float)
        expected = (ratings.where(ratings.between(1, 5)) - 1) / 4
        assert result.score.tolist() == pytest.approx(expected.tolist(), nan_ok=True)


class TestGate:
    @pytest.fixture
    def result(self):
        rows = [{"output": text} for text in ("a", "b", "c", None)]
        return cw.Composite("c", [cw.Child("one_line", 3), "is_json"]).run(rows)

    def test_it_prints_each_childs_pass_rate_when_it_holds(self, result, capsys):
        result.assert_passes(min_pass_rate=0.75)
        printed = capsys.readouterr().out
        assert "is_json" in printed
        assert "0%–25%" in printed

    def test_an_undecided_row_does_not_count_as_passed(self, result):
        with pytest.raises(AssertionError, match=r"(?s)3 of 4 rows.*row 4.*output is null"):
            result.assert_passes(min_pass_rate=0.76)

    def test_a_child_can_fail_it_while_the_average_passes(self, result):
        with pytest.raises(AssertionError, match="FAILED: is_json passed 0 of 4"):
            result.assert_passes(0.5, per_child={"is_json": 0.5})

    def test_a_percentage_is_refused(self, result):
        with pytest.raises(ValueError, match="0 to 1"):
            result.assert_passes(90)


def test_a_run_works_with_tqdm_turned_off():
    script = """
from composite_widget.runtime import progress_bar
progress_bar.QUIET_SECONDS = progress_bar.REDRAW_SECONDS = 0
bar = progress_bar.ProgressBar()
for done in range(3):
    bar.show(progress_bar.Progress("Scoring", done, 3, "cells"))
bar.close()
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"TQDM_DISABLE": "1"}, capture_output=True
    )
    assert (ran.returncode, ran.stderr) == (0, b"")
