import random

import numpy as np
import pandas as pd
import pytest
import pytrec_eval

from tests.support.checks import outcome, run_check, score


@pytest.mark.parametrize(
    ("name", "params", "measure"),
    [
        ("precision_at_k", {"k": 5}, "P_5"),
        ("recall_at_k", {"k": 5}, "recall_5"),
        ("ndcg_at_k", {"k": 5}, "ndcg_cut_5"),
        ("ndcg_at_k", {}, "ndcg"),
        ("mrr", {}, "recip_rank"),
        ("mean_average_precision", {}, "map"),
        ("hit_rate", {}, "success_100"),
        ("non_llm_context_precision", {}, "set_P"),
        ("non_llm_context_recall", {}, "set_recall"),
    ],
)
@pytest.mark.parametrize("top_grade", [1, 3])
def test_agrees_with_trec_eval(name, params, measure, top_grade):
    rng = random.Random(0)
    items = [f"文档{number}" for number in range(15)]
    ranked = [rng.sample(items, rng.randint(1, 12)) for _ in range(200)]
    grades = [
        {item: rng.randint(0, top_grade) for item in rng.sample(items, rng.randint(1, 9))}
        for _ in ranked
    ]
    reference = pytrec_eval.RelevanceEvaluator({str(n): g for n, g in enumerate(grades)}, {measure})
    wanted = reference.evaluate(
        {str(n): {item: -rank for rank, item in enumerate(row)} for n, row in enumerate(ranked)}
    )
    expected = grades if top_grade > 1 else [[item for item in g if g[item]] for g in grades]
    cells = run_check(name, ranked, expected, **params)
    scores = [wanted[str(n)][measure] if any(g.values()) else np.nan for n, g in enumerate(grades)]
    np.testing.assert_allclose(cells.scores, scores, 0, 1e-6)


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        (np.array([7, 8]), ["8"]),
        ('["a", "b"]', "['b']"),
        ([{"id": 1, "text": "a"}, {"id": 2, "text": "b"}], [2]),
        ([{"page_content": "a"}, {"page_content": "b"}], {"b"}),
        ([None, "b"], ("b", None)),
        (["d0", "d1"], [{"id": "d1", "text": "Some text"}]),
        (["d0", "Some text"], [{"id": "d1", "text": "Some text"}]),
        (["d0", "d1"], [{"id": "d0", "relevance": 0}, {"id": "d1", "relevance": 2}]),
        (["d0", "d1"], [["d0", 0], ["d1", 1]]),
        (["d0", "d1"], "d1"),
        (["d0", "d1"], {"id": "d1"}),
        ([("d0", 0.9), ("d1", 0.2)], {"d0": None, "d1": 1}),
        ([{"page_content": "a"}, {"page_content": "b", "metadata": {"id": 7}}], 7.0),
        ([{"node": {"id_": "n0"}, "score": 1}, {"node": {"id_": "n1"}, "score": 0}], ["n1"]),
        ([{"id": "c0", "doc_id": "d"}, {"id": "c1", "doc_id": "d"}], [{"id": "c1", "doc_id": "d"}]),
        (["a", "cre\u0300me\r\nfraîche "], ["crème\nfraîche"]),
    ],
)
def test_items_may_be_ids_texts_or_documents(context, expected):
    assert score("mrr", context, expected) == 0.5


def test_a_repeat_gains_nothing():
    assert score("precision_at_k", ["a", "a"], ["a", "a"], k=2) == 0.5
    assert score("mean_average_precision", ["a", "a"], ["a", "a"]) == 1


def test_reasons_and_errors():
    assert outcome("recall_at_k", ["x", "a", "b"], ["a", "b"], k=2) == (
        0.5,
        "1 of 2 relevant items in the top 2; the first is at rank 2",
    )
    assert outcome("hit_rate", [], ["a"]) == (0, "no relevant item")
    assert "context: Expected a list" in outcome("hit_rate", "one passage", ["a"])[1]


def test_lists_saved_in_a_real_file(shared_data):
    contexts = pd.read_csv(shared_data / "tables/ragas_testset.csv").reference_contexts
    assert run_check("ndcg_at_k", contexts, contexts).scores.tolist() == [1] * 10


PASSAGE = "Refunds reach your card within five working days of our receiving the parcel."


@pytest.mark.parametrize(
    ("context", "expected", "says"),
    [
        (["d1"], [], "no relevant item"),
        (["d1"], {"d1": 0}, "no relevant item"),
        ([PASSAGE], ["d1"], "context holds texts and expected holds ids"),
        ([{"id": "d1"}], [{"text": "Refunds"}], "context holds ids and expected holds texts"),
        ([{"link": "a"}], ["a"], "no id or text field"),
        ([["Oslo", 0]], [["Oslo", 0], ["Bergen", 2]], "[id, number] pairs"),
        ([["d1", "d2"]], ["d1"], "can never match"),
        (["d1"], "d1, d2", "Expected a list"),
        (["d1"], {"d1": "high"}, "the grade 'high'"),
    ],
)
def test_rows_that_say_nothing_about_the_retriever_get_no_score(context, expected, says):
    value, error = outcome("hit_rate", context, expected)
    assert value is None
    assert says in error


def test_finding_only_an_item_of_grade_0_is_no_hit():
    graded = [{"id": "d1", "relevance": 0}, {"id": "d2", "relevance": 1}]
    assert score("hit_rate", [{"id": "d1"}], graded) == 0


@pytest.mark.parametrize("name", ["non_llm_context_recall", "non_llm_context_precision"])
def test_passages_need_only_be_similar_but_ids_must_be_equal(name):
    trimmed = PASSAGE[:-12]
    assert score(name, [f"{PASSAGE} "], [PASSAGE], min_similarity=1) == 1
    assert score(name, [trimmed], [PASSAGE]) == 1
    assert score(name, [trimmed], [PASSAGE], min_similarity=1) == 0
    assert score(name, ["We ship to Norway and to Sweden."], [PASSAGE]) == 0
    assert score(name, ["document-0001"], ["document-0002"]) == 0


@pytest.mark.parametrize("field", ["label", "rating", "is_selected", "judgment"])
def test_a_grade_of_0_counts_under_its_other_names(field):
    assert score("recall_at_k", ["d1"], [{"id": "d1", field: 0}, {"id": "d2", field: 1}]) == 0


@pytest.mark.parametrize(
    ("context", "expected", "recall"),
    [
        (["d1"], [{"id": f"d{n + 1}", "metadata": {"relevance": n}} for n in (0, 1)], 0),
        ([{"page_content": "Refunds", "metadata": {"source": "a.pdf"}}], ["a.pdf", "b.pdf"], 0.5),
        ([{"page_content": "Refunds", "metadata": {"source": "a.pdf"}}], ["b.pdf"], 0),
        ([{"id": "c9", "url": "https://example.com/a"}], ["https://example.com/a"], 1),
        ([{"id": 1, "doc_id": 7}], [{"id": 7, "doc_id": 3}], 0),
    ],
)
def test_documents_are_known_by_their_own_fields(context, expected, recall):
    assert score("recall_at_k", context, expected) == recall


def test_a_similarity_just_at_the_threshold_counts_as_in_ragas():
    half_alike = ["aa aa aa aaa"], ["aa ab bb bbb"]
    assert score("non_llm_context_precision", *half_alike) == 1
    assert score("non_llm_context_recall", *half_alike) == 0
