"""From a model's name to something that can be called."""

import os
from collections.abc import Callable

from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model, as_model
from composite_widget.evals.validation import FieldError
from composite_widget.models.connection import Backend
from composite_widget.models.outbox import Outbox
from composite_widget.models.providers.backend import HostedBackend
from composite_widget.models.providers.endpoint import named_address

MODEL_VARIABLE = "COMPOSITE_WIDGET_MODEL"


def named_model(model: Model | str | None) -> Model | None:
    """The model that the person named, in code or else in the environment."""
    if model is not None:
        return as_model(model)
    try:
        return as_model(os.environ.get(MODEL_VARIABLE, "").strip() or None)
    except FieldError as error:
        raise FieldError(f"{MODEL_VARIABLE}: {error}", error.field) from None


def open_backend(
    model: Model,
    *,
    max_input_tokens: Callable[[Judge], int | None] | None = None,
    outbox: Outbox | None = None,
) -> Backend:
    """Needs no key and loads no client until `prepare`.

    `max_input_tokens` gives the longest input that the embedded model is trusted with.
    A hosted model's requests go through `outbox`; the embedded model's cost nothing.
    """
    if not model.is_embedded:
        return HostedBackend(model, outbox or Outbox())
    from composite_widget.models.local.backend import EmbeddedBackend

    return EmbeddedBackend(model, max_input_tokens=max_input_tokens)


def uses_private_endpoint(model: Model) -> bool:
    return not model.is_embedded and named_address(model) is not None
