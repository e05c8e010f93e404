"""How much of an endpoint's rate limit a run uses, and whether it loses a row.

    python -m benchmarks.judge_limits [--quick]

A run is compared with a client that knows the endpoint's rules and sends the rows in order. With
`requests_per_minute`, which spaces calls evenly, it is compared with that rate. The first table is
on a virtual clock: each figure is the worst of several draws of the limit, the latency and the
rows. The second, which --quick leaves out, is of whole runs over HTTP and takes four minutes.
"""

import asyncio
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import composite_widget as cw
from benchmarks.support import harness
from tests.support.rate_limits import Bucket, FixedWindow, Limits, SlidingWindow, mixed_sizes
from tests.support.scripted_server import Raw, ScriptedServer, verdict
from tests.support.simulated_endpoint import SimulatedEndpoint

TARGET = 0.9
TOKENS_A_ROW = 1000  # About the mean of `mixed_sizes`.
# Each makes its rule from a number of rows a minute.
RULES = {
    "Bucket of requests": Bucket,
    "Bucket of tokens": lambda rate: Bucket(rate * TOKENS_A_ROW, unit="tokens"),
    "Fixed minute, requests": FixedWindow,
    "Fixed minute, tokens": lambda rate: FixedWindow(rate * TOKENS_A_ROW, unit="tokens"),
    "Fixed second": lambda rate: FixedWindow(rate, seconds=1),
    "Sliding second": lambda rate: SlidingWindow(rate, seconds=1),
    "Bucket of one second": lambda rate: Bucket(rate, seconds=1),
}
# What the endpoint sends, and whether `requests_per_minute` is set to the limit.
COLUMNS = {
    "Limit headers": ("openai", False),
    "Retry-After only": ("retry-after", False),
    "No headers": ("nothing", False),
    "`requests_per_minute`": ("retry-after", True),
}


def soonest_end(rule, sizes, latencies, is_spaced):
    if is_spaced:
        return (len(sizes) - 1) * 60 / rule.per_minute + latencies[-1]
    return Limits(rule).soonest_end(sizes, latencies)


def simulated(make_rule, says, is_spaced, seed, minutes):
    """The share of the rate that was used, the share of calls refused, and the rows lost."""
    draw = random.Random(seed)
    rate, latency = 60 * draw.randint(2, 12), draw.uniform(0.3, 4)
    rule, sizes = make_rule(rate), mixed_sizes(round(minutes * rate), seed)
    latencies = [latency * draw.uniform(0.5, 1.5) for _ in sizes]
    endpoint = SimulatedEndpoint(
        latencies.__getitem__,
        limits=Limits(rule, says=says),
        sizes=sizes,
        round_trip=draw.choice([0.004, 0.04, 0.08]),
    ).run(len(sizes), requests_per_minute=rate if is_spaced else None)
    used = soonest_end(rule, sizes, latencies, is_spaced) / endpoint.seconds
    return used, endpoint.turned_away / len(endpoint.arrivals), len(endpoint.failures)


def over_http(make_rule, says, is_spaced, rate=120, rows=350, latency=0.5):
    rule, taken, began = make_rule(rate), [], []
    limits = Limits(rule, says=says)

    async def reply(seen):
        began.append(seen.arrived)
        tokens = len(seen.text) // 4
        is_taken, headers = limits.admit(seen.arrived - began[0], tokens)
        if not is_taken:
            return Raw(429, {"error": {"message": "Rate limit reached."}}, headers)
        taken.append(tokens)
        await asyncio.sleep(latency)
        return Raw(200, {"choices": [{"message": {"content": verdict("pass")}}]}, headers)

    frame = [{"output": f"{row} " + "abc " * size} for row, size in enumerate(mixed_sizes(rows))]
    with ScriptedServer(reply, record=False) as server:
        spacing = rate if is_spaced else None
        model = cw.Model("openai:judge", server.base_url, requests_per_minute=spacing)
        judge = cw.Judge("polite", "Is {{output}} polite?")
        result = judge.run(frame, model=model, cache=False, progress=False)
        seconds = time.monotonic() - began[0]
    used = soonest_end(rule, taken, [latency] * len(taken), is_spaced) / seconds
    return used, 1 - len(taken) / len(began), int(result.score.isna().sum())


def cases():
    for name, make_rule in RULES.items():
        for column, (says, is_spaced) in COLUMNS.items():
            if not (is_spaced and "tokens" in name):
                yield (name, column), (make_rule, says, is_spaced)


def all_over_http():
    """Side by side, since each mostly waits, but not all opening their connections at once."""
    over_http(Bucket, "nothing", False, rows=2)
    started = {}
    with ThreadPoolExecutor(len(RULES) * len(COLUMNS)) as threads:
        for key, case in cases():
            started[key] = threads.submit(over_http, *case)
            time.sleep(1.5)
    return {key: [run.result()] for key, run in started.items()}


def report(title, runs):
    """Prints a table of each case's runs, and says whether all met the target."""
    print(f"\n{title}: the rate used, and in brackets the share of requests refused.\n")
    print("| Limit | " + " | ".join(COLUMNS) + " |\n|---" + "|---" * len(COLUMNS) + "|")
    for name in RULES:
        cells = []
        for column in COLUMNS:
            used, refused, _ = zip(*runs.get((name, column), [(None, 0, 0)]), strict=True)
            cells.append(f"{min(used):.0%} ({max(refused):.0%})" if used[0] else "")
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)
    everything = [run for case in runs.values() for run in case]
    lost = sum(lost for _, _, lost in everything)
    under = sum(used < TARGET for used, _, _ in everything)
    print(f"\n{under} of {len(everything)} runs were under {TARGET:.0%}. Rows lost: {lost}.")
    return not (under or lost)


def main():
    size = harness.parser(__doc__).parse_args().size
    seeds = size.pick(full=range(100, 104), quick=[100], tiny=[100])
    minutes = size.pick(full=5, tiny=0.02)
    runs = {key: [simulated(*case, seed, minutes) for seed in seeds] for key, case in cases()}
    met = report("On a virtual clock", runs)
    if size.pick(full=True, quick=False, tiny=False):
        met &= report("Over HTTP", all_over_http())
    print(f"\nTarget: at least {TARGET:.0%}, with no row lost. {'Met' if met else 'MISSED'}.")
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
