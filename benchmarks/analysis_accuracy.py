"""How often each 95% interval covers the truth, and what fitting gains, on seeded simulations.

python -m benchmarks.analysis_accuracy [--quick] [--ratings FOLDER]

FOLDER holds sfres.csv.gz, usr_topicalchat.csv.gz and llm_rubric_real.csv.gz, each with a `fold`
column. The tests run the same scenarios.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.support import harness
from composite_widget.analysis.agreement import kappa, rank_correlation
from composite_widget.analysis.intervals import Sample, unpaired_difference
from tests.support.records import scored

LEAST_COVERAGE = 0.92
WORST_LOSS = -0.02

Random = np.random.Generator
Draw = Callable[[Random, tuple[int, ...]], np.ndarray]
# Lower ends, upper ends and the truth that they should hold.
Intervals = tuple[np.ndarray, np.ndarray, float]


def _levels(values: list[float], chances: list[float]) -> tuple[Draw, float]:
    return (lambda random, size: random.choice(values, size, p=chances)), np.dot(values, chances)


def _beta(a: float, b: float) -> tuple[Draw, float]:
    return (lambda random, size: random.beta(a, b, size)), a / (a + b)


def _scores(rows: int) -> list[tuple[Draw, float]]:
    # An outlier with a chance near 2 / rows is the kind that a sample most often hides.
    rare = [_levels([0.9, 0], [1 - k / rows, k / rows]) for k in (0.5, 2, 3, 5)]
    skewed = [_beta(*shape) for shape in ((5, 5), (0.2, 5), (20, 0.5), (0.05, 2), (0.1, 0.1))]
    return [*skewed, *rare, _levels([0, 0.25, 0.5, 0.75, 1], [0.02, 0.02, 0.04, 0.12, 0.8])]


def _rates(rows: int) -> list[tuple[Draw, float]]:
    chances = (0.17 / rows, 1 / rows, 3 / rows, 0.02, 0.2, 0.5, 0.9, 0.99, 1 - 2 / rows)
    return [_levels([0, 1], [1 - chance, chance]) for chance in chances]


def _as_groups(rows: int, runs: int, clusters: np.ndarray | None = None) -> Sample:
    """Each simulated run is one group, so that all are measured at once."""
    return Sample(rows * runs, np.repeat(np.arange(runs), rows), clusters)


def _plain(kinds: list[tuple[Draw, float]], random: Random, rows: int, runs: int):
    for draw, truth in kinds:
        found = _as_groups(rows, runs).mean(draw(random, (rows * runs,)) * 1.0)
        yield found.low, found.high, truth


def means(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    return _plain(_scores(rows), random, rows, runs)


def pass_rates(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    return _plain(_rates(rows), random, rows, runs)


def with_unscored_rows(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    """Only failures go unscored, which is what biases the mean of the scored rows most."""
    passed = random.random(rows * runs) < 0.7
    hidden = ~passed & (random.random(rows * runs) < 0.5)
    found = _as_groups(rows, runs).mean(passed, passed | hidden)
    yield found.low, found.high, 0.7


def clusters(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    """Equal and very unequal clusters, whose rows are alike or identical."""
    for sizes in ([3], [5], [rows // 6], [1, 1, 1, 2, 10], [1] * 15 + [rows // 2]):
        within = np.repeat(np.arange(rows), np.resize(sizes, rows))[:rows]
        cluster = (np.arange(runs)[:, None] * rows + within).ravel()
        sample = _as_groups(rows, runs, cluster)
        for a, b in ((2, 2), (0.05, 0.05), (0.9, 0.1), (0.19, 0.01)):
            chance = random.beta(a, b, rows * runs)[cluster]
            found = sample.mean(random.random(rows * runs) < chance)
            yield found.low, found.high, a / (a + b)


def paired_differences(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    flips = ((0.2, 0.2), (0.3, 0.05), (0.05, 0), (3 / rows, 0), (0.01, 0.01), (0.9, 0.02))
    kinds = [_levels([1, -1, 0], [up, down, 1 - up - down]) for up, down in flips]
    kinds += [_levels([0.05, -1], [1 - k / rows, k / rows]) for k in (1, 3)]
    kinds.append((lambda random, size: random.beta(5, 1, size) - random.beta(2, 2, size), 1 / 3))
    for draw, truth in kinds:
        differences = draw(random, (rows * runs,)) * 1.0
        found = _as_groups(rows, runs).difference(differences, differences)
        yield found.low, found.high, truth


def unpaired_differences(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    kinds = [*_scores(rows)[:3], *_rates(rows)[3:7]]
    for (draw_a, truth_a), (draw_b, truth_b) in zip(kinds, kinds[:1] + kinds, strict=False):
        before, after = (
            _as_groups(rows, runs).mean(draw(random, (rows * runs,)) * 1.0)
            for draw in (draw_a, draw_b)
        )
        found = [unpaired_difference(before.at(run), after.at(run)) for run in range(runs)]
        yield np.array([e.low for e in found]), np.array([e.high for e in found]), truth_b - truth_a


def corrected_pass_rates(random: Random, rows: int, runs: int) -> Iterator[Intervals]:
    """`rows` labels, among one or ten times as many rows; judges from useless to perfect."""
    # The true rate, the judge's pass rate on good and on bad rows, and rows for each label.
    for truth, on_good, on_bad, times in (
        (0.6, 0.95, 0.4, 10),
        (0.95, 0.99, 0.3, 10),
        (0.5, 0.97, 0.03, 10),
        (0.5, 0.5, 0.5, 10),
        (0.5, 1, 0, 1),
        (0.03, 0.9, 0.05, 1),
    ):
        ends = []
        for _ in range(runs // 2):
            good = random.random(rows * times) < truth
            judged = random.random(len(good)) < np.where(good, on_good, on_bad)
            rate = scored({"judge": judged}).corrected_pass_rate(pd.Series(good[:rows]))
            ends.append((rate.low, rate.high))
        yield *np.transpose(ends), truth


SCENARIOS = (
    *(means, pass_rates, with_unscored_rows, clusters),
    *(paired_differences, unpaired_differences, corrected_pass_rates),
)


def coverages(scenario: Callable[..., Iterator[Intervals]], rows: int, runs: int) -> list[float]:
    intervals = scenario(np.random.default_rng(rows), rows, runs)
    return [float(np.mean((low <= truth) & (truth <= high))) for low, high, truth in intervals]


def noisy_gain(seed: int, true_weights: list[float], *, verdicts: bool) -> float:
    """What 100 noisy labels gain over equal weights on fresh rows, in kappa or rank correlation."""
    random, labelled, rows = np.random.default_rng(seed), 100, 4100
    shared = (0, 0.7, 1.4)[seed % 3] * random.normal(size=(rows, 1))
    scores = expit(shared + 1.2 * random.normal(size=(rows, len(true_weights))))
    quality = scores @ true_weights / sum(true_weights)
    labels = quality + quality.std() * random.normal(size=rows)
    labels = labels > 0.5 if verdicts else labels
    children = {f"child_{at}": column[:labelled] for at, column in enumerate(scores.T)}
    fit = scored(children).fit(labels[:labelled])
    fresh, labels = scores[labelled:], labels[labelled:]
    before, after = fresh.mean(axis=1), np.average(fresh, 1, list(fit.weights.values()))
    if verdicts:
        return kappa(after >= fit.threshold, labels) - kappa(before >= 0.5, labels)
    return rank_correlation(after, labels) - rank_correlation(before, labels)


_DIMENSIONS = ("naturalness", "coherence", "engagingness", "groundedness", "understandability")
# Each file's inputs, its target, and the least gain that fitting must show on it.
RATINGS = (
    ("sfres", ("informativeness", "naturalness"), "overall", 0.02),
    ("usr_topicalchat", _DIMENSIONS, "overall", 0.01),
    ("usr_topicalchat", tuple(f"unieval_{name}" for name in _DIMENSIONS), "overall", WORST_LOSS),
    ("llm_rubric_real", tuple(f"llm_Q{number}" for number in range(1, 9)), "Q0", WORST_LOSS),
)


def by_folds(folder: Path, name: str, inputs: tuple[str, ...], target: str) -> tuple[float, float]:
    """Held-out rank correlation with equal and with fitted weights, averaged over the folds."""
    frame = pd.read_csv(folder / f"{name}.csv.gz")
    scores = frame[list(inputs)].apply(lambda column: (column - column.min()) / np.ptp(column))
    result, found = scored(dict(scores)), []
    for _, held in frame.groupby("fold")[target]:
        fitted = list(result.fit(frame[target].drop(held.index)).weights.values())
        combined = (np.average(scores.loc[held.index], 1, weights) for weights in (None, fitted))
        found.append([rank_correlation(score, held.to_numpy()) for score in combined])
    return tuple(np.mean(found, axis=0))


def main() -> int:
    parser = harness.parser(__doc__)
    parser.add_argument("--ratings", type=Path)
    arguments = parser.parse_args()
    runs, seeds = arguments.size.pick(full=(2000, 200), quick=(400, 20), tiny=(2, 1))
    many = arguments.size.pick(full=2000, tiny=60)
    met = []

    print(f"| Interval | Cases | Least coverage, 30 rows | {many:,} rows |\n|---|--:|--:|--:|")
    for scenario in SCENARIOS:
        small, large = (coverages(scenario, rows, runs) for rows in (30, many))
        name = scenario.__name__.replace("_", " ").capitalize()
        print(f"| {name} | {len(small)} | {min(small):.1%} | {min(large):.1%} |")
        met.append(min(small + large) >= LEAST_COVERAGE)

    print("\n| 100 noisy labels | True weights | Mean gain | Worst | Worse than −0.02 |")
    print("|---|---|--:|--:|--:|")
    for verdicts in (False, True):
        for weights in ([1] * 8, [3, 2, 2, 1, 1, 1, 0.5, 0.5], [6, 2, 0, 0, 0, 0, 0, 0]):
            gains = np.array([noisy_gain(s, weights, verdicts=verdicts) for s in range(seeds)])
            print(
                f"| {'Pass or fail' if verdicts else 'Ratings'} | {' '.join(map(str, weights))} "
                f"| {gains.mean():+.3f} | {gains.min():+.3f} "
                f"| {np.count_nonzero(gains < WORST_LOSS)} of {seeds} |"
            )
            met.append(gains.min() >= WORST_LOSS)

    if arguments.ratings:
        print("\n| Ratings | First input | Equal weights | Fitted | Least gain |")
        print("|---|---|--:|--:|--:|")
        for name, inputs, target, least in RATINGS:
            equal, fitted = by_folds(arguments.ratings, name, inputs, target)
            print(f"| {name} | {inputs[0]} | {equal:.3f} | {fitted:.3f} | {least:+g} |")
            met.append(fitted - equal >= least)
    return arguments.size.exit_code(all(met))


if __name__ == "__main__":
    sys.exit(main())
