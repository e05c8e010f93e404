"""Rescoring, summaries, plots and the other analyses on a million rows with five children.

python -m benchmarks.analysis [--quick]

Times are the best of several, in CPU time. Plots include the PNG. "plot" is of a result whose
verdicts are already worked out; the summaries each start from a new rescore.
"""

import sys

import numpy as np
import pandas as pd

import composite_widget as cw
from benchmarks.support import harness

CHILDREN = [f"child_{number}" for number in range(5)]
NOISE = 1.15  # Two timings of the same work differ by up to this much.


WITH_CONDITIONS = "the same, each child applying to a random half"


def make_result(rows: int, seed: int = 0, *, with_conditions: bool = False) -> cw.Result:
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.beta(3, 2, rows) for name in CHILDREN})
    frame.loc[random.random(rows) < 0.01, CHILDREN[0]] = np.nan
    frame["id"], frame["session"] = random.permutation(rows), np.arange(rows) // 5
    frame["topic"] = random.choice([f"topic_{number}" for number in range(20)], rows)
    frame["time"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(random.integers(0, 9e6, rows), "s")
    children = [cw.Child(cw.Column(name)) for name in CHILDREN]
    if with_conditions:
        frame = frame.assign(**{f"has_{name}": random.random(rows) < 0.5 for name in CHILDREN})
        children = [child.replace(when=f"has_{child.name}") for child in children]
    return cw.Composite("quality", children).run(frame, progress=False)


def measure(rows: int, size: harness.Size) -> dict[str, float]:
    result, other = make_result(rows), make_result(rows, seed=1)
    labels = result.children[CHILDREN[1]].iloc[:1000] > 0.5

    conditional = make_result(rows, with_conditions=True)

    def rescored(source: cw.Result = result) -> cw.Result:
        """Nothing is cached in a new result."""
        return source.rescore(weights={CHILDREN[0]: 3})

    def read_verdicts(source: cw.Result = result) -> object:
        new = rescored(source)
        return new.score, new.passed

    columns = [result.score.to_numpy(), *result.children.to_numpy().T]
    quick = {
        "rescore, with score and passed": read_verdicts,
        WITH_CONDITIONS: lambda: read_verdicts(conditional),
        "summary": lambda: rescored().summary(),
        "summary with conditions": lambda: rescored(conditional).summary(),
        "plot": lambda: result.plot().png(),
        "rescore and plot": lambda: rescored().plot().png(),
        "binning: np.histogram of each score": lambda: [
            np.histogram(column, 20, (0, 1)) for column in columns
        ],
    }
    slow = {
        "summary by 20 groups": lambda: rescored().summary("topic"),
        "summary over time": lambda: rescored().summary("time"),
        "summary with clusters": lambda: rescored().summary(cluster="session"),
        "heat map": lambda: rescored().heat_map().plot().png(),
        "findings": lambda: rescored().findings(),
        "compare on a key": lambda: repr(cw.compare(result, other, on="id")),
        "fit to 1,000 labels": lambda: result.fit(labels),
        "corrected pass rate": lambda: result.corrected_pass_rate(labels),
    }
    return {
        name: 1000 * harness.best_seconds(work, size.pick(full=runs, tiny=1))
        for steps, runs in ((quick, 5), (slow, 2))
        for name, work in steps.items()
    }


def main() -> int:
    size = harness.parser(__doc__).parse_args().size
    few = size.pick(full=10_000, tiny=50)
    rows = size.pick(full=1_000_000, quick=100_000, tiny=100)
    small, large = measure(few, size), measure(rows, size)
    targets = {name: 1000.0 for name in large if name.startswith("summary")}
    targets["rescore, with score and passed"] = targets[WITH_CONDITIONS] = 100
    targets["plot"] = NOISE * (small["plot"] + large["binning: np.histogram of each score"])
    print(f"| Step | {few:,} rows | {rows:,} rows | Target |\n|---|--:|--:|--:|")
    for name, taken in large.items():
        target = f"{targets[name]:,.0f} ms" if name in targets else ""
        print(f"| {name} | {small[name]:,.1f} ms | {taken:,.1f} ms | {target} |")
    return size.exit_code(all(large[name] <= target for name, target in targets.items()))


if __name__ == "__main__":
    sys.exit(main())
