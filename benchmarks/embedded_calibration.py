"""Fit the embedded model's correction for each question, on the tuning cases, and save it.

    python -m benchmarks.embedded_calibration [--data FOLDER] [--answers FILE]

The corrections are those under which the judge's rule makes the cases' labels likeliest. The
model's answers are kept in `--answers`, so trying another rule costs no model time.
"""

import argparse
import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.embedded_cases import DATA, Case, judge_named, tuning_cases
from composite_widget.evals.judge import Judge
from composite_widget.judging.calibration import CORRECTIONS, Correction
from composite_widget.models.connection import Message
from composite_widget.models.local import prompts, verdict
from composite_widget.models.local.fetch import gguf_path, models_folder
from composite_widget.models.local.language_model import Reader
from composite_widget.models.local.server import Interrupt, Server
from composite_widget.models.local.source import DEFAULT

# How far a correction may stray from none at all, as standard deviations of log slope and shift.
PRIOR = np.array([1, 2.5])
# No correction is bent to fit the odd case that the questions cannot tell.
MISLABELLED = 0.1
HARDLY_REACHED = 0.04
FOLDS = 5

Answered = tuple[dict[str, float], str]


class Answers:
    """The model's uncorrected chance of yes, asked once for each row and question."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else []
        self._known = dict(map(json.loads, lines))

    @cached_property
    def _reader(self) -> Reader:
        return Reader(Server(gguf_path(DEFAULT, lambda *progress: None)), Interrupt())

    def of(self, judge: Judge, case: Case) -> Answered:
        """A question that the rule hardly reaches on this row is left at even odds."""
        values = case.request(judge).values
        chances: dict[str, float] = {}
        while True:
            _, waiting = verdict.follow(judge.rule, chances)
            name = next((name for name in waiting if waiting[name] > HARDLY_REACHED), None)
            if name is None:
                return dict.fromkeys(judge.questions, 0.5) | chances, case.labels[judge.name]
            chances[name] = self._ask(prompts.about(judge, values, judge.questions[name]))

    def _ask(self, messages: Sequence[Message]) -> float:
        key = hashlib.md5(json.dumps(messages).encode(), usedforsecurity=False).hexdigest()
        if key not in self._known:
            share = verdict.share_of_yes(self._reader.next_word(messages))
            self._known[key] = 0.5 if share is None else share
            with self._path.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        return float(self._known[key])


def chance_of_label(judge: Judge, row: Answered, lines: Mapping[str, Correction]) -> float:
    raw, label = row
    yes = {name: lines[question].of(raw[name]) for name, question in judge.questions.items()}
    settled, _ = verdict.follow(judge.rule, yes)
    return settled[label]


def fit(
    judge: Judge, rows: Sequence[Answered], fixed: Mapping[str, Correction]
) -> dict[str, Correction]:
    """A question that two judges ask keeps the correction that the first one `fixed`."""
    free = [question for question in judge.questions.values() if question not in fixed]

    def lines(numbers: np.ndarray) -> dict[str, Correction]:
        pairs = zip(free, (numbers.reshape(-1, 2) * PRIOR).tolist(), strict=True)
        return {**fixed, **{text: Correction(math.exp(a), b) for text, (a, b) in pairs}}

    def loss(numbers: np.ndarray) -> float:
        trial = lines(numbers)
        chances = np.array([chance_of_label(judge, row, trial) for row in rows])
        return float(numbers @ numbers / 2 - np.log(chances + MISLABELLED).sum())

    bounds = [(-3, 3)] * 2 * len(free)
    return lines(minimize(loss, np.zeros(len(bounds)), bounds=bounds, tol=1e-4).x)


def cross_validated(
    judge: Judge, rows: Sequence[Answered], fixed: Mapping[str, Correction]
) -> np.ndarray:
    chances = np.empty(len(rows))
    for fold in range(FOLDS):
        others = [row for number, row in enumerate(rows) if number % FOLDS != fold]
        lines = fit(judge, others, fixed)
        chances[fold::FOLDS] = [chance_of_label(judge, row, lines) for row in rows[fold::FOLDS]]
    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--answers", type=Path, default=models_folder() / "answers.jsonl")
    options = parser.parse_args()
    answers, answered = Answers(options.answers), defaultdict(list)
    for case in tuning_cases(options.data):
        for name in case.labels:
            answered[name].append(answers.of(judge_named(name), case))
    fitted: dict[str, Correction] = {}
    print("| Judge | Tuning cases | Decided, cross-validated | Right |\n|---|---|---|---|")
    for name, rows in sorted(answered.items()):
        chances = cross_validated(judge_named(name), rows, fitted)
        right, wrong = sum(chances >= verdict.SURE), sum(1 - chances >= verdict.SURE)
        print(f"| `{name}` | {len(rows)} | {right + wrong} | {right} |", flush=True)
        fitted = fit(judge_named(name), rows, fitted)
    rounded = {
        question: {"slope": round(line.slope, 2), "shift": round(line.shift, 2)}
        for question, line in fitted.items()
    }
    CORRECTIONS.write_text(json.dumps(rounded, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
