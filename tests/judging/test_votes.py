"""A jury's rule, against trying every way that its missing votes could have gone."""

import asyncio
from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import composite_widget as cw
from composite_widget.judging.grader import Resources
from composite_widget.judging.panel_graders import Unmeasured, grader_of_panel
from composite_widget.judging.request import Reply, Request
from composite_widget.scoring.cells import Evidence, Status

CHOICES = {"a": 1, "b": 0.5, "c": 0}
PASS_FAIL = cw.Judge("j", "{{output}}?")
ONE_OF = cw.Judge("j", "{{output}}?", "choices", CHOICES)
SEVERAL = cw.Judge("j", "{{output}}?", "choices", CHOICES, multiple=True)
SCALE = cw.Judge("j", "{{output}}?", "score")
BALLOTS = [
    (PASS_FAIL, [("pass",), ("fail",)]),
    (ONE_OF, [("a",), ("b",), ("c",)]),
    (SEVERAL, [picked for size in (1, 2, 3) for picked in combinations("abc", size)]),
    (SCALE, [("1",), ("3",), ("4",), ("5",)]),
    (SCALE, [0.0, 0.4, 0.5, 1.0]),
]


class Voter(Unmeasured):
    """Gives labels, a measured score, or with None a failure."""

    def __init__(self, vote):
        self.name, self.calls = "voter", 0
        if isinstance(vote, Reply):
            self._reply = vote
        elif isinstance(vote, float):
            self._reply = Reply(score=vote, evidence=(Evidence(f"for {vote}"),))
        else:
            self._reply = Reply(vote, "Why.") if vote else Reply.failed("Down.")

    async def ask(self, request):
        self.calls += 1
        return self._reply


def decide(judge, votes, min_confidences=()):
    voters = list(map(Voter, votes))
    jury = cw.Jury([f"openai:m{seat}" for seat in range(len(votes))])
    grader = grader_of_panel(jury, voters, Resources())
    request = Request(judge, {"output": ("x",)}, min_confidences=min_confidences)
    reply = asyncio.run(grader.ask(request))
    return reply, sum(voter.calls for voter in voters)


def outcome_of(reply):
    return (reply.labels or reply.score) if reply.status is Status.SCORED else None


def with_all_known(judge, votes):
    if judge.output == "score":
        ordered = sorted(votes)
        low, high = ordered[(len(votes) - 1) // 2], ordered[len(votes) // 2]
        return low if low == high else None
    picks = {label: 2 * sum(label in vote for vote in votes) for label in judge.scores}
    if judge.multiple and len(votes) in picks.values():
        return None
    return tuple(label for label in picks if picks[label] > len(votes)) or None


def asking_everyone(judge, options, votes):
    """The outcome, if every way of filling in the failed votes gives it, and its confidence."""
    ways = product(*([vote] if vote is not None else options for vote in votes))
    outcome, *others = {with_all_known(judge, way) for way in ways}
    if others or outcome is None:
        return None, 0
    known = [vote for vote in votes if vote is not None]
    if not judge.multiple:
        return outcome, known.count(outcome) / len(votes)
    agreeing = min(sum((c in vote) == (c in outcome) for vote in known) for c in judge.scores)
    return outcome, agreeing / len(votes)


@st.composite
def juries(draw):
    judge, options = draw(st.sampled_from(BALLOTS))
    votes = st.lists(st.sampled_from([*options, None]), min_size=1, max_size=7)
    return judge, options, draw(votes.filter(lambda votes: votes.count(None) <= 3))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(juries(), st.lists(st.sampled_from([0, 0.5, 0.6, 0.8, 1]), max_size=2))
def test_stopping_early_gives_what_asking_everyone_would(jury, bars):
    judge, options, votes = jury
    outcome, confidence = asking_everyone(judge, options, votes)
    reply, _ = decide(judge, votes, tuple(bars))
    is_scored = reply.status is Status.SCORED
    if bars and confidence < bars[-1]:  # The cascade moves on, whichever way it is told to.
        assert not is_scored or reply.confidence < bars[-1]
        return
    assert outcome_of(reply) == outcome
    if is_scored:
        assert reply.confidence <= confidence <= (reply.confidence_ceiling or reply.confidence)
        assert [reply.confidence >= bar for bar in bars] == [confidence >= bar for bar in bars]


PASS, FAIL = ("pass",), ("fail",)


@pytest.mark.parametrize(
    ("judge", "votes", "bars", "outcome", "calls"),
    [
        (PASS_FAIL, [PASS] * 5, (), PASS, 3),
        (PASS_FAIL, [PASS] * 5, (0.8,), PASS, 4),
        (PASS_FAIL, [PASS, FAIL, PASS], (0.8,), None, 2),
        (PASS_FAIL, [None, None, PASS], (), None, 2),
        (PASS_FAIL, [PASS, None, PASS], (), PASS, 3),
        (PASS_FAIL, [PASS, None, FAIL], (), None, 3),
        (PASS_FAIL, [PASS, FAIL], (), None, 2),
        (ONE_OF, [("a",), ("a",), ("b",), ("c",)], (), None, 4),
        (SEVERAL, [("a", "b"), ("a",), ("b", "c")], (), ("a", "b"), 3),
        (SEVERAL, [("a",), ("b",), ("c",)], (), None, 3),
        (SCALE, [("1",), ("5",), ("4",)], (), ("4",), 3),
        (SCALE, [("4",), ("4",), ("1",)], (), ("4",), 2),
        (SCALE, [("4",), None, ("5",)], (), None, 3),
        (SCALE, [0.0, 1.0], (), None, 2),
        (SCALE, [0.9, ("2",), 0.6], (), 0.6, 3),
    ],
)
def test_the_outcome_and_the_calls_it_takes(judge, votes, bars, outcome, calls):
    reply, asked = decide(judge, votes, bars)
    assert (outcome_of(reply), asked) == (outcome, calls)


def test_a_measured_score_keeps_the_evidence_of_the_member_that_gave_it():
    reply, _ = decide(SCALE, [1.0, 0.2, 0.6])
    assert (reply.evidence, reply.confidence) == ((Evidence("for 0.6"),), 1 / 3)


NO_CLAIM = Reply(status=Status.NOT_APPLICABLE, judged_by="voter")


def test_a_majority_may_find_that_there_is_no_claim():
    reply, asked = decide(SCALE, [NO_CLAIM, None, NO_CLAIM, NO_CLAIM, 1.0])
    assert (reply.status, asked) == (Status.NOT_APPLICABLE, 4)
    doubted, _ = decide(SCALE, [NO_CLAIM, NO_CLAIM, 1.0], (0.8,))
    assert doubted.status is Status.DECLINED


def test_a_cascade_does_not_pay_again_for_an_answer_with_no_claim():
    steps = [Voter(NO_CLAIM), Voter(1.0)]
    grader = grader_of_panel(cw.Cascade(["openai:a", "openai:b"]), steps, Resources())
    reply = asyncio.run(grader.ask(Request(SCALE, {"output": ("x",)})))
    assert (reply.status, steps[1].calls) == (Status.NOT_APPLICABLE, 0)


def test_a_tie_is_declined_and_a_missing_vote_can_be_retried():
    assert decide(PASS_FAIL, [PASS, FAIL])[0].status is Status.DECLINED
    missing, _ = decide(PASS_FAIL, [PASS, None, FAIL])
    assert missing.status is Status.CALL_FAILED
    assert missing.reason == "The jury is undecided: Down. Votes: voter: pass, no vote, fail."
