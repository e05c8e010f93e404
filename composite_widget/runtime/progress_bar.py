"""Show long work's progress as suits the host: Jupyter, marimo, or a terminal."""

import html
import sys
import time
from dataclasses import dataclass
from typing import Any

from composite_widget.runtime.html_templates import render

QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.25
# For a log, in which each drawing stays.
LOG_SECONDS = 10.0
_BYTES_FROM = 1_000_000


@dataclass(frozen=True)
class Progress:
    title: str
    done: int
    total: int  # 0 when it is not known.
    unit: str

    @property
    def stage(self) -> tuple[str, int]:
        """Each stage of the work has a bar of its own."""
        return self.title, self.total

    @property
    def is_measured(self) -> bool:
        return self.total > 0 and (self.total, self.unit) != (1, "steps")

    @classmethod
    def of_setup(cls, note: str, done: int, total: int, unit: str | None = None) -> "Progress":
        return cls(note, done, total, unit or ("B" if total >= _BYTES_FROM else "steps"))


class ProgressBar:
    """Short work shows nothing. In a notebook the bar goes when it is closed."""

    def __init__(self) -> None:
        self._show_from = time.monotonic() + QUIET_SECONDS
        self._host: _Terminal | _Jupyter | _Marimo | None = None

    @property
    def is_open(self) -> bool:
        return self._host is not None

    def show(self, progress: Progress) -> None:
        if self._host or time.monotonic() >= self._show_from:
            self._host = self._host or _host()
            self._host.draw(progress)

    def close(self) -> None:
        if self._host:
            self._host.close()


def say(message: str) -> None:
    """Notebooks paint standard error as a failure; elsewhere, standard output may be data."""
    print(message, file=sys.stderr if isinstance(_host(), _Terminal) else sys.stdout, flush=True)


def _host() -> "_Terminal | _Jupyter | _Marimo":
    if (marimo := sys.modules.get("marimo")) and marimo.running_in_notebook():
        return _Marimo(marimo)
    if (ipython := sys.modules.get("IPython")) and hasattr(ipython.get_ipython(), "kernel"):
        return _Jupyter()
    return _Terminal()


class _Terminal:
    def __init__(self) -> None:
        self._bar: Any = None
        self._stage: object = None  # Kept here, since a bar that TQDM_DISABLE turns off has none.

    def draw(self, progress: Progress) -> None:
        if progress.stage != self._stage:
            from tqdm import tqdm

            self.close()
            self._stage = progress.stage
            in_bytes = progress.unit == "B"
            self._bar = tqdm(
                desc=progress.title,
                total=progress.total or None,
                initial=progress.done,
                unit="B" if in_bytes else f" {progress.unit}",
                unit_scale=in_bytes,
                bar_format=None if progress.is_measured else "{desc} [{elapsed}]",
                miniters=0,
                mininterval=REDRAW_SECONDS if sys.stderr.isatty() else LOG_SECONDS,
            )
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _Jupyter:
    """Plain HTML that is updated in place. A widget would leave its state in the saved notebook."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._first: tuple[Progress, float] | None = None  # In the present stage.
        self._drawn_at = -REDRAW_SECONDS

    def draw(self, progress: Progress) -> None:
        now = time.monotonic()
        if self._first is None or self._first[0].stage != progress.stage:
            self._first = progress, now
        elif now < self._drawn_at + REDRAW_SECONDS:
            return
        self._drawn_at, (first, since) = now, self._first
        figures = _figures(progress, progress.done - first.done, now - since)
        markup = render(__package__, "progress.html", progress=progress, figures=figures)
        self._display({"text/plain": f"{progress.title} {figures}", "text/html": markup})

    def close(self) -> None:
        self._display({"text/plain": "", "text/html": ""})

    def _display(self, bundle: dict[str, str]) -> None:
        from IPython import display

        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = display.display(bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]


def _figures(progress: Progress, gained: int, seconds: float) -> str:
    from tqdm import tqdm

    if not progress.is_measured:
        return ""
    figures = (
        f"{progress.done / progress.total:.0%}"
        if progress.unit == "B"
        else f"{progress.done:,} of {progress.total:,} {progress.unit}"
    )
    if gained <= 0:
        return figures
    left = (progress.total - progress.done) * seconds / gained
    return f"{figures}, {tqdm.format_interval(left)} left"


class _Marimo:
    def __init__(self, marimo: Any) -> None:
        self._status = marimo.status
        self._stage: tuple[str, int] | None = None
        self._shown: Any = None
        self._bar: Any = None
        self._done = 0

    def draw(self, progress: Progress) -> None:
        if progress.stage != self._stage:
            self.close()
            self._stage, self._done = progress.stage, 0
            options = {"title": html.escape(progress.title), "remove_on_exit": True}
            # marimo would time the work that was done before the bar appeared as instant.
            no_speed = {"show_rate": False, "show_eta": False}
            self._shown = (
                self._status.progress_bar(total=progress.total, **no_speed, **options)
                if progress.total
                else self._status.spinner(**options)
            )
            self._bar = self._shown.__enter__()
        # Even with nothing gained: marimo does not draw an update that comes soon after another.
        if progress.total and progress.done >= self._done:
            self._bar.update(progress.done - self._done)
            self._done = progress.done

    def close(self) -> None:
        if self._shown is not None:
            self._shown.__exit__(None, None, None)
