"""Counts, money, lists and users' own text, as they are written in a sentence."""

import math
import re
from collections.abc import Sequence

from composite_widget.text.remedies import edited

_SPACING = re.compile(r"\s+")


def whole(number: float) -> str:
    return f"{int(number):,}"


def count(number: float, noun: str, plural: str = "") -> str:
    return f"{whole(number)} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float) -> str:
    """To the cent, or to three digits below ten cents, so that no cost reads as nothing."""
    if not 0 < amount < 0.1:
        return f"${amount:,.2f}" if amount else "$0"
    return f"${amount:.{2 - math.floor(math.log10(amount))}f}".rstrip("0")


def file_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def listed(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 more" past `most` names."""
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def shortened(text: str, most: int) -> str:
    """The text on one line. The middle goes, as long names tend to differ at their ends."""
    line = edited(text, _one_line)
    line = line[line.startswith(" ") : len(line) - line.endswith(" ")]
    if len(line) <= most:
        return line
    head = (most - 1) * 2 // 5
    return line[:head] + "…" + line[head + 1 - most :]


def _one_line(text: str) -> str:
    line = _SPACING.sub(" ", text)
    return line if line.isprintable() else "".join(c if c.isprintable() else "\ufffd" for c in line)


def encodable(text: str) -> str:
    r"""The text with each half of a surrogate pair spelled out, as in `\ud83d`.

    A cut-off emoji leaves such a half, which UTF-8 cannot hold, so it can be neither sent nor
    stored.
    """
    return text if text.isascii() else edited(text, _spell_surrogates)


def _spell_surrogates(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def left_in_batches(calls: int) -> str:
    return (
        f"Batch jobs go on with {count(calls, 'call')}, which will be billed. Running this again "
        "collects the replies, at no further cost. Only the provider can cancel a job."
    )
