"""Whether two runs measured with the same composite."""

from collections.abc import Callable

import numpy as np

from composite_widget.engine.record import ChildRecord, Record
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
