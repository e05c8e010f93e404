"""Gates on each slice, and on a detectable drop, from Python and the command line."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.cli import main

QUALITY = cw.Composite("quality", [cw.Column("right")])


def rows(right, **columns):
    return pd.DataFrame({"id": range(len(right)), "right": right, **columns})


def compared(before, after, **columns):
    return cw.compare(*(QUALITY.run(rows(side, **columns)) for side in (before, after)), on="id")


@pytest.fixture
def run(capsys):
    cw.Library().save(QUALITY)

    def run(frame, *flags):
        frame.to_csv("rows.csv", index=False)
        code = main(["run", "quality", "rows.csv", *flags])
        return code, "".join(capsys.readouterr())

    return run


DOMAINS = rows([1] * 6 + [1, 0, 0] + [0], domain=["shop"] * 6 + ["air"] * 3 + [None])


def test_each_slice_is_held_to_the_gate(run):
    assert run(DOMAINS, "--min-pass-rate=0.6", "--by=domain")[0] == 0
    code, out = run(DOMAINS, "--min-pass-rate=0.6", "--gate-by=domain", "--junit=j.xml")
    assert code == 1
    assert "FAILED: quality [domain = air] passed 1 of 3 rows" in out
    assert "with domain = air that did not pass:\n  row 8:" in out
    cases = ElementTree.parse("j.xml").iter("testcase")
    failed = [case.get("name") for case in cases if case.find("failure") is not None]
    assert failed == ["quality [domain = air]", "quality [domain = (missing)]"]
    gates = json.loads(run(DOMAINS, "--min-pass-rate=0.3", "--gate-by=domain", "--json")[1])[
        "gates"
    ]
    assert [(gate["slice"]["value"], gate["holds"]) for gate in gates[1:]] == [
        ("air", True),
        ("shop", True),
        (None, False),
    ]


def test_a_gate_never_bins_its_slices():
    result = QUALITY.run(rows([0] + [1] * 49, store=range(50)))
    result.assert_passes(0.9)
    with pytest.raises(AssertionError, match=r"FAILED: quality \[store = 0\]"):
        result.assert_passes(0.9, by="store")


def test_a_sample_that_stopped_early_has_no_gate_on_slices():
    @cw.check
    def fine(output):
        return True

    sample = fine.gate(rows([1] * 2000, output="Yes", domain="air"), min_pass_rate=0.5).result
    with pytest.raises(ValueError, match="stopped early"):
        sample.assert_passes(0.5, by="domain")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--gate-by domain", "needs --min-pass-rate or --baseline"),
        ("--gate-by domian --min-pass-rate 1", "no column 'domian'"),
        ("--gate-by domain --min-pass-rate 1 --stop-early", "cannot go with --gate-by"),
        ("--gate-by id --min-pass-rate 1", "the limit is 1,000 slices"),
        ("--only-detectable", "needs --baseline"),
    ],
)
def test_flags_that_cannot_work_are_refused(run, flags, message):
    code, out = run(rows([1] * 1001, domain="air"), *flags.split())
    assert (code, message in out) == (2, True), out


def test_no_rows_fail_a_gate_on_slices(run):
    assert run(DOMAINS[:0], "--min-pass-rate=0.6", "--gate-by=domain")[0] == 1


def test_a_gain_in_one_slice_cannot_hide_a_drop_in_another(run):
    domain = ["air"] * 20 + ["shop"] * 20
    QUALITY.run(rows([1] * 20 + [0] * 20, domain=domain)).save("old.parquet")
    new = rows([0] * 20 + [1] * 20, domain=domain)
    assert run(new, "--baseline=old.parquet")[0] == 0
    for more in ([], ["--only-detectable"]):
        code, out = run(new, "--baseline=old.parquet", "--gate-by=domain", "--json", *more)
        [gate] = json.loads(out)["gates"]
        assert (code, gate["failed_slices"]) == (1, ["domain = air"])
        assert "where domain = air fell by 1.000" in gate["message"]


def test_averaged_trials_must_lie_in_one_slice():
    result = QUALITY.run(rows([1] * 4, task=[1, 1, 2, 2], model=["a", "b"] * 2))
    with pytest.raises(ValueError, match="differ in model"):
        cw.compare(result, result, on="task", trials=True).gate(by="model")


def test_noise_passes_a_gate_on_detectable_drops_which_states_its_power(run):
    before, after = [1] * 60 + [0] * 40, [0] * 14 + [1] * 56 + [0] * 30
    assert not compared(before, after).gate()
    gate = compared(before, after).gate(only_detectable=True)
    assert gate.passed
    assert "fell by 0.040, not detectably more than the 0 allowed" in gate.verdict
    assert f"catch a drop of {gate.sensitivity:.3f} overall about 80%" in gate.verdict
    QUALITY.run(rows(before)).save("old.parquet")
    code, out = run(rows(after), "--baseline=old.parquet", "--only-detectable", "--json")
    assert (code, json.loads(out)["gates"][0]["sensitivity"]) == (0, gate.sensitivity)


@pytest.mark.parametrize("lost", [3, 5, 6, 7, 30])
def test_a_drop_is_detectable_where_the_comparison_says_so(lost):
    comparison = compared([1] * 100, [0] * lost + [1] * (100 - lost))
    assert comparison.gate(only_detectable=True).passed == (comparison.mean.direction == 0)
    assert comparison.gate(0.25, only_detectable=True).passed


def test_unscored_rows_do_not_pass_for_noise():
    gate = compared([1] * 100, [np.nan] * 50 + [1] * 50).gate(only_detectable=True)
    assert not gate
    assert "at most 5%" not in gate.verdict


def test_the_stated_power_leaves_out_slices_too_small_to_test():
    comparison = compared([1] * 100, [1] * 100, domain=["air"] * 97 + ["shop"] * 3)
    verdict = comparison.gate(by="domain", only_detectable=True).verdict
    assert "in any one slice that is large enough" in verdict
    assert "Too few rows pair where domain = shop" in verdict


def test_too_few_rows_to_detect_anything_are_held_to_the_observed_drop():
    gate = compared([1] * 4, [0] * 4).gate(only_detectable=True)
    assert (gate.passed, gate.sensitivity) == (False, None)
    assert "Too few rows pair" in gate.verdict
    assert compared([1] * 4, [1] * 4).gate(only_detectable=True)
