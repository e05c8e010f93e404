"""Time and memory for each row of a judge run, at 10,000 rows and at 100,000.

    python -m benchmarks.judge_scale [--quick]

Each size runs in a fresh process, after a warm-up, with an empty cache. Memory is how far the run
raises the process's resident size. The endpoint answers at once, so the time is all ours.
"""

import multiprocessing
import sys
import tempfile
import threading
import time

import psutil

import composite_widget as cw
from benchmarks.support import harness
from benchmarks.support.judge_contenders import INSTRUCTIONS, replies
from benchmarks.support.judge_endpoint import endpoint


def per_row(base_url, rows):
    judge, frame = cw.Judge("polite", INSTRUCTIONS), replies(rows)
    model = cw.Model("openai:gpt-4o-mini", base_url=base_url)
    process, sizes, seconds = psutil.Process(), [], []

    def watch_memory():
        while True:
            sizes.append(process.memory_info().rss)
            time.sleep(0.05)

    with tempfile.TemporaryDirectory() as cache:
        judge.run(replies(3, "Warm-up. "), model=model, cache=cache, progress=False)
        threading.Thread(target=watch_memory, daemon=True).start()
        for calls in (rows, 0):
            started = time.process_time()
            result = judge.run(frame, model=model, cache=cache, progress=False)
            seconds.append(time.process_time() - started)
            assert result.usage.calls == calls
            assert result.score.notna().all()
    return seconds[0] / rows, (max(sizes) - sizes[0]) / rows, seconds[1] / rows


def main():
    size = harness.parser(__doc__).parse_args().size
    print("| Rows | CPU ms a row | Bytes a row | Rerun from the cache, CPU ms a row |")
    print("|---|---|---|---|")
    with endpoint() as server:
        for rows in size.pick(full=[10_000, 100_000], quick=[1_000, 10_000], tiny=[20]):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, memory, rerun = pool.apply(per_row, (server["base_url"], rows))
            print(f"| {rows:,} | {seconds * 1e3:.2f} | {memory:,.0f} | {rerun * 1e3:.3f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
