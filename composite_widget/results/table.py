"""A record as pandas objects, on the input's own index."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from composite_widget.results.record import Record
from composite_widget.scoring.cells import Cells
from composite_widget.values.series import object_series


def by_child(record: Record, part: Callable[[Cells], NDArray[Any]]) -> pd.DataFrame:
    arrays = {name: part(child.cells) for name, child in record.children.items()}
    dtype = next(iter(arrays.values())).dtype
    return pd.DataFrame(arrays, index=record.frame.index, dtype=dtype, copy=True)


def plain_causes(cells: Cells) -> NDArray[Any]:
    """Each cause as a plain `str`, since some libraries refuse to write a subclass."""
    causes = cells.causes()
    has_one = causes.astype(bool)
    causes[has_one] = np.frompyfunc(str, 1, 1)(causes[has_one])
    return causes


def score(record: Record) -> "pd.Series[float] | None":
    if record.outcome is None:
        return None
    return pd.Series(record.outcome.score, index=record.frame.index, name="score", copy=True)


def passed(record: Record) -> "pd.Series[bool] | None":
    if record.outcome is None:
        return None
    verdicts = pd.arrays.BooleanArray(record.outcome.passed, record.outcome.undecided, copy=True)
    return pd.Series(verdicts, index=record.frame.index, name="passed")


def free_names(wanted: Iterable[str], taken: Iterable[object]) -> list[str]:
    """Each wanted name, with `eval_` in front for as long as it is taken."""
    used, names = set(taken), []
    for name in wanted:
        while name in used:
            name = f"eval_{name}"
        used.add(name)
        names.append(name)
    return names


def to_frame(record: Record, *, details: bool = False) -> pd.DataFrame:
    """The input, each child's score, `score` and `passed`; with `details`, reasons and errors."""
    verdicts = [(str(s.name), s.array) for s in (score(record), passed(record)) if s is not None]
    scores = list(zip(record.children, record.scores, strict=True))
    texts = [
        (f"{name}_{part}", object_series(cells))
        for name, child in (record.children.items() if details else ())
        for part, cells in (("reason", child.cells.reasons), ("error", plain_causes(child.cells)))
    ]
    added: list[tuple[str, Any]] = [*verdicts, *scores, *texts]
    # `score` and `passed` choose first, so a child cannot take their names.
    names = free_names((name for name, _ in added), record.frame.columns)
    named = [(name, values) for name, (_, values) in zip(names, added, strict=True)]
    first, last = len(verdicts), len(verdicts) + len(scores)
    ours = pd.DataFrame(dict([*named[first:last], *named[:first], *named[last:]]), copy=True)
    frame = pd.concat([record.frame.reset_index(drop=True), ours], axis=1)
    return frame.set_axis(record.frame.index)
