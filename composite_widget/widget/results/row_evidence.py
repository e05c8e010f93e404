"""A row's evidence as the open row shows it: listed under each child, and marked in the text."""

from collections.abc import Sequence
from typing import TypedDict

from composite_widget.report.highlights import EvidenceKind, Mark, marked_text, spans_in
from composite_widget.text.phrases import shortened
from composite_widget.values.cell_text import as_text
from composite_widget.values.media import marked
from composite_widget.widget.cell_view import MAX_CHARACTERS, ShownCell, ShownTurn

_MOST_CHARACTERS = 1000


class ShownEvidence(TypedDict):
    number: int | None  # That of its mark in the row's text.
    kind: EvidenceKind
    caption: str
    text: str
    reason: str | None
    passageCaption: str
    passage: str | None


def show_evidence(mark: Mark) -> ShownEvidence:
    entry = mark.evidence
    is_member = mark.judge != mark.child
    return {
        "number": mark.number,
        "kind": mark.kind,
        "caption": f"{mark.judge}: {mark.caption}" if is_member else mark.caption,
        "text": shortened(entry.text, _MOST_CHARACTERS),
        "reason": entry.reason,
        "passageCaption": mark.passage_caption,
        "passage": shortened(entry.passage.text, _MOST_CHARACTERS) if entry.passage else None,
    }


def with_marks(shown: ShownCell, cell: object, variable: str, marks: Sequence[Mark]) -> ShownCell:
    """`shown`, which stands for `cell`, with the numbered `marks` placed in it."""
    if not marks:
        return shown
    if "turns" in shown:
        turns = [_marked_turn(turn, at, marks) for at, turn in enumerate(shown["turns"])]
        return shown | {"turns": turns}
    if "text" not in shown or "note" in shown:
        return shown
    text, whole = shown["text"], as_text(marked(cell), variable)
    is_cut = whole[:MAX_CHARACTERS] == text[:MAX_CHARACTERS]
    spans = spans_in(cell, variable, whole if is_cut else text, marks)
    return shown | {"pieces": list(marked_text(text, spans, MAX_CHARACTERS))}


def _marked_turn(turn: ShownTurn, position: int, marks: Sequence[Mark]) -> ShownTurn:
    text, spans, numbers = turn["text"], [], []
    for mark in marks:
        entry = mark.evidence
        if entry.turn not in (position, None):
            continue
        # A transcript's offsets index the whole cell, and not one turn.
        is_exact = entry.start is not None and text.startswith(entry.text, entry.start)
        start = entry.start if is_exact and entry.start else text.find(entry.text)
        if start >= 0:
            spans.append((start, start + len(entry.text), mark))
        if mark.number and (start >= 0 or entry.turn == position):
            numbers.append(mark.number)
    if not numbers:
        return turn
    return turn | {"pieces": list(marked_text(text, spans, MAX_CHARACTERS)), "marks": numbers}
