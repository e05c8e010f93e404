"""The cost that the model picker shows beside each model."""

import contextlib
from dataclasses import replace

from composite_widget.analysis.labels import labelling_sample
from composite_widget.engine.run import Run
from composite_widget.evals.model import Model
from composite_widget.models.pricing import listing_of
from composite_widget.report import numbers
from composite_widget.widget.session import Session

# A small and a larger model of each provider, offered when its key is set and never chosen.
SUGGESTED = {
    "openai": ("gpt-6-luna", "gpt-6-sol"),
    "anthropic": ("claude-haiku-4-5", "claude-sonnet-4-6"),
    "gemini": ("gemini-3.1-flash-lite", "gemini-3.5-flash"),
}
MAX_ROWS_ESTIMATED = 200


def cost_of_run(session: Session, model: Model, child: int | None) -> str:
    """Of every row, or of one child's part in that. With nothing to run, the model's price."""
    current = session.model
    if current and current.name == model.name:
        model = model.replace(price=current.price)
    rates = listing_of(model).rates
    if rates is None:
        return "No price is known"
    with contextlib.suppress(ValueError):  # The form is at fault, or a variable is not mapped.
        if estimated := _estimated(session, model, child):
            return estimated
    price = rates(0)
    if not (price.input or price.output):
        return "No cost"
    return f"${price.input:g} in, ${price.output:g} out for a million tokens"


def _estimated(session: Session, model: Model, child: int | None) -> str | None:
    with session.lock:
        composite, frame, options = session.runnable(), session.frame, session.run_options()
        if child is not None:
            only = composite.children[composite.names.index(session.composite.child(child).name)]
            composite = composite.replace(children=[only.replace(model=None)], aggregation=None)
    if frame.empty:
        return None
    sample = frame.iloc[labelling_sample(len(frame), MAX_ROWS_ESTIMATED)]
    # Models are compared on the whole job, whatever is in the cache.
    estimate = Run(composite, sample, replace(options, model=model, cache=False)).estimate()
    if not estimate.cost:
        return None
    cost = estimate.cost * len(frame) / len(sample)
    return f"About {numbers.dollars(cost)} for {numbers.count(len(frame), 'row')}"
