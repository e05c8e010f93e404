"""The edits of TER (Snover et al. 2006), under the search limits that sacrebleu takes from tercom.

Texts have a character for each word. sacrebleu fills a banded table in Python for every move it
tries. Here rapidfuzz bounds each move's distance from below, and only a move that may be the best
gets its table, which gives the same answer.
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

LONGEST_PHRASE = 10
FARTHEST_MOVE = 50
MOST_MOVES_TRIED = 1000
HALF_BAND = 25
MOST_TABLE_ROWS = 200_000  # About two seconds of search.
_CELLS_IN_A_ROWS_TIME = 200_000  # What rapidfuzz fills while we fill one row.
_OUT_OF_BAND = 1 << 30


class _Budget:
    def __init__(self) -> None:
        self._rows_left = MOST_TABLE_ROWS

    def spend(self, rows: int) -> None:
        self._rows_left -= rows
        if self._rows_left < 0:
            raise ValueError("TER's search for moves takes too long on these texts. Split them.")


@dataclass(frozen=True)
class _Alignment:
    text: str
    distance: int
    wrong: list[bool]  # For each word of the text.
    unmet: list[bool]  # For each expected word.
    ends: list[int]  # For each number of expected words, how many of the text's they use up.


def edits_with_shifts(text: str, expected: str) -> int:
    """Make the move that saves the most edits for as long as one saves any."""
    if text == expected or not set(text) & set(expected):
        return 0 if text == expected else max(len(text), len(expected))
    places = defaultdict(list)
    for position, word in enumerate(expected):
        places[word].append(position)
    current = _aligned(text, expected)
    moves_made = tried = 0
    budget = _Budget()
    while True:
        moves: list[tuple[int, int, int]] = []
        for start, length, targets in _phrases(current, expected, places):
            moves += [(-length, start, target) for target in targets]
            if tried + len(moves) >= MOST_MOVES_TRIED:
                return moves_made + current.distance
        tried += len(moves)
        best = _best_move(current, expected, set(moves), budget)
        if best is None:
            return moves_made + current.distance
        current, moves_made = best, moves_made + 1


def _phrases(
    current: _Alignment, expected: str, places: dict[str, list[int]]
) -> Iterator[tuple[int, int, set[int]]]:
    """Each phrase that is out of place, and the positions worth moving it to."""
    text, ends = current.text, current.ends
    for start, word in enumerate(text):
        if not any(current.wrong[start : start + LONGEST_PHRASE]):
            continue
        found = places.get(word, [])
        first = bisect_left(found, start - FARTHEST_MOVE)
        for place in found[first : bisect_right(found, start + FARTHEST_MOVE)]:
            is_wrong = is_unmet = False
            for last in range(min(LONGEST_PHRASE, len(text) - start, len(expected) - place)):
                if text[start + last] != expected[place + last]:
                    break
                is_wrong |= current.wrong[start + last]
                is_unmet |= current.unmet[place + last]
                if is_wrong and is_unmet and not start < ends[place + 1] <= start + last + 1:
                    yield start, last + 1, set(ends[place : place + last + 2])


def _best_move(
    current: _Alignment, expected: str, moves: set[tuple[int, int, int]], budget: _Budget
) -> _Alignment | None:
    """Ties go to the longest phrase, then the earliest, then the earliest target."""
    from rapidfuzz.distance.Levenshtein import distance

    budget.spend(len(moves) * len(current.text) * len(expected) // _CELLS_IN_A_ROWS_TIME)
    texts = {move: _moved(current.text, move[1], -move[0], move[2]) for move in moves}
    bounds = sorted((distance(text, expected), move) for move, text in texts.items())
    best, to_beat = None, (current.distance, (-LONGEST_PHRASE - 1, 0, 0))
    for bound, move in bounds:
        if (bound, move) >= to_beat:
            break
        budget.spend(len(current.text))
        aligned = _aligned(texts[move], expected)
        if (aligned.distance, move) < to_beat:
            best, to_beat = aligned, (aligned.distance, move)
    return best


def _moved(text: str, start: int, length: int, target: int) -> str:
    rest = text[:start] + text[start + length :]
    position = target - length if target > start + length else target
    return rest[:position] + text[start : start + length] + rest[position:]


def _aligned(text: str, expected: str) -> _Alignment:
    table = _banded_table(text, expected)

    def cost(i: int, j: int) -> int:
        first, row = table[i]
        return row[j - first] + j if 0 <= j - first < len(row) else _OUT_OF_BAND

    i, j = len(text), len(expected)
    distance = left = cost(i, j)
    wrong, unmet, ends = [True] * i, [True] * j, [0] * (j + 1)
    while i and j:
        differs = text[i - 1] != expected[j - 1]
        if cost(i - 1, j - 1) + differs == left:
            wrong[i - 1] = unmet[j - 1] = differs
            ends[j], i, j, left = i, i - 1, j - 1, left - differs
        elif cost(i - 1, j) + 1 == left:
            i, left = i - 1, left - 1
        else:
            ends[j], j, left = i, j - 1, left - 1
    return _Alignment(text, distance, wrong, unmet, ends)


def _banded_table(text: str, expected: str) -> list[tuple[int, list[int]]]:
    """Each row's first column and its edit distances. Column j is stored less j, which makes a run
    of insertions a running minimum."""
    columns, slope = len(expected) + 1, len(expected) / len(text)
    half_band = math.ceil(slope / 2 + HALF_BAND) if slope / 2 > HALF_BAND else HALF_BAND
    words = np.array([-1, *map(ord, expected)])
    matches = {word: words == ord(word) for word in set(text)}
    # The row above, with a cell before column 0 for the diagonal to read.
    above = np.zeros(columns + 1, dtype=np.int64)
    above[0] = _OUT_OF_BAND
    table = [(0, [0] * columns)]
    for i, word in enumerate(text, 1):
        diagonal = math.floor(i * slope)
        first = max(0, diagonal - half_band)
        end = columns if i == len(text) else min(columns, diagonal + half_band)
        row = np.minimum(
            above[first:end] - matches[word][first:end], above[first + 1 : end + 1] + 1
        )
        np.minimum.accumulate(row, out=row)
        above.fill(_OUT_OF_BAND)
        above[first + 1 : end + 1] = row
        table.append((first, row.tolist()))
    return table
