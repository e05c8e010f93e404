"""Call async code from plain code, even where an event loop is already running."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from composite_widget.runtime.thread_pool import ThreadPool

Returned = TypeVar("Returned")

TICK_SECONDS = 0.1
WIND_DOWN_SECONDS = 5.0


def run_in_background(
    work: Coroutine[Any, Any, Returned], outcome: Future[Returned] | None = None
) -> Future[Returned]:
    """Run `work` on a thread and a loop of its own. Gives `outcome`, or else a new future."""
    outcome = outcome or Future()

    async def main() -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPool())
        try:
            outcome.set_result(await work)
        except BaseException as error:
            outcome.set_exception(error)

    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=(asyncio.run, main()), daemon=True).start()
    return outcome


def wait_ticking(outcome: Future[Any], on_tick: Callable[[], None] | None) -> None:
    while not wait([outcome], TICK_SECONDS).done:
        if on_tick:
            on_tick()


def run_blocking(
    work: Coroutine[Any, Any, Returned], on_tick: Callable[[], None] | None = None
) -> Returned:
    """Run `work` on a loop of its own. `on_tick` is called on this thread while it waits.

    An interrupt cancels the work, gives it a moment to wind down, and is raised again.
    """
    cancel: Future[Callable[[], object]] = Future()

    async def cancellable() -> Returned:
        task = asyncio.ensure_future(work)
        cancel.set_result(lambda: task.get_loop().call_soon_threadsafe(task.cancel))
        return await task

    outcome = run_in_background(cancellable())
    try:
        wait_ticking(outcome, on_tick)
    except BaseException:
        if not outcome.done():
            cancel.result()()
            wait([outcome], WIND_DOWN_SECONDS)
        raise
    return outcome.result()
