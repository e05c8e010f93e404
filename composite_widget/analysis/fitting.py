"""Fit a composite to labels, and keep the fit only if it does better on labels it has not seen."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from composite_widget.analysis.agreement import chance_disagreement, kappa, rank_correlation
from composite_widget.analysis.cases import clusters_of, codes_of
from composite_widget.analysis.given_labels import GivenLabels, are_verdicts, read_labels
from composite_widget.analysis.selection import without_score
from composite_widget.evals.child import MAX_WEIGHT
from composite_widget.evals.composite import Composite
from composite_widget.results.record import Record
from composite_widget.scoring.arrays import Flags, Floats, Positions
from composite_widget.scoring.combine import TOLERANCE, Outcome, Rule, combine

FEWEST_LABELS = 10
FOLDS = 5
# With few labels the split matters, so it is repeated until about this many have been held out.
_HELD_OUT_ROWS = 2000
_MOST_REPEATS = 5
# Smaller gains are not worth a change. Kappa moves in coarser steps, a verdict at a time.
_LEAST_CORRELATION_GAIN, _LEAST_KAPPA_GAIN = 0.002, 0.01

# How often labels that hold no news may move the weights at all.
_FALSE_ALARMS = 0.05
_LEAST_WEIGHT = 0.1
_THRESHOLDS = np.arange(1, 101) / 100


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
        rule = self.current.rule
        assert rule is not None
        outcomes = list(record.child_outcomes.values())
        applies = combine([child.take(labelled) for child in outcomes], rule).applies
        self.not_applicable, labelled = int((~applies).sum()), labelled[applies]
        # A weight of 0 could leave a row with no child that counts, and so take it out of the rate.
        self._may_drop = all(child.not_applicable is None for child in outcomes)
        children = [child.take(labelled) for child in outcomes]
        complete = ~np.any([without_score(c) | c.undecided for c in children], axis=0)
        self._children = [child.take(complete) for child in children]
        self._labels = values[labelled[complete]]
        self.labelled, self.left_out = int(complete.sum()), int((~complete).sum())
        self.uses_verdicts = are_verdicts(values)
        self._require_enough()
        self._cases = codes_of(clusters_of(record), labelled[complete])
        self.constant = [
            name
            for name, child in zip(record.children, self._children, strict=True)
            if not _varies(child)
        ]

        proposed = self._proposal(self._children, self._labels, rule)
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

    def _proposal(self, children: list[Outcome], labels: Floats, rule: Rule) -> Rule:
        return _propose(
            children, labels, rule, verdicts=self.uses_verdicts, may_drop=self._may_drop
        )

    def _prediction(self, outcome: Outcome) -> Floats:
        return outcome.passed.astype(float) if self.uses_verdicts else outcome.low

    def _agreement(self, predicted: Floats) -> float:
        """Kappa or rank correlation with the labels. A constant prediction gets 0."""
        if self.uses_verdicts:
            return kappa(predicted == 1, self._labels == 1) or 0.0
        return rank_correlation(predicted, self._labels) or 0.0

    def _held_out(self, rule: Rule) -> float:
        """The cross-validated agreement: each row is predicted by a fit made without it."""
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
                proposed = self._proposal(children, self._labels[seen], rule)
                outcome = combine([child.take(held) for child in self._children], proposed)
                predicted[held] = self._prediction(outcome)
            agreements.append(self._agreement(predicted))
        return float(np.mean(agreements))

    def _folds(self, rows: Positions) -> Positions:
        """Each row's fold. Trials of one case share a fold, so that none leaks into the fit."""
        turns = np.arange(len(rows)) if self._cases is None else pd.factorize(self._cases[rows])[0]
        return turns % FOLDS


def _with_a_function(composite: Composite) -> Composite:
    """The composite, or if its children ran side by side, their plain average."""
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


def _propose(
    children: list[Outcome], labels: Floats, rule: Rule, *, verdicts: bool, may_drop: bool
) -> Rule:
    """Weights and a threshold for the labels, moved from `rule` only as far as they justify.

    Every child must have a score wherever it applies. Ratings leave the threshold as it is.
    Unless `may_drop`, a child that counts keeps some weight.
    """
    eligible = np.ones(len(labels), bool)
    for child in compress(children, rule.required):
        eligible &= ~child.failed
    proposed = _with_fitted_weights([c.take(eligible) for c in children], labels[eligible], rule)
    if not may_drop and proposed != rule:
        least = _LEAST_WEIGHT * (_weights(rule) > 0)
        proposed = replace(proposed, weights=tuple(np.fmax(proposed.weights, least).tolist()))
    if not verdicts:
        return proposed
    was, combined = (combine(children, each).low for each in (rule, proposed))
    # The more that new weights shift the scores, the less claim the old threshold has to stay.
    shift = np.abs(combined - was).mean() / max(combined.std(), TOLERANCE)
    standard_errors = float(np.interp(shift, (0.1, 0.5), (3.0, 1.0)))
    threshold = _fitted_threshold(combined, labels == 1, rule.threshold, standard_errors)
    return replace(proposed, threshold=threshold)


