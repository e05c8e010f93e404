"""`run`, `arun` and `estimate`, which every eval has."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from composite_widget.engine.options import RunOptions
from composite_widget.engine.progress import RunProgress
from composite_widget.engine.run import Run, as_composite
from composite_widget.evals import validation
from composite_widget.evals.base import Eval
from composite_widget.evals.composite import Composite
from composite_widget.evals.model import Model, as_model
from composite_widget.results.record import INTERRUPTED, Record
from composite_widget.runtime.blocking import TICK_SECONDS, run_in_background, wait_ticking
from composite_widget.runtime.user_calls import CALLERS_LOOP, blocking_caller
from composite_widget.sources.frames import as_frame

if TYPE_CHECKING:
    from composite_widget.api.result import Result
    from composite_widget.judging.estimate import RunEstimate

PathName = str | os.PathLike[str]


class RunArguments(TypedDict, total=False):
    model: Model | str | None
    cache: bool | PathName
    params: Mapping[str, Any] | None
    confirm: Model | str | Sequence[Model | str]
    max_cost: float | None
    verdict_only: bool
    media: Literal["omit"] | None
    reuse: "Result | PathName | None"
    progress: bool


class Runnable(Eval):
    def run(
        self,
        data: Any,
        mapping: Mapping[str, str] | None = None,
        **arguments: Unpack[RunArguments],
    ) -> "Result":
        """Score each row of a frame, a list of dicts or a file. A Dask frame gives a lazy frame.

        mapping: the column for each variable that is not found by name.
        model: judges the children that have no model of their own.
        cache: False for no reply cache, or the path of one.
        params: a single eval's parameters.
        confirm: models named in a saved eval that rows may be sent to.
        max_cost: stop before spending more dollars than this.
        verdict_only: skip judges that can no longer change a row's verdict.
        media: "omit" judges the text alone of a cell that holds an image, a file or audio.
        reuse: an earlier result, or its file, to take matching cells from.
        progress: False hides the bar that long runs show.

        When interrupted, it waits for the calls already sent, unless interrupted again. It then
        returns the cells that finished; the others are unknown.
        """
        if type(data).__module__.startswith("dask"):
            from composite_widget.engine.dask_run import run_on_dask

            lazy: Any = run_on_dask(_whole(self, arguments), data, _options(mapping, arguments))
            return lazy  # type: ignore[no-any-return]
        run = planned(self, data, mapping, arguments)
        progress = RunProgress(run, self.name, arguments.get("progress", True))
        with closing(progress), blocking_caller():
            record = _through_interrupts(run, progress.refresh)
        progress.say_why_it_stopped()
        return _result_class()(record)

    async def arun(
        self,
        data: Any,
        mapping: Mapping[str, str] | None = None,
        **arguments: Unpack[RunArguments],
    ) -> "Result":
        """`run`, to await. If cancelled, it first waits for the calls already sent."""
        run = await asyncio.to_thread(planned, self, data, mapping, arguments)
        progress = RunProgress(run, self.name, arguments.get("progress", True))

        async def show_progress() -> None:
            while arguments.get("progress", True):
                await asyncio.sleep(TICK_SECONDS)
                progress.refresh()

        before = CALLERS_LOOP.set(asyncio.get_running_loop())
        # On a loop of its own, so that replies are cached even while the caller's is held up.
        outcome = asyncio.wrap_future(run_in_background(run.execute()))
        CALLERS_LOOP.reset(before)
        showing = asyncio.ensure_future(show_progress())
        try:
            await asyncio.wait([outcome])
        except asyncio.CancelledError:
            run.cancel(INTERRUPTED)
            with _hearing_interrupts(run):
                await run.wait_for(outcome)
            raise
        finally:
            showing.cancel()
            progress.close()
        return _result_class()(outcome.result())

    def estimate(
        self,
        data: Any,
        mapping: Mapping[str, str] | None = None,
        **arguments: Unpack[RunArguments],
    ) -> "RunEstimate":
        """The calls, tokens and cost that `run` would still need. Nothing is sent."""
        return planned(self, data, mapping, arguments).estimate()


def planned(
    definition: Eval,
    data: Any,
    mapping: Mapping[str, str] | None,
    arguments: RunArguments,
    *,
    is_partition: bool = False,
) -> Run:
    """A run that has passed every early check, and has not started."""
    options = replace(_options(mapping, arguments), is_partition=is_partition)
    return Run(_whole(definition, arguments), as_frame(data), options)


def _through_interrupts(run: Run, on_tick: Callable[[], None]) -> Record:
    """One interrupt stops the run, a second abandons its calls, and a third waits for nothing."""
    outcome: Future[Record] = Future()
    for interrupts in range(3):
        try:
            if not interrupts:  # One may come while the thread is starting.
                run_in_background(run.execute(), outcome)
            wait_ticking(outcome, on_tick)
        except KeyboardInterrupt:
            run.cancel(INTERRUPTED)
        except BaseException:
            run.stop(INTERRUPTED)
            raise
        else:
            return outcome.result()
    return run.snapshot()


@contextmanager
def _hearing_interrupts(run: Run) -> Iterator[None]:
    """Jupyter cancels a cell that awaits at its first interrupt, and drops the later ones."""
    kernels = signal.getsignal(signal.SIGINT)
    on_main_thread = threading.current_thread() is threading.main_thread()
    if not ("ipykernel" in sys.modules and on_main_thread and callable(kernels)):
        yield
        return

    def abandon(*arguments: Any) -> None:
        run.cancel(INTERRUPTED)
        kernels(*arguments)

    signal.signal(signal.SIGINT, abandon)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is abandon:  # Each cell sets its own.
            signal.signal(signal.SIGINT, kernels)


def _whole(definition: Eval, arguments: RunArguments) -> Composite:
    from composite_widget.api.evals import publish

    return publish(as_composite(definition, arguments.get("params")))


def _result_class() -> "type[Result]":
    # A result holds evals and evals make results, so one of the two imports has to wait.
    from composite_widget.api.result import Result

    return Result


def _options(mapping: Mapping[str, str] | None, arguments: RunArguments) -> RunOptions:
    for name in arguments.keys() - RunArguments.__annotations__:
        hint = validation.did_you_mean(name, RunArguments.__annotations__)
        raise TypeError(f"run() has no argument {name!r}.{hint}")
    cache, max_cost = arguments.get("cache", True), arguments.get("max_cost")
    confirm, reuse = arguments.get("confirm", ()), arguments.get("reuse")
    verdict_only = arguments.get("verdict_only", False)
    validation.of_type(verdict_only, bool, "verdict_only")
    validation.one_of(arguments.get("media"), ("omit", None), "media")
    if not isinstance(cache, bool | str | os.PathLike):
        raise validation.FieldError(f"cache is True, False or a path, not {cache!r}.", "cache")
    if max_cost is not None:
        max_cost = validation.number_between(max_cost, 0, float("inf"), "max_cost")
    if isinstance(reuse, str | os.PathLike):
        reuse = _result_class().load(reuse)
    if reuse is not None:
        validation.of_type(reuse, _result_class(), "reuse")
    confirmed = [confirm] if isinstance(confirm, Model | str) else confirm
    return RunOptions(
        mapping=validation.column_mapping(mapping),
        model=as_model(arguments.get("model")),
        confirm=[model for model in map(as_model, confirmed) if model],
        cache=cache,
        max_cost=max_cost,
        verdict_only=verdict_only,
        omit_media=arguments.get("media") == "omit",
        reuse=[] if reuse is None else [reuse.record],
    )
