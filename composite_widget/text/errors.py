"""Errors that tell the user what to do next."""

from composite_widget.text.remedies import Advised


class FixableError(ValueError):
    """A problem, and a `Remedy` for it that each interface words in its own way."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem + " " + remedy if remedy else problem)
        self.problem, self.remedy = problem, remedy


def message_of(error: BaseException) -> str:
    """`str(error)`, keeping the remedies of the text that it was raised with."""
    message = str(error)
    return next((a for a in error.args if isinstance(a, Advised) and a == message), message)
