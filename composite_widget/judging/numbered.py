"""Asking a chat model for a verdict on each of several numbered items, in one call.

The verdicts go in the reply's `label`, so the preamble and the reply's schema, which providers
cache, are those of every other judge.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from composite_widget.models.providers.api import UnreadableReply

TOKENS_PER_VERDICT = 8

_ENTRY = re.compile(
    r"(?P<number>\d{1,9})[ .:=)-]+(?P<verdict>[a-z_]+)(?P<cited>(?:[ ,:(]+P\d{1,9}\)?)*+)[\s;,.]*+",
    re.IGNORECASE,
)


class ItemVerdict(NamedTuple):
    verdict: str
    passage: int | None  # The position, from 0, of the first passage that it cites.


def numbered(items: Iterable[str], prefix: str = "") -> str:
    """One line for each item, so that no item's text can pose as another item."""
    return "\n".join(f"{prefix}{n}. {' '.join(item.split())}" for n, item in enumerate(items, 1))


def verdict_format(noun: str, meanings: Mapping[str, str], example: str) -> str:
    """Tells the model how to answer. `meanings` says when each verdict applies."""
    return "\n".join(
        [
            f"Give every {noun} one of these verdicts:",
            *(f"{verdict}: {meaning}" for verdict, meaning in meanings.items()),
            f"The label is one string that has each {noun}'s number once, in order, with its "
            f'verdict, in this form: "{example}"',
        ]
    )


def read_verdicts(
    label: object, items: int, verdicts: Iterable[str], passages: int = 0, *, if_skipped: str = ""
) -> list[ItemVerdict]:
    """A verdict for each item, in order. Raises UnreadableReply unless each has exactly one.

    With `if_skipped`, an item that has none gets that verdict, provided that the last has one.
    A model that merges or drops an item and renumbers the rest never reaches the last number,
    and its verdicts would go to the wrong items.
    """
    if isinstance(label, list) and all(isinstance(entry, str) for entry in label):
        label = "; ".join(label)
    text, position, allowed = str(label).strip(), 0, list(verdicts)
    found: dict[int, ItemVerdict] = {}
    while position < len(text):
        entry = _ENTRY.match(text, position)
        if not entry or entry["verdict"].lower() not in allowed:
            raise UnreadableReply(
                f"The model's label is not a list of numbers, each with one of {', '.join(allowed)}"
            )
        number, position = int(entry["number"]), entry.end()
        cited = [int(digits) for digits in re.findall(r"\d+", entry["cited"])]
        if number in found:
            raise UnreadableReply(f"The model's reply gives number {number} twice")
        if not 1 <= number <= items:
            raise UnreadableReply(f"The model's reply gives number {number}, of only {items}")
        if not all(1 <= passage <= passages for passage in cited):
            raise UnreadableReply("The model's reply cites a passage that it was not given")
        found[number] = ItemVerdict(entry["verdict"].lower(), cited[0] - 1 if cited else None)
    skipped = [number for number in range(1, items + 1) if number not in found]
    if if_skipped and items in found:
        found |= dict.fromkeys(skipped, ItemVerdict(if_skipped, None))
    elif skipped:
        raise UnreadableReply(f"The model's reply skips number {skipped[0]}")
    return [found[number] for number in sorted(found)]
