"""What a gate that stops early costs, and how often its verdict is wrong.

    python -m benchmarks.early_stopping [--quick] [--only calls|verdicts]

Rows are sorted, passes first, and a failure takes five times as long to answer as a pass.
Calls are counted by a scripted server, so those in flight at the verdict are included. Verdicts
come from the engine's own drawing and counting, in virtual time and with no HTTP.
"""

import asyncio
import statistics
import sys

import numpy as np

import composite_widget as cw
from benchmarks.support import harness
from composite_widget.engine.draw import SequentialDraw
from composite_widget.engine.task import Task
from composite_widget.runtime.control import Control
from composite_widget.scoring.cells import Cells
from composite_widget.scoring.combine import child_outcome
from composite_widget.scoring.sequential import RISK, DrawTally, Gate, StoppingRule
from tests.support.judging import POLITE, model_at, row_of, rows
from tests.support.scripted_server import ScriptedServer, verdict
from tests.support.virtual_time import in_virtual_time

MINIMUM = 0.9
MOST_CALLS = 0.035
PASS_SECONDS, FAIL_SECONDS = 0.01, 0.05
COMPOSITE = cw.Composite("quality", [POLITE])


def calls(total, seeds):
    print("| True rate | Runs | Median rows counted | Median calls | Share | Most calls | Wrong |")
    print("|---|---|---|---|---|---|---|")
    frame, shares = rows(total), []
    for rate in (MINIMUM - 0.05, MINIMUM + 0.05):

        async def reply(seen, passing=round(rate * total)):  # noqa: B008
            passes = row_of(seen) < passing
            await asyncio.sleep(PASS_SECONDS if passes else FAIL_SECONDS)
            return verdict("pass" if passes else "fail")

        sent, counted, wrong = [], [], 0
        with ScriptedServer(reply, record=False) as server:
            options = {"model": model_at(server), "cache": False, "progress": False}
            for seed in range(seeds):
                before = server.count
                gate = COMPOSITE.gate(frame, min_pass_rate=MINIMUM, seed=seed, **options)
                sent.append(server.count - before)
                counted.append(len(gate.result))
                wrong += gate.passed != (rate >= MINIMUM)
                assert gate.result.usage.calls == sent[-1]
        shares.append(statistics.median(sent) / total)
        print(
            f"| {rate:.0%} | {seeds} | {statistics.median(counted):,.0f} "
            f"| {statistics.median(sent):,.0f} | {shares[-1]:.2%} | {max(sent):,} | {wrong} |",
            flush=True,
        )
    return max(shares) <= MOST_CALLS


async def simulated(scores, minimum, seed):
    """Whether the gate holds, and how many rows were started."""
    rule, cells = StoppingRule((Gate(None, minimum),), seed), Cells.pending(len(scores))
    draw = SequentialDraw(
        rule, COMPOSITE, [Task(COMPOSITE.children[0], {}, cells)], None, Control()
    )
    loop, started = asyncio.get_running_loop(), 0
    async with draw.counting():
        async for batch in draw.batches():
            started += len(batch)
            for score, seconds in ((1, PASS_SECONDS), (0, FAIL_SECONDS)):
                alike = batch[scores[batch] == score]
                loop.call_later(seconds, cells.set_scores, alike, scores[alike])
        await asyncio.sleep(2 * FAIL_SECONDS)
    tally = DrawTally.of(child_outcome(cells.scores[draw.covered()], 0.5), len(scores))
    test = rule.test_of(None)
    assert test.holds(tally, minimum) != test.fails(tally, minimum)
    return bool(test.holds(tally, minimum)[0]), started


def verdicts(total, runs):
    print("\n| Minimum | Rows that pass | Runs | Wrong verdicts | Median rows started |")
    print("|---|---|---|---|---|")
    line, five, rates = round(MINIMUM * total), round(0.05 * total), []
    cases = [(MINIMUM, line + gap) for gap in (-five, -1, 0, five)] + [(0.5, total // 2 + five)]
    for minimum, passing in cases:
        scores = (np.arange(total) < passing).astype(float)
        outcomes = [in_virtual_time(simulated(scores, minimum, seed)) for seed in range(runs)]
        wrong = sum(holds != (passing / total >= minimum) for holds, _ in outcomes)
        started = statistics.median(started for _, started in outcomes)
        rates.append(wrong / runs)
        print(
            f"| {minimum:.0%} | {passing:,} | {runs:,} | {wrong} ({rates[-1]:.2%}) "
            f"| {started:,.0f} ({started / total:.1%}) |",
            flush=True,
        )
    return max(rates) <= RISK


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--only", choices=["calls", "verdicts"])
    arguments = parser.parse_args()
    size, met = arguments.size, True
    total = size.pick(full=20_000, tiny=100)
    if arguments.only != "verdicts":
        met &= calls(total, size.pick(full=41, quick=9, tiny=1))
    if arguments.only != "calls":
        met &= verdicts(total, size.pick(full=2000, quick=200, tiny=2))
    print(f"\nTargets: at most {MOST_CALLS:.1%} of the calls, and {RISK:.0%} wrong.", end=" ")
    print("Met." if met else "MISSED.")
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
