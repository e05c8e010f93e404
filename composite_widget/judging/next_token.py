"""From the chances of the model's next word to a label, or to no label when it is unsure."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from composite_widget.evals.judge import Judge
from composite_widget.evals.rubric import Case
from composite_widget.judging import local_prompts as prompts
from composite_widget.models.connection import Reply

# A label needs this much of the probability.
SURE = 0.8
# When several choices may be picked, each needs this much.
_PICKED = 0.2
# With less than this on the allowed words, the model was about to say something else.
_ANSWERED = 0.5


def by_rule(judge: Judge, chance_of_yes: Callable[[str], float]) -> Reply:
    """Ask in the rule's order, and stop once the answers so far settle it either way."""
    yes: dict[str, float] = {}
    while True:
        settled, waiting = follow(judge.rule, yes)
        label = max(judge.scores, key=lambda label: settled[label])
        if settled[label] >= SURE or settled[label] + sum(waiting.values()) < SURE:
            break
        name = max(waiting, key=lambda name: waiting[name])
        yes[name] = chance_of_yes(judge.questions[name])
    answers = " ".join(
        f"{prompts.plain(judge.questions[name])} {_answer(chance)}." for name, chance in yes.items()
    )
    return Reply((label,), answers) if settled[label] >= SURE else _unsure(answers)


def follow(
    rule: Sequence[Case], yes: Mapping[str, float]
) -> tuple[dict[str, float], dict[str, float]]:
    """The chance of each label, and of reaching each question that has no answer yet."""
    settled: dict[str, float] = defaultdict(float)
    waiting: dict[str, float] = defaultdict(float)
    paths: list[tuple[dict[str, bool], float]] = [({}, 1.0)]
    while paths:
        answers, chance = paths.pop()
        case = next(
            case
            for case in rule
            if all(answers.get(name, want) == want for name, want in case.get("when", {}).items())
        )
        name = next((name for name in case.get("when", {}) if name not in answers), None)
        if name is None:
            settled[case["label"]] += chance
        elif name not in yes:
            waiting[name] += chance
        else:
            paths.append(({**answers, name: True}, chance * yes[name]))
            paths.append(({**answers, name: False}, chance * (1 - yes[name])))
    return settled, waiting


def by_labels(judge: Judge, next_word: Mapping[str, float]) -> Reply:
    words = prompts.answer_words(judge)
    if len(words) < len(judge.scores):
        limit = f"The embedded model picks among at most {len(words)} choices"
        return Reply((), f"{limit}; choose a larger model.")
    shares = _shares(words, next_word)
    if not shares:
        return _unsure(f"It put under {_ANSWERED:.0%} on the labels.")
    ranked = sorted(shares, key=lambda label: -shares[label])
    picked = [label for label in ranked if shares[label] >= _PICKED] if judge.multiple else []
    labels = backing = picked or ranked[:1]
    if judge.output == "score":
        # Wavering between two levels is no doubt, unless one passes and the other fails.
        best = judge.scores[labels[0]]
        backing = [
            label
            for label, score in judge.scores.items()
            if abs(score - best) <= 0.25 and (score >= 0.5) == (best >= 0.5)
        ]
    spread = ", ".join(f"{label} {shares[label]:.0%}" for label in ranked[:3])
    reason = f"The model's chances: {spread}."
    if sum(shares[label] for label in backing) < SURE:
        return _unsure(reason)
    return Reply(tuple(labels), reason)


def share_of_yes(next_word: Mapping[str, float]) -> float | None:
    return _shares({"yes": "yes", "no": "no"}, next_word).get("yes")


def _shares(words: Mapping[str, str], next_word: Mapping[str, float]) -> dict[str, float]:
    found = {label: next_word.get(word.casefold(), 0.0) for label, word in words.items()}
    total = sum(found.values())
    if total < _ANSWERED:
        return {}
    return {label: chance / total for label, chance in found.items()}


def _answer(yes: float) -> str:
    return f"Yes ({yes:.0%})" if yes >= 0.5 else f"No ({1 - yes:.0%})"


def _unsure(detail: str) -> Reply:
    return Reply((), f"The embedded model is unsure; choose a larger model. {detail}")
