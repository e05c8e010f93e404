"""Which eval a person's marks are made for."""

from composite_widget.evals.validation import is_eval_name
from composite_widget.library.marks import NO_EVAL
from composite_widget.widget.draft import Draft


def question_of(draft: Draft) -> str:
    """Every version of a saved eval has its name. Under a new name, it is a copy with no marks."""
    if draft.opened is None:
        return draft.question
    return draft.name if draft.name == draft.opened.name else f"copy:{draft.question}"


def question_title(question: str, name: str) -> str:
    """`name` is what its eval was called when it was last marked."""
    if question == NO_EVAL:
        return "no eval in particular (an earlier release stored them)"
    if is_eval_name(question):
        return question
    if "@" in question:
        return f"an earlier eval named {question.partition('@')[0]}"
    return f"the unsaved draft {name}" if name else "an unsaved draft"
