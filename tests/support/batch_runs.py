"""Run judges against a `BatchServer` without its usual pauses.

`python -m tests.support.batch_runs` loads everything, then forks a run for each line of JSON on
its input, and prints the process's id and, when it has ended, its exit status.
"""

import json
import os
import sys
from collections import Counter

import composite_widget as cw
from composite_widget.engine.run import Run, as_composite
from composite_widget.models.batches import batcher
from composite_widget.runtime.blocking import run_in_background
from tests.support.judging import POLITE, row_of, rows

OPENAI, ANTHROPIC = "openai:judge", "anthropic:judge"
QUICK = {
    "QUIET_SECONDS": 0.01,
    "FIRST_POLL_SECONDS": 0.005,
    "LAST_POLL_SECONDS": 0.01,
    "SETTLE_SECONDS": 0.1,
}


def hurry(monkeypatch):
    for name, seconds in QUICK.items():
        monkeypatch.setattr(batcher, name, seconds)


def batch_model(server, name=OPENAI, **settings):
    return cw.Model(name, base_url=server.base_url, batch=True, **settings)


def times_submitted(server):
    return Counter(map(row_of, server.submitted))


def once_each(count):
    return dict.fromkeys(range(count), 1)


def started(model, frame, **options):
    """A run on a thread, and the future of its record."""
    from composite_widget.engine.options import RunOptions

    run = Run(as_composite(POLITE), frame, RunOptions(model=model, **options))
    return run, run_in_background(run.execute())


def _serve():
    import composite_widget.api.runner
    import composite_widget.models.providers.clients  # noqa: F401
    from composite_widget.models.pricing import listing_of

    vars(batcher).update(QUICK)
    for name in (OPENAI, ANTHROPIC):
        listing_of(cw.Model(name))
    for line in sys.stdin:
        asked = json.loads(line)
        if child := os.fork():
            print(child, flush=True)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            continue
        try:
            os.environ["COMPOSITE_WIDGET_CACHE_DIR"] = asked["folder"]
            model = cw.Model(asked["name"], base_url=asked["url"], batch=True)
            POLITE.run(rows(asked["rows"]), model=model, cache=asked["cache"], progress=False)
            os._exit(0)
        finally:
            os._exit(1)


if __name__ == "__main__":
    _serve()
