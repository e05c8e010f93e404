"""A result's rows as the front end shows them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from composite_widget.engine.judging.judges import prompt_for
from composite_widget.engine.mapping import Mapper
from composite_widget.engine.record import Record
from composite_widget.evals.child import Child
from composite_widget.evals.composite import Composite
from composite_widget.evals.judge import Judge
from composite_widget.models.protocol import Message
from composite_widget.scoring.arrays import Positions
from composite_widget.scoring.cells import Status
from composite_widget.scoring.combine import Outcome
from composite_widget.scoring.working import show_range
from composite_widget.values.cells import is_null
from composite_widget.widget.area import Json
from composite_widget.widget.cell_view import show_cell
from composite_widget.widget.results.changes import VERDICTS, verdict_codes
from composite_widget.widget.results.scores import Shown

_PREVIEW_CHARACTERS = 160
_MOST_OTHER_COLUMNS = 50
# What best tells one row from another at a glance.
_PREVIEWED = ("conversation", "output", "input")


def lines(shown: Shown, rows: Positions) -> list[Json]:
    record = shown.record
    previews = _previews(record, rows)
    return [
        {
            "row": row,
            "number": shown.scope.positions[row] + 1,
            "preview": preview,
            "overall": record.outcome and _score(record.outcome, record.composite.threshold, row),
            "was": shown.changes and shown.changes.earlier_verdict(row),
            "children": [_child_score(record, child, row) for child in record.composite.children],
        }
        for row, preview in zip(rows.tolist(), previews, strict=True)
    ]


def detail(shown: Shown, row: int) -> Json:
    record = shown.record
    children = []
    for child in record.composite.children:
        ran = record.children[child.name]
        cells = ran.cells.take(np.array([row]))
        children.append(
            _child_score(record, child, row)
            | {
                "name": child.name,
                "label": cells.labels[0] if child.eval.output_type == "choices" else None,
                "category": cells.categories[0],
                "reason": cells.reasons[0],
                "error": cells.causes()[0],
                "model": ran.model_name,
                "hasPrompt": bool(ran.models),
            }
        )
    return {
        "number": shown.scope.positions[row] + 1,
        "overall": record.outcome and _score(record.outcome, record.composite.threshold, row),
        "children": children,
        **inputs(record, row),
    }


def inputs(record: Record, row: int) -> Json:
    """The cells that the children read, and the row's other cells."""
    frame, read = record.frame.iloc[[row]], variables_by_column(record)
    mapper = Mapper(frame)
    others = [(at, str(name)) for at, name in enumerate(frame.columns) if str(name) not in read]
    return {
        "inputs": [
            {"name": column, "cell": show_cell(mapper.values(column)[0], variable)}
            for column, variable in read.items()
        ],
        "others": [
            {"name": name, "cell": show_cell(frame.iloc[0, at], name)}
            for at, name in others[:_MOST_OTHER_COLUMNS]
        ],
    }


def prompts(record: Record, row: int, name: str) -> list[Json]:
    """What each judge in a child is sent, from the columns and the model that scored it."""
    child, ran = (
        record.composite.children[record.composite.names.index(name)],
        record.children[name],
    )
    mapper, shown = Mapper(record.frame.iloc[[row]]), []
    for (path, judge_name, judge), model in zip(_judges(child), ran.models, strict=True):
        columns = {v: ran.columns.get(path + v) for v in judge.all_variables}
        cells = {v: mapper.values(column)[0] for v, column in columns.items() if column}
        if any(is_null(cells.get(variable)) for variable in judge.variables):
            messages: list[Message] = []
        else:
            messages = prompt_for(judge, cells, model)
        shown.append({"judge": judge_name, "messages": messages})
    return shown


def _judges(child: Child, path: str = "") -> Iterator[tuple[str, str, Judge]]:
    """Each with what its variables start with in `ChildRecord.columns`, and its name."""
    if isinstance(child.eval, Judge):
        yield path, child.name, child.eval
    elif isinstance(child.eval, Composite):
        for inner in child.eval.children:
            yield from _judges(inner, f"{path}{inner.name}/")


def _score(outcome: Outcome, threshold: float, row: int) -> Json:
    return {
        "score": show_range(outcome.low[row], outcome.high[row], threshold),
        "verdict": VERDICTS[verdict_codes(outcome, np.array([row]))[0]],
    }


def _child_score(record: Record, child: Child, row: int) -> Json:
    status = Status(record.children[child.name].cells.status[row])
    shown = _score(record.child_outcomes[child.name], child.pass_mark, row)
    return (
        shown if status is Status.SCORED else shown | {"score": None, "status": status.name.lower()}
    )


def variables_by_column(record: Record) -> dict[str, str]:
    return {
        column: path.rpartition("/")[2]
        for child in record.children.values()
        for path, column in child.columns.items()
    }


def _previews(record: Record, rows: Positions) -> list[str]:
    frame, read = record.frame.iloc[rows], variables_by_column(record)
    mapper = Mapper(frame)
    usual = [column for wanted in _PREVIEWED for column in read if read[column] == wanted]
    columns = [mapper.values(column).series for column in (*usual, *read)]
    columns += [frame.iloc[:, at] for at in range(min(frame.shape[1], _MOST_OTHER_COLUMNS))]
    # Scores that the data already holds say nothing about a row, so text comes first.
    texts = [at for at, cells in enumerate(columns) if not pd.api.types.is_numeric_dtype(cells)]
    at = texts[0] if texts else 0
    variable = read[usual[0]] if usual and at == 0 else ""
    return [_preview(show_cell(cell, variable)) for cell in columns[at]]


def _preview(cell: Json) -> str:
    said = (turn["text"] for turn in cell.get("turns", ()) if turn["role"] == "user")
    text = cell.get("text") or next(said, None) or cell.get("note", "")
    return " ".join(text[: 2 * _PREVIEW_CHARACTERS].split())[:_PREVIEW_CHARACTERS]
