"""Whether two runs measured with the same composite."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from composite_widget.evals.child import DEFAULT_THRESHOLD, Child
from composite_widget.evals.composite import Composite
from composite_widget.evals.keys import child_key
from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.combine import TOLERANCE


def composite_differences(before: Record, after: Record) -> list[str]:
    """What differs that could change a score or a verdict. Names and child order do not."""
    was, now = before.composite, after.composite
    old, new = ({child.name: child for child in c.children} for c in (was, now))
    differences = [f"{name} was removed" for name in old if name not in new]
    differences += [f"{name} was added" for name in new if name not in old]
    if not differences and was.aggregation == now.aggregation == "weighted_avg":
        weights = np.array([(old[name].weight, new[name].weight) for name in old])
        if np.ptp(weights / weights.sum(axis=0), axis=1).max() > TOLERANCE:
            differences.append("the weights differ")
    if was.aggregation != now.aggregation:
        functions = (c.aggregation or "side by side" for c in (was, now))
        differences.append("the function was {} and is {}".format(*functions))
    elif was.aggregation and was.threshold != now.threshold:
        differences.append(f"the threshold was {was.threshold:g} and is {now.threshold:g}")
    for name in filter(new.__contains__, old):
        if before.children[name].key != after.children[name].key:
            differences.append(f"the definition or parameters of {name} differ")
        if (old[name].pass_mark, old[name].required) != (new[name].pass_mark, new[name].required):
            differences.append(f"the threshold or requirement of {name} differs")
    return differences


def with_inherited_thresholds(before: Record, after: Record) -> tuple[Record, list[str]]:
    """`before`, read as `after` is, and the children that this changed.

    A result in format 1 held every nested composite to 0.5. The same saved eval gives it its own
    threshold, and its stored scores can be held to that as well.
    """
    now = {child.name: child for child in after.composite.children}
    children, records, changed = [], dict(before.children), []
    for child in before.composite.children:
        stored, inheriting = records[child.name], _inheriting(child)
        is_format_1 = isinstance(child.eval, Composite) and not stored.members
        if is_format_1 and child.name in now and now[child.name].threshold == inheriting.threshold:
            if inheriting.eval != child.eval:
                records[child.name] = replace(stored, key=child_key(inheriting))
            if (records[child.name].key, inheriting.pass_mark) != (stored.key, child.pass_mark):
                changed.append(child.name)
            child = inheriting
        children.append(child)
    if not changed:
        return before, []
    composite = before.composite.replace(children=children)
    return replace(before, composite=composite, children=records), changed


def _inheriting(child: Child) -> Child:
    if not isinstance(child.eval, Composite):
        return child
    nested = child.eval.replace(children=list(map(_inheriting, child.eval.children)))
    threshold = None if child.threshold == DEFAULT_THRESHOLD else child.threshold
    return child.replace(eval=nested, threshold=threshold)


def measured_alike(before: Record, after: Record) -> list[str]:
    """The children whose own scores and verdicts follow the same rule in both runs."""
    old, new = (
        {c.name: (record.children[c.name].key, c.pass_mark) for c in record.composite.children}
        for record in (before, after)
    )
    return [name for name in new if old.get(name) == new[name]]


def children_differing(
    before: Record, after: Record, part: Callable[[ChildRecord], object]
) -> list[str]:
    """The children of both runs that differ in one part, such as the model that judged them."""
    return [
        name
        for name, child in after.children.items()
        if name in before.children and part(before.children[name]) != part(child)
    ]
