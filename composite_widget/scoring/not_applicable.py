"""The value that says a child does not apply to a row."""

from enum import StrEnum


class NotApplicable(StrEnum):
    """The type of `cw.NOT_APPLICABLE`. It is text, so that a file can hold it as a score."""

    NOT_APPLICABLE = "not_applicable"

    def __repr__(self) -> str:
        return "cw.NOT_APPLICABLE"


NOT_APPLICABLE = NotApplicable.NOT_APPLICABLE

ChoiceScore = float | NotApplicable
