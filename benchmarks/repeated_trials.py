"""False winners, power and coverage when each question is put several times, on seeded simulations.

python -m benchmarks.repeated_trials [--quick]

No analysis is told of the trials. The tests run the same scenarios.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

import composite_widget as cw
from benchmarks.support import harness
from tests.support.records import Scored, scored

QUESTIONS, TRIALS = 50, 5
MOST_FALSE_WINNERS = 0.06
LEAST_COVERAGE = 0.92

Random = np.random.Generator


def answers(random: Random, model: str, rate: float, first_question: int = 0) -> pd.DataFrame:
    """A model mostly knows a question's answer or does not, so its trials are alike."""
    chance = random.beta(0.5 * rate, 0.5 * (1 - rate), QUESTIONS).repeat(TRIALS)
    numbers = first_question + np.arange(QUESTIONS).repeat(TRIALS)
    return pd.DataFrame(
        {
            "right": (random.random(len(chance)) < chance) * 1.0,
            "model": model,
            "question": [f"Question {number}?" for number in numbers],
            "trial": np.tile(np.arange(TRIALS), QUESTIONS),
        }
    )


def result_of(*frames: pd.DataFrame) -> Scored:
    frame = pd.concat(frames, ignore_index=True)
    return scored({"right": frame.pop("right")}, dict(frame))


def _groups(old: pd.DataFrame, new: pd.DataFrame, **options) -> str | None:
    return result_of(old, new).compare("model", "before", "after", **options).winner


def _unnamed(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.drop(columns="trial").rename(columns={"question": "Frage"})


def _other_questions(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(question=frame["question"] + " Another.")


COMPARISONS: dict[str, Callable[[pd.DataFrame, pd.DataFrame], str | None]] = {
    "Two groups": _groups,
    "Two groups, paired on question and trial": lambda old, new: _groups(
        old, new, on=["question", "trial"]
    ),
    "Two groups, in a column of unknown name": lambda old, new: _groups(*map(_unnamed, (old, new))),
    "Two groups, with different questions": lambda old, new: _groups(old, _other_questions(new)),
    "Two runs": lambda old, new: cw.compare(result_of(old), result_of(new)).winner,
}


def taken_as_independent(old: pd.DataFrame, new: pd.DataFrame) -> str | None:
    return _groups(old, _other_questions(new), cluster=False)


def paired_t_test(old: pd.DataFrame, new: pd.DataFrame) -> str | None:
    test = stats.ttest_rel(*(side.groupby("question")["right"].mean() for side in (new, old)))
    return ("before", "after")[int(test.statistic > 0)] if test.pvalue < 0.05 else None


def winners(compare: Callable[..., str | None], gain: float, runs: int) -> float:
    """The share of simulations with a winner; where there is a gain, with the right one."""
    random = np.random.default_rng(0)
    named = [
        compare(answers(random, "before", 0.5), answers(random, "after", 0.5 + gain))
        for _ in range(runs)
    ]
    return float(np.mean([name == "after" if gain else name is not None for name in named]))


def coverages(runs: int, **options) -> dict[str, float]:
    """A judge errs on a fifth of the questions, in every trial. The true pass rate is 70%."""
    random, held = np.random.default_rng(0), []
    for _ in range(runs):
        frame = answers(random, "only", 0.7)
        good, errs = frame["right"] == 1, (random.random(QUESTIONS) < 0.2).repeat(TRIALS)
        result, judged = result_of(frame.assign(right=good ^ errs)), 0.7 * 0.8 + 0.3 * 0.2
        labels = good.sample(100, random_state=random)
        found = {
            "Pass rate": (result.summary(**options).overall.pass_rate, judged),
            "Pass rate of a group": (
                result.summary("model", **options)["right", "only"].pass_rate,
                judged,
            ),
            "Agreement": (result.agreement(good, **options).verdicts["right"].accuracy, 0.8),
            "Corrected pass rate": (result.corrected_pass_rate(labels, **options), 0.7),
        }
        held.append({name: e.low <= truth <= e.high for name, (e, truth) in found.items()})
    return pd.DataFrame(held).mean().to_dict()


def main() -> int:
    size = harness.parser(__doc__).parse_args().size
    runs, met = size.pick(full=1000, quick=200, tiny=1), []
    references = {"Every row independent": taken_as_independent, "Paired t-test": paired_t_test}
    print("| Comparison | False winners | Finds a gain of 25 points |\n|---|--:|--:|")
    for name, compare in (COMPARISONS | references).items():
        false = winners(compare, 0, runs)
        print(f"| {name} | {false:.1%} | {winners(compare, 0.25, runs):.1%} |")
        met.append(name in references or false <= MOST_FALSE_WINNERS)
    print("\n| Interval | Coverage | With `cluster=False` |\n|---|--:|--:|")
    independent = coverages(runs, cluster=False)
    for name, coverage in coverages(runs).items():
        print(f"| {name} | {coverage:.1%} | {independent[name]:.1%} |")
        met.append(coverage >= LEAST_COVERAGE)
    return size.exit_code(all(met))


if __name__ == "__main__":
    sys.exit(main())
