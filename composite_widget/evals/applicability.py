"""What a child's definition says, before any run, of whether it applies to every row."""

from composite_widget.evals.check import Check
from composite_widget.evals.checklist import Checklist
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.evals.keys import own_code
from composite_widget.evals.row_value import col
from composite_widget.scoring.not_applicable import NOT_APPLICABLE


def judge_may_not_apply(child: Child) -> bool:
    """Whether it is a judge whose pending cell can turn out not to apply."""
    if isinstance(child.eval, Checklist):  # A row's list may be empty.
        return isinstance(child.eval.items, col)
    if not isinstance(child.eval, Judge):
        return False
    choices = child.settings.get("choices", {})
    by_choice = isinstance(choices, col) or NOT_APPLICABLE in choices.values()
    return by_choice or bool(child.eval.sentences)


def may_not_apply(child: Child) -> bool:
    """A user's check is taken at its word: only its own code is read, not what it calls."""
    definition = child.eval
    if child.when is not None:
        return True
    if isinstance(definition, Composite):
        return any(map(may_not_apply, definition.children))
    if isinstance(definition, Check):
        return NOT_APPLICABLE.name in (definition.source or own_code(definition.function))
    return judge_may_not_apply(child)
