"""Call a user's function, plain or async, assuming neither that it is thread-safe nor that it ends.

Calls are made on daemon threads, so one that hangs cannot keep Python from exiting.
"""

import asyncio
import contextlib
import contextvars
import ctypes
import inspect
import threading
import time
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from composite_widget.runtime.thread_pool import ThreadPool

Key = TypeVar("Key")

APP_ERROR = "app_error"  # The column that marks a row on which the user's app crashed.
APP_UNFINISHED = "app_unfinished"  # And one that says why the app has not answered a row.
UNREADABLE_ROW = "The app cannot take the row: "  # Starts a cause that no rerun would mend.
APP_TIMEOUT = 300  # Seconds for each reply of an app or a simulated agent, by default.

_WATCH_SECONDS = 0.05
_UNWIND_SECONDS = 0.2  # How long an interrupted call is given to run its `finally` blocks.
_PATIENCE_SECONDS = 2.0  # How long a run waits for a call that may be waiting for that run.


class _CallLock:
    """Lets one call be made at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holder: _CallingThread[Any] | None = None


@dataclass(frozen=True)
class _BlockedThread:
    """The thread that waits for a run to end."""

    loop: asyncio.AbstractEventLoop | None = None  # Held up meanwhile.
    is_main: bool = True


# Two functions may share an object, and runs may overlap (Dask's threads, two builders).
_ONE_AT_A_TIME = _CallLock()
# A check may itself run an eval, which must not wait for the turn or the loop that it holds.
_ENCLOSING = contextvars.ContextVar["_CallingThread[Any] | None"]("enclosing", default=None)
_BLOCKED = contextvars.ContextVar[_BlockedThread | None]("blocked", default=None)
CALLERS_LOOP = contextvars.ContextVar[asyncio.AbstractEventLoop | None]("loop", default=None)


class TimedOut(Exception):
    """A call ran past its time limit."""


class _Interrupted(BaseException):
    """Raised inside a call that is given up on. `except Exception` does not swallow it."""


@dataclass
class FunctionCaller(Generic[Key]):
    """Makes the calls that `next_call` gives, and reports how each ends, from several threads.

    While an `exclusive` call is made, no other exclusive call is made in this process, except by
    a run that it is itself waiting for.
    """

    next_call: Callable[[], tuple[Key, Callable[[], object]] | None]
    on_return: Callable[[Key, object], None]
    on_error: Callable[[Key, BaseException], None]
    exclusive: bool = True
    threads: int = 1
    timeout: float | None = None
    name: str = ""  # Of the function.
    names_in_run: Collection[str] = ()  # Of all the functions that the same run calls.
    created: float = field(default_factory=time.monotonic)
    still_running: int = 0  # Calls that were given up on and could not be interrupted.

    async def run(self, is_stopped: Callable[[], object] = lambda: False) -> None:
        """Returns when the calls are used up or `is_stopped`. Calls under way are interrupted."""
        workers = {_CallingThread(self) for _ in range(self.threads)}
        given_up: list[_CallingThread[Key]] = []
        try:
            while workers and not is_stopped():
                await asyncio.wait([worker.ended for worker in workers], timeout=_WATCH_SECONDS)
                for worker in list(workers):
                    if worker.ended.done():
                        workers.remove(worker)
                        worker.ended.result()
                    elif self.timeout and (call := worker.give_up(after=self.timeout)):
                        self.on_error(call.key, TimedOut())
                        given_up.append(worker)
                        workers.remove(worker)
                        await _unwind([worker])
                        workers.add(_CallingThread(self))
        finally:
            interrupted = [worker for worker in workers if worker.give_up()]
            try:
                await _unwind(interrupted)
            finally:
                self.still_running = sum(not w.ended.done() for w in (*given_up, *interrupted))


@contextlib.contextmanager
def on_callers_loop() -> Iterator[None]:
    """Run users' async code on the loop that awaits us: their clients may be bound to it."""
    before = CALLERS_LOOP.set(asyncio.get_running_loop())
    try:
        yield
    finally:
        CALLERS_LOOP.reset(before)


