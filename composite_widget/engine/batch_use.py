"""Which runs may use a batch model: none in which one job has to wait for another, day by day."""

from collections.abc import Collection

from composite_widget.engine.options import RunOptions
from composite_widget.evals.model import Model
from composite_widget.evals.panel import single_models, with_each_model
from composite_widget.text.remedies import Remedy


def uses_batches(models: Collection[Model | None]) -> bool:
    return any(single.batch for model in models for single in single_models(model))


def refuse_slow_use(models: Collection[Model | None], options: RunOptions, skips: bool) -> None:
    """`models` has each judge's. `skips` is whether settled rows skip their remaining judges."""
    if options.stopping:
        refuse_batches(models, "Stopping early waits for a few rows at a time")
    if skips and len(models) > 1:
        refuse_batches(models, "Skipping needless judges asks a row's judges one after another")


def refuse_batches(models: Collection[Model | None], why: str) -> None:
    if uses_batches(models):
        raise ValueError(f"{why}, and a batch job can take a day. " + Remedy.DROP_BATCH())


def without_batches(model: Model) -> Model:
    return with_each_model(model, lambda one: one.replace(batch=False) if one.batch else one)
