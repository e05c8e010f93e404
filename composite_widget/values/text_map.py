"""Where the text that was shown for a cell lies in the cell itself, and the reverse.

A judge or a reader is shown a list with numbers or as JSON, and messages as a transcript. A place
in the row is given in the cell's own terms: an item or a turn, and offsets in its text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from composite_widget.values.cell_text import parts_of, prose_of
from composite_widget.values.conversations import Turn, read_conversation
from composite_widget.values.conversations.transcript_text import split_transcript, turn_lines
from composite_widget.values.literals import unpacked

# Runs of characters that are shown unchanged. Line breaks may be indented, and surrogates spelled.
_BREAKS = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029\ud800-\udfff"
_UNCHANGED = re.compile(f"[^{_BREAKS}]+")
_UNCHANGED_IN_JSON = re.compile(rf'[^{_BREAKS}\x00-\x1f"\\]+')
_MARGIN = re.compile(r"^(?=\S)", re.MULTILINE)


class CellSpan(NamedTuple):
    """`start` and `end` are None for text that the cell holds only as data, as in a tool call."""

    text: str
    start: int | None = None
    end: int | None = None
    item: int | None = None
    turn: int | None = None


class _Stretch(NamedTuple):
    """Characters that are the same in the shown text and in one of the cell's own texts."""

    shown_start: int
    shown_end: int
    own_start: int
    part: int


class TextMap:
    """`shown` is the text that stands for `cell` when it fills `variable`."""

    def __init__(self, cell: object, variable: str, shown: str) -> None:
        self._shown, self._is_transcript = shown, False
        self._stretches: list[_Stretch] = []
        self._texts: list[str] = []
        self._is_list = False
        self._turn_starts: list[tuple[int, int]] = []  # An offset in `shown`, and its turn.
        if isinstance(cell, str) and cell == shown:
            self._texts, self._stretches = [cell], [_Stretch(0, len(cell), 0, 0)]
            self._is_transcript = variable == "conversation"
            return
        with suppress(ValueError):  # With no map, a place has only its text.
            self._map(cell, variable)

    def _map(self, cell: object, variable: str) -> None:
        parts = parts_of(cell, variable)
        if turns := [part for part in parts or () if isinstance(part, Turn)]:
            self._map_turns(turns)
            return
        is_json = self._shown.startswith(('["', "[{", '{"'))
        runs = _UNCHANGED_IN_JSON if is_json else _UNCHANGED
        saved = unpacked(cell) if isinstance(cell, str) and not is_json else cell
        parts = parts or (parts_of(saved, variable) if isinstance(saved, list) else None)
        self._is_list = parts is not None
        if parts is None:
            prose = prose_of(cell, variable)
            parts = [prose] if isinstance(prose, str) else []
        self._texts, position = list(map(str, parts)), 0
        for part in range(len(self._texts)):
            # Past the item's number, which its own text might repeat.
            if label := re.compile(r"\s*\[\d+\] ").match(self._shown, position):
                is_label = self._texts[part] and self._shown.startswith("[1] ")
                position = label.end() if is_label and len(self._texts) > 1 else position
            position = self._align(part, runs, position, len(self._shown))

    def _map_turns(self, turns: list[Turn]) -> None:
        self._texts = [turn.text for turn in turns]
        starts = [line.start() for line in _MARGIN.finditer(self._shown)]
        owners = [position for position, _ in turn_lines(turns)]
        if len(starts) != len(owners):
            return
        self._turn_starts = list(zip(starts, owners, strict=True))
        ends, previous = [*starts[1:], len(self._shown)], None
        for (start, turn), end in zip(self._turn_starts, ends, strict=True):
            if turn != previous:  # Its text comes first, after the speaker.
                self._align(turn, _UNCHANGED, max(self._shown.find(": ", start, end), start), end)
            previous = turn

    def _align(self, part: int, runs: re.Pattern[str], position: int, end: int) -> int:
        """Find the part's runs in turn, from `position`. Returns where the last one ends."""
        for run in runs.finditer(self._texts[part]):
            found = self._shown.find(run[0], position, end)
            if found < 0:
                break
            position = found + len(run[0])
            self._stretches.append(_Stretch(found, position, run.start(), part))
        return position

    def in_cell(self, start: int, end: int) -> list[CellSpan]:
        """A span of the shown text, as one place for each item or turn that it covers."""
        spans: dict[int, tuple[int, int]] = {}
        first = bisect_right(self._stretches, start, key=lambda stretch: stretch.shown_end)
        last = bisect_right(self._stretches, end - 1, key=lambda stretch: stretch.shown_start)
        for shown_start, shown_end, own_start, part in self._stretches[first:last]:
            shift = own_start - shown_start
            opening = spans[part][0] if part in spans else max(start, shown_start) + shift
            spans[part] = opening, min(end, shown_end) + shift
        places = [self._place(part, *span) for part, span in spans.items()]
        turn = next((turn for at, turn in reversed(self._turn_starts) if at <= start), None)
        return places or [CellSpan(self._shown[start:end], turn=turn)]

    def _place(self, part: int, start: int, end: int) -> CellSpan:
        text = self._texts[part]
        turn = part if self._turn_starts else None
        if self._is_transcript and split_transcript(text):
            turn = len(read_conversation(text[:end])) - 1
        return CellSpan(text[start:end], start, end, part if self._is_list else None, turn)

    def in_shown(self, place: CellSpan) -> tuple[int, int] | None:
        """The span of the shown text for a place in the cell, if it is there."""
        if ends := list(self._shown_ends(place)):
            return ends[0], ends[-1]
        since = next((at for at, turn in self._turn_starts if turn == place.turn), 0)
        found = self._shown.find(place.text, since)
        return (found, found + len(place.text)) if found >= 0 else None

    def _shown_ends(self, place: CellSpan) -> Iterator[int]:
        wanted = (place.turn if self._turn_starts else place.item) or 0
        if place.start is None or place.end is None or wanted >= len(self._texts):
            return
        if self._texts[wanted][place.start : place.end] != place.text:  # Edited since the run.
            return
        for shown_start, shown_end, own_start, part in self._stretches:
            shift = shown_start - own_start
            start, end = max(place.start + shift, shown_start), min(place.end + shift, shown_end)
            if part == wanted and start < end:
                yield from (start, end)
