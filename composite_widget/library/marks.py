"""A person's pass and fail marks, kept by each row's content in a file that holds no row text.

The file is JSON Lines and is only ever appended to. An entry names the columns that its frame had,
so it still finds its row after the frame is reordered or gains columns. It also names its
question, the eval that it was made for: a reply can be polite and still be wrong. And it names the
columns that were judged, since one row may hold the replies of two models.
"""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from composite_widget.results.row_identity import Columns, RowKeys, match_rows
from composite_widget.scoring.arrays import Flags, Floats, Positions

FORMAT = 2
FILE_NAME = "labels.jsonl"
# The question of the marks in format 1, which named no eval. They can only be borrowed.
NO_EVAL = ""

_VALUES = {"pass": 1.0, "fail": 0.0, None: np.nan}


class _Mark(NamedTuple):
    rank: int  # Of two marks for one row, the higher counts. Borrowed ones are below 0.
    value: float
    judged: Columns
    lender: str | None = None


def are_alike(judged: Columns, other: Columns) -> bool:
    """Whether two evals judge the same thing. One that names no column judges the whole row."""
    return not (judged and other) or not set(judged).isdisjoint(other)


@dataclass
class _Answers:
    """One question's marks and random draws."""

    name: str = ""  # What the eval was called when it was last marked.
    # For each set of columns and row, its marks, oldest first.
    marks: dict[tuple[Columns, int], list[_Mark]] = field(default_factory=dict)
    # For each set of columns and population, the ranks drawn, each with its lender.
    draws: dict[tuple[Columns, str], dict[int, str | None]] = field(default_factory=dict)

    def borrow(self, other: "_Answers", lender: str | None, line: int) -> None:
        for row, marks in other.marks.items():
            own = self.marks.setdefault(row, [])
            own[:0] = [
                mark._replace(rank=mark.rank - line, lender=lender)
                for mark in {mark.judged: mark for mark in marks}.values()
                if not any(are_alike(earlier.judged, mark.judged) for earlier in own)
            ]
        for population, ranks in other.draws.items():
            for rank in ranks:
                self.draws.setdefault(population, {}).setdefault(rank, lender)

    def give_back(self, lender: str) -> None:
        for row, marks in self.marks.items():
            self.marks[row] = [mark for mark in marks if mark.lender != lender]
        for population, ranks in self.draws.items():
            self.draws[population] = {rank: by for rank, by in ranks.items() if by != lender}


def _apply(questions: defaultdict[str, _Answers], line: int, entry: dict[str, Any]) -> None:
    question = NO_EVAL if entry["format"] == 1 else entry["eval"]
    own = questions[question]
    if "drawn" in entry:
        ranks = dict.fromkeys(map(int, entry["drawn"]))
        own.draws.setdefault((tuple(entry["columns"]), entry["population"]), {}).update(ranks)
    elif "row" in entry:
        marks = own.marks.setdefault((tuple(entry["columns"]), int(entry["row"], 16)), [])
        if entry["mark"] == "undo":
            del marks[-1:]
        else:
            marks.append(_Mark(line, _VALUES[entry["mark"]], tuple(entry.get("judged", ()))))
        own.name = entry.get("name", own.name)
    elif "borrows" in entry:
        own.borrow(questions[entry["borrows"]], entry["borrows"], line)
    elif "returns" in entry:
        own.give_back(entry["returns"])
    else:
        source = entry["was"]
        # Another eval had this name before. Its marks stay on offer.
        questions[f"{question}@{line}"], questions[question] = own, _Answers(question)
        questions[question].borrow(questions[source], None, line)
        if not entry.get("copy"):
            del questions[source]


