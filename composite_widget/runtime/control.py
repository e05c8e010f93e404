"""What a running job shares with whoever is watching it, from any thread."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from composite_widget.results.provenance import Usage

# Hears of slow set-up, such as a download: what is going on, how much is done, and of how much.
OnSetup = Callable[[str, int, int], None]


class Outbox:
    """The requests that are out, so that a run which stops can wait for what it has paid for.

    Any thread may close it, or read how many requests are out.
    """

    def __init__(self) -> None:
        self.is_closed = False
        self.awaiting_reply: set[asyncio.Task[object] | None] = set()

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Held around one request. Once the outbox is closed, it cancels the call instead."""
        if self.is_closed:
            raise asyncio.CancelledError
        task = asyncio.current_task()
        self.awaiting_reply.add(task)
        try:
            yield
        finally:
            self.awaiting_reply.discard(task)


@dataclass(frozen=True)
class Setup:
    """Slow work before scoring, such as a download. `total` is 0 when it is not known."""

    note: str
    done: int
    total: int
    unit: str | None = None  # Left out, they are bytes or steps.


@dataclass
class Control:
    usage: Usage = field(default_factory=Usage)
    setup: Setup | None = None
    # Why the run ended early. Work on threads looks at this between rows or batches.
    stopped: str | None = None
    outbox: Outbox = field(default_factory=Outbox)
    # A run that has stopped waits for the calls that it has sent, until this is set.
    abandons_calls: bool = False
    awaits_batches: bool = False  # So the run may go on for a day.

    def stop(self, why: str) -> None:
        self.stopped = self.stopped or why
        self.outbox.is_closed = True

    def on_setup(self, note: str, done: int, total: int) -> None:
        self.setup = Setup(note, done, total)
