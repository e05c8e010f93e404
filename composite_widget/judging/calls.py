"""A judge's cell as a request to its model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from composite_widget.engine.task import Task
from composite_widget.evals.judge import Judge
from composite_widget.judging.chat import encodable
from composite_widget.models.connection import Reply, Request
from composite_widget.scoring.cells import Status
from composite_widget.values.judge_text import judge_text

# A row's text by variable and column, so that its judges convert each cell once. With each,
# whether media was left out of it.
RowTexts = dict[tuple[str, str], tuple[str, bool]]


@dataclass(frozen=True, slots=True)
class Call:
    task: Task
    row: int
    request: Request
    key: bytes


def judge_of(task: Task) -> Judge:
    assert isinstance(task.child.eval, Judge)
    return task.child.eval


def pending_by_row(tasks: Sequence[Task]) -> Iterator[tuple[int, list[Task]]]:
    """Each row that has pending cells, with the tasks that they belong to."""
    pending = Status.PENDING.value
    any_pending = np.zeros(len(tasks[0].cells), dtype=bool)
    for task in tasks:
        any_pending |= task.cells.status == pending
    for row in map(int, np.flatnonzero(any_pending)):
        yield row, [task for task in tasks if task.cells.status[row] == pending]


def request_for(task: Task, row: int, texts: RowTexts) -> Request:
    """Raises ValueError for a cell that cannot be shown to a judge."""
    judge, values = judge_of(task), {}
    for variable in judge.all_variables:
        source = task.inputs.get(variable)
        if source is None or (variable in judge.optional and source.missing[row]):
            continue
        if (variable, source.column) not in texts:
            texts[variable, source.column] = text_of(source[row], variable, task.omit_media)
        values[variable], omitted = texts[variable, source.column]
        task.media_omitted |= omitted
    return Request(judge, values)


def text_of(cell: object, variable: str, omit_media: bool) -> tuple[str, bool]:
    try:
        text, omitted = judge_text(cell, variable, omit_media=omit_media)
        return encodable(text), omitted
    except ValueError:
        raise
    except Exception as error:  # A cell can be any object, with any __str__.
        raise ValueError(f"{variable} could not be read as text: {error!r}") from None


def sharing_a_prefix(calls: Iterable[Call]) -> list[list[Call]]:
    """The calls of one row, grouped by the value that they start with."""
    groups: dict[tuple[str, str], list[Call]] = {}
    for call in calls:
        groups.setdefault(next(iter(call.request.values.items())), []).append(call)
    # The call with the most values leaves the longest prefix for the others.
    return [sorted(group, key=lambda c: -len(c.request.values)) for group in groups.values()]


def shared_values(first: Request, second: Request) -> dict[str, str]:
    shared = {}
    for ours, theirs in zip(first.values.items(), second.values.items(), strict=False):
        if ours != theirs:
            break
        shared[ours[0]] = ours[1]
    return shared


def fits(reply: Reply, judge: Judge) -> bool:
    return all(isinstance(label, str) and label in judge.scores for label in reply.labels)


def fill(call: Call, reply: Reply) -> None:
    cells = call.task.cells
    if not reply.labels:
        cells.set_error(call.row, reply.reason, Status.DECLINED)
        return
    scores: Mapping[str, float] = (
        call.task.child.settings.get("choices") or call.request.judge.scores
    )
    score = sum(scores[label] for label in reply.labels) / len(reply.labels)
    cells.set_score(call.row, score, reply.reason or None, label=", ".join(reply.labels))
