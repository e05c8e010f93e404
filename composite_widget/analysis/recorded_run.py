"""What is known of a recorded run without its rows, and how it differs from the run before."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any, NamedTuple, Self

import msgspec

from composite_widget.analysis.summary import Stats, Summary
from composite_widget.evals.keys import RuleKey
from composite_widget.library.spec import FORMAT, check_format
from composite_widget.results.provenance import Coverage
from composite_widget.results.record import ChildRecord, Record
from composite_widget.runtime.user_calls import APP_UNFINISHED
from composite_widget.scoring.cells import Status

LAST = "last"  # Names the newest whole run that passed its gates.


class RunChange(NamedTuple):
    """How a run's measure differs from that of the run before it."""

    rule: list[str]  # The composite's differences, in words.
    scorers: list[str]  # The children that another model, or revision of our own code, scored.
    alike: list[str]  # The children whose own rule is the same.


@dataclass(frozen=True, repr=False)
class RecordedRun:
    """It holds no row text. Its figures are those of the result's summary."""

    name: str
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    commit: str | None
    metadata: Mapping[str, Any]
    passed: bool | None  # Whether its gates held. None if nobody said.
    rows: int
    coverage: Coverage
    finished: bool
    overall: Stats | None  # None when the children ran side by side.
    children: Mapping[str, Stats]
    rule: RuleKey
    scorers: Mapping[str, str]  # By child, a digest of its models and our code's revision.
    cost: float | None
    format: int = FORMAT

    @classmethod
    def of(cls, record: Record, time: datetime, passed: bool | None) -> Self:
        summary, provenance = Summary(record), record.provenance
        assert provenance.name

        def shown(stats: Stats) -> Stats:
            return _without_intervals(stats) if record.coverage.kind == "filter" else stats

        run = cls(
            provenance.name,
            time,
            provenance.commit,
            provenance.metadata,
            passed,
            len(record),
            record.coverage,
            _is_finished(record),
            summary.overall and shown(summary.overall),
            {name: shown(stats) for name, stats in summary.children.items()},
            record.rule_key,
            {name: _scorer(child) for name, child in record.children.items()},
            record.usage.cost,
        )
        return cls.from_json(run.to_json())  # So that it equals what a listing gives.

    def to_json(self) -> bytes:
        return msgspec.json.encode(self, enc_hook=_encoded)

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        try:
            stored = msgspec.json.decode(text)
            check_format(stored["format"])
            for stats in filter(None, (stored["overall"], *stored["children"].values())):
                for measure in ("pass_rate", "mean"):  # JSON holds NaN as null.
                    ends = stats[measure].items()
                    stats[measure] = {end: math.nan if v is None else v for end, v in ends}
            return msgspec.convert(stored, cls)
        except (msgspec.MsgspecError, KeyError, TypeError, AttributeError, RecursionError):
            raise ValueError("it is damaged") from None

    @property
    def is_whole(self) -> bool:
        return self.finished and self.coverage.kind == "all"

    @property
    def can_be_last(self) -> bool:
        return self.is_whole and self.passed is True

    @property
    def standing(self) -> str:
        """In a few words: "passed", or why it cannot be the last run."""
        if not self.finished:
            return "stopped"
        if self.coverage.kind != "all":
            return "early-stopped" if self.coverage.stopping else self.coverage.kind
        return {True: "passed", False: "did not pass", None: "not gated"}[self.passed]

    def change_from(self, earlier: Self) -> RunChange:
        scorers = [n for n, now in self.scorers.items() if earlier.scorers.get(n, now) != now]
        rule = earlier.rule
        return RunChange(rule.differences(self.rule), scorers, rule.measured_alike(self.rule))

    def __repr__(self) -> str:
        return f"<run {self.name!r}: {self.standing}>"


def _is_finished(record: Record) -> bool:
    """Whether scoring came to its end, and so did the app that made the rows."""
    frame = record.frame
    waiting = frame.loc[:, frame.columns == APP_UNFINISHED].notna().to_numpy().any(axis=1)
    return not record.stopped and not any(
        len(leaf.cells.pending_rows()) or Status.CALL_FAILED.value in leaf.cells.status[waiting]
        for _, _, leaf in record.placed_leaves()
    )


def _without_intervals(stats: Stats) -> Stats:
    pass_rate, mean = (
        replace(estimate, low=math.nan, high=math.nan) for estimate in (stats.pass_rate, stats.mean)
    )
    return replace(stats, pass_rate=pass_rate, mean=mean)


def _scorer(child: ChildRecord) -> str:
    parts = child.model_name, [model.identity for model in child.key.models], child.key.revision
    return sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def _encoded(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return value.item() if hasattr(value, "item") else str(value)
