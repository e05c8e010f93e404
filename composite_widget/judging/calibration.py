"""The default model leans to yes on some questions and to no on others; this takes the lean out.

`benchmarks.embedded_calibration` fits the corrections, on tuning cases only.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

CORRECTIONS = Path(__file__).with_name("calibration.json")
_NEVER_CERTAIN = 1e-4


class Correction(NamedTuple):
    """A straight line through the log-odds of yes (Platt scaling)."""

    slope: float = 1.0
    shift: float = 0.0

    def of(self, yes: float) -> float:
        yes = min(max(yes, _NEVER_CERTAIN), 1 - _NEVER_CERTAIN)
        return 1 / (1 + math.exp(-self.slope * math.log(yes / (1 - yes)) - self.shift))


@cache
def corrections() -> dict[str, Correction]:
    """By the question's exact words, since another wording leans another way."""
    fitted = json.loads(CORRECTIONS.read_bytes())
    return {question: Correction(**line) for question, line in fitted.items()}
