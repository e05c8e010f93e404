"""Make a result of format 1 comparable with a new run of the same nested composites."""

from dataclasses import replace

from composite_widget.evals.child import DEFAULT_THRESHOLD, Child
from composite_widget.evals.composite import Composite
from composite_widget.evals.keys import definition_key
from composite_widget.results.record import Record


def with_inherited_thresholds(before: Record, after: Record) -> tuple[Record, list[str]]:
    """`before` with its nested composites held to their own thresholds, and which those are.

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
                key = replace(stored.key, definition=definition_key(inheriting))
                records[child.name] = replace(stored, key=key)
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
