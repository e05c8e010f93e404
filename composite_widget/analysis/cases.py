"""Which rows are trials of one case. They are alike, so no interval may count them one by one."""

import re
import weakref
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from composite_widget.analysis.columns import Columns, column, column_names
from composite_widget.analysis.groups import cluster_rows, factorize
from composite_widget.engine.mapping import ALIASES
from composite_widget.engine.record import Record
from composite_widget.scoring.arrays import Positions

# The columns that name a cluster; None to find repeated cases; False for independent rows.
Cluster = Columns | Literal[False] | None

CASE_VARIABLES = ("input", "context", "expected", "agent_prompt")

_CASE = "task|question|case|testcase|test|example|sample|item|problem|query|scenario|instance"
_CASE_ID = re.compile(f"(q|{_CASE})?(id|uuid)")
# These may name a case, or only a kind of case or a version of the prompt.
_CASE_OR_KIND = re.compile(f"prompt|promptid|instruction|{_CASE}")
_TRIAL = re.compile(
    "(trial|epoch|repeat|repetition|attempt|rollout|seed)(id|index|idx|number|num)?"
)
# Suites number their tasks alike.
_SUITE = re.compile("domain|suite|dataset|benchmark|subset|split")
_MOST_KINDS = 9
_FIRST_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Clusters:
    columns: list[Hashable]
    codes: Positions  # Shared by the rows of one cluster.
    found: bool = False  # They are repeated cases, which nobody had to name.

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))

    def of_rows(self, rows: Positions) -> "Clusters | None":
        taken = Clusters(self.columns, self.codes[rows], self.found)
        return taken if not self.found or 1 < taken.count < len(rows) else None

    def within(self, groups: Positions) -> Positions:
        """A group that is one case has a rate of its own, of which each trial is a fair draw."""
        if not self.found:
            return self.codes
        one = np.empty(groups.max() + 1, np.intp)
        one[groups] = self.codes
        is_mixed = np.bincount(groups, weights=self.codes != one[groups]) > 0
        return np.where(is_mixed[groups], self.codes, np.arange(len(groups)))


def codes_of(clusters: Clusters | None, rows: Positions | None = None) -> Positions | None:
    """For a `Sample` of all the rows, or of some."""
    if clusters and rows is not None:
        clusters = clusters.of_rows(rows)
    return clusters.codes if clusters else None


# Reweighing keeps the frame, and a slider must not have to hash its text at every step.
_found: dict[tuple[int, tuple[object, ...]], Clusters | None] = {}


def clusters_of(record: Record, cluster: Cluster = None) -> Clusters | None:
    """None when each row stands alone."""
    if cluster is False:
        return None
    if cluster is not None:
        names = column_names(cluster)
        return Clusters(names, cluster_rows(record.frame, names)) if names else None
    key = id(record.frame), tuple(tuple(c.columns.items()) for c in record.children.values())
    if key not in _found:
        _found[key] = _repeated_cases(record)
        weakref.finalize(record.frame, _found.pop, key, None)
    return _found[key]


def _repeated_cases(record: Record) -> Clusters | None:
    found = _coarsest(record, [_described(record), *identified(record)])
    return found or (unnamed_cases(record) if _named(record, _TRIAL) else None)


def unnamed_cases(record: Record) -> Clusters | None:
    """Cases that only their even repeats give away. It reads every column, so it is slow."""
    return None if _described(record) else _coarsest(record, islice(evenly_repeated(record), 1))


def _coarsest(record: Record, keys: Iterable[list[Hashable]]) -> Clusters | None:
    found = (Clusters(key, cluster_rows(record.frame, key), found=True) for key in keys if key)
    repeated = [clusters for clusters in found if 1 < clusters.count < len(record)]
    return min(repeated, key=lambda clusters: clusters.count, default=None)


def described(record: Record) -> list[list[Hashable]]:
    """Ways to tell a case by what it asks, the most exact first."""
    whole = _described(record)
    return [whole, *([name] for name in _asked(record) if [name] != whole)] if whole else []


