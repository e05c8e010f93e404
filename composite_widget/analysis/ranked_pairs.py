"""Which of a ranking's differences hold, given how many were tested.

Two claims each run a 5% risk over the whole call: that a pair differs, and that a slice has a
winner. Pairs take Holm's correction. A winner must beat every other, which is an
intersection-union test: more rivals make that harder, so it is corrected only for the slices.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from composite_widget.analysis.intervals import TAIL, Estimate

RISK = 2 * TAIL


class Pair(NamedTuple):
    """`difference` is in mean score on the shared tasks: `first` minus `second`.

    Its interval and `p_value` are for this pair alone.
    """

    first: Any
    second: Any
    tasks: int
    difference: Estimate
    p_value: float
    better: Any  # One of the two, or None unless the difference holds.

    def reversed(self) -> "Pair":
        gap = self.difference
        mirrored = Estimate(*(0 - end for end in (gap.best, gap.worst, gap.high, gap.low)))
        return self._replace(first=self.second, second=self.first, difference=mirrored)


def corrected(slices: Sequence[tuple[list[Any], list[Pair]]]) -> list[list[Pair]]:
    """Each slice's pairs, with `better` kept only where it survives the correction.

    A slice is its candidates' names, and its pairs as each was judged alone.
    """
    limit = _holm_limit([pair.p_value for _, pairs in slices for pair in pairs])
    contests = sum(bool(pairs) for _, pairs in slices)
    kept = []
    for names, pairs in slices:
        wins = Counter(pair.better for pair in pairs if pair.p_value * contests < RISK)
        winner = [name for name in names if wins[name] == len(names) - 1]
        kept.append(
            [
                p if p.p_value < limit or p.better in winner else p._replace(better=None)
                for p in pairs
            ]
        )
    return kept


def _holm_limit(p_values: list[float]) -> float:
    """The first p-value, from the smallest up, that Holm's procedure does not reject."""
    rising = np.sort(p_values)
    too_large = rising[rising * np.arange(len(rising), 0, -1) >= RISK]
    return float(too_large.min(initial=1))
