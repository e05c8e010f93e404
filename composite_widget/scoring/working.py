"""The sum behind one row's score, written out for a person."""

import math
from collections.abc import Sequence

from composite_widget.scoring.combine import Outcome, Rule, combine
from composite_widget.scoring.confidence import MIN_CONFIDENCE


def show_score(score: float, threshold: float | None = None) -> str:
    """Three decimals, or as many as it takes not to seem on the other side of `threshold`."""
    if math.isnan(score):
        return "?"
    digits = 3
    while threshold is not None and digits < 9 and score < threshold <= round(score, digits):
        digits += 1
    return f"{score:.{digits}f}".rstrip("0").rstrip(".")


def show_range(low: float, high: float, threshold: float | None = None) -> str:
    if math.isnan(low):  # Only what does not apply has no bounds.
        return "n/a"
    ends = show_score(low, threshold), show_score(high, threshold)
    return ends[0] if ends[0] == ends[1] else "–".join(ends)


def working(names: Sequence[str], children: Sequence[Outcome], rule: Rule) -> str:
    """For example `(2 × 1 + 1 × 0) / 3 = 0.667`, from outcomes of one row. Unknown is `?`."""
    if not combine(children, rule).applies[0]:
        weighted = " with a weight" if any(child.applies[0] for child in children) else ""
        return f"No child{weighted} applies, so there is no score"
    kept = [at for at, child in enumerate(children) if child.applies[0]]
    left_out = [name for at, name in enumerate(names) if at not in kept]
    said = _sum([names[at] for at in kept], [children[at] for at in kept], rule.for_children(kept))
    return f"{said}, without {', '.join(left_out)}" if left_out else said


def _sum(names: Sequence[str], children: Sequence[Outcome], rule: Rule) -> str:
    for name, child, required in zip(names, children, rule.required, strict=True):
        if required and child.failed[0]:
            return f"{name} is required and failed, so the score is 0"
    outcome = combine(children, rule)
    value = show_range(outcome.low[0], outcome.high[0], rule.threshold)
    shown = [_term(child.low[0], child.high[0]) for child in children]
    match rule.aggregation:
        case "weighted_avg":
            terms = (f"{w:g} × {score}" for w, score in zip(rule.weights, shown, strict=True))
            formula = f"({' + '.join(terms)}) / {sum(rule.weights):g}"
        case "avg":
            formula = f"({' + '.join(shown)}) / {len(shown)}"
        case "min" | "max":
            formula = f"{rule.aggregation}({', '.join(shown)})"
        case "pass_rate":
            passing = sum(bool(child.passed[0]) for child in children)
            possible = sum(not child.failed[0] for child in children)
            formula = f"{show_range(passing, possible)} of {len(shown)} children pass"
    at_risk = [
        name
        for name, child, required in zip(names, children, rule.required, strict=True)
        if required and child.undecided[0]
    ]
    caveat = f" (0 if the required {' or '.join(at_risk)} fails)" if at_risk else ""
    return f"{formula} = {value}{caveat}"


def _term(low: float, high: float) -> str:
    return "?" if (low, high) == (0, 1) else show_range(low, high)


def show_confidence(confidence: float, ceiling: float) -> str | None:
    """A range if there is a ceiling, and never rounded across the limit of doubt. None for NaN."""
    if math.isnan(confidence):
        return None
    return show_range(confidence, confidence if math.isnan(ceiling) else ceiling, MIN_CONFIDENCE)
