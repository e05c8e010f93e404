"""What starting up costs, and one job through Python and the command line.

    python -m benchmarks.interfaces [--quick]

Wall-clock times, each the best of several fresh processes. A person perceives these, so the
targets are absolute: run this on a quiet machine.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import composite_widget as cw
from benchmarks import sources
from benchmarks.support import harness

COMMAND = str(Path(sys.executable).with_name("composite-widget"))
TIMED_IMPORT = "import pandas, time; t = time.perf_counter(); {}; print(time.perf_counter() - t)"
CHILDREN = ["equals", "one_line", "levenshtein_similarity", "f1_score", "rouge_score"]


def seconds(work: Callable[[], object], runs: int) -> float:
    return harness.best_seconds(work, runs, time.perf_counter)


def command(*arguments: str) -> Callable[[], object]:
    return lambda: subprocess.run([COMMAND, *arguments], check=True, capture_output=True)


def after_pandas(code: str, runs: int) -> float:
    script = [sys.executable, "-c", TIMED_IMPORT.format(code)]
    return min(float(subprocess.check_output(script)) for _ in range(runs))


def start_up(runs: int) -> bool:
    plain = "import composite_widget as cw"
    rows = [
        (f"`{plain}`, after pandas", after_pandas(plain, runs), 0.15),
        ("The same, and `cw.Composite`", after_pandas(f"{plain}; cw.Composite", runs), 0.15),
        ("`composite-widget --help`", seconds(command("--help"), runs), 0.3),
    ]
    print("| Step | ms | Target |\n|---|--:|--:|")
    for name, took, target in rows:
        print(f"| {name} | {1000 * took:.0f} | {1000 * target:.0f} |")
    return all(took <= target for _, took, target in rows)


def job(rows: int, runs: int) -> dict[str, float]:
    composite = cw.Library().save(cw.Composite("quality", CHILDREN))
    sources.answers(rows).to_csv("rows.csv", index=False)
    frame = cw.read_table("rows.csv")
    result = composite.run(frame, progress=False)
    steps = {
        "`read_table`": lambda: cw.read_table("rows.csv"),
        "`run`": lambda: composite.run(frame, progress=False),
        "`summary`": lambda: result.summary(by="model"),
        "`save`": lambda: result.save("result.parquet"),
        "`Result.load`": lambda: cw.Result.load("result.parquet"),
        "`export` to CSV": lambda: result.export("result.csv"),
        "`to_html`": lambda: result.to_html("report.html"),
        "`composite-widget run --out r.parquet`": command(
            "run", "quality", "rows.csv", "--out", "r.parquet"
        ),
    }
    return {name: seconds(step, runs) for name, step in steps.items()}


def main() -> int:
    size = harness.parser(__doc__).parse_args().size
    met = start_up(size.pick(full=7, quick=3, tiny=1))
    runs_by_rows = size.pick(full={100: 3, 100_000: 2}, quick={100: 3, 10_000: 2}, tiny={20: 1})
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        jobs = [job(rows, runs) for rows, runs in runs_by_rows.items()]
    print("\n| Step, ms |", *(f"{rows:,} rows |" for rows in runs_by_rows))
    print("|---|" + "--:|" * len(jobs))
    for name in jobs[0]:
        print(f"| {name} |", *(f"{1000 * taken[name]:,.0f} |" for taken in jobs))
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
