"""The gate on a comparison with a baseline. It holds only on evidence."""

from collections.abc import Iterator
from dataclasses import dataclass

from composite_widget.analysis.comparison import Comparison
from composite_widget.analysis.gaps import replaced_rows, swapped_columns
from composite_widget.analysis.grouping import cell_text, column, identifier_columns
from composite_widget.evals import validation
from composite_widget.report import numbers
from composite_widget.report.numbers import count, row_names
from composite_widget.report.provenance_text import covered_rows
from composite_widget.scoring.arrays import Positions
from composite_widget.scoring.combine import TOLERANCE

_ROWS_NAMED = 10


@dataclass(frozen=True)
class BaselineGate:
    """`sentence` is the `verdict`, then how the rows were paired and what qualifies it."""

    passed: bool
    verdict: str
    sentence: str

    def __bool__(self) -> bool:
        return self.passed


def baseline_verdict(
    comparison: Comparison, max_drop: float, allow_missing: bool
) -> tuple[bool, str]:
    """Whether the gate holds, and why."""
    max_drop = validation.number_between(max_drop, 0, 1, "max_drop")
    validation.of_type(allow_missing, bool, "allow_missing")
    if swapped := swapped_columns(comparison.before, comparison.after):
        was, now = swapped.popitem()
        return False, (
            f"The baseline gate failed: the new run has no column “{was}”, and read “{now}” in its "
            "place, which the baseline had and passed over. If that is meant, make a new baseline."
        )
    passed, finding = _largest_drop(comparison, max_drop)
    gaps = list(_gaps(comparison))
    if gaps and not allow_missing:
        passed = False
        said = [
            f"The baseline gate failed: {'; '.join(gaps)}.",
            f"On the rows that pair, {finding}.",
            "To gate on those alone, pass allow_missing=True.",
        ]
    else:
        said = [f"The baseline gate {'holds' if passed else 'failed'}: {finding}."]
        said += [f"As allowed, {gap}." for gap in gaps]
    return passed, " ".join(said)


def _largest_drop(comparison: Comparison, max_drop: float) -> tuple[bool, str]:
    gated = list(comparison.means)[: 1 if comparison.has_overall else None]
    if comparison.differences:
        # Another rule can hide a drop, so each child that is still the same must hold too.
        if not comparison.measured_alike:
            return False, "the composites differ, and no child is the same in both"
        gated = list(dict.fromkeys([*gated, *comparison.measured_alike]))
    for name in gated:
        if not comparison.has_evidence(name):
            return False, f"{name} has no score and no verdict on any row that pairs"
    measures = (("mean score", comparison.means), ("pass rate", comparison.pass_rates))
    drops = {
        f"the {measure} of {name}": changes[name].difference
        for measure, changes in measures
        for name in gated
    }
    what, difference = min(drops.items(), key=lambda drop: drop[1].worst)
    drop = -difference.worst
    if drop <= TOLERANCE:
        return True, "neither the mean score nor the pass rate fell"
    passed = drop <= max_drop + TOLERANCE
    at_worst = " with unscored rows at their worst" if difference.value is None else ""
    return passed, (
        f"{what} fell by {numbers.against(drop, max_drop)}{at_worst}, "
        f"{'within' if passed else 'more than'} the {max_drop:g} allowed"
    )


def _gaps(comparison: Comparison) -> Iterator[str]:
    """Where a regression could hide."""
    kinds = (
        (comparison.unpaired_rows, "no partner in the new run"),
        (comparison.thinned_rows, "fewer trials in the new run"),
        (replaced_rows(comparison), "a partner that is another case"),
    )
    for rows, what in kinds:
        if len(rows):
            names = baseline_row_names(comparison, rows[:_ROWS_NAMED])
            names += [f"{len(rows) - len(names):,} more"] * (len(rows) > len(names))
            has = "has" if len(rows) == 1 else "have"
            listed = numbers.listed(names, len(names))
            yield f"{count(len(rows), 'baseline row')} {has} {what}: {listed}"
    if comparison.before.coverage.kind != "all" and comparison.dropped[1]:
        yield (
            f"the baseline covers only {covered_rows(comparison.before)}, which leaves "
            f"{count(comparison.dropped[1], 'row')} of the new run unchecked"
        )


def baseline_row_names(comparison: Comparison, rows: Positions) -> list[str]:
    """Such as "row 3 (id=7)": the row's place in the baseline, and what it was to pair on."""
    frame = comparison.before.frame
    paired_on = comparison.pairing.columns if comparison.pairing else []
    names = dict.fromkeys([*identifier_columns(frame)[:1], *paired_on])
    keys = [
        [
            f"{name}={numbers.shortened(cell_text(value), 60)}"
            for value in column(frame, name).iloc[rows]
        ]
        for name in names
    ]
    places = row_names(frame.index, rows)
    return [
        f"row {places[at]}" + (f" ({', '.join(key[at] for key in keys)})" if keys else "")
        for at in range(len(rows))
    ]
