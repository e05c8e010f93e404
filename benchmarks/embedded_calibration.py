"""Fit the embedded model's correction for each question, on the tuning cases, and save it.

    python -m benchmarks.embedded_calibration [--data FOLDER] [--answers FILE]

The corrections are those under which the judge's rule makes the cases' labels likeliest. The
model's answers are kept in `--answers`, so trying another rule costs no model time.
"""

import asyncio
import hashlib
import json
import math
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.support import harness
from benchmarks.support.embedded_cases import (
    DATA,
    Case,
    judge_named,
    model_to_measure,
    tuning_cases,
)
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.judging import local_prompts, next_token
from composite_widget.judging.next_token import CORRECTIONS, Correction
from composite_widget.models.connection import Message
from composite_widget.models.local.fetch import models_folder
from composite_widget.models.local.language_model import LocalLanguageModel

# How far a correction may stray from none at all, as standard deviations of log slope and shift.
PRIOR = np.array([1, 2.5])
# No correction is bent to fit the odd case that the questions cannot tell.
MISLABELLED = 0.1
HARDLY_REACHED = 0.04
FOLDS = 5

Answered = tuple[dict[str, float], str]


class Answers:
    """The model's uncorrected chance of yes, asked once for each row and question."""

    def __init__(self, path: Path, model: Model) -> None:
        self._path, self._model = path, LocalLanguageModel(model)
        lines = path.read_text().splitlines() if path.exists() else []
        self._known = dict(map(json.loads, lines))

    def of(self, judge: Judge, case: Case) -> Answered:
        """A question that the rule hardly reaches on this row is left at even odds."""
        values = case.request(judge).texts
        chances: dict[str, float] = {}
        while True:
            _, waiting = next_token.follow(judge.rule, chances)
            name = next((name for name in waiting if waiting[name] > HARDLY_REACHED), None)
            if name is None:
                return dict.fromkeys(judge.questions, 0.5) | chances, case.labels[judge.name]
            chances[name] = self._ask(local_prompts.about(judge, values, judge.questions[name]))

    def _ask(self, messages: Sequence[Message]) -> float:
        key = hashlib.md5(json.dumps(messages).encode(), usedforsecurity=False).hexdigest()
        if key not in self._known:
            words = asyncio.run(self._model.read(lambda model: model.next_word(messages)))
            share = next_token.share_of_yes(words)
            self._known[key] = 0.5 if share is None else share
            with self._path.open("a") as file:
                print(json.dumps([key, self._known[key]]), file=file)
        return float(self._known[key])


def chance_of_label(judge: Judge, row: Answered, lines: Mapping[str, Correction]) -> float:
    raw, label = row
    yes = {name: lines[question].of(raw[name]) for name, question in judge.questions.items()}
    settled, _ = next_token.follow(judge.rule, yes)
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


def main() -> int:
    parser = harness.parser(__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--answers", type=Path, default=models_folder() / "answers.jsonl")
    options = parser.parse_args()
    size = options.size
    # The tiny model's answers must not be taken for the default's.
    path = size.pick(full=options.answers, tiny=Path(tempfile.mkdtemp()) / "answers.jsonl")
    answers, answered = Answers(path, model_to_measure(size)), defaultdict(list)
    cases = tuning_cases(size.pick(full=options.data, tiny=None))
    if size is harness.Size.TINY:
        cases = sorted(cases, key=lambda case: len(str(case.values)))[:2]
    for case in cases:
        for name in case.labels:
            answered[name].append(answers.of(judge_named(name), case))
    fitted: dict[str, Correction] = {}
    print("| Judge | Tuning cases | Decided, cross-validated | Right |\n|---|---|---|---|")
    for name, rows in sorted(answered.items()):
        chances = cross_validated(judge_named(name), rows, fitted)
        right, wrong = sum(chances >= next_token.SURE), sum(1 - chances >= next_token.SURE)
        print(f"| `{name}` | {len(rows)} | {right + wrong} | {right} |", flush=True)
        fitted = fit(judge_named(name), rows, fitted)
    rounded = {
        question: {"slope": round(line.slope, 2), "shift": round(line.shift, 2)}
        for question, line in fitted.items()
    }
    if size is not harness.Size.TINY:
        CORRECTIONS.write_text(json.dumps(rounded, indent=2, sort_keys=True) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
