"""The static copy of a builder that a saved notebook shows when there is no kernel.

It is a second output. A fallback inside the widget's own output is hidden by "model not found",
and updating that output would remount the widget.
"""

import secrets
import threading
from typing import Any, TypedDict

from IPython.core.getipython import get_ipython

from composite_widget.report.notebook_snapshot import notice_html, snapshot_html
from composite_widget.widget.protocol.requests import request
from composite_widget.widget.protocol.router import error_message
from composite_widget.widget.results.scores import ScoresArea, form_composite
from composite_widget.widget.state.session import Area, Session, Topic

# Drawing it competes with the live plots, so it waits until the form has been left alone.
_QUIET_SECONDS = 1.0


class SnapshotState(TypedDict):
    marker: str
    version: int


class SnapshotArea(Area):
    name = "snapshot"
    watches = ("draft", "data", "model")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scores = session.area(ScoresArea)
        self._scores.listeners.append(self._update_soon)
        self._marker = f"composite-widget-snapshot-{secrets.token_hex(6)}"
        self._shell: Any = None
        self._timer: threading.Timer | None = None
        self._updating = threading.Lock()
        self._closed = False
        self._version = 0
        self._sent = ""

    def state(self) -> SnapshotState:
        return {"marker": self._marker, "version": self._version}

    @request(visitors=True)
    def ping(self) -> None:
        """Lets a view learn that it has a kernel, and so may hide the snapshot."""

    @request(visitors=True)
    def html(self) -> str:
        """The last snapshot, for a view to store: a reloaded page ignores a display's updates."""
        return self._sent

    def display(self) -> None:
        shell: Any = get_ipython()
        if not hasattr(shell, "kernel"):
            return
        self._send(shell, update=False)
        if self._shell is None and not self._closed:
            self._shell = shell
            # A notebook that is executed unattended may end before a timer does.
            shell.events.register("post_run_cell", self._update)

    def on_change(self, topics: frozenset[Topic]) -> None:
        self._update_soon()

    def close(self) -> None:
        self._closed = True
        if self._shell is not None:
            self._update()
            self._shell.events.unregister("post_run_cell", self._update)
            self._shell = None

    def _update_soon(self) -> None:
        if self._shell is None:
            return
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_QUIET_SECONDS, self._update)
        self._timer.daemon = True
        self._timer.start()

    def _update(self, _cell: object = None) -> None:
        with self._updating:
            with self.session.lock:
                shell, timer, self._timer = self._shell, self._timer, None
            if shell and timer:
                timer.cancel()
                self._send(shell, update=True)

    def _send(self, shell: Any, *, update: bool) -> None:
        version = self._version + 1
        classes = f"{self._marker} snapshot-version-{version}"
        try:
            html = self._html(classes)
        except Exception as error:  # It must not keep the widget itself from being used.
            html = notice_html(f"No snapshot could be made. {error_message(error)}", classes)
        data = {"text/html": html, "text/plain": ""}
        shell.display_pub.publish(data, transient={"display_id": self._marker}, update=update)
        with self.session.lock:
            self._sent, self._version = html, version
            self.publish()

    def _html(self, classes: str) -> str:
        with self.session.lock:
            shown = self._scores.shown
            record = shown.record if shown else None
            composite, is_stale = form_composite(self.session), bool(self._scores.out_of_date)
        composite = composite or (record.composite if record is not None else None)
        return snapshot_html(composite, record, out_of_date=is_stale, classes=classes)
