"""Ranking measures by trec_eval's definitions.

`context` is what was retrieved, best first, and `expected` is what is relevant.
"""

import math
from collections.abc import Callable
from typing import Annotated

from composite_widget.catalog.checks.definition import ADDED_LATER, Family, about
from composite_widget.catalog.checks.helpers.check_scores import Scores
from composite_widget.catalog.checks.helpers.column_types import Items
from composite_widget.catalog.checks.helpers.retrieved_items import (
    RetrievedItem,
    found_at,
    relevant_items,
    similar_passages,
)

family = Family(
    "Retrieval",
    "rag",
    revision=2,
    aliases={
        "expected": (
            *("reference_contexts", "expected_contexts", "ground_truth_contexts"),
            *("relevant_contexts", "relevant_documents", "relevant_docs", "relevant_ids"),
            *("reference_context_ids", "expected_context", "reference_context", "relevant"),
        )
    },
)

K = Annotated[int, about("k", "How many of the top results count. Leave out for all.", ge=1)]
MinSimilarity = Annotated[
    float,
    about(
        "Minimum similarity",
        "Sentences, and texts of four words or more, match when their Levenshtein similarity "
        "passes this. With 1 they must be equal.",
        ge=0,
        le=1,
    ),
    ADDED_LATER,
]

Found = dict[int, float]  # The grade of each relevant result, by its rank from 1.
# Given what was found, the number of ranks that count, and every relevant item's grade.
Measure = Callable[[Found, int, list[float]], float]


@family.check()
def precision_at_k(context: Items, expected: Items, *, k: K | None = None) -> Scores:
    """The share of the top `k` ranks that hold a relevant item. A list shorter than `k` is still
    divided by `k`."""
    return _measured(lambda found, ranks, _: len(found) / ranks, context, expected, k)


@family.check()
def recall_at_k(context: Items, expected: Items, *, k: K | None = None) -> Scores:
    """The share of the relevant items that are in the top `k`. 1 means all were found."""
    return _measured(lambda found, _, grades: len(found) / len(grades), context, expected, k)


@family.check()
def ndcg_at_k(context: Items, expected: Items, *, k: K | None = None) -> Scores:
    """The discounted gain of the top `k`, over that of the ideal ranking. 1 means the relevant
    items come first. `expected` may be a dict that gives each item a grade."""

    def gain(found: Found) -> float:
        return sum([grade / math.log2(rank + 1) for rank, grade in found.items()])

    def measure(found: Found, ranks: int, grades: list[float]) -> float:
        return gain(found) / gain(dict(enumerate(sorted(grades, reverse=True)[:k], 1)))

    return _measured(measure, context, expected, k)


@family.check()
def mrr(context: Items, expected: Items) -> Scores:
    """1 over the rank of the first relevant item, or 0 with none. The mean over the rows is the
    mean reciprocal rank."""
    return _measured(lambda found, *_: 1 / min(found), context, expected)


@family.check()
def mean_average_precision(context: Items, expected: Items) -> Scores:
    """The precision at each relevant item's rank, averaged over all the relevant items, with 0 for
    one not retrieved. The mean over the rows is MAP."""

    def measure(found: Found, ranks: int, grades: list[float]) -> float:
        return sum([number / rank for number, rank in enumerate(found, 1)]) / len(grades)

    return _measured(measure, context, expected)


@family.check()
def hit_rate(context: Items, expected: Items) -> Scores:
    """1 when any relevant item was retrieved, and otherwise 0. The mean over the rows is the hit
    rate."""
    return _measured(lambda *_: 1, context, expected)


@family.check()
def non_llm_context_precision(
    context: Items, expected: Items, *, min_similarity: MinSimilarity = 0.5
) -> Scores:
    """The share of the retrieved items that are relevant, at any rank. 1 means all are. A passage
    need only be similar to a relevant one."""

    def score(results: list[RetrievedItem], listed: list[RetrievedItem]) -> tuple[float, str]:
        relevant = relevant_items(listed)
        found = found_at(results, relevant)
        # As in ragas, a similarity just at the threshold counts here, but not for recall.
        similar = similar_passages(results, relevant, lambda closest: closest >= min_similarity)
        ranks = {rank - 1 for rank in found} | similar
        return len(ranks) / max(len(results), 1), f"{len(ranks)} of {len(results)} are relevant"

    return Scores.each(score, context, expected)


@family.check()
def non_llm_context_recall(
    context: Items, expected: Items, *, min_similarity: MinSimilarity = 0.5
) -> Scores:
    """The share of the relevant items that were retrieved, at any rank. 1 means all were. As in
    ragas, a retrieved passage need only be similar to the relevant one."""

    def score(results: list[RetrievedItem], listed: list[RetrievedItem]) -> tuple[float, str]:
        relevant = relevant_items(listed)
        found = {*found_at(results, relevant).values()}
        found |= similar_passages(relevant, results, lambda closest: closest > min_similarity)
        return len(found) / len(relevant), f"{len(found)} of {len(relevant)} relevant items"

    return Scores.each(score, context, expected)


def _measured(measure: Measure, context: Items, expected: Items, k: int | None = None) -> Scores:
    within = f" in the top {k}" if k else ""

    def score(results: list[RetrievedItem], listed: list[RetrievedItem]) -> tuple[float, str]:
        relevant = relevant_items(listed)
        grades = [item.grade for item in relevant]
        ranks = found_at(results, relevant)
        found = {rank: grades[which] for rank, which in ranks.items() if not k or rank <= k}
        if not found:
            return 0, f"no relevant item{within}"
        return measure(found, k or len(results), grades), (
            f"{len(found)} of {len(grades)} relevant items{within or f' among {len(results)}'}; "
            f"the first is at rank {min(found)}"
        )

    return Scores.each(score, context, expected)
