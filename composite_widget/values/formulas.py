"""Keeping a spreadsheet from running text in a CSV export, in a way that reading undoes."""

import re
from collections.abc import Sequence
from itertools import pairwise

# What a spreadsheet would take for a formula. A signed number is harmless and is left alone.
# Text that already looks guarded is guarded again, so that one apostrophe can always come off.
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+(?![+-]\d+(?:\.\d+)?\Z)[=+\-@])")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def is_our_export(header: Sequence[str]) -> bool:
    """An export has a child's reason beside its error. Other files keep their apostrophes."""
    return any(
        reason.endswith("_reason") and error.endswith("_error") and reason[:-7] in header
        for reason, error in pairwise(header)
    )
