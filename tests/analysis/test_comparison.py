import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from tests.support.records import scored

NAN = np.nan


def run(scores, ids=None, **options):
    return scored({"a": scores}, {"id": range(len(scores)) if ids is None else ids}, **options)


def test_rows_pair_by_key_in_any_order_and_the_rest_are_counted():
    before = run([1, 0, 0, 1, 1], ["p", "q", "r", "s", None])
    after = run([0, 1, 1, 0], ["s", "t", "q", None])
    compared = cw.compare(before, after, on="id")
    assert (compared.matched, compared.dropped) == (2, (3, 2))
    assert compared.flipped[["id", "change"]].to_numpy().tolist() == [
        ["s", "regressed"],
        ["q", "improved"],
    ]
    assert compared.regressed.rows(after.record).tolist() == [0]
    assert compared.winner is None
    assert compared.sentence.startswith("No detectable difference")


def test_pairing_detects_what_independent_samples_could_not():
    scores = np.arange(200) % 2 * 1.0
    better = np.where(np.arange(200) < 24, 1.0, scores)
    compared = cw.compare(run(scores), run(better))
    assert (compared.winner, compared.difference.value) == ("after", pytest.approx(0.06))
    assert cw.compare(run(better), run(scores)).winner == "before"
    together = scored({"a": np.r_[scores, better]}, {"model": ["x"] * 200 + ["y"] * 200})
    independent = together.compare("model", "x", "y")
    assert independent.winner is None
    assert "independent samples" in repr(independent)


def test_no_winner_that_undecided_rows_could_reverse():
    before, after = run([0.5] * 400), run([0.7] * 240 + [NAN] * 160)
    compared = cw.compare(before, after)
    assert (compared.difference.worst, compared.difference.best) == pytest.approx((-0.08, 0.32))
    assert compared.winner is None
    assert "unscored rows could tip it" in compared.sentence


def test_no_winner_when_mean_and_pass_rate_disagree():
    compared = cw.compare(run([0.5] * 400), run([1, 0.45] * 200))
    assert compared.winner is None
    assert "pass rate moved the other way" in compared.sentence


def test_repeated_keys_are_trials_only_on_request():
    before, after = run([1, 0, 0, 0], [1, 1, 1, 2]), run([1, 1], [1, 2])
    with pytest.raises(ValueError, match=r"id=1.*trials=True"):
        cw.compare(before, after, on="id")
    compared = cw.compare(before, after, on="id", trials=True)
    assert (compared.matched, compared.difference.value) == (2, pytest.approx((2 / 3 + 1) / 2))


@pytest.mark.parametrize("ids", [["1", "2"], [1.0, 2.0], pd.Categorical([1, 2])])
def test_a_key_matches_however_its_file_typed_it(ids):
    assert cw.compare(run([1, 0], [1, 2]), run([1, 0], ids), on="id").matched == 2


def test_an_index_alone_pairs_nothing():
    with pytest.raises(ValueError, match="index alone does not count"):
        cw.compare(scored({"a": [1, 0, 1]}), scored({"a": [0, 1, 1]}))


def test_inputs_outrank_ids_that_only_number_the_rows():
    before = scored({"a": [1, 0]}, {"id": [0, 1], "question": ["p", "q"]})
    shuffled = scored({"a": [0, 1]}, {"id": [0, 1], "question": ["q", "p"]})
    assert cw.compare(before, shuffled).flipped.empty
    with pytest.raises(ValueError, match="no question in common"):
        cw.compare(before, scored({"a": [0, 1]}, {"id": [0, 1], "question": ["y", "z"]}))


def test_content_pairing_keeps_the_rows_whose_output_changed():
    @cw.check
    def is_short(output: str) -> bool:
        return len(output) < 3

    before = pd.DataFrame({"output": ["a", "b", "c", "d"], "task": list("pqrs")})
    after = before.assign(output=["a", "b", "c", "long"]).iloc[::-1].reset_index(drop=True)
    compared = cw.compare(is_short.run(before), is_short.run(after))
    assert (compared.matched, compared.flipped["task"].tolist()) == (4, ["s"])
    with pytest.raises(ValueError, match="on='id'"):
        cw.compare(is_short.run(before[["output"]]), is_short.run(after[["output"]]))


def test_suites_that_only_number_their_tasks_alike_are_not_paired():
    @cw.check
    def check(output: str, expected: str) -> bool:
        return output == expected

    airline, retail = (
        check.run({"task_id": [0, 1], "output": ["x", "y"], "expected": expected})
        for expected in (["fly", "land"], ["buy", "return"])
    )
    with pytest.raises(ValueError, match="mostly differ in expected"):
        cw.compare(airline, retail)
    assert cw.compare(airline, retail, on="task_id").matched == 2


