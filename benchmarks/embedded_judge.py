"""Measure the local language model on held-out cases; rewrite its figures and the docs' table.

    python -m benchmarks.embedded_judge [--data FOLDER] [--quick] [JUDGE ...]

Each case goes through `run(model="local")`, so replies are cached and a stopped run resumes. From
an empty cache it takes hours of one core. `--quick` judges a few cases and rewrites nothing.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import composite_widget as cw
from benchmarks.support import harness
from benchmarks.support.embedded_cases import (
    BEGIN,
    DATA,
    Case,
    held_out_cases,
    judge_named,
    model_to_measure,
    save_measurements,
    token_count,
)
from composite_widget.catalog import measured
from composite_widget.catalog.measured import Measurement
from composite_widget.evals.judge import Judge

PAGE = Path(__file__).resolve().parents[1] / "docs" / "embedded-judge.md"
MUST_HANDLE = ("customer_agent_task_completion", "customer_agent_human_escalation", "groundedness")
MIN_SHARE_DECIDED = 0.6
QUICK_CASES = 2


class Trial(NamedTuple):
    source: str
    tokens: int
    should_pass: bool
    right: bool | None  # None when the model declined


def is_right(judge: Judge, label: str, expected: str) -> bool:
    """On a scale, a neighbouring step is right too, if it gives the same verdict."""
    steps = sorted(judge.scores.values())
    if len(set(steps)) < len(steps):
        return label == expected
    given, wanted = judge.scores[label], judge.scores[expected]
    return abs(steps.index(given) - steps.index(wanted)) <= 1 and (given >= 0.5) == (wanted >= 0.5)


def try_case(model: cw.Model, judge: Judge, case: Case) -> Trial:
    request = case.request(judge)
    row = {name: case.values[name] for name in request.texts}
    result = cw.Composite("measured", [judge.name]).run([row], model=model, progress=False)
    score, expected = result.children.iloc[0, 0], case.labels[judge.name]
    if pd.isna(score):
        if "larger model" not in result.errors.iloc[0, 0]:
            raise SystemExit(f"{judge.name}: {result.errors.iloc[0, 0]}")
        right = None
    else:
        right = is_right(judge, result.choices.iloc[0, 0], expected)
    tokens = token_count(model, request.texts.values())
    return Trial(case.source, tokens, judge.scores[expected] >= 0.5, right)


def summed(trials: Sequence[Trial]) -> Measurement:
    passes = [trial.tokens for trial in trials if trial.right and trial.should_pass]
    fails = [trial.tokens for trial in trials if trial.right and not trial.should_pass]
    return Measurement(
        cases=len(trials),
        decided=sum(trial.right is not None for trial in trials),
        right=len(passes) + len(fails),
        right_passes=len(passes),
        # A length is shown only once both verdicts have been right at it.
        longest_input=min(max(passes, default=0), max(fails, default=0)),
        labelled_by_people=sum(trial.source == BEGIN for trial in trials),
    )


def out_of_reach(trials: Sequence[Trial], total: int) -> bool:
    so_far, left = summed(trials), total - len(trials)
    decided = so_far.decided + left
    return decided < measured.MIN_DECIDED or so_far.right + left < measured.MIN_ACCURACY * decided


def measure(
    model: cw.Model, cases: Sequence[Case], limits: dict[str, int]
) -> dict[str, list[Trial]]:
    """Row by row, so that the judges of a row read it once."""
    trials: dict[str, list[Trial]] = defaultdict(list)
    for case in cases:
        for name in case.labels:
            if name not in limits or len(trials[name]) >= limits[name]:
                continue
            if len(trials[name]) < QUICK_CASES or not out_of_reach(trials[name], limits[name]):
                trials[name].append(try_case(model, judge_named(name), case))
    return trials


def table(figures: dict[str, Measurement]) -> str:
    lines = ["| Judge | Cases | Decided | Right | Runs by default on |", "|---|---|---|---|---|"]
    for name, found in sorted(figures.items(), key=lambda item: (not item[1].handled, item[0])):
        right = f"{found.right} ({found.accuracy:.0%})" if found.decided else "0"
        runs = f"up to {found.longest_input} tokens" if found.handled else "needs a larger model"
        lines.append(f"| `{name}` | {found.cases} | {found.decided} | {right} | {runs} |")
    return "\n".join(lines)


def save(figures: dict[str, Measurement]) -> None:
    saved = save_measurements(figures)
    every = table({name: found for name, found in saved if found.model == measured.LANGUAGE_MODEL})
    page = PAGE.read_text("utf-8")
    PAGE.write_text(re.sub(r"(?m)^\| Judge \| Cases .*(\n\|.*)*", every, page), "utf-8")


def main() -> int:
    parser = harness.parser(__doc__)
    parser.add_argument("judges", nargs="*")
    parser.add_argument("--data", type=Path, default=DATA)
    options = parser.parse_args()
    size = options.size
    cases = held_out_cases(size.pick(full=options.data, tiny=None))
    labelled = [name for case in cases for name in case.labels]
    names = options.judges or size.pick(full=labelled, quick=MUST_HANDLE, tiny=["groundedness"])
    limits = {
        name: size.pick(full=labelled.count(name), quick=QUICK_CASES, tiny=1) for name in names
    }
    trials = measure(model_to_measure(size), cases, limits)
    figures = {name: summed(tried) for name, tried in trials.items()}
    print(table(figures))
    if size is not harness.Size.FULL:
        return 0
    save(figures)
    targets = {name: figures[name] for name in MUST_HANDLE if name in figures}
    if on_begin := [trial for trial in trials["groundedness"] if trial.source == BEGIN]:
        targets[BEGIN] = begin = summed(on_begin)
        print(f"\n{BEGIN}: {begin.cases} cases, {begin.decided} decided, {begin.right} right")
    missed = [
        name
        for name, found in targets.items()
        if not found.handled or found.decided < MIN_SHARE_DECIDED * found.cases
    ]
    if missed:
        print(f"Missed the target: {', '.join(missed)}")
    return size.exit_code(not missed)


if __name__ == "__main__":
    sys.exit(main())
