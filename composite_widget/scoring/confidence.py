"""How sure a score is. An estimated score's confidence depends on the threshold, which can move
after a run, so its cell keeps what gives the confidence at any threshold."""

from composite_widget.scoring.combine import TOLERANCE

# A cell whose confidence is under this is doubtful.
MIN_CONFIDENCE = 0.8
_ROUNDING = 1e-12

# The chance that people's score for the row reaches each of two or more evenly spaced thresholds,
# from just above 0 up to 1. It never rises, and is taken as straight between them.
PassChances = tuple[float, ...]


def same_side_chance(chances: PassChances, score: float, threshold: float) -> float:
    """The chance that people would put the row on the side of `threshold` that `score` is on."""
    if threshold <= TOLERANCE:
        return 1.0
    position = threshold * (len(chances) - 1)
    below = min(int(position), len(chances) - 2)
    passes = chances[below] + (position - below) * (chances[below + 1] - chances[below])
    return round(passes if score >= threshold - TOLERANCE else 1 - passes, 9)


def likely_range(chances: PassChances, score: float) -> tuple[float, float]:
    """The bounds that stand for an estimated score where only sure verdicts count.

    The row surely passes any threshold up to the first, and surely fails any above the second.
    """
    low = _last_threshold_with(chances, MIN_CONFIDENCE - _ROUNDING)
    high = _last_threshold_with(chances, 1 - MIN_CONFIDENCE + _ROUNDING)
    # A fail is sure at the crossing itself, so the bound lies clear of it.
    return min(low, score), max(high if high == 1 else high - 2 * TOLERANCE, score)


def _last_threshold_with(chances: PassChances, least: float) -> float:
    """The highest threshold that is passed with at least this chance."""
    below = next((at for at, chance in enumerate(chances) if chance < least), None)
    if below is None or below == 0:
        return 1.0 if below is None else 0.0
    before, after = chances[below - 1], chances[below]
    return (below - 1 + (before - least) / (before - after)) / (len(chances) - 1)
