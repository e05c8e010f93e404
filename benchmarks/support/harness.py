"""What every benchmark shares: its sizes, its exit code and a timer.

Each file directly in `benchmarks/` is a command with a `main()` that returns its exit code. The
tests run every one with `--tiny`, so that none stops working unnoticed.
"""

import argparse
import time
from collections.abc import Callable
from enum import Enum
from typing import TypeVar

T = TypeVar("T")


class Size(Enum):
    FULL = "full"
    QUICK = "quick"
    TINY = "tiny"

    def pick(self, *, full: T, tiny: T, quick: T | None = None) -> T:
        """The value for this size. Without `quick`, a quick run takes the full one."""
        if self is Size.TINY:
            return tiny
        return quick if self is Size.QUICK and quick is not None else full

    def exit_code(self, targets_met: bool) -> int:
        """1 for a missed target. A tiny run is too small to be held to any."""
        return 0 if targets_met or self is Size.TINY else 1


def parser(description: str | None) -> argparse.ArgumentParser:
    """A parser whose `--quick` and `--tiny` set `size`."""
    made = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    sizes = made.add_mutually_exclusive_group()
    for size, purpose in (
        (Size.QUICK, "a smaller run, for a first look"),
        (Size.TINY, "only show that it works: needs no peer or download, and judges no target"),
    ):
        flag = f"--{size.value}"
        sizes.add_argument(flag, dest="size", action="store_const", const=size, help=purpose)
    made.set_defaults(size=Size.FULL)
    return made


def best_seconds(
    work: Callable[[], object], runs: int, clock: Callable[[], float] = time.process_time
) -> float:
    times = []
    for _ in range(runs):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)
