"""Which model a judge's rows may go to."""

from composite_widget.catalog.measured import refuse_unmeasured
from composite_widget.engine.options import RunOptions
from composite_widget.engine.task import Task
from composite_widget.evals.model import Model, StoredModel
from composite_widget.judging.calls import judge_of
from composite_widget.models.connect import named_model, uses_private_endpoint
from composite_widget.models.connection import ModelUnusable


class UnconfirmedModel(ModelUnusable):
    """A saved eval names a hosted model that the person running has not named."""

    def __init__(self, model_name: str, private_endpoint: bool = False) -> None:
        super().__init__(model_name, private_endpoint)
        self.model_name, self.private_endpoint = model_name, private_endpoint

    def __str__(self) -> str:
        name = repr(self.model_name)
        if self.private_endpoint:
            return (
                f"This eval was saved with {name} at a private endpoint, whose address is never "
                f"stored. Give it again: pass model=cw.Model({name}, base_url=...), or the same "
                "in confirm=[...]."
            )
        return (
            f"This eval would send your rows to {name}, a model named in its file. "
            f"To agree, pass model={name} or confirm=[{name}]."
        )


def model_for(task: Task, options: RunOptions) -> Model | None:
    """None is the embedded default."""
    if task.model is None:
        refuse_unmeasured(judge_of(task))
    return task.model and confirmed(task.model, options)


def confirmed(model: Model, options: RunOptions) -> Model:
    """The model itself, or for one that a file named, the person's own of that name."""
    if not isinstance(model, StoredModel) or model.is_embedded:
        return model
    for named in (*options.confirm, named_model(options.model)):
        if named is None or named.name != model.name:
            continue
        if not model.private_endpoint or uses_private_endpoint(named):
            return named
    raise UnconfirmedModel(model.name, model.private_endpoint)