@contextlib.contextmanager
def blocking_caller() -> Iterator[None]:
    """Say that this thread waits for the run, so that the run never waits for this thread."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = None
    before = _BLOCKED.set(
        _BlockedThread(loop, threading.current_thread() is threading.main_thread())
    )
    try:
        yield
    finally:
        _BLOCKED.reset(before)


async def call_once(
    call: Callable[[], object], *, concurrent: bool, time_limit: float | None, name: str = "agent"
) -> object:
    """What `call` returns, awaited if need be. Raises what it raises, or TimedOut."""
    calls, outcome = [(None, call)], Future[object]()
    caller = FunctionCaller[None](
        lambda: calls.pop() if calls else None,
        lambda _, returned: outcome.set_result(returned),
        lambda _, error: outcome.set_exception(error),
        exclusive=not concurrent,
        timeout=time_limit,
        name=name,
        names_in_run=[name],
    )
    await caller.run()
    return outcome.result(timeout=0)


def whole_reply(returned: object) -> object:
    """A stream of text as the whole text, and a stream of messages as a list."""
    if inspect.isawaitable(returned) or isinstance(returned, AsyncIterable):
        return _awaited_reply(returned)
    if not isinstance(returned, Iterator):
        return returned
    parts = list(returned)
    return "".join(parts) if all(isinstance(part, str) for part in parts) else parts


async def _awaited_reply(returned: object) -> object:
    while inspect.isawaitable(returned):
        returned = await returned
    if isinstance(returned, AsyncIterable):
        returned = iter([part async for part in returned])
    return whole_reply(returned)


@dataclass(slots=True)
class _RunningCall(Generic[Key]):
    key: Key
    started: float
    loop: asyncio.AbstractEventLoop | None = None  # Of an async function.
    task: "asyncio.Task[Any] | None" = None


class _CallingThread(Generic[Key]):
    """A thread that makes one call after another. Once given up on, it reports nothing more."""

    def __init__(self, caller: FunctionCaller[Key]) -> None:
        self._caller, enclosing = caller, _ENCLOSING.get()
        self._call_lock: _CallLock = enclosing._inner_lock if enclosing else _ONE_AT_A_TIME
        # For the runs that its calls wait for.
        self._inner_lock: _CallLock = _CallLock() if caller.exclusive else self._call_lock
        self._taken: _CallLock | None = None
        self._guard = threading.Lock()
        self._given_up = False
        self.call: _RunningCall[Key] | None = None
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._is_within_async: bool = bool(
            enclosing and (enclosing._is_within_async or (enclosing.call and enclosing.call.loop))
        )
        self._loop = self.ended.get_loop() if self._is_within_async else CALLERS_LOOP.get()
        context = contextvars.copy_context()
        self._thread = threading.Thread(target=context.run, args=(self._main,), daemon=True)
        self._thread.start()

    def give_up(self, after: float | None = None) -> _RunningCall[Key] | None:
        """Interrupt and return the running call. With `after`, only once it has run that long."""
        with self._guard:
            call = self.call
            if after is not None and (call is None or time.monotonic() - call.started < after):
                return None
            self._given_up = True
            if call and call.task:
                with contextlib.suppress(RuntimeError):  # Its loop has closed.
                    call.task.get_loop().call_soon_threadsafe(call.task.cancel)
            elif call:
                _interrupt(self._thread)
            return call

    def end_turn(self) -> None:
        if call_lock := self._taken:
            self._taken = call_lock.holder = None
            call_lock.lock.release()

    def _wait_for_turn(self) -> _CallLock | None:
        """Take the lock that lets this thread call. None if it was given up on first."""
        call_lock, seconds = self._call_lock, 0.0
        while not call_lock.lock.acquire(timeout=seconds):
            if self._given_up:
                return None
            if (holder := call_lock.holder) and self._is_holding_up(holder):
                call_lock, seconds = holder._inner_lock, 0.0
            else:
                seconds = _WATCH_SECONDS
        call_lock.holder = self
        return call_lock

    def _is_holding_up(self, other: "_CallingThread[Any]") -> bool:
        """Whether the other's call cannot end before this run does."""
        call, blocked = other.call, _BLOCKED.get()
        if call is None or blocked is None:
            return False
        is_shared = other._caller.name in self._caller.names_in_run
        if call.loop and call.loop is blocked.loop:
            if is_shared:
                raise RuntimeError(
                    f"{other._caller.name} is in use by a run that is awaited on this event loop. "
                    "Wait for that run first, or await this one too, with arun."
                )
            return True
        # Python does not record who handed work to a thread, so this goes by when the run began.
        began = self._caller.created
        is_overdue = call.started < began < time.monotonic() - _PATIENCE_SECONDS
        return is_overdue and not blocked.is_main and not is_shared

    def _main(self) -> None:
        _ENCLOSING.set(self)
        report = partial(self.ended.set_result, None)
        try:
            while not self._given_up and (job := self._caller.next_call()):
                self._make(*job)
        except _Interrupted:
            pass
        except BaseException as error:
            report = partial(self.ended.set_exception, error)
        with contextlib.suppress(RuntimeError, _Interrupted):  # The run's loop has closed.
            self.ended.get_loop().call_soon_threadsafe(report)

    def _make(self, key: Key, function: Callable[[], object]) -> None:
        call_lock = self._wait_for_turn() if self._caller.exclusive else None
        with self._guard:
            self._taken = call_lock
            if self._given_up:
                self.end_turn()
                return
            call = self.call = _RunningCall(key, time.monotonic())
        returned = failure = None
        try:
            returned = function()
            if type(returned) not in (bool, float, tuple) and inspect.isawaitable(returned):
                returned = self._await(returned, call)
        except BaseException as error:
            failure = error
        with self._guard:
            if self._given_up:
                return  # Whoever gave up ends the turn.
            self.call = None
            self.end_turn()
        if failure is None:
            self._caller.on_return(key, returned)
        else:
            self._caller.on_error(key, failure)

    def _await(self, awaitable: Awaitable[object], call: _RunningCall[Key]) -> object:
        outcome: Future[object] = Future()

        async def main() -> None:
            try:
                with self._guard:
                    call.task = asyncio.current_task()
                    if self._given_up:
                        if inspect.iscoroutine(awaitable):
                            awaitable.close()  # Or Python warns that it was never awaited.
                        raise _Interrupted
                outcome.set_result(await awaitable)
            except BaseException as error:
                outcome.set_exception(error)

        call.loop = self._loop or _shared_loop.get()
        asyncio.run_coroutine_threadsafe(main(), call.loop)
        return outcome.result()


