"""A process for the parsers that a small cell can keep busy for hours.

sqlglot, JSON Schema validators and Python's compiler all take exponential time on some inputs, and
no thread can be stopped inside them. A process can. This file is also that process's script.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import IO, Any, Generic, TypeVar, cast

Answer = TypeVar("Answer")

MOST_MEGABYTES = 500
# Several times what the slowest parser needs, so that no ordinary text comes near its limit.
SECONDS_A_CHARACTER = 20e-6
WINDOWS_PATIENCE = 5  # Its timer counts the clock, which runs on while a busy machine waits.
REPLY_SECONDS = 0.1
_GREETING = b"composite-widget worker\n"

_idle: list["_ParserProcess"] = []
_spent = threading.local()
is_stopped: ContextVar[Callable[[], bool]] = ContextVar("is_stopped", default=lambda: False)


class Stopped(BaseException):
    """The run was interrupted. This is no cell's error, so it is not an Exception."""


class Prepared(Generic[Answer]):
    """The function that `make(argument)` returns. The worker makes it as it reads the request,
    so importing a library or compiling a schema does not count against a text's time."""

    def __init__(self, make: Callable[[Any], Callable[[str], Answer]], argument: object) -> None:
        self._make, self._argument = make, argument

    def __call__(self, text: str) -> Answer:
        return self._make(self._argument)(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, (self._argument,)


def answers(
    answer: Callable[[str], Answer], texts: list[str], seconds: float
) -> list[Answer | Exception]:
    """The answer for each text, or its error, with `seconds` of CPU time for a short one."""
    found: list[Answer | Exception] = []
    # Answers come back in groups, which is quicker, until a worker dies without saying on which.
    one_by_one = len(texts) == 1
    while len(found) < len(texts):
        _raise_if_stopped()
        try:
            worker = _started((answer, texts[len(found) :], seconds, one_by_one))
        except (EOFError, OSError):
            cause = f"This check runs in a child process, and {sys.executable!r} did not start one."
            return found + [ValueError(cause)] * (len(texts) - len(found))
        try:
            worker.collect(found, len(texts))
        except (EOFError, pickle.UnpicklingError):
            worker.close()
            if one_by_one:
                limit = f"{_allowed(seconds, texts[len(found)]):.1f} s or {MOST_MEGABYTES} MB"
                found.append(ValueError(f"Checking this cell takes over {limit}: it was stopped."))
            one_by_one = True
            _add_seconds(seconds)
        except BaseException:
            worker.close()
            raise
        else:
            _idle.append(worker)
    return found


def answer_or_raise(found: Answer | Exception) -> Answer:
    if isinstance(found, Exception):
        raise found
    return found


def cpu_seconds() -> float:
    """The CPU time of this thread, with that of the workers on its behalf."""
    return time.thread_time() + float(getattr(_spent, "seconds", 0))


def _raise_if_stopped() -> None:
    if is_stopped.get()():
        raise Stopped


def _allowed(seconds: float, text: str) -> float:
    return seconds + SECONDS_A_CHARACTER * len(text)


def _add_seconds(seconds: float) -> None:
    _spent.seconds = getattr(_spent, "seconds", 0) + seconds


class _ParserProcess:
    def __init__(self) -> None:
        self.owner = os.getpid()
        self.process = subprocess.Popen(
            [sys.executable, "-P", __file__, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # What the parsers warn of is the data's, not the user's.
            start_new_session=True,  # Out of reach of Ctrl-C, even while Python is starting.
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(IO[bytes], self.process.stdout)

    def ask(self, request: tuple[Any, ...]) -> None:
        """Returns once the worker has read the request and is ready to answer it."""
        _send(request, self._requests)
        # A site's start-up hook may have printed something first.
        if not any(line.endswith(_GREETING) for line in self._replies):
            raise EOFError

    def collect(self, found: list[Any], wanted: int) -> None:
        """Fill `found` up to `wanted` answers. Raises EOFError if the worker dies on a text."""
        while len(found) < wanted:
            part, seconds = pickle.load(self._replies)
            found.extend(part)
            _add_seconds(seconds)
            if len(found) < wanted:
                _raise_if_stopped()

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._replies.close()
        with suppress(OSError):  # A request that it never read.
            self._requests.close()


def _started(request: tuple[Any, ...]) -> _ParserProcess:
    worker = _take_worker()
    try:
        worker.ask(request)
    except BaseException:
        worker.close()
        raise
    return worker


def _take_worker() -> _ParserProcess:
    with suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.owner != os.getpid():  # Inherited through a fork.
                continue
            if worker.process.poll() is None:
                return worker
            worker.close()
    return _ParserProcess()


@atexit.register
def _close_workers() -> None:
    for worker in _idle:
        if worker.owner == os.getpid():
            worker.close()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    """Answer requests until the parent closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # An interrupt is the run's to handle.
    if sys.platform != "win32":  # A signal that the parent ignores or blocks is so here too.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    if sys.platform == "linux":  # Elsewhere only the time limit bounds memory.
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEGABYTES * 10**6,) * 2)
    sys.path[:] = sys.argv[1:]
    # Empty stand-ins for our packages, whose own imports (pandas, Arrow) would take a second.
    name = "composite_widget.catalog.checks.parsers"
    for folder in Path(__file__).parents[:4]:
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(folder)]
        name = name.rpartition(".")[0]
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        answer, texts, seconds, one_by_one = pickle.load(sys.stdin.buffer)
        replies.write(_GREETING)
        replies.flush()
        found, started = [], time.perf_counter()
        for number, text in enumerate(texts, 1):
            found.append(_timed(answer, text, seconds))
            took = time.perf_counter() - started
            if one_by_one or took > REPLY_SECONDS or number == len(texts):
                _exit_after(0)
                _send((found, took), replies)
                found, started = [], time.perf_counter()


def _timed(answer: Callable[[str], object], text: str, seconds: float) -> object:
    _exit_after(_allowed(seconds, text))
    try:
        return answer(text)
    except (RecursionError, MemoryError):  # The second is how Python's parser says the first.
        return RecursionError()
    except ValueError as error:
        return error if isinstance(error, UnicodeEncodeError) else ValueError(str(error))
    except Exception as error:
        return ValueError(f"The parser broke down on this cell ({type(error).__name__}).")


def _exit_after(seconds: float) -> None:
    """0 cancels. Windows has no timer of CPU time, so there the clock counts."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(WINDOWS_PATIENCE * seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
