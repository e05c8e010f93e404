"""Show the progress of a run that Python or the command line waits for."""

from composite_widget.engine.run import Run
from composite_widget.results.record import INTERRUPTED
from composite_widget.runtime.progress_bar import Progress, ProgressBar, say
from composite_widget.text.phrases import count, left_in_batches
from composite_widget.text.remedies import Wording, worded


class RunProgress:
    """With `is_shown` false there is no bar, but why a run waits or ends early is still said."""

    def __init__(self, run: Run, title: str, is_shown: bool) -> None:
        self._never_began = bool(run.control.stopped)  # As when the app was interrupted.
        self._run, self._title, self._is_shown = run, title, is_shown
        self._bar = ProgressBar()
        self._waited_for = 0

    def refresh(self) -> None:
        run, setup = self._run, self._run.control.setup
        if not self._waited_for and (sent := run.waiting_for):
            self._waited_for = sent
            self._bar.close()
            self._bar = ProgressBar()
            if run.control.stopped == INTERRUPTED:
                calls = count(sent, "call")
                say(f"Waiting for {calls} already sent. Interrupt again to stop waiting.")
        if not self._is_shown:
            return
        if sent := self._waited_for:
            self._bar.show(Progress("Waiting for replies", sent - run.waiting_for, sent, "calls"))
        elif setup:
            self._bar.show(Progress.of_setup(setup.note, setup.done, setup.total, setup.unit))
        else:
            self._bar.show(Progress(self._title, *run.progress(), "cells"))

    def close(self) -> None:
        if self._bar.is_open:
            self.refresh()
        self._bar.close()

    def say_why_it_stopped(self, wording: Wording) -> None:
        control = self._run.control
        if not control.stopped:
            return
        done, total = self._run.progress()
        count_done = f"{done:,} of {total:,} cells finished."
        how_far = "Nothing was scored." if self._never_began else count_done
        message = f"{worded(control.stopped, wording)} {how_far}"
        if abandoned := control.usage.abandoned:
            message += f" Abandoned {count(abandoned, 'call')} already sent, which may be billed."
        if left := control.usage.left_in_batches:
            message += " " + left_in_batches(left)
        say(message)
