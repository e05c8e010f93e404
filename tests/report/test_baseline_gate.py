from dataclasses import replace

import numpy as np
import pytest

import composite_widget as cw
from composite_widget.results.provenance import Coverage, Provenance
from tests.support.records import Scored, scored


def run(scores, **data):
    return scored({"a": scores}, data)


def test_rows_that_vanish_fail_the_gate_by_name():
    compared = cw.compare(run([1, 0, 1, 0], id=list("pqrs")), run([1, 1], id=list("pr")))
    gate = compared.gate(max_drop=1)
    assert not gate
    assert "2 baseline rows have no partner in the new run: row 2 (id=q) and row 4" in gate.sentence
    assert compared.gate(allow_missing=True)


def test_new_rows_and_empty_inputs_are_not_missing_rows():
    before = run([1, 0, 1], input=["p", None, "q"])
    assert cw.compare(before, run([1, 1, 0, 1], input=["q", "p", None, "new"])).gate()


@pytest.mark.parametrize("options", [{}, {"on": "question", "trials": True}])
def test_failing_trials_that_vanish_fail_it(options):
    before = run([1, 0, 1, 1], question=list("ppqq"))
    gate = cw.compare(before, run([1, 1, 1], question=list("pqq")), **options).gate()
    assert not gate
    assert "fewer trials in the new run: row 1 (question=p)" in gate.sentence


def test_fewer_trials_of_every_case_is_a_plan():
    before, after = run([1, 0, 1, 1], id=list("ppqq")), run([1, 1], id=list("pq"))
    assert cw.compare(before, after, on="id", trials=True).gate()


def test_copies_of_passing_rows_do_not_dilute_a_drop():
    after = run([0] + [1] * 99, question=["p"] + ["q"] * 99)
    assert not cw.compare(run([1, 1], question=list("pq")), after).gate(0.4)


def test_a_key_that_passed_to_an_easier_case_fails_it_and_a_new_template_does_not():
    before = run([1, 1, 0], id=[1, 2, 3], question=list("pqr"))
    swapped = run([1, 1, 1], id=[1, 2, 3], question=list("pqz"))
    assert "another case: row 3 (id=3)" in cw.compare(before, swapped, on="id").gate().sentence
    assert not cw.compare(before, swapped, on="id").gate()
    reworded = cw.compare(before, run([1, 1, 0], id=[1, 2, 3], question=list("PQR")), on="id")
    assert reworded.gate()
    assert "question differs in 3 of 3 pairs" in reworded.gate().sentence


ASKED = {"question": ["two and two", "capital of Peru", "who wrote Emma", "speed of light"]}
OTHERS = {"question": ["say yes", "count to three", "name a colour", "spell cat"]}
ANSWERS = {"expected": ["4", "Lima", "Austen", "c"]}


@pytest.mark.parametrize(
    ("was", "now", "holds"),
    [
        (ASKED, OTHERS, False),
        (ASKED, {"question": ASKED["question"][::-1]}, False),
        (ASKED, {"question": [f"Be brief: {q}.\r\nThanks" for q in ASKED["question"]]}, True),
        (ASKED, {"question": [f"Q: {q}" for q in [*ASKED["question"][:3], "say yes"]]}, False),
        (ASKED | ANSWERS, OTHERS | ANSWERS, True),
        (ASKED | {"expected": list("ynyn")}, OTHERS | {"expected": list("ynyn")}, False),
        ({"expected": [[{"n": 1}]] * 4}, {"expected": '[{"n": 1}]'}, True),
        ({"expected": [[{"n": 1}]] * 4}, {"expected": '[{"n": 2}]'}, False),
        ({"expected": [{"n": 1}] * 4}, {"expected": [{"n": 1.0, "m": None}] * 4}, True),
        ({"domain": "airline"}, {"domain": "retail"}, False),
        ({"domain": list("aarr")}, {"domain": list("arar")}, True),
        (ASKED | {"dataset": "v1"}, ASKED | {"dataset": "v2"}, True),
        ({"expected": ["", "a", "b", "c"]}, {"expected": [None, "a", "b", "c"]}, True),
        ({"expected": [3, "a", "b", "c"]}, {"expected": ["3", "a", "b", "c"]}, True),
        (
            {"input": "Summarise.", "context": list("pqrs")},
            {"input": "Summarise.", "context": list("pqrz")},
            False,
        ),
        (ASKED | {"context": list("pqrs")}, ASKED | {"context": list("wxyz")}, True),
    ],
)
def test_rows_that_share_a_key_must_be_the_same_case(was, now, holds):
    before, after = (run([1] * 4, id=range(4), **data) for data in (was, now))
    assert cw.compare(before, after, on="id").gate().passed == holds
    assert cw.compare(before, after, on="id").gate(allow_missing=True)


