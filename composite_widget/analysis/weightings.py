"""A run's mean score under other weights, with each row's weights renormalised."""

import numpy as np
import pandas as pd

from composite_widget.analysis.explore import required_met
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Floats

_MOST_PATTERNS = 1000


def mean_under(record: Record, weights: Floats, shares: Floats, *, at_best: bool) -> Floats | None:
    """The mean score for each line of `weights`, which has a positive column for each child.

    Each row counts by its entry in `shares`. Rows to which the same children apply are summed
    first, so the work does not grow with rows × weightings. None if such sets are too many.
    """
    children, met = list(record.child_outcomes.values()), required_met(record)[at_best]
    rows = np.flatnonzero(shares)
    patterns = np.zeros(len(rows), np.intp)
    for child in children:
        if child.not_applicable is not None:
            patterns = pd.factorize(2 * patterns + child.not_applicable[rows])[0]
    if not len(rows) or patterns.max() >= _MOST_PATTERNS:
        return None
    example = np.empty(patterns.max() + 1, np.intp)
    example[patterns] = rows
    scores = (np.fmax(child.high if at_best else child.low, 0.0) for child in children)
    sums = np.array([np.bincount(patterns, (own * met * shares)[rows]) for own in scores])
    applies = np.array([child.applies[example] for child in children], float)
    means: Floats = ((weights @ sums) / (weights @ applies)).sum(axis=1) / shares.sum()
    return means
