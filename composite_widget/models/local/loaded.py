"""The models that this process has loaded, and the one thread that uses them."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from composite_widget.models.connection import OnSetup
from composite_widget.models.local.server import Interrupt, Server
from composite_widget.models.local.source import Source

T = TypeVar("T")

# Two, so that a judge and a simulated customer do not unload each other at every turn.
_KEPT = 2


class _Models:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="embedded-model")
        self._servers: dict[str, Server] = {}

    async def use(
        self, source: Source, work: Callable[[Server, Interrupt], T], on_setup: OnSetup | None
    ) -> T:
        """Do `work` when its turn comes, whichever event loop asks."""
        loop = asyncio.get_running_loop()
        interrupt = Interrupt()

        def report(doing: str, done: int, total: int) -> None:
            interrupt.check()
            if on_setup is not None:
                loop.call_soon_threadsafe(on_setup, doing, done, total)

        try:
            return await loop.run_in_executor(
                self._thread, lambda: work(self._server(source, report), interrupt)
            )
        except asyncio.CancelledError:
            interrupt.stop()
            raise

    def _server(self, source: Source, report: OnSetup) -> Server:
        server = self._servers.pop(source.identity, None)
        if server is None or not server.running:
            from composite_widget.models.local.fetch import gguf_path

            path = gguf_path(source, report)
            report(f"Loading {source.name}", 0, 1)
            while len(self._servers) >= _KEPT:
                self._servers.pop(next(iter(self._servers))).close()
            server = Server(path)
        self._servers[source.identity] = server
        return server


MODELS = _Models()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=MODELS.forget)
