"""Run users' code in a child process, so that only a finished run can choose the exit code.

A check, or a library that it calls, can end its process with 0 and skip every handler.
"""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable


def supervised(work: Callable[[], int], unfinished: int) -> int:
    """The code that `work` returns, or `unfinished` if its process ends first.

    Call it before any thread starts. It returns in both processes.
    """
    if not hasattr(os, "fork"):
        return work()
    parents_end, childs_end = socket.socketpair()
    # Ctrl-C may reach one process or both, and a second one abandons calls. So the child heeds
    # only the parent's relay.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGUSR1, signal.default_int_handler)
    if child := os.fork():
        childs_end.close()
        return _wait_for(child, parents_end, unfinished)
    parents_end.close()
    threading.Thread(target=_end_with_parent, args=(childs_end, unfinished), daemon=True).start()
    code = work()
    childs_end.send(bytes([code]))
    return code


def _wait_for(child: int, channel: socket.socket, unfinished: int) -> int:
    signal.signal(signal.SIGINT, lambda *_: os.kill(child, signal.SIGUSR1))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with contextlib.suppress(BlockingIOError):  # A process that the child started holds it open.
        if code := channel.recv(1, socket.MSG_DONTWAIT):
            return code[0]
    how = f"exit code {status}" if status >= 0 else signal.strsignal(-status)
    print(
        f"composite-widget: the run's process ended before its verdict ({how}). A check may have "
        "ended it. Any --out file may be from an earlier run.",
        file=sys.stderr,
    )
    return unfinished


def _end_with_parent(channel: socket.socket, code: int) -> None:
    """Killing the command must stop its spending."""
    with contextlib.suppress(OSError):
        channel.recv(1)
    os._exit(code)