def _with_fitted_weights(children: list[Outcome], labels: Floats, rule: Rule) -> Rule:
    """Non-negative least squares, shrunk toward the current weights.

    The weights move 1 − critical / F of the way, where F tests the fit against the current weights.
    So they do not move on a gain that chance explains, move little on one that barely clears the
    test, and reach the plain fit when the labels leave no doubt.
    """
    from scipy.optimize import nnls
    from scipy.special import fdtri

    if len(labels) < 3 or np.ptp(labels) == 0:
        return rule
    scores = np.array([child.low for child in children])
    varies, weights = np.array(list(map(_varies, children))), _weights(rule)
    free = int(varies.sum())
    spare_rows = len(labels) - free - 1
    if free < 2 or spare_rows < 1:
        return rule
    target = (labels - labels.mean()) / labels.std()
    # The labels say nothing of a constant child, so it keeps its share.
    movable = weights[varies].sum() or weights.sum()
    if np.isnan(scores).any():
        fitted, residual = _renormalised_fit(scores, target, weights, varies, movable)
        averaged = _weighted_mean(scores, weights)
    else:
        centred = (scores[varies] - scores[varies].mean(axis=1, keepdims=True)).T
        fitted, residual = nnls(centred, target, maxiter=30 * free)
        averaged = centred @ weights[varies]
    noise = max(residual**2 / spare_rows, TOLERANCE)
    by_chance = fdtri(free - 1, spare_rows, 1 - _FALSE_ALARMS) * (free - 1) * noise

    def step_from(combined: Floats) -> float:
        gain = nnls((combined - combined.mean())[:, None], target)[1] ** 2 - residual**2
        return float(1 - by_chance / gain) if gain > by_chance else 0.0

    if not fitted.any() or not step_from(combine(children, rule).low):
        return rule
    step = step_from(averaged)
    weights[varies] += step * (fitted / fitted.sum() * movable - weights[varies])
    rounded = np.round(weights / weights.max() * MAX_WEIGHT, 1)
    return replace(rule, aggregation="weighted_avg", weights=tuple(rounded.tolist()))


def _varies(child: Outcome) -> bool:
    scores = child.applicable().low
    return bool(len(scores) and np.ptp(scores) > TOLERANCE)


def _weights(rule: Rule) -> Floats:
    weights = np.array(rule.weights, float)
    return weights if rule.aggregation == "weighted_avg" else np.ones(len(weights))


def _weighted_mean(scores: Floats, weights: Floats) -> Floats:
    """Each row's, over the children that apply to it. The others' scores are NaN."""
    means: Floats = (weights @ np.fmax(scores, 0.0)) / (weights @ ~np.isnan(scores))
    return means


def _renormalised_fit(
    scores: Floats, target: Floats, weights: Floats, varies: Flags, movable: float
) -> tuple[Floats, float]:
    """What `nnls` gives, where each row's weights are renormalised and the fit is not linear."""
    from scipy.optimize import minimize

    def squared_error(parts: Floats) -> float:
        tried = weights.copy()
        tried[varies] = parts / parts.sum() * movable
        combined = _weighted_mean(scores, tried)
        combined -= combined.mean()
        slope = max(float(combined @ target), 0.0) / max(float(combined @ combined), TOLERANCE)
        return float(np.square(target - slope * combined).sum())

    start = np.full(varies.sum(), 0.5)
    bounds = [(_LEAST_WEIGHT / MAX_WEIGHT, 1.0)] * len(start)
    best = minimize(squared_error, start, method="L-BFGS-B", bounds=bounds)
    return best.x, float(np.sqrt(best.fun))


def _fitted_threshold(scores: Floats, good: Flags, current: float, standard_errors: float) -> float:
    """The threshold of best kappa, if it beats the current one by so many standard errors."""
    from scipy.ndimage import gaussian_filter1d

    rows, good_rows = len(good), int(good.sum())
    if good_rows in (0, rows):
        return current
    cuts = np.append(_THRESHOLDS, current) - TOLERANCE
    false_fails = np.searchsorted(np.sort(scores[good]), cuts)
    false_passes = rows - good_rows - np.searchsorted(np.sort(scores[~good]), cuts)
    passed = (good_rows - false_fails + false_passes).astype(float)
    by_chance = chance_disagreement(passed, good_rows, rows)
    kappas = 1 - (false_fails + false_passes) / by_chance

    # Smoothing finds the middle of a good stretch, not the luckiest point. It is scaled by the
    # share of mistakes, since a threshold that makes none owes nothing to luck.
    blur = len(_THRESHOLDS) * scores.std() * rows ** (-1 / 3) * np.sqrt(1 - kappas.max())
    smooth = gaussian_filter1d(kappas[:-1], max(blur, 0.1), mode="nearest")
    tied = np.flatnonzero(smooth >= smooth.max() - TOLERANCE)
    best = tied[len(tied) // 2]
    # Each row whose verdict changes moves kappa by about 1 / by_chance, up or down.
    standard_error = np.sqrt(abs(passed[best] - passed[-1])) / by_chance[best]
    is_better = kappas[best] - kappas[-1] > standard_errors * standard_error + TOLERANCE
    return float(_THRESHOLDS[best]) if is_better else current
