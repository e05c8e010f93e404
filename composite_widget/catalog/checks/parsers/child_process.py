"""A child process for the libraries that one small cell can keep busy for minutes or hours.

sqlglot, JSON Schema validators and Python's compiler take exponential time on some inputs, and
sacrebleu's TER is slow on long ones. A thread cannot be stopped inside them, but a process can.
What they log or warn of stays in that process too. This file is also its script.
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
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import IO, Any, Generic, TypeVar, cast

Answer = TypeVar("Answer")

MOST_MEGABYTES = 500
# Several times what the slowest parser needs, so that no ordinary text comes near its limit.
SECONDS_A_CHARACTER = 20e-6
WINDOWS_TIME_FACTOR = 5  # Windows times by the clock, which runs on while a busy machine waits.
REPLY_SECONDS = 0.1
LONGEST_RETRY_SECONDS = 1.0
_GREETING = b"composite-widget worker\n"

_idle: list["_ParserProcess"] = []
_spent = threading.local()
is_stopped: ContextVar[Callable[[], bool]] = ContextVar("is_stopped", default=lambda: False)


class Stopped(BaseException):
    """The run was interrupted. Not an Exception, so that it is never taken for a cell's error."""


class Prepared(Generic[Answer]):
    """The function that `make(*arguments)` returns. The child makes it as it reads the request,
    so importing a library or compiling a schema does not count against a row's time."""

    def __init__(self, make: Callable[..., Callable[..., Answer]], *arguments: object) -> None:
        self._make, self._arguments = make, arguments

    def __call__(self, *texts: str) -> Answer:
        return self._make(*self._arguments)(*texts)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._make, self._arguments


def answers(
    function: Callable[..., Answer], *columns: Iterable[str], seconds: float
) -> list[Answer | Exception]:
    """What `function` returns or raises for each row of the columns, called in the child process.

    A row gets `seconds` of CPU time, and more in proportion to its length.
    """
    rows = list(zip(*columns, strict=True))
    found: list[Answer | Exception] = []
    # Answers come back in groups, which is quicker, until a child dies without saying on which row.
    # That row is then tried twice, which only a short limit can afford.
    one_by_one = len(rows) == 1 or seconds > LONGEST_RETRY_SECONDS
    while len(found) < len(rows):
        _raise_if_stopped()
        try:
            child = _started((function, rows[len(found) :], seconds, one_by_one))
        except (EOFError, OSError):
            cause = f"This check runs in a child process, and {sys.executable!r} did not start one."
            return found + [ValueError(cause)] * (len(rows) - len(found))
        try:
            child.collect(found, len(rows))
        except (EOFError, pickle.UnpicklingError):
            child.close()
            _raise_if_stopped()
            if one_by_one:
                limit = f"{_allowed(seconds, rows[len(found)]):.1f} s or {MOST_MEGABYTES} MB"
                found.append(ValueError(f"Checking this cell takes over {limit}: it was stopped."))
            one_by_one = True
            _add_seconds(seconds)
        except BaseException:
            child.close()
            raise
        else:
            _idle.append(child)
    return found


def answer_or_raise(found: Answer | Exception) -> Answer:
    if isinstance(found, Exception):
        raise found
    return found


def cpu_seconds() -> float:
    """The CPU time of this thread, with that of the child processes that worked for it."""
    return time.thread_time() + float(getattr(_spent, "seconds", 0))


def _raise_if_stopped() -> None:
    if is_stopped.get()():
        raise Stopped


def _allowed(seconds: float, row: tuple[str, ...]) -> float:
    return seconds + SECONDS_A_CHARACTER * sum(map(len, row))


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
        """Returns once the process has read the request and is ready to answer it."""
        _send(request, self._requests)
        # A site's start-up hook may have printed something first.
        if not any(line.endswith(_GREETING) for line in self._replies):
            raise EOFError

    def collect(self, found: list[Any], wanted: int) -> None:
        """Fill `found` up to `wanted` answers. Raises EOFError if the process dies on a row, or
        is killed because the run was stopped."""
        done = threading.Event()
        watcher = threading.Thread(target=self._kill_on_stop, args=(is_stopped.get(), done))
        watcher.start()
        try:
            while len(found) < wanted:
                part, seconds = pickle.load(self._replies)
                found.extend(part)
                _add_seconds(seconds)
        finally:
            done.set()
            watcher.join()

    def _kill_on_stop(self, stopped: Callable[[], bool], done: threading.Event) -> None:
        while not done.wait(REPLY_SECONDS):
            if stopped():
                self.process.kill()
                self.process.wait()  # So that it is not taken for an idle one.

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._replies.close()
        with suppress(OSError):  # A request that it never read.
            self._requests.close()


def _started(request: tuple[Any, ...]) -> _ParserProcess:
    child = _idle_or_new()
    try:
        child.ask(request)
    except BaseException:
        child.close()
        raise
    return child


def _idle_or_new() -> _ParserProcess:
    with suppress(IndexError):
        while True:
            child = _idle.pop()
            if child.owner != os.getpid():  # Inherited through a fork.
                continue
            if child.process.poll() is None:
                return child
            child.close()
    return _ParserProcess()


@atexit.register
def _close_idle() -> None:
    for child in _idle:
        if child.owner == os.getpid():
            child.close()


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
        function, rows, seconds, one_by_one = pickle.load(sys.stdin.buffer)
        replies.write(_GREETING)
        replies.flush()
        found, started = [], time.process_time()
        for number, row in enumerate(rows, 1):
            found.append(_timed(function, row, seconds))
            took = time.process_time() - started
            if one_by_one or took > REPLY_SECONDS or number == len(rows):
                _exit_after(0)
                _send((found, took), replies)
                found, started = [], time.process_time()


def _timed(function: Callable[..., object], row: tuple[str, ...], seconds: float) -> object:
    _exit_after(_allowed(seconds, row))
    try:
        return function(*row)
    except (RecursionError, MemoryError):  # Python's parser reports deep nesting as either.
        return RecursionError()
    except ValueError as error:
        return error if isinstance(error, UnicodeEncodeError) else ValueError(str(error))
    except Exception as error:
        return ValueError(f"The parser broke down on this cell ({type(error).__name__}).")


def _exit_after(seconds: float) -> None:
    """End this process after `seconds` more of CPU time; 0 cancels that.

    Windows has no timer of CPU time, so there the clock counts.
    """
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(WINDOWS_TIME_FACTOR * seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
