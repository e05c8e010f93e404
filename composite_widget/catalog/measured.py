"""What the embedded judge has been shown to do. `benchmarks.embedded_judge` writes the figures."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from composite_widget.evals.judge import Judge
from composite_widget.models.connection import ModelUnusable
from composite_widget.text.remedies import Remedy

FIGURES = Path(__file__).with_name("measured.json")

MIN_ACCURACY = 0.85
# Fewer verdicts than these could be right by luck, or by always saying the same.
MIN_DECIDED = 10
MIN_OF_EACH_VERDICT = 3


@dataclass(frozen=True, slots=True)
class Measurement:
    """One judge on cases that its wording was not tuned on."""

    cases: int
    decided: int
    right: int
    right_passes: int
    longest_input: int  # in tokens

    @property
    def accuracy(self) -> float | None:
        return self.right / self.decided if self.decided else None

    @property
    def handled(self) -> bool:
        return (
            self.decided >= MIN_DECIDED
            and self.right / self.decided >= MIN_ACCURACY
            and min(self.right_passes, self.right - self.right_passes) >= MIN_OF_EACH_VERDICT
        )


def rubric_digest(judge: Judge) -> str:
    """Covers all that says what the judge means, and not its name, tags or choices' scores."""
    rubric = (
        [judge.instructions, judge.output, list(judge.scores), judge.multiple, judge.levels],
        [judge.examples, sorted(judge.optional), judge.questions, judge.rule],
        *filter(None, [judge.sentences]),
    )
    return hashlib.sha256(json.dumps(rubric, default=dict, sort_keys=True).encode()).hexdigest()


def measurement(judge: Judge) -> Measurement | None:
    return _measurements().get(rubric_digest(judge))


def max_input_tokens(judge: Judge) -> int | None:
    """None for a judge that is not handled, which runs only when the user chose the model."""
    found = measurement(judge)
    return found.longest_input if found and found.handled else None


def refuse_unmeasured(judge: Judge) -> None:
    found = measurement(judge)
    if found is None:
        evidence = "has not been measured on it"
    elif found.handled:
        return
    else:
        evidence = (
            f"decided {found.decided} of {found.cases} test cases and got {found.right} right, "
            "which is not enough to rely on"
        )
    raise ModelUnusable(
        f"{judge.name} needs a larger model: the embedded judge {evidence}. "
        + Remedy.NAME_LARGER_MODEL()
    )


@cache
def _measurements() -> dict[str, Measurement]:
    entries = json.loads(FIGURES.read_bytes()).values()
    return {entry["rubric"]: Measurement(**entry["figures"]) for entry in entries}
