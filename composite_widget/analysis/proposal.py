"""Propose weights and a threshold from labelled rows, moving only as far as the labels justify."""

from dataclasses import replace
from itertools import compress

import numpy as np

from composite_widget.analysis.agreement import chance_disagreement
from composite_widget.evals.child import MAX_WEIGHT
from composite_widget.scoring.arrays import Flags, Floats
from composite_widget.scoring.combine import TOLERANCE, Outcome, Rule, combine

# How often labels that hold no news may move the weights at all.
_FALSE_ALARMS = 0.05
_THRESHOLDS = np.arange(1, 101) / 100


def propose(children: list[Outcome], labels: Floats, rule: Rule, *, verdicts: bool) -> Rule:
    """The children have a score on every row. Ratings say nothing of the threshold."""
    eligible = np.ones(len(labels), bool)
    for child in compress(children, rule.required):
        eligible &= child.passed
    proposed = _with_fitted_weights([c.take(eligible) for c in children], labels[eligible], rule)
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
    varies = np.ptp(scores, axis=1) > TOLERANCE
    free = int(varies.sum())
    spare_rows = len(labels) - free - 1
    if free < 2 or spare_rows < 1:
        return rule
    target = (labels - labels.mean()) / labels.std()
    centred = (scores[varies] - scores[varies].mean(axis=1, keepdims=True)).T
    fitted, residual = nnls(centred, target, maxiter=30 * free)
    noise = max(residual**2 / spare_rows, TOLERANCE)
    by_chance = fdtri(free - 1, spare_rows, 1 - _FALSE_ALARMS) * (free - 1) * noise

    def step_from(combined: Floats) -> float:
        gain = nnls((combined - combined.mean())[:, None], target)[1] ** 2 - residual**2
        return float(1 - by_chance / gain) if gain > by_chance else 0.0

    if not fitted.any() or not step_from(combine(children, rule).low):
        return rule
    weights = np.array(rule.weights if rule.aggregation == "weighted_avg" else [1.0] * len(scores))
    step = step_from(centred @ weights[varies])
    # The labels say nothing of a constant child, so it keeps its share.
    movable = weights[varies].sum() or weights.sum()
    weights[varies] += step * (fitted / fitted.sum() * movable - weights[varies])
    rounded = np.round(weights / weights.max() * MAX_WEIGHT, 1)
    return replace(rule, aggregation="weighted_avg", weights=tuple(rounded.tolist()))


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
