"""Keeping a row's cells in step inside a panel, so that they can still share a request."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Rendezvous:
    """A barrier whose parties come and go. It opens when all those present are waiting at it."""

    def __init__(self) -> None:
        self._present = 0
        self._waiting: list[asyncio.Future[None]] = []

    @contextmanager
    def attending(self) -> Iterator[None]:
        self._present += 1
        try:
            yield
        finally:
            self._present -= 1
            self._open_if_complete()

    async def wait(self) -> None:
        """All who wait go on in one turn of the event loop."""
        await asyncio.sleep(0)  # Parties that were started together have then all come in.
        self._waiting.append(opened := asyncio.get_running_loop().create_future())
        self._open_if_complete()
        await opened

    def _open_if_complete(self) -> None:
        self._waiting = [waiter for waiter in self._waiting if not waiter.done()]
        if len(self._waiting) >= self._present:
            for waiter in self._waiting:
                waiter.set_result(None)
