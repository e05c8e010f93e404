"""False winners and power of `rank`, coverage of `reliability`, and a noisy judge at the gate.

python -m benchmarks.choosing [--quick]

The simulations are seeded, so the figures do not depend on the machine.
"""

import sys

import numpy as np
import pandas as pd

import composite_widget as cw
from benchmarks.support import harness
from tests.support.records import Scored, scored

MODELS = 6
LEAD = 0.2
MOST_FALSE_WINNERS = 0.07
MOST_FALSE_ALARMS = 0.05
LEAST_COVERAGE = 0.92
FLIPS = 0.15

Random = np.random.Generator


def attempts(random: Random, tasks: int, trials: int, met: float, leaders: int) -> Scored:
    """Tasks differ in ease, and a model's trials of one are alike. The first `leaders` lead."""
    model, task = np.nonzero(random.random((MODELS, tasks)) < met)
    rate = random.uniform(0.25, 0.75, tasks)[task] + LEAD * (model < leaders)
    chance = random.beta(rate, 1 - rate).repeat(trials)
    columns = {"model": model.repeat(trials), "task_id": task.repeat(trials)}
    return scored({"right": random.random(len(chance)) < chance}, columns)


def ranking_rates(runs: int, *design: float, leaders: int = 0) -> list[float]:
    """How often there is a winner, model 0 wins, any pair differs, and model 0 comes first."""
    random, found = np.random.default_rng(0), []
    for _ in range(runs):
        ranking = attempts(random, *design, leaders).rank("model", on="task_id")
        differs = any(pair.better is not None for pair in ranking.standings[0].pairs)
        winner = ranking.winner
        found.append((winner is not None, winner == 0, differs, ranking.order[0] == 0))
    return list(np.mean(found, axis=0))


def reliability_coverage(runs: int, tasks: int = 30, trials: int = 4) -> list[float]:
    """A task's chance is uniform, so pass^k is 1 / (k + 1) and pass@k is k / (k + 1)."""
    random, covered = np.random.default_rng(0), []
    for _ in range(runs):
        right = random.random(tasks * trials) < random.random(tasks).repeat(trials)
        result = scored({"right": right}, {"task_id": np.arange(tasks).repeat(trials)})
        last = result.reliability(on="task_id").curves[0][-1]
        truths = ((last.all_pass, 1 / (trials + 1)), (last.any_pass, trials / (trials + 1)))
        covered.append([found.low <= truth <= found.high for found, truth in truths])
    return list(np.mean(covered, axis=0))


def gate_rates(runs: int, rows: int, drop: float) -> list[float]:
    """How often each kind of gate fails, and the mean sensitivity that is stated.

    Nine rows in ten are good. `drop` is in the judge's pass rate, which its flips shrink.
    """
    random, found, ids = np.random.default_rng(0), [], {"id": pd.RangeIndex(rows)}
    for _ in range(runs):
        good = random.random(rows) < 0.9
        still_good = good & (random.random(rows) >= drop / (1 - 2 * FLIPS) / 0.9)
        before, after = (
            scored({"right": truth ^ (random.random(rows) < FLIPS)}, ids)
            for truth in (good, still_good)
        )
        comparison = cw.compare(before, after, on="id")
        gate = comparison.gate(only_detectable=True)
        found.append((not comparison.gate(), not gate, gate.sensitivity))
    return list(np.mean(found, axis=0))


def main() -> int:
    size = harness.parser(__doc__).parse_args().size
    runs, fewer = size.pick(full=(1000, 400), quick=(200, 100), tiny=(1, 1))
    met = []
    print(
        f"Six models. {runs:,} runs when the best are equal, {fewer:,} when one leads by 20 points."
    )
    print("tasks trials  met | equal: winner  any pair | two lead: winner | one: wins  comes first")
    for design in ((50, 1, 1), (50, 4, 0.7), (200, 4, 1)):
        winner, _, pair, _ = ranking_rates(runs, *design)
        # The hardest case for a winner: only one rival stands in the way.
        of_two = ranking_rates(runs, *design, leaders=2)[0]
        _, wins, _, first = ranking_rates(fewer, *design, leaders=1)
        met.append(max(winner, of_two) <= MOST_FALSE_WINNERS)
        print("{:5} {:6} {:4.0%} |".format(*design), end="")
        print(
            f" {winner:13.1%} {pair:9.1%} | {of_two:16.1%} | {wins:9.1%} {first:12.1%}", flush=True
        )

    every, some = reliability_coverage(runs)
    met.append(min(every, some) >= LEAST_COVERAGE)
    print(f"\n30 tasks, 4 trials: intervals cover pass^4 {every:.1%}, and pass@4 {some:.1%}.")

    print(f"\nA judge flips {FLIPS:.0%} of verdicts. {runs:,} runs unchanged, {fewer:,} a drop.")
    print("rows | false alarms: default  detectable | catches 0.10 | stated drop  catches it")
    for rows in (100, 400):
        plain, detectable, stated = gate_rates(runs, rows, 0)
        tenth, caught = (gate_rates(fewer, rows, drop)[1] for drop in (0.1, stated))
        met.append(detectable <= MOST_FALSE_ALARMS)
        print(f"{rows:4} | {plain:21.1%} {detectable:11.1%} | {tenth:12.1%} |", end="")
        print(f" {stated:11.3f} {caught:11.1%}", flush=True)
    return size.exit_code(all(met))


if __name__ == "__main__":
    sys.exit(main())
