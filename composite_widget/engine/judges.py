"""The judges of one run."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, closing

from composite_widget.engine.options import RunOptions
from composite_widget.engine.scheduler import Dispatch
from composite_widget.engine.skipping import Skipping
from composite_widget.engine.task import Task
from composite_widget.evals.check import Check
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model
from composite_widget.evals.validation import FieldError
from composite_widget.judging.budget import Budget
from composite_widget.judging.cache import ReplyCache
from composite_widget.judging.calls import request_for, text_of
from composite_widget.judging.chat import criterion_of, judge_messages
from composite_widget.judging.choice import model_for
from composite_widget.judging.collector import fewer_collections
from composite_widget.judging.estimate import Estimate, dollars, estimate
from composite_widget.judging.grader import Asker
from composite_widget.judging.lane import Lane
from composite_widget.models.connection import Message, ModelUnusable, Request
from composite_widget.runtime.control import Control
from composite_widget.values.objects import is_null


def prompt_for(
    judge: Judge, cells: Mapping[str, object], model: Model | None, *, omit_media: bool = False
) -> list[Message]:
    """What `model` would be sent for a row, given as a cell for each variable. Nothing is sent."""
    given = (name for name in judge.all_variables if not is_null(cells.get(name)))
    values = {name: text_of(cells[name], name, omit_media)[0] for name in given}
    return _prompt(Request(judge, values), model)


def _prompt(request: Request, model: Model | None) -> list[Message]:
    if model is None or model.is_embedded:
        return Lane.open(model).backend.prompt(request)
    return judge_messages(request.values, criterion_of(request.judge))


class Judging:
    """`tasks` are the composite's own children. Building this raises for what no row can pass."""

    def __init__(
        self, tasks: Sequence[Task], composite: Composite, options: RunOptions, control: Control
    ) -> None:
        self._options, self._control = options, control
        # Side by side, each child gives a verdict of its own.
        skips = options.verdict_only and composite.rule is not None
        self._skipping = Skipping(tasks, composite) if skips else None
        self._has_own_checks = any(isinstance(c.eval, Check) for c in composite.descendants())
        lanes: dict[Model | None, Lane] = {}
        for task in (leaf for top in tasks for leaf in top.leaves()):
            if not isinstance(task.child.eval, Judge) or not len(task.cells.pending_rows()):
                continue
            model = model_for(task, options)
            if model not in lanes:
                lanes[model] = Lane.open(model, control.outbox)
            lanes[model].tasks.append(task)
            task.model_name = lanes[model].name
        self._lanes = list(lanes.values())
        if options.max_cost is not None:
            self._require_prices()

    def _require_prices(self) -> None:
        for lane in self._lanes:
            if lane.listing.rates is None:
                raise FieldError(
                    f"max_cost needs a price, and none is known for {lane.name}. Give it as "
                    "cw.Model(..., price=(input, output)), in dollars a million tokens.",
                    "max_cost",
                )

    async def run(self) -> None:
        """Raises ModelUnusable for a model that never answered. One that goes away later leaves
        its cause in the remaining cells, and what finished is kept.

        However it ends, the calls already sent are first waited for and cached.
        """
        if not self._lanes:
            return
        max_cost, is_strict = self._options.max_cost, self._options.strict_cost
        budget = None if max_cost is None else Budget(max_cost, is_strict=is_strict)
        async with AsyncExitStack() as stack:
            stack.enter_context(fewer_collections())
            cache = stack.enter_context(closing(ReplyCache(self._options.cache)))
            askers = [Asker(lane, cache, budget, self._control) for lane in self._lanes]
            for asker in askers:
                stack.push_async_callback(asker.close)
            await Dispatch(askers, self._control, self._skipping).run()
        for asker in askers:
            if asker.gone and not asker.has_answered:
                raise ModelUnusable(asker.gone)
            if asker.gone:
                self._control.stop(asker.gone)
        if budget and budget.exhausted:
            self._control.stop(f"Stopped at max_cost, {dollars(budget.max_cost)}.")

    def estimate(self) -> Estimate:
        total = Estimate()
        if self._lanes:
            with closing(ReplyCache(self._options.cache, read_only=True)) as cache:
                total = estimate(self._lanes, cache)
        total.has_own_checks = self._has_own_checks
        total.at_most = bool(self._skipping and total.calls)
        return total

    def prompt(self, task: Task, row: int) -> list[Message]:
        return _prompt(request_for(task, row, {}), task.model)
