"""Start llama.cpp's server for this user alone, and call it."""

import asyncio
import contextlib
import http.client
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

from composite_widget.models.connection import CallFailed, ModelUnusable
from composite_widget.runtime.control import OnSetup

CONTEXT_TOKENS = 8192
THREADS_VARIABLE = "COMPOSITE_WIDGET_LOCAL_THREADS"
_LONGEST_SOCKET_FOLDER = 70


class Abandoned(BaseException):
    """Nobody waits for this work any more. Like a cancellation, it is not an error to handle."""


class Interrupt:
    """Lets one thread stop the calls that another is making."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._connection: socket.socket | None = None

    def stop(self) -> None:
        self._stopped.set()
        if self._connection is not None:
            with contextlib.suppress(OSError):
                self._connection.shutdown(socket.SHUT_RDWR)

    def watch(self, connection: socket.socket) -> None:
        self._connection = connection
        self.check()

    def check(self) -> None:
        if self._stopped.is_set():
            raise Abandoned

    def reporter(self, on_setup: OnSetup | None) -> OnSetup:
        """For another thread: passes its progress to the running loop, and ends it once stopped."""
        loop = asyncio.get_running_loop()

        def report(doing: str, done: int, total: int) -> None:
            self.check()
            if on_setup is not None:
                loop.call_soon_threadsafe(on_setup, doing, done, total)

        return report


class Server:
    """Listens on a socket in a private folder, or with `loopback` on a port; both need the key."""

    def __init__(self, path: Path, *, loopback: bool = os.name == "nt") -> None:
        threads = thread_count()
        self.key = secrets.token_urlsafe(32)
        short_enough = loopback or len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER
        folder = Path(tempfile.mkdtemp(prefix="cw-", dir=None if short_enough else "/tmp"))
        settings = {
            "path": str(path),
            "folder": str(folder),
            "host": "127.0.0.1" if loopback else str(folder / "model.sock"),
            "key": self.key,
            "context": CONTEXT_TOKENS,
            "threads": threads,
        }
        with tempfile.TemporaryFile() as log:
            # Its own session keeps a notebook's interrupt from unloading the model.
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
            self.close = weakref.finalize(self, _end, self._process, folder, os.getpid())
            self.address = self._started(settings)
            if not self.address:
                self.close()
                log.seek(0)
                said = log.read().decode(errors="replace").strip().partition("\n")[0]
                raise ModelUnusable(
                    f"llama.cpp could not load {path.name}. Check that it is a whole GGUF chat "
                    f"model and that there is memory for it. {said}".strip()
                )

    def _started(self, settings: dict[str, Any]) -> str:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._process.stdin.write(json.dumps(settings).encode() + b"\n")
        self._process.stdin.flush()
        lines = (line for line in self._process.stdout if line.startswith(b"listening "))
        return next(lines, b"").decode().removeprefix("listening ").strip()

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def call(self, route: str, body: dict[str, Any] | None, interrupt: Interrupt) -> Any:
        client = http.client.HTTPConnection("localhost")
        try:
            client.sock = self._connect()
            interrupt.watch(client.sock)
            client.request(
                "GET" if body is None else "POST",
                route,
                None if body is None else json.dumps(body),
                {"Authorization": f"Bearer {self.key}"},
            )
            answer = json.load(client.getresponse())
        except (OSError, http.client.HTTPException) as error:
            interrupt.check()
            raise CallFailed("The embedded model stopped, perhaps for lack of memory.") from error
        finally:
            client.close()
        if "error" in answer:
            raise CallFailed(f"The embedded model failed: {answer['error']['message']}")
        return answer

    def _connect(self) -> socket.socket:
        scheme, _, place = self.address.partition("://")
        if scheme != "unix":
            return socket.create_connection(("127.0.0.1", int(place.rpartition(":")[2])))
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.connect(place)
        except OSError:
            connection.close()
            raise
        return connection


def thread_count() -> int:
    """Threads wait for each other at every layer, so more than the real cores is far slower."""
    chosen = os.environ.get(THREADS_VARIABLE)
    if not chosen:
        import loky  # type: ignore[import-untyped]

        # loky's count respects a container's CPU quota, which the machine's own does not.
        return min(int(loky.cpu_count(only_physical_cores=True)), 16)
    if not chosen.isdecimal() or int(chosen) < 1:
        raise ModelUnusable(f"{THREADS_VARIABLE} must be a whole number above 0, not {chosen!r}.")
    return int(chosen)


def _end(process: "subprocess.Popen[bytes]", folder: Path, owner: int) -> None:
    if os.getpid() != owner:  # a forked worker must leave its parent's model running
        return
    with process:
        process.kill()
    (folder / "model.sock").unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        folder.rmdir()
