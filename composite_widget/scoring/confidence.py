"""How sure a score is. An estimated score's confidence depends on the threshold, which can move
after a run, so its cell keeps what gives the confidence at any threshold."""

from composite_widget.scoring.combine import TOLERANCE

# A cell whose confidence is under this is doubtful.
MIN_CONFIDENCE = 0.8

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
