"""Reweighing keeps a run's rows, so a slider need not hash their text again at every step."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from composite_widget.results.record import Record

T = TypeVar("T")

_latest: dict[tuple[object, ...], tuple[object, Any]] = {}


def remembered(topic: str, records: Sequence[Record], options: object, find: Callable[[], T]) -> T:
    """What `find` last gave for these rows, if they were read alike and `options` are the same.

    It is kept while the frames live, so it must depend on no score and refer to no record.
    """
    slot = topic, *(id(record.frame) for record in records)
    read = [[dict(child.columns) for child in record.children.values()] for record in records]
    asked, latest = (read, repr(options)), _latest.get(slot)
    if latest is None:
        for record in records:
            weakref.finalize(record.frame, _latest.pop, slot, None)
    if latest is None or latest[0] != asked:
        latest = _latest[slot] = asked, find()
    found: T = latest[1]
    return found