def _described(record: Record) -> list[Hashable]:
    asked = _asked(record)
    if all(_variety(record, name) <= _MOST_KINDS for name in asked):
        # One instruction, put to many documents.
        asked += (name for name in _holding(record, "context") if _variety(record, name) > 1)
    return list(dict.fromkeys([*asked, *reference_columns(record)])) if asked else []


def _asked(record: Record) -> list[Hashable]:
    read = read_as(record, ("input",))
    return [
        name
        for name in input_columns(record)
        if _variety(record, name)
        > (_MOST_KINDS if name not in read and _plain(name) in ("prompt", "instruction") else 1)
    ]


def identified(record: Record) -> Iterator[list[Hashable]]:
    """Ways to tell a case by its name or number."""
    inputs = input_columns(record)
    for pattern, most_kinds in ((_CASE_ID, 1), (_CASE_OR_KIND, _MOST_KINDS)):
        for name in _named(record, pattern):
            if name not in inputs and _variety(record, name) > most_kinds:
                yield [name, *_named(record, _SUITE)]


def evenly_repeated(record: Record) -> Iterator[list[Hashable]]:
    """Columns, whatever their names, whose values nearly all come equally often.

    Only a design does that. Those that repeat come first, and of them, the most varied.
    """
    outputs = set(record.input_columns) - set(read_as(record, CASE_VARIABLES))
    variety = {}
    for name in _labels(record):
        values = column(record.frame, name)
        is_number = pd.api.types.is_numeric_dtype(values)
        if name in outputs or _TRIAL.fullmatch(_plain(name)) or pd.api.types.is_float_dtype(values):
            continue
        sizes = np.bincount(cluster_rows(record.frame, [name]))
        sizes = sizes[sizes > 0]
        usual = int(np.bincount(sizes).argmax())
        is_even = len(sizes) > _MOST_KINDS and np.mean(sizes == usual) >= 0.9
        is_topic = usual > len(sizes) and not _named(record, _TRIAL)
        only_counts_rows = usual == 1 and is_number
        if is_even and not is_topic and not only_counts_rows:
            variety[name] = (usual > 1, len(sizes))
    for name in sorted(variety, key=variety.__getitem__, reverse=True):
        yield [name]


def defining_columns(record: Record) -> list[Hashable]:
    """The columns in which two trials of one case agree."""
    return [*_asked(record), *reference_columns(record), *_named(record, _SUITE)]


def reference_columns(record: Record) -> list[Hashable]:
    return _holding(record, "expected")


def read_as(record: Record, variables: tuple[str, ...]) -> list[Hashable]:
    return [
        name
        for child in record.composite.children
        for variable, name in record.children[child.name].columns.items()
        if child.eval.kind != "column" and variable.rpartition("/")[2].startswith(variables)
    ]


def input_columns(record: Record) -> list[Hashable]:
    return _holding(record, "input")


def _holding(record: Record, variable: str) -> list[Hashable]:
    """The columns that were read as a variable, then those of text that are named like it."""
    usual = re.compile("|".join(map(_plain, (variable, *ALIASES[variable]))))
    named = _named(record, usual)
    texts = [c for c in named if not pd.api.types.is_numeric_dtype(column(record.frame, c))]
    return list(dict.fromkeys([*read_as(record, (variable,)), *texts]))


def _labels(record: Record) -> list[Hashable]:
    frame = record.frame
    levels = filter(None, frame.index.names)
    return list(dict.fromkeys([*frame.columns.drop_duplicates(keep=False), *levels]))


def _named(record: Record, pattern: re.Pattern[str]) -> list[Hashable]:
    return [name for name in _labels(record) if pattern.fullmatch(_plain(name))]


def _plain(name: Hashable) -> str:
    return re.sub(r"[\s_.-]+", "", str(name)).casefold()


def _variety(record: Record, name: Hashable) -> int:
    """How many different values a column has; or at least, once they are more than kinds."""
    values = column(record.frame, name)
    first = len(factorize(values[:_FIRST_ROWS].dropna(), sort=False)[1])
    return first if first > _MOST_KINDS else len(factorize(values.dropna(), sort=False)[1])
