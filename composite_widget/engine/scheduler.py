"""Walk the rows, keeping each model busy with only as many calls in memory as that takes."""

import asyncio
import time
from collections.abc import Coroutine, Sequence
from contextlib import suppress

import numpy as np

from composite_widget.engine.skipping import Skipping
from composite_widget.engine.task import Task
from composite_widget.judging.calls import Call, RowTexts, pending_by_row, sharing_a_prefix
from composite_widget.judging.grader import Asker
from composite_widget.runtime.control import Control
from composite_widget.scoring.cells import Status

# Cached rows never wait, so the loop is given a turn this often, to hear of an interrupt.
BREATHE_SECONDS = 0.01
# The throttle adds slots by the clock too, with no call ending to say so.
LOOK_AGAIN_SECONDS = 0.02


class Dispatch:
    def __init__(
        self, askers: Sequence[Asker], control: Control, skipping: Skipping | None
    ) -> None:
        self._askers, self._control, self._skipping = askers, control, skipping
        self._asker_of = {task: asker for asker in askers for task in asker.lane.tasks}
        self._jobs: set[asyncio.Task[None]] = set()
        self._failure: BaseException | None = None
        self._call_ended, self._all_ended = asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        # A row that skips takes its judges in turn; otherwise no model waits for another.
        together = [self._askers] if self._skipping else [[asker] for asker in self._askers]
        if self._skipping:
            self._skip_settled_rows(self._skipping)
        for askers in together:
            self._spawn(self._walk(askers))
        try:
            while self._jobs and not self._control.stopped:
                await _at_most_a_moment(self._all_ended)
        finally:
            await self._wind_down()
        if self._failure:
            raise self._failure

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        job = asyncio.create_task(work)
        self._jobs.add(job)
        job.add_done_callback(self._ended)

    def _ended(self, job: asyncio.Task[None]) -> None:
        self._jobs.discard(job)
        if not job.cancelled() and (failure := job.exception()):
            self._failure = self._failure or failure
            self._control.stop(str(failure) or repr(failure))
        if not self._jobs:
            self._all_ended.set()

    async def _wind_down(self) -> None:
        """Cancel each job unless it awaits a reply, which is paid for. It is looked at again,
        since after a refusal it would go on to wait for another try."""
        control = self._control
        while self._jobs:
            control.outbox.is_closed = True
            spared = () if control.abandons_calls else control.outbox.awaiting_reply
            for job in self._jobs:
                if job not in spared and not job.cancelling():
                    job.cancel()
            # The run is ending already. Only `abandons_calls` ends it sooner.
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(LOOK_AGAIN_SECONDS)

    def _skip_settled_rows(self, skipping: Skipping) -> None:
        for task in self._asker_of:
            rows = task.cells.pending_rows()
            needless = rows[skipping.needless(task, rows)]
            task.cells.set_error(needless, None, Status.SKIPPED)
            self._control.usage.calls_saved += len(needless)

    async def _walk(self, askers: Sequence[Asker]) -> None:
        breathe_at = time.monotonic() + BREATHE_SECONDS
        judges = [task for asker in askers for task in asker.lane.tasks]
        cells_left = sum(len(task.cells.pending_rows()) for task in judges)
        for row, tasks in pending_by_row(judges):
            cells_left -= len(tasks)
            if self._control.stopped:
                return
            if calls := self._unanswered(row, tasks):
                for asker in askers:
                    asker.lane.expect(cells_left)
                while any(asker.under_way >= asker.lane.wanted_calls for asker in askers):
                    await _at_most_a_moment(self._call_ended)
                self._start(calls)
            if time.monotonic() > breathe_at:
                await asyncio.sleep(0)
                breathe_at = time.monotonic() + BREATHE_SECONDS

    def _unanswered(self, row: int, tasks: Sequence[Task]) -> list[Call]:
        calls: list[Call] = []
        texts: RowTexts = {}
        for task in tasks:
            asker = self._asker_of[task]
            call = asker.lane.call_for(task, row, texts)
            if isinstance(call, ValueError):
                task.cells.set_error(row, str(call))
            elif not asker.from_memory(call):
                calls.append(call)
        return calls

    def _start(self, calls: list[Call]) -> None:
        if skipping := self._skipping:
            calls.sort(key=lambda call: -skipping.influence[call.task])
            self._launch(calls[0], calls[1:])
            return
        lane = self._asker_of[calls[0].task].lane
        for first, *others in sharing_a_prefix(calls):
            later: list[Call] = []
            self._launch(first, later)
            for call in others:
                if lane.gains_by_waiting(first.request, call.request):
                    later.append(call)
                else:
                    self._launch(call, [])

    def _launch(self, call: Call, later: list[Call]) -> None:
        self._asker_of[call.task].under_way += 1
        self._spawn(self._ask(call, later))

    async def _ask(self, call: Call, later: list[Call]) -> None:
        asker = self._asker_of[call.task]
        if self._skipping and self._skipping.needless(call.task, np.array([call.row]))[0]:
            call.task.cells.set_error(call.row, None, Status.SKIPPED)
            self._control.usage.calls_saved += 1
        else:
            await asker.ask(call)
        if later and self._skipping:
            self._launch(later[0], later[1:])
        else:
            for sibling in later:
                self._launch(sibling, [])
        asker.under_way -= 1
        self._call_ended.set()


async def _at_most_a_moment(event: asyncio.Event) -> None:
    """Wait for the next time that `event` is set, or until it is time to look again."""
    event.clear()
    timer = asyncio.get_running_loop().call_later(LOOK_AGAIN_SECONDS, event.set)
    try:
        await event.wait()
    finally:
        timer.cancel()
