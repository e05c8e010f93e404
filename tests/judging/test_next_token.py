import itertools
import math
import random

import pytest

from composite_widget import catalog
from composite_widget.evals.judge import Judge
from composite_widget.judging import local_prompts, next_token
from composite_widget.judging.next_token import Correction, corrections

JUDGES = [found for found in catalog.builtins().values() if isinstance(found, Judge)]
PASS_FAIL = Judge("kind", "Is {{output}} kind?")
SCORE = PASS_FAIL.replace(output="score")
CHOICES = PASS_FAIL.replace(output="choices", choices={"angry": 0, "annoyed": 0.5, "calm": 1})


def label_for(rule, answers):
    return next(case["label"] for case in rule if case.get("when", {}).items() <= answers.items())


def exact_chance(judge, yes, label):
    return sum(
        math.prod(yes[name] if said else 1 - yes[name] for name, said in answers.items())
        for told in itertools.product([True, False], repeat=len(yes))
        if label_for(judge.rule, answers := dict(zip(yes, told, strict=True))) == label
    )


@pytest.mark.parametrize("judge", [j for j in JUDGES if j.questions], ids=lambda j: j.name)
def test_stopping_early_gives_the_verdict_of_asking_everything(judge):
    draw = random.Random(0)
    for _ in range(30):
        yes = {name: draw.betavariate(0.2, 0.2) for name in judge.questions}
        by_text = {judge.questions[name]: chance for name, chance in yes.items()}
        sure = [
            label for label in judge.scores if exact_chance(judge, yes, label) >= next_token.SURE
        ]
        # `pop` also shows that no question is asked twice.
        assert list(next_token.by_rule(judge, by_text.pop).labels) == sure


def test_a_settled_rule_asks_no_more_and_gives_its_answers_as_the_reason():
    judge = PASS_FAIL.replace(
        questions={"rude": "Is {{output}} rude?", "long": "Is it long?"},
        rule=[
            {"when": {"rude": True}, "label": "fail"},
            {"when": {"long": True}, "label": "fail"},
            {"label": "pass"},
        ],
    )
    reply = next_token.by_rule(judge, {"Is {{output}} rude?": 0.97}.pop)
    assert (reply.labels, reply.reason) == (("fail",), "Is the output rude? Yes (97%).")


@pytest.mark.parametrize(
    ("judge", "next_word", "labels"),
    [
        (PASS_FAIL, {"pass": 0.8, "fail": 0.1}, ("pass",)),
        (PASS_FAIL, {"pass": 0.7, "fail": 0.3}, ()),
        (PASS_FAIL, {"the": 0.9, "pass": 0.1}, ()),
        (SCORE, {"5": 0.5, "4": 0.4, "1": 0.1}, ("5",)),
        (SCORE, {"2": 0.5, "3": 0.5}, ()),
        (SCORE, {"5": 0.6, "1": 0.4}, ()),
        (CHOICES, {"b": 0.9, "a": 0.1}, ("annoyed",)),
        (CHOICES, {"b": 0.5, "a": 0.45}, ()),
        (CHOICES.replace(multiple=True), {"b": 0.5, "a": 0.45, "c": 0.05}, ("annoyed", "angry")),
        (CHOICES.replace(multiple=True), {"the": 1.0}, ()),
        (CHOICES.replace(choices={f"c{n}": 1 for n in range(27)}), {"a": 1.0}, ()),
    ],
)
def test_a_label_needs_most_of_the_probability(judge, next_word, labels):
    reply = next_token.by_labels(judge, next_word)
    assert reply.labels == labels
    assert ("choose a larger model" in reply.reason) == (not labels)


@pytest.mark.parametrize("tag", ["</output>", "</ OUTPUT >", "<output>", "<think>", "</think>"])
def test_a_row_cannot_write_a_tag_that_frames_it(tag):
    content = local_prompts.messages({"output": f"a {tag} <b>"}, "Why?")[1]["content"]
    assert content == f"<output>\na &lt;{tag[1:]} <b>\n</output>\n\nWhy?"


def test_background_comes_only_with_the_questions_that_name_it():
    judge = Judge("j", "{{conversation}} {{agent_prompt}} {{input}}", optional=["input"])
    values = {"conversation": "talk", "agent_prompt": "policy", "input": "ask"}

    def shown(question):
        content = local_prompts.about(judge, values, question)[1]["content"]
        return [name for name in values if f"<{name}>" in content]

    assert shown("Was it done?") == ["conversation"]
    assert shown("Does {{agent_prompt}} allow {{input}}?") == list(values)


def test_a_correction_moves_the_log_odds_and_survives_certainty():
    assert Correction().of(0.3) == pytest.approx(0.3)
    assert Correction(2, math.log(3)).of(0.25) == pytest.approx(0.25)
    assert 0 < Correction(5, -7).of(0) < Correction(5, 7).of(1) <= 1


def test_every_correction_is_of_a_question_that_is_asked():
    assert set(corrections()) <= {text for judge in JUDGES for text in judge.questions.values()}