class Marks:
    """A question is a saved eval's name, or any other text that tells an unsaved one apart."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = Path(folder) / FILE_NAME
        self._questions: dict[str, _Answers] = {}
        self._stamp = (0, 0)

    @property
    def stamp(self) -> tuple[int, int]:
        """Changes whenever any process writes."""
        if not self.path.is_file():
            return 0, 0
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def questions(self) -> dict[str, str]:
        """The questions that have marks, each with the name that its eval had."""
        return {question: own.name for question, own in self._read().items() if own.marks}

    def mark(
        self,
        question: str,
        columns: Columns,
        row: int,
        passed: bool | None,
        name: str = "",
        judged: Columns = (),
    ) -> None:
        """Mark a row, or with None unmark it. `row` is a digest, so equal rows share a mark."""
        word = None if passed is None else "pass" if passed else "fail"
        self._append(
            question, row=f"{row:016x}", mark=word, columns=columns, name=name, judged=judged
        )

    def undo_mark(self, question: str, columns: Columns, row: int) -> None:
        self._append(question, row=f"{row:016x}", mark="undo", columns=columns)

    def values(self, question: str, keys: RowKeys, judged: Columns = ()) -> tuple[Floats, Flags]:
        """Each row's latest mark (1, 0 or NaN), and whether it was ever marked."""
        latest: defaultdict[Columns, dict[int, tuple[float, float]]] = defaultdict(dict)
        for (columns, row), marks in self._answers(question).marks.items():
            if fitting := [mark[:2] for mark in marks if are_alike(mark.judged, judged)]:
                latest[columns][row] = max(fitting)
        values, ranks = np.full(keys.rows, np.nan), np.full(keys.rows, -np.inf)
        for columns, rows in latest.items():
            for reading in self._readings(keys, columns):
                found = match_rows(reading.under(columns), np.fromiter(rows, np.uint64))
                rank, value = np.array([*rows.values(), (-np.inf, np.nan)])[found].T
                later = rank > ranks
                values[later], ranks[later] = value[later], rank[later]
        return values, np.isfinite(ranks)

    def add_to_sample(self, question: str, keys: RowKeys, rows: Sequence[int] | Positions) -> None:
        population, order = keys.population(keys.columns)
        drawn = np.argsort(order)[rows].tolist()
        self._append(question, population=population, drawn=drawn, columns=keys.columns)

    def sample(self, question: str, keys: RowKeys) -> Positions:
        """The rows drawn at random, in order. A draw says nothing about any other set of rows."""
        drawn: list[int] = []
        for (columns, population), ranks in self._answers(question).draws.items():
            for reading in self._readings(keys, columns):
                digest, order = reading.population(columns)
                drawn += order[list(ranks)].tolist() if digest == population else []
        return np.array(list(dict.fromkeys(drawn)), dtype=np.intp)

    def borrow(self, question: str, lender: str) -> None:
        """Take the lender's marks and draws as they are now. The question's own marks stand."""
        self._append(question, borrows=lender)

    def give_back(self, question: str, lender: str) -> None:
        self._append(question, returns=lender)

    def lenders(self, question: str) -> list[str]:
        marks = (mark for row in self._answers(question).marks.values() for mark in row)
        return list(dict.fromkeys(mark.lender for mark in marks if mark.lender is not None))

    def rename(self, question: str, new: str, *, copy: bool = False) -> None:
        """Move a question's marks to a new name. With `copy`, it keeps them too."""
        if question != new and {question, new} & self._read().keys():
            self._append(new, was=question, copy=copy)

    def _readings(self, keys: RowKeys, columns: Columns) -> list[RowKeys]:
        earlier = keys.in_format_1 if NO_EVAL in self._read() else None
        return [reading for reading in (keys, earlier) if reading and reading.has(columns)]

    def _answers(self, question: str) -> _Answers:
        return self._read().get(question) or _Answers()

    def _append(self, question: str, **entry: Any) -> None:
        from filelock import FileLock

        if entry.get("columns") == ():
            raise ValueError("The columns all share their names, so rows cannot be told apart.")
        self._read()  # Refuses a later format.
        line = json.dumps({"format": FORMAT, "eval": question, **entry})
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path.with_name(".labels.lock")), self.path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                # A crash may have left half a line, which must not swallow this one.
                start = b"" if file.read(1) in (b"", b"\n") else b"\n"
                file.write(start + line.encode() + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise ValueError(
                f"Nothing was stored: {self.path} cannot be written ({error.strerror}). "
                "Make the library's folder writable, or open the builder on another library."
            ) from None

    def _read(self) -> dict[str, _Answers]:
        stamp = self.stamp
        if stamp != self._stamp:
            questions: defaultdict[str, _Answers] = defaultdict(_Answers)
            for number, line in enumerate(self.path.read_bytes().splitlines() if stamp[0] else ()):
                try:
                    entry = json.loads(line)
                    found = entry["format"]
                    if found in (1, FORMAT):
                        _apply(questions, number, entry)
                except (ValueError, KeyError, TypeError):
                    continue  # Half a line, or a merge's leavings, costs no other mark.
                if found not in (1, FORMAT):
                    raise ValueError(f"{self.path} has format {found}; upgrade composite-widget.")
            self._questions, self._stamp = dict(questions), stamp
        return self._questions
