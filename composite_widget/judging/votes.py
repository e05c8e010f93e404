"""Counting a jury's votes. A vote that is not known might be anything, so an outcome stands only
if it would whatever those votes were."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from composite_widget.evals.judge import LEVEL_SCORES, Judge
from composite_widget.judging.request import Reply


@dataclass(frozen=True, slots=True)
class VoteCount:
    outcome: tuple[str, ...] | float | None  # The labels, or the median. None if undecided.
    agreeing: int  # The votes for the outcome so far.
    reachable: int  # The most that any outcome can have once everyone has voted; 0 if none can win.


def vote_of(judge: Judge, reply: Reply) -> tuple[str, ...] | float:
    """A scored reply in the form of a tally's outcome."""
    if judge.output != "score":
        return tuple(label for label in judge.scores if label in reply.labels)
    return round(LEVEL_SCORES[reply.labels[0]] if reply.score is None else reply.score, 9)


def tally(judge: Judge, scored: Sequence[Reply], seats: int, to_come: int) -> VoteCount:
    """Of the `seats`, those that have neither `scored` nor are still `to_come` gave no vote."""
    votes = [vote_of(judge, reply) for reply in scored]
    if judge.output == "score":
        return _median([vote for vote in votes if not isinstance(vote, tuple)], seats, to_come)
    picks = Counter(label for reply in scored for label in set(reply.labels))
    if judge.multiple:
        return _each_label(
            {label: picks[label] for label in judge.scores}, len(votes), seats, to_come
        )
    label, most = next(iter(picks.most_common(1)), ("", 0))
    reachable = most + to_come if 2 * (most + to_come) > seats else 0
    return VoteCount((label,) if 2 * most > seats else None, most, reachable)


def _median(votes: list[float], seats: int, to_come: int) -> VoteCount:
    """With an even number of seats the middle two must be equal: between them lies a tie."""
    votes.sort()
    counts, unknown = Counter(votes), seats - len(votes)
    # The median's place if every unknown vote were the lowest, and if every one were the highest.
    lowest, highest = (seats - 1) // 2 - unknown, seats // 2
    if lowest >= 0 and votes[lowest] == votes[highest]:
        agreeing = counts[votes[lowest]]
        return VoteCount(votes[lowest], agreeing, agreeing + to_come)
    may_settle = 2 * (len(votes) + to_come) > seats and to_come
    return VoteCount(None, 0, max(counts.values(), default=0) + to_come if may_settle else 0)


def _each_label(picks: dict[str, int], voted: int, seats: int, to_come: int) -> VoteCount:
    """Each choice is its own vote, for or against. The closest gives the agreement."""
    agreeing = min(max(picked, voted - picked) for picked in picks.values())
    labels = tuple(label for label, picked in picks.items() if 2 * picked > seats)
    may_settle = 2 * (min(agreeing, max(picks.values())) + to_come) > seats
    outcome = labels if labels and 2 * agreeing > seats else None
    return VoteCount(outcome, agreeing, agreeing + to_come if may_settle else 0)
