"""A record as pandas objects, on the input's own index."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from composite_widget.evals.applicability import may_not_apply
from composite_widget.evals.child import Child
from composite_widget.results.record import ChildRecord, Record
from composite_widget.scoring.cells import Cells, Evidence
from composite_widget.values.series import object_series

_EVIDENCE_TYPES: dict[str, Any] = {
    "child": object,
    "variable": object,
    "start": "Int64",
    "end": "Int64",
    "text": object,
    "score": float,
    "reason": object,
    "item": "Int64",
    "turn": "Int64",
    "passage": object,
    "passage_start": "Int64",
    "passage_end": "Int64",
    "passage_item": "Int64",
    "points": float,
}


def by_child(record: Record, part: Callable[[Cells], NDArray[Any]]) -> pd.DataFrame:
    return on_index(record, {name: part(child.cells) for name, child in record.children.items()})


def on_index(record: Record, arrays: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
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
    verdicts = pd.arrays.BooleanArray(record.outcome.passed, ~record.outcome.decided, copy=True)
    return pd.Series(verdicts, index=record.frame.index, name="passed")


def evidence(record: Record) -> pd.DataFrame:
    """A line for each sentence, quote or item, in the order of rows and then of children."""
    found = sorted(_evidence_lines(record.placed_leaves()), key=lambda line: line[0])
    labels = record.frame.index.take([row for row, _ in found]).to_flat_index()
    columns = {
        name: pd.Series([line.get(name) for _, line in found], dtype=dtype)
        for name, dtype in _EVIDENCE_TYPES.items()
    }
    return pd.DataFrame({"row": pd.Series(labels), **columns})


def _evidence_lines(
    leaves: Iterable[tuple[str, Child, ChildRecord]],
) -> Iterator[tuple[int, dict[str, Any]]]:
    for path, _, leaf in leaves:
        for row in np.flatnonzero(leaf.cells.evidence.astype(bool)).tolist():
            for entry in leaf.cells.evidence[row]:
                yield row, {"child": path, **_evidence_fields(entry)}


def _evidence_fields(entry: Evidence) -> dict[str, Any]:
    """The fields that have a value, under the names of `evidence`'s columns."""
    fields = entry._asdict()
    if passage := entry.passage:
        fields["passage"], fields["passage_item"] = passage.text, passage.item
        fields["passage_start"], fields["passage_end"] = passage.start, passage.end
    return {name: value for name, value in fields.items() if value is not None}


def free_names(wanted: Iterable[str], taken: Iterable[object]) -> list[str]:
    """Each wanted name, with `eval_` in front for as long as it is taken."""
    used, names = set(taken), []
    for name in wanted:
        while name in used:
            name = f"eval_{name}"
        used.add(name)
        names.append(name)
    return names


def _details(child: Child, ran: ChildRecord) -> Iterator[tuple[str, Any]]:
    """What only some judges give is left out when none did."""
    yield "reason", object_series(ran.cells.reasons)
    yield "error", object_series(plain_causes(ran.cells))
    if ran.has_confidence:
        yield "confidence", ran.confidence(child)
    if any(leaf.scores_by_model for leaf in ran.leaves()):
        yield "judged_by", object_series(ran.judged_by())
    by_row: dict[int, list[dict[str, Any]]] = {}
    for row, line in _evidence_lines(ran.placed_leaves(child)):
        by_row.setdefault(row, []).append(line)
    if by_row:
        as_json = np.full(len(ran.cells), None, dtype=object)
        as_json[list(by_row)] = [json.dumps(lines, ensure_ascii=False) for lines in by_row.values()]
        yield "evidence", object_series(as_json)


def _applies(record: Record) -> list[tuple[str, Any]]:
    """What tells not applicable from unknown. The columns that a definition foretells are there
    whatever the rows hold, so that every piece of a table has the same ones."""
    outcomes = record.child_outcomes
    flags = [
        (f"{child.name}_applies", outcomes[child.name].applies)
        for child in record.composite.children
        if may_not_apply(child) or outcomes[child.name].not_applicable is not None
    ]
    return [("applies", record.outcome.applies), *flags] if flags and record.outcome else flags


def to_frame(record: Record, *, details: bool = False) -> pd.DataFrame:
    """The input, each child's score, `score`, `passed` and what applies; with `details`, all else
    of a cell."""
    verdicts = [(str(s.name), s.array) for s in (score(record), passed(record)) if s is not None]
    scores = list(zip(record.children, record.scores, strict=True))
    texts = [
        (f"{child.name}_{part}", values)
        for child in (record.composite.children if details else ())
        for part, values in _details(child, record.children[child.name])
    ]
    added: list[tuple[str, Any]] = [*verdicts, *scores, *_applies(record), *texts]
    if details and record.coverage.stopping:  # A plain table has nowhere else to say so.
        covers = f"early-stopped random sample, {len(record)} of {record.coverage.total_rows} rows"
        added.append(("coverage", [covers] * len(record)))
    # `score` and `passed` choose first, so a child cannot take their names.
    names = free_names((name for name, _ in added), record.frame.columns)
    named = [(name, values) for name, (_, values) in zip(names, added, strict=True)]
    first, last = len(verdicts), len(verdicts) + len(scores)
    ours = pd.DataFrame(dict([*named[first:last], *named[:first], *named[last:]]), copy=True)
    frame = pd.concat([record.frame.reset_index(drop=True), ours], axis=1)
    return frame.set_axis(record.frame.index)
