"""How often each item of a checklist fails."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from composite_widget.evals.checklist import Checklist
from composite_widget.evals.row_value import input_name
from composite_widget.results.record import Record


@dataclass(frozen=True)
class ItemCount:
    """An item fails if it is not met or, with negative points, if it is."""

    child: str
    criterion: str
    is_penalty: bool
    column: str | None  # The one that it was read from, if any.
    rows: int  # Those that were judged, and have the item.
    failed: int
    unanswered: int


def has_checklist(record: Record) -> bool:
    return any(isinstance(child.eval, Checklist) for child in record.composite.descendants())


class ItemFailures:
    """Items of one checklist count as one if their text is the same. The most failed is first."""

    def __init__(self, record: Record) -> None:
        if not has_checklist(record):
            raise ValueError(f"{record.composite.name} has no checklist, so it has no items.")
        self.record, self.items = record, list[ItemCount]()
        for path, child, leaf in record.placed_leaves():
            if not isinstance(child.eval, Checklist):
                continue
            counts: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
            for entries in filter(None, leaf.cells.evidence):
                ends = {}
                # An item that a row lists twice counts once, at its worst.
                for entry in sorted(entries, key=lambda e: (e.is_failed_item, e.score is None)):
                    end = "failed" if entry.is_failed_item else "passed"
                    ends[entry.text, entry.points < 0] = "open" if entry.score is None else end
                for item, end in ends.items():
                    counts[item][end] += 1
            column = leaf.columns.get(input_name("items"))
            self.items += [
                ItemCount(path, *item, column, ended.total(), ended["failed"], ended["open"])
                for item, ended in counts.items()
            ]
        self.items.sort(key=lambda item: (-item.failed, item.rows))

    def to_frame(self) -> pd.DataFrame:
        """`fail_rate` is null where an unanswered item leaves only a range."""
        names = ["child", "criterion", "is_penalty", "rows", "failed", "unanswered"]
        frame = pd.DataFrame(map(vars, self.items), columns=pd.Index(names))
        rates = [np.nan if item.unanswered else item.failed / item.rows for item in self.items]
        return frame.assign(fail_rate=pd.array(rates, dtype="Float64"))