async def _unwind(workers: list[_CallingThread[Any]]) -> None:
    """Wait a moment for interrupted calls to end, then let other calls be made."""
    try:
        for _ in range(2):
            if running := [worker for worker in workers if not worker.ended.done()]:
                await asyncio.wait([w.ended for w in running], timeout=_UNWIND_SECONDS)
            tasks = [w.call.task for w in running if w.call and w.call.task]
            if not any(map(_shared_loop.unblock, tasks)):
                break
    finally:
        for worker in workers:
            worker.end_turn()


def _interrupt(thread: threading.Thread) -> None:
    """Raise `_Interrupted` in one of our own threads, as Ctrl-C does in the main one.

    This documented C function is the only way to stop a call that loops for ever. Without it the
    call would hold a core, and race with later calls. A blocking C call is stopped when it returns.
    """
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Interrupted)
    )


class _SharedLoop:
    """One event loop for users' async code, since a client made once is bound to its first loop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[asyncio.AbstractEventLoop, threading.Thread] | None = None
        self._interrupted: asyncio.Task[Any] | None = None

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._running is None or not self._running[1].is_alive():
                loop = asyncio.new_event_loop()
                loop.set_default_executor(ThreadPool())
                self._running = loop, threading.Thread(target=_serve, args=(loop,), daemon=True)
                self._running[1].start()
            return self._running[0]

    def unblock(self, task: "asyncio.Task[Any]") -> bool:
        """Interrupt a cancelled task that never yields; the second time, leave its loop to it."""
        with self._lock:
            if self._running is None or asyncio.current_task(self._running[0]) is not task:
                return False
            if self._interrupted is task:
                self._running = self._interrupted = None
                return False
            self._interrupted = task
            _interrupt(self._running[1])
            return True


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    while not loop.is_closed():
        with contextlib.suppress(_Interrupted, SystemExit, KeyboardInterrupt):
            loop.run_forever()


_shared_loop = _SharedLoop()