def test_a_higher_pass_rate_is_said_even_when_the_means_are_alike():
    compared = cw.compare(run([0.49] * 100), run([0.5] * 100))
    assert "No detectable difference in mean score, but after passes more rows" in compared.sentence


def test_an_index_settles_repeats_only_where_the_rows_agree():
    before = scored({"a": [1, 0, 1]}, {"input": ["p", "p", "q"]})
    assert cw.compare(before, scored({"a": [1, 1, 1]}, {"input": ["p", "p", "q"]})).matched == 3
    averaged = cw.compare(before, scored({"a": [1, 1, 1]}, {"input": ["q", "p", "p"]}))
    assert (averaged.matched, averaged.difference.value) == (2, 0.25)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"weights": {"a": 3}}, "weights differ"),
        ({"threshold": 0.7}, "threshold was 0.5"),
        ({"aggregation": "min"}, "function was weighted_avg"),
        ({"required": ["b"]}, "requirement of b"),
    ],
)
def test_different_composites_are_never_compared_silently(change, said):
    scores = {"a": [1, 0], "b": [1, 1]}
    with pytest.raises(ValueError, match=said):
        cw.compare(scored(scores), scored(scores, **change))
    assert said in repr(cw.compare(scored(scores), scored(scores, **change), allow_different=True))


def test_the_share_of_weightings_that_keep_the_winner():
    def both(a, b):
        return scored({"a": [a] * 500, "b": [b] * 500}, {"id": range(500)})

    # After wins wherever 0.3 w > 0.1 (1 - w), which is for w above a quarter.
    assert cw.compare(both(0.5, 0.7), both(0.8, 0.6)).weighting_share == pytest.approx(
        0.75, abs=0.02
    )
    assert cw.compare(both(0.5, 0.5), both(0.5, 0.5)).weighting_share is None


def test_two_groups_of_one_run():
    data = {"model": ["x", "y", "y", "x", "z"], "task": [1, 2, 1, 2, 1]}
    result = scored({"a": [1, 1, 0, 1, 1]}, data)
    compared = result.compare("model", "x", "y", on="task")
    assert compared.difference.value == -0.5
    assert compared.regressed.rows(result.record).tolist() == [0, 2]
    with pytest.raises(ValueError, match="include 'x', 'y', 'z'"):
        result.compare("model", "x", "w")


def test_clusters_widen_a_comparison():
    data = {"id": range(200), "session": np.arange(200) // 50}
    before, after = scored({"a": [0] * 200}, data), scored({"a": [1] * 50 + [0] * 150}, data)
    assert cw.compare(before, after).winner == "after"
    assert cw.compare(before, after, cluster="session").winner is None


@pytest.mark.parametrize(
    ("after", "max_drop", "holds", "said"),
    [
        ([0.6] * 10, 0, True, "neither"),
        ([0.5] * 10, 0.1, True, "mean score of a fell by 0.100, within"),
        ([0.5] * 10, 0.09, False, "more than the 0.09"),
        ([0.49] * 3 + [1] * 7, 0.2, False, "pass rate of a fell by 0.300"),
        ([NAN] * 2 + [1] * 8, 0.1, False, "unscored rows at their worst"),
    ],
)
def test_the_gate_uses_the_worst_end(after, max_drop, holds, said):
    gate = cw.compare(run([0.6] * 10), run(after)).gate(max_drop)
    assert gate.passed is holds
    assert said in gate.sentence


def test_side_by_side_every_child_is_gated():
    before, after = (
        scored({"a": [a] * 50, "b": [1 - a] * 50}, {"id": range(50)}, aggregation=None)
        for a in (1, 0)
    )
    compared = cw.compare(before, after)
    assert "after is better on b; before is better on a" in compared.sentence
    assert not compared.gate(0.5)


def test_task_ids_repeat_across_domains_in_real_conversations(shared_data):
    frame = cw.read_table(shared_data / "support_conversations.jsonl.gz")
    result = cw.Column("reward").run(frame)
    with pytest.raises(ValueError, match="task_id does not identify a row"):
        cw.compare(result, result, on="task_id")
    reordered = cw.Column("reward").run(frame.iloc[::-1].reset_index(drop=True))
    compared = cw.compare(result, reordered)
    assert (compared.matched, len(compared.flipped)) == (422, 0)
