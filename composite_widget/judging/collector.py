"""Have Python look for garbage less often while calls are in flight."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Hundreds of calls in flight keep setting off the collector, which finds nothing. At Python's
# usual threshold that is a third of a call's CPU time.
OBJECTS_BETWEEN_COLLECTIONS = 20_000

_LOCK = threading.Lock()
_before: list[tuple[int, ...]] = []  # One entry for each run; the first is the process's own.


@contextmanager
def fewer_collections() -> Iterator[None]:
    with _LOCK:
        _before.append(gc.get_threshold())
        if 0 < _before[-1][0] < OBJECTS_BETWEEN_COLLECTIONS:
            gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        with _LOCK:
            gc.set_threshold(*_before.pop())
