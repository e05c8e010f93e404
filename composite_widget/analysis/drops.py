"""How far each measure fell from a baseline, in all the rows and in each slice of them."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from composite_widget.analysis.comparison import Comparison
from composite_widget.analysis.grouping import Columns, slices_of
from composite_widget.analysis.intervals import TAIL, Sample
from composite_widget.scoring.arrays import Floats, Positions
from composite_widget.scoring.combine import TOLERANCE
from composite_widget.text.errors import FixableError
from composite_widget.text.remedies import Remedy

FALSE_ALARMS = 2 * TAIL  # At most, over all the tests of one gate.
POWER = 0.8
_DROPS_TRIED = np.linspace(0, 1, 1001)


class DropTest(NamedTuple):
    """What noise leaves of a drop."""

    at_least: float  # The end of its interval.
    sensitivity: float | None  # The drop that fails the gate `POWER` of the time. None if none.


class Drop(NamedTuple):
    """How far one measure of one eval fell, with unscored rows at their worst."""

    measure: str
    eval: str
    size: float
    is_exact: bool  # No row is unscored.
    where: str = ""  # Its slice.
    # None unless it was asked for, and there are enough pairs that some drop could be detected.
    test: DropTest | None = None

    @property
    def counted(self) -> float:
        """What is held to the limit."""
        return self.test.at_least if self.test else self.size


def observed_drops(comparison: Comparison, evals: Sequence[str]) -> list[Drop]:
    measures = (("mean score", comparison.means), ("pass rate", comparison.pass_rates))
    return [
        Drop(measure, name, -difference.worst, difference.value is not None)
        for measure, changes in measures
        for name in evals
        for difference in [changes[name].difference]
    ]


def paired_drops(
    comparison: Comparison, evals: Sequence[str], by: Columns | None, beyond: float | None
) -> list[Drop]:
    """The drops overall and in each slice. With `beyond`, each is tested for being more than it."""
    if comparison.pairing is None:
        raise FixableError(
            "A gate on slices or on a detectable drop needs rows that pair. Pair them",
            Remedy.PAIR_ROWS(),
        )
    splits: list[tuple[Positions | None, list[str]]] = [(None, [""])]
    if by is not None:
        splits.append(_slices_of_pairs(comparison, by))
    measured = [
        (measure, name, sample, bounds, places)
        for groups, places in splits
        for name in evals
        for sample, differences in [comparison.paired_differences(name, groups)]
        for measure, bounds in zip(("mean score", "pass rate"), differences, strict=True)
    ]
    tests = sum(int(np.count_nonzero(sample.rows)) for _, _, sample, _, _ in measured)
    drops = []
    for measure, name, sample, bounds, places in measured:
        gaps = sample.difference(*bounds)
        tested = {} if beyond is None else dict(_tested(sample, bounds[0], tests, beyond))
        for group in np.flatnonzero(sample.rows).tolist():
            gap = gaps.at(group)
            is_exact = gap.value is not None
            drops.append(
                Drop(measure, name, -gap.worst, is_exact, places[group], tested.get(group))
            )
    return drops


def _slices_of_pairs(comparison: Comparison, by: Columns) -> tuple[Positions, list[str]]:
    assert comparison.pairing
    slices, side = slices_of(comparison.after.frame, by), comparison.pairing.after
    of_pairs = slices.codes[side.first_rows()]
    if (slices.codes[side.rows] != of_pairs[side.pairs]).any():
        raise FixableError(
            f"Trials that are averaged differ in {slices.title}, so they fall in no one slice. "
            f"Add {slices.title} to the columns that pair the rows",
            Remedy.PAIR_ROWS(),
        )
    return of_pairs, [slices.condition(group) for group in range(len(slices))]


def _tested(
    sample: Sample, worst: Floats, tests: int, beyond: float
) -> Iterator[tuple[int, DropTest]]:
    """A one-sided test for each group in which at least a total collapse would be detected.

    Unscored rows stay at their worst. If they widened the interval, an outage would pass the gate.
    """
    tail = FALSE_ALARMS / tests
    sample, collapse = sample.one_of(TAIL / tail), np.full(len(worst), -1.0)
    gaps = sample.difference(worst, worst)
    can_detect = -sample.difference(collapse, collapse).high > beyond + TOLERANCE
    critical, spare = NormalDist().inv_cdf(1 - tail), NormalDist().inv_cdf(POWER)
    for group in np.flatnonzero(can_detect).tolist():
        # The noise seen here, and that of a drop in which each row that falls loses everything.
        noise = ((gaps.high[group] - gaps.worst[group]) / critical) ** 2
        error = np.sqrt(noise + _DROPS_TRIED * (1 - _DROPS_TRIED) / sample.clusters[group])
        found = _DROPS_TRIED[_DROPS_TRIED - beyond >= (critical + spare) * error]
        yield group, DropTest(-float(gaps.high[group]), float(found[0]) if len(found) else None)
