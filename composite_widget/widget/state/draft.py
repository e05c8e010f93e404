"""What the user has typed so far, valid or not."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from composite_widget.evals.base import Eval
from composite_widget.evals.validation import is_eval_name

# Stands in for a missing or ill-formed name, so that a draft can be tested before it is named.
UNTITLED = "untitled"


@dataclass(frozen=True)
class Built:
    """The eval that a draft gives, or else None and a message for each field at fault."""

    eval: Eval | None
    faults: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class DataReader:
    """An eval that reads the data, with the columns and parameters that it was given."""

    eval: Eval
    mapping: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    child_id: int | None = None


@dataclass
class Draft:
    """The fields that a single eval and a composite share. A new draft is an empty form."""

    name: str = ""
    description: str = ""
    tags: tuple[str, ...] = ()
    # The columns that the user chose in Test Data. "" leaves an optional variable unread.
    mapping: dict[str, str] = field(default_factory=dict)
    # The library's eval that is being edited. Saving under its name makes its next version.
    opened: Eval | None = None
    unsaved: bool = False
    # A ready composite that has only been looked at, and so need not be set aside.
    untouched: bool = field(default=False, compare=False)
    # The name of the eval that filled the form, from the library or from code.
    loaded_as: str = ""
    # What requests call it by, since its place in a list may change before they arrive.
    id: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)
    # Whose marks it shows until it is saved.
    question: str = field(default_factory=lambda: f"draft:{secrets.token_hex(8)}", compare=False)

    def load(self, source: Eval) -> None:
        """Fill an empty draft from an eval."""
        self.name, self.description, self.tags = source.name, source.description, source.tags
        self.loaded_as = source.name

    def built(self) -> Built:
        return self.build(self.name if is_eval_name(self.name) else UNTITLED)

    def build(self, name: str) -> Built:
        """Build the eval under `name`, which is valid even while `self.name` is not."""
        raise NotImplementedError

    def readers(self, built: Eval | None) -> Sequence[DataReader]:
        """What reads the data, even while the draft is at fault."""
        return [] if built is None else [DataReader(built)]

    def dump(self) -> dict[str, Any]:
        """The subclass's own fields as JSON values, to outlive the kernel."""
        raise NotImplementedError

    def restore(self, dumped: dict[str, Any]) -> None:
        """Fill an empty draft from what `dump` gave."""
        raise NotImplementedError
