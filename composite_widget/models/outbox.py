"""The requests that are out, so that a run which stops can wait for what it has paid for."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Outbox:
    """Any thread may close it, or read how many requests are out."""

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
