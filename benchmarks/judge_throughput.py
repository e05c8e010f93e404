"""How much of an endpoint's capacity a run uses on default settings.

    python -m benchmarks.judge_throughput [--quick]

Each endpoint takes a fixed number of calls at once, and refuses or queues the rest. The time is
that of the whole `run`, after one small run has loaded the client.
"""

import sys
import tempfile
import time

import composite_widget as cw
from benchmarks.support import harness
from benchmarks.support.judge_contenders import INSTRUCTIONS, replies
from benchmarks.support.judge_endpoint import endpoint

TARGET = 0.9
CAPACITIES = [(4, 0.2), (48, 0.2), (200, 1.0)]
BEYOND_THE_LIMIT = {
    "429": {},
    "429, Retry-After: 1": {"retry_after": 1},
    "queued": {"queue": True},
}


def timed_run(rows, **settings):
    judge, frame = cw.Judge("polite", INSTRUCTIONS), replies(rows)
    with endpoint(**settings) as server, tempfile.TemporaryDirectory() as cache:
        model = cw.Model("openai:gpt-4o-mini", base_url=server["base_url"])
        started = time.perf_counter()
        result = judge.run(frame, model=model, cache=cache, progress=False)
        seconds = time.perf_counter() - started
    return seconds, int(result.score.isna().sum()), server["refused"]


def main():
    size = harness.parser(__doc__).parse_args().size
    seconds_of_work = size.pick(full=10, tiny=0.1)
    one_kind = ["429, Retry-After: 1"]
    timed_run(5)
    print("| Calls at once | Latency | Beyond the limit | Rows | Refused | Rows lost | Used |")
    print("|---|---|---|---|---|---|---|")
    met = True
    for limit, latency in size.pick(full=CAPACITIES, tiny=[(4, 0.02)]):
        for name in size.pick(full=BEYOND_THE_LIMIT, quick=one_kind, tiny=["429"]):
            rows, settings = round(limit / latency * seconds_of_work), BEYOND_THE_LIMIT[name]
            seconds, lost, refused = timed_run(rows, limit=limit, latency=latency, **settings)
            used = rows * latency / limit / seconds
            met &= used >= TARGET and not lost
            print(
                f"| {limit} | {latency:g} s | {name} | {rows:,} "
                f"| {refused} | {lost} | {used:.0%} |",
                flush=True,
            )
    print(f"\nTarget: at least {TARGET:.0%}, with no row lost. {'Met' if met else 'MISSED'}.")
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
