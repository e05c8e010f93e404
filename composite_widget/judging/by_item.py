"""Judging a checklist: the rules that every kind of model shares.

A grader's reply has a label for each item. Points are applied afterwards, so no model sees them,
and changing them asks nothing again.
"""

import math
from collections import Counter
from collections.abc import Sequence

from composite_widget.evals.checklist import MET, UNKNOWN, UNMET, Checklist, Item
from composite_widget.evals.rubric import with_references
from composite_widget.judging.request import Reply, Request
from composite_widget.scoring.cells import Evidence, Status
from composite_widget.text.phrases import encodable

MEANING_OF_MET = "what the item describes is true of the material, be that good or bad"


def criteria(request: Request) -> list[str]:
    """The items as a model is shown them. In a row's own text, {{name}} is only text."""
    is_typed = isinstance(request.judge, Checklist) and request.judge.fixed_items
    texts = (encodable(item.criterion) for item in request.items)
    return list(map(with_references, texts) if is_typed else texts)


def reply_of(verdicts: Sequence[str], reason: str = "", confidence: float | None = None) -> Reply:
    status = Status.DECLINED if UNKNOWN in verdicts else Status.SCORED
    return Reply(tuple(verdicts), reason, status, confidence=confidence)


def majorities(replies: Sequence[Reply], items: int, seats: int) -> tuple[list[str], int]:
    """A jury's verdict on each item, and the fewest agreeing votes among those it decided."""
    verdicts, agreeing = [], seats
    for at in range(items):
        votes = Counter(reply.labels[at] for reply in replies if reply.labels)
        verdict = next((v for v in (MET, UNMET) if 2 * votes[v] > seats), UNKNOWN)
        verdicts.append(verdict)
        agreeing = agreeing if verdict == UNKNOWN else min(agreeing, votes[verdict])
    return verdicts, agreeing


def score_bounds(items: Sequence[Item], verdicts: Sequence[str]) -> tuple[float, float]:
    """The score with each unknown item at its worst, and at its best."""
    pairs = [(item.points, verdict) for item, verdict in zip(items, verdicts, strict=True)]
    possible = math.fsum(points for points, _ in pairs if points > 0)
    low, high = (
        math.fsum(p for p, v in pairs if v == MET or (v == UNKNOWN and p * sign > 0)) / possible
        for sign in (-1, 1)
    )
    return max(low, 0.0), max(high, 0.0)


def points_in_words(items: Sequence[Item], verdicts: Sequence[str]) -> str:
    earned = math.fsum(i.points for i, v in zip(items, verdicts, strict=True) if v == MET)
    return f"{earned:g} of {math.fsum(i.points for i in items if i.points > 0):g} points."


def as_evidence(
    items: Sequence[Item], verdicts: Sequence[str], variable: str | None
) -> tuple[Evidence, ...]:
    """`variable` is the input that the items were read from, if any."""
    return tuple(
        Evidence(
            encodable(item.criterion),
            variable,
            score=None if verdict == UNKNOWN else float(verdict == MET),
            item=at,
            points=item.points,
        )
        for at, (item, verdict) in enumerate(zip(items, verdicts, strict=True))
    )