def test_a_run_holds_against_itself_though_a_case_has_two_answers():
    result = run([1, 0, 1, 1], id=list("ppqq"), expected=list("abcd"))
    assert cw.compare(result, result, on="id", trials=True).gate()


def test_further_trials_of_a_case_are_gated_too():
    before, after = run([1, 1], question=list("pq")), run([1, 1, 0, 0], question=list("pqpq"))
    assert "fell by 0.5" in cw.compare(before, after).gate().sentence


def test_gold_answers_cannot_stand_in_for_a_lost_column():
    check, gold = cw.Composite("c", ["is_json"]), {"id": [1, 2], "answer": ["{}", "{}"]}
    before = check.run(gold | {"output": ["{}", "x"]}, {"output": "output"})
    gate = cw.compare(before, check.run(gold)).gate(allow_missing=True)
    assert not gate
    assert "no column “output”, and read “answer”" in gate.sentence
    assert cw.compare(before, check.run({"id": [1, 2], "response": ["{}", "x"]})).gate()


def test_no_score_at_all_is_no_evidence():
    assert not cw.compare(run([0, 0], id=[1, 2]), run([np.nan] * 2, id=[1, 2])).gate(1)


@pytest.mark.parametrize("kind", ["sample", "filter"])
def test_a_partial_baseline_cannot_vouch_for_the_other_rows(kind):
    before = Scored(replace(run([1], id=[1]).record, provenance=Provenance(Coverage(kind, 3))))
    compared = cw.compare(before, run([1, 0, 0], id=[1, 2, 3]))
    assert not compared.gate()
    assert "leaves 2 rows of the new run unchecked" in compared.gate().sentence
    assert compared.gate(allow_missing=True)
    assert cw.compare(before, run([1], id=[1])).gate()


@pytest.mark.parametrize("aggregation", ["avg", None])
def test_an_added_child_wins_nothing_and_hides_nothing(aggregation):
    def compared(now):
        before = scored({"a": [0.4] * 200}, {"id": range(200)}, aggregation=aggregation)
        scores = {"a": [now] * 200, "easy": [1] * 200}
        after = scored(scores, {"id": range(200)}, aggregation=aggregation)
        return cw.compare(before, after, allow_different=True)

    assert compared(0.4).winner is None
    assert "better" not in compared(0.4).sentence
    assert compared(0.4).gate()
    assert not compared(0.3).gate()


def test_another_revision_is_noted_and_still_compares():
    after = run([1, 0], id=[1, 2])
    child = after.record.children["a"]
    earlier = {"a": replace(child, key=replace(child.key, revision=0))}
    gate = cw.compare(Scored(replace(after.record, children=earlier)), after).gate()
    assert gate
    assert "Another revision" in gate.sentence


def test_a_format_1_baseline_is_held_to_its_nested_composites_own_threshold():
    inner = cw.Composite("inner", [cw.Column("a")], threshold=0.9)
    before, after = (
        cw.Composite("outer", [cw.Child(inner, threshold=threshold, required=True)]).run(
            {"id": [1, 2], "a": [0.7, 1]}
        )
        for threshold in (0.5, None)
    )
    with pytest.raises(ValueError, match="threshold or requirement of inner"):
        cw.compare(before, after)
    memberless = {"inner": replace(before.record.children["inner"], members={})}
    gate = cw.compare(Scored(replace(before.record, children=memberless)), after).gate()
    assert gate
    assert "held the nested inner to 0.5" in gate.sentence
