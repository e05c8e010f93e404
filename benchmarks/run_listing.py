"""How long it takes to list recorded runs, beside loading them.

    python -m benchmarks.run_listing [--quick]

Each run has five children and 200 rows, and every tenth changes the weights. Times are CPU time.
"""

import sys
import tempfile

import numpy as np
import pandas as pd

import composite_widget as cw
from benchmarks.support import harness

MOST_SECONDS = 1.0
CHILDREN = list("abcde")


def main():
    size = harness.parser(__doc__).parse_args().size
    total, repeats = size.pick(full=1000, quick=100, tiny=2), size.pick(full=3, tiny=1)
    frame = pd.DataFrame(np.random.default_rng(0).random((200, 5)), columns=CHILDREN)
    result = cw.Composite("quality", [cw.Column(name) for name in CHILDREN]).run(frame)
    with tempfile.TemporaryDirectory() as folder:
        library = cw.Library(folder)
        for number in range(total):
            library.record(
                result.rescore({"a": 1 + number // 10 % 10}), f"run-{number}", passed=True
            )
        runs = library.runs("quality")
        assert len(runs) == total
        steps = {
            "`library.runs(name)`": lambda: library.runs("quality"),
            "The same, and `to_frame()`": lambda: library.runs("quality").to_frame(),
            "`plot()`, as a PNG": lambda: runs.plot().png(),
        }
        seconds = {step: harness.best_seconds(work, repeats) for step, work in steps.items()}
        seconds["Loading every run"] = harness.best_seconds(lambda: list(runs), 1)
    print(f"| {total:,} runs | ms |\n|---|--:|")
    for step, took in seconds.items():
        print(f"| {step} | {1000 * took:,.0f} |")
    met = seconds["The same, and `to_frame()`"] < MOST_SECONDS
    print(f"\nTarget: a frame of the runs in {MOST_SECONDS:g} s.", "Met." if met else "MISSED.")
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
