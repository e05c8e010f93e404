"""A thread pool that still takes work while Python exits, when pending traces are scored."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class ThreadPool(ThreadPoolExecutor):
    """The standard pool refuses work once the main thread has ended. This one then gives each job
    a daemon thread, and still runs at most `max_workers` at once."""

    def __init__(self, max_workers: int | None = None, thread_name_prefix: str = "") -> None:
        max_workers = max_workers or min(32, (os.cpu_count() or 1) + 4)  # The standard default.
        super().__init__(max_workers, thread_name_prefix)
        self._slots = threading.Semaphore(max_workers)

    def submit(
        self,
        fn: Callable[Arguments, Returned],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Returned]:
        future = Future[Returned]()

        def job() -> None:
            with self._slots:
                if future.set_running_or_notify_cancel():
                    try:
                        future.set_result(fn(*args, **kwargs))
                    except BaseException as error:
                        future.set_exception(error)

        try:
            super().submit(job)
        except RuntimeError as error:
            if "interpreter shutdown" not in str(error):
                raise
            threading.Thread(target=job, daemon=True).start()
        return future
