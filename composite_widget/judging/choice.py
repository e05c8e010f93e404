"""Which model a judge's rows may go to, and which grader asks it."""

from collections.abc import Iterable

from composite_widget.catalog.measured import refuse_unmeasured
from composite_widget.evals.judge import Judge
from composite_widget.evals.model import Model, StoredModel
from composite_widget.judging.chat import ChatGrader
from composite_widget.judging.grader import Grader, ModelGrader, Resources
from composite_widget.judging.next_token import NextTokenGrader
from composite_widget.models.connect import uses_private_endpoint
from composite_widget.models.connection import ModelUnusable
from composite_widget.text.remedies import Remedy


class UnconfirmedModel(ModelUnusable):
    """A saved eval names a hosted model that the person running has not named."""


def allowed_model(judge: Judge, model: Model | None, named: Iterable[Model | None]) -> Model | None:
    """The model that may judge, given those that the person running has `named`.

    None is the embedded default. A model from a file gives way to the person's own of that name.
    """
    if model is None:
        refuse_unmeasured(judge)
    if not isinstance(model, StoredModel) or model.is_embedded:
        return model
    for own in filter(None, named):
        if own.name == model.name and (uses_private_endpoint(own) or not model.private_endpoint):
            return own
    if model.private_endpoint:
        raise UnconfirmedModel(
            f"This eval was saved with {model.name!r} at a private endpoint, whose address is "
            "never stored. " + Remedy.CONFIRM_ENDPOINT(model=model.name)
        )
    raise UnconfirmedModel(
        f"This eval would send your rows to {model.name!r}, a model named in its file. "
        + Remedy.CONFIRM_MODEL(model=model.name)
    )


class Graders:
    """The graders of one run. Judges that name the same model share its limits and its calls."""

    def __init__(self, resources: Resources | None = None) -> None:
        self._resources = resources or Resources()
        self._opened: dict[Model | None, ModelGrader] = {}

    @property
    def opened(self) -> list[ModelGrader]:
        return list(self._opened.values())

    def of(self, judge: Judge, model: Model | None) -> Grader:
        """Loads and sends nothing. With no model, the embedded default for this judge."""
        if model not in self._opened:
            self._opened[model] = self._open(model)
        return self._opened[model]

    def _open(self, model: Model | None) -> ModelGrader:
        if model is None or model.is_embedded:
            return NextTokenGrader(model, self._resources)
        return ChatGrader(model, self._resources)
