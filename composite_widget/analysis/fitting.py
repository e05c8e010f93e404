"""Fit a composite to labels, and keep the fit only if it does better on labels it has not seen."""

import numpy as np
import pandas as pd

from composite_widget.analysis.agreement import kappa, rank_correlation
from composite_widget.analysis.cases import clusters_of, codes_of
from composite_widget.analysis.labels import GivenLabels, are_verdicts, read_labels
from composite_widget.analysis.proposal import propose
from composite_widget.evals.composite import Composite
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Floats, Positions
from composite_widget.scoring.combine import TOLERANCE, Outcome, Rule, combine

FEWEST_LABELS = 10
FOLDS = 5
# With few labels the split matters, so it is repeated until about this many have been held out.
_HELD_OUT_ROWS = 2000
_MOST_REPEATS = 5
# Smaller gains are not worth a change. Kappa moves in coarser steps, a verdict at a time.
_LEAST_CORRELATION_GAIN, _LEAST_KAPPA_GAIN = 0.002, 0.01


class Fit:
    """`before` and `after` are held-out agreement: kappa, or rank correlation for ratings.

    Unless `changed`, `composite` is the current one and `after` equals `before`.
    """

    def __init__(
        self, record: Record, labels: GivenLabels = None, *, pass_mark: float | None = None
    ) -> None:
        self.record = record
        self.current = _with_a_function(record.composite)
        values = read_labels(record, labels, pass_mark).values
        labelled = np.flatnonzero(~np.isnan(values))
        self.crashed = 0  # No weights could change the verdict on these rows.
        if record.crashed is not None:
            self.crashed = int(record.crashed[labelled].sum())
            labelled = labelled[~record.crashed[labelled]]
        children = [child.take(labelled) for child in record.child_outcomes.values()]
        complete = ~np.any([np.isnan(c.score) | c.undecided for c in children], axis=0)
        self._children = [child.take(complete) for child in children]
        self._labels = values[labelled[complete]]
        self.labelled, self.left_out = int(complete.sum()), int((~complete).sum())
        self.uses_verdicts = are_verdicts(values)
        self._require_enough()
        self._cases = codes_of(clusters_of(record), labelled[complete])
        self.constant = [
            name
            for name, child in zip(record.children, self._children, strict=True)
            if np.ptp(child.low) <= TOLERANCE
        ]

        rule = self.current.rule
        assert rule is not None
        proposed = propose(self._children, self._labels, rule, verdicts=self.uses_verdicts)
        outcome = combine(self._children, rule)
        self.before = self._agreement(self._prediction(outcome))
        after = self.before if proposed == rule else self._held_out(rule)
        least = _LEAST_KAPPA_GAIN if self.uses_verdicts else _LEAST_CORRELATION_GAIN
        self.changed = after >= self.before + least
        self.after = after if self.changed else self.before
        self.composite = _following(self.current, proposed) if self.changed else self.current

    @property
    def weights(self) -> dict[str, float]:
        return {child.name: child.weight for child in self.composite.children}

    @property
    def threshold(self) -> float:
        return self.composite.threshold

    def to_frame(self) -> pd.DataFrame:
        columns = {
            "current_weight": [child.weight for child in self.current.children],
            "fitted_weight": list(self.weights.values()),
        }
        return pd.DataFrame(columns, index=pd.Index(list(self.weights), name="child"))

    def _require_enough(self) -> None:
        if self.labelled < FEWEST_LABELS:
            unscored = f" ({self.left_out:,} more lack a child's score)" if self.left_out else ""
            raise ValueError(
                f"Too few labels to fit: {self.labelled}{unscored}. It takes at least "
                f"{FEWEST_LABELS} labelled rows that every child scored, and usually 50 or more."
            )
        if np.ptp(self._labels) == 0:
            label = self._labels[0]
            said = ("pass" if label else "fail") if self.uses_verdicts else f"{label:g}"
            raise ValueError(
                f"All {self.labelled:,} usable labels are the same ({said}), so there is nothing "
                "to fit. Label both good and bad rows."
            )

    def _prediction(self, outcome: Outcome) -> Floats:
        return outcome.passed.astype(float) if self.uses_verdicts else outcome.low

    def _agreement(self, predicted: Floats) -> float:
        """A constant score agrees no better than chance, which is 0."""
        if self.uses_verdicts:
            return kappa(predicted == 1, self._labels == 1) or 0.0
        return rank_correlation(predicted, self._labels) or 0.0

    def _held_out(self, rule: Rule) -> float:
        """Each row is predicted by a proposal made without it."""
        random = np.random.default_rng(0)
        # Sorted by content, so the order of the rows does not change the answer.
        order = np.lexsort((*(child.low for child in self._children), self._labels))
        agreements = []
        for _ in range(np.clip(_HELD_OUT_ROWS // self.labelled, 1, _MOST_REPEATS)):
            shuffled = random.permutation(order)
            by_label = shuffled[np.argsort(self._labels[shuffled], kind="stable")]
            predicted, folds = np.empty(self.labelled), self._folds(by_label)
            for fold in range(FOLDS):
                held, seen = by_label[folds == fold], by_label[folds != fold]
                children = [child.take(seen) for child in self._children]
                proposed = propose(children, self._labels[seen], rule, verdicts=self.uses_verdicts)
                outcome = combine([child.take(held) for child in self._children], proposed)
                predicted[held] = self._prediction(outcome)
            agreements.append(self._agreement(predicted))
        return float(np.mean(agreements))

    def _folds(self, rows: Positions) -> Positions:
        """Dealt out in turn. Trials of one case stay together, or each would give the rest away."""
        turns = np.arange(len(rows)) if self._cases is None else pd.factorize(self._cases[rows])[0]
        return turns % FOLDS


def _with_a_function(composite: Composite) -> Composite:
    """Children that ran side by side start from their plain average."""
    if composite.aggregation is not None:
        return composite
    children = [child.replace(weight=1.0) for child in composite.children]
    return composite.replace(children=children, aggregation="weighted_avg")


def _following(composite: Composite, rule: Rule) -> Composite:
    pairs = zip(composite.children, rule.weights, strict=True)
    children = [child.replace(weight=weight) for child, weight in pairs]
    return composite.replace(
        children=children, aggregation=rule.aggregation, threshold=rule.threshold
    )
