"""Scoring one batch of rows with several checks, on any thread or in a worker process."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from composite_widget.catalog.checks.definition import BuiltinCheck
from composite_widget.catalog.checks.helpers import check_limits
from composite_widget.catalog.checks.helpers.answer_pairs import AnswerPairs, compare, pair_up
from composite_widget.catalog.checks.helpers.check_scores import Scores, cause_of
from composite_widget.catalog.checks.helpers.column_types import (
    Answers,
    Expected,
    Texts,
    TypedColumn,
)
from composite_widget.catalog.checks.helpers.row_settings import Settings, settings_by_row
from composite_widget.catalog.checks.parsers import child_process
from composite_widget.evals.row_value import columns_in, input_name
from composite_widget.scoring.arrays import Flags, Objects, Positions
from composite_widget.scoring.cells import Cells

# Token arrays take tens of bytes for each character, so a run of long cells is scored in parts.
CHARACTERS_AT_ONCE = 6_000_000

PairUp = Callable[[Texts, Expected, bool], AnswerPairs]


@dataclass(frozen=True)
class CheckJob:
    """One check's part of a batch."""

    check: BuiltinCheck
    settings: Mapping[str, Any]
    columns: Mapping[str, int]  # For each variable, its place among the batch's columns.
    wanted: Flags  # The rows to score.
    # In place of `settings`, once the parameters that come from columns are read.
    by_row: Mapping[int, Settings] | None = None


@dataclass(frozen=True)
class ScoredBatch:
    cells: Cells  # One for each row of the batch. Those not wanted stay pending.
    seconds: float  # Of CPU time, so waiting for the GIL or a busy machine does not count.


def score_batch(
    jobs: list[CheckJob],
    data: "list[pd.Series[Any]]",
    is_stopped: Callable[[], bool] = lambda: False,
) -> list[ScoredBatch]:
    """Score each job. Jobs that read a column as the same type share that reading.

    Once `is_stopped()`, cells that wait for the child process stay pending.
    """
    child_process.is_stopped.set(is_stopped)
    read: dict[object, TypedColumn[Any]] = {}
    pair = lru_cache(maxsize=4)(pair_up)  # Shared by this batch's checks, and freed with it.
    scored = []
    for job in jobs:
        started = child_process.cpu_seconds()
        cells = Cells.pending(len(job.wanted))
        columns = {}
        for variable, kind in job.check.column_types.items() if job.wanted.any() else ():
            key = (kind, job.columns[variable], variable)
            if key not in read:
                read[key] = kind.read(data[job.columns[variable]], variable)
            columns[variable] = read[key]
            _refuse_bad_cells(job, variable, read[key], cells)
        ready, rows = _with_parameters_read(job, data, cells), cells.pending_rows()
        with suppress(child_process.Stopped):
            _score(ready, list(columns.values()), rows[job.wanted[rows]], cells, pair)
        scored.append(ScoredBatch(cells, child_process.cpu_seconds() - started))
    return scored


def _with_parameters_read(job: CheckJob, data: "list[pd.Series[Any]]", cells: Cells) -> CheckJob:
    parameters = {name: data[job.columns[input_name(name)]] for name in columns_in(job.settings)}
    if not parameters:
        return job
    inputs = {variable: data[job.columns[variable]] for variable in job.check.variables}
    rows = cells.pending_rows(np.flatnonzero(job.wanted))
    return replace(
        job, by_row=settings_by_row(job.check, job.settings, inputs, parameters, rows, cells)
    )


def _refuse_bad_cells(job: CheckJob, variable: str, column: TypedColumn[Any], cells: Cells) -> None:
    for row, cause in column.unreadable.items():
        cells.set_error(row, cause)
    limit = job.check.max_characters
    for row in np.flatnonzero(column.lengths > limit).tolist():
        cells.set_error(
            row,
            f"{variable} has {column.lengths[row]:,} characters, and {job.check.name} reads at "
            f"most {limit:,}.",
        )


def _score(
    job: CheckJob, columns: list[TypedColumn[Any]], rows: Positions, cells: Cells, pair: PairUp
) -> None:
    """Fill `cells` at `rows`, which may be any subset of the batch, with the job's settings."""
    if not len(rows):
        return
    characters = sum(column.lengths[rows].sum() for column in columns)
    if characters > CHARACTERS_AT_ONCE and len(rows) > 1:
        for part in np.array_split(rows, min(len(rows), characters // CHARACTERS_AT_ONCE + 1)):
            _score(job, columns, part, cells, pair)
        return
    given = columns if len(rows) == len(cells) else [column.take(rows) for column in columns]
    try:
        if job.by_row is None:
            result = _call(job.check, job.settings, given, pair)
        else:
            result = _call_for_each(job.check, [job.by_row[r] for r in rows.tolist()], given, pair)
    except Exception as error:
        # Halving finds the cells at fault, and the rest still get their scores.
        if len(rows) == 1:
            cells.set_error(rows, cause_of(error))
        else:
            for half in np.array_split(rows, 2):
                _score(job, columns, half, cells, pair)
        return
    scores = np.asarray(result.values, dtype=float)
    has_score = np.ones(len(rows), dtype=bool)
    for position, cause in result.errors.items():
        has_score[position] = False
        cells.set_error(rows[position], cause)
    short = has_score & (scores < 1)
    cells.reasons[rows[short]] = _picked(result.reasons, short)
    cells.categories[rows[short]] = _picked(result.categories, short)
    cells.set_scores(rows[has_score], scores[has_score])


def _call_for_each(
    check: BuiltinCheck, settings: list[Settings], columns: list[TypedColumn[Any]], pair: PairUp
) -> Scores:
    """`settings` has each row's. The rows that share theirs are scored in one call."""
    groups: dict[int, list[int]] = {}
    for position, own in enumerate(settings):
        groups.setdefault(id(own), []).append(position)
    scores, errors = np.zeros(len(settings)), {}
    reasons, categories = np.empty((2, len(settings)), dtype=object)
    for group in groups.values():
        at = np.array(group)
        part = _call(check, settings[group[0]], [column.take(at) for column in columns], pair)
        scores[at], reasons[at], categories[at] = part.values, part.reasons, part.categories
        errors.update({group[position]: cause for position, cause in part.errors.items()})
    return Scores(scores, reasons, categories.tolist(), errors)


def _call(
    check: BuiltinCheck, given: Settings, columns: list[TypedColumn[Any]], pair: PairUp
) -> Scores:
    output, expected, settings = columns[0], columns[-1], dict(given)
    if isinstance(output, Texts) and isinstance(expected, Expected):
        any_of = settings.pop("any_of", isinstance(expected, Answers))
        measure = partial(check.function, **settings)
        return compare(
            measure, pair(output, expected, any_of), check_limits.REPEATS * check.max_characters
        )
    return check.function(*columns, **settings)


def _picked(texts: object, flags: Flags) -> str | Objects | None:
    if texts is None or isinstance(texts, str):
        return texts
    return np.asarray(texts, dtype=object)[flags]
