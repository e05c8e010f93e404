"""The five checks of `benchmarks.checks` without this package, so a peer's own Python can run it.

    python -m benchmarks.support.check_peers autoevals|evidently ROWS

Where a peer lacks one of the checks, the hand-written code stands in for it.
"""

import json
import os
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from benchmarks.support.check_data import text_pairs

TEXT, PATTERN = "refund", r"#\d{5}"


def best_of_three(
    score: Callable[[pd.DataFrame], np.ndarray], frame: pd.DataFrame, same_as: np.ndarray
) -> float:
    """Seconds. A contender whose first scores are not `same_as` is not doing the same job."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        scores = score(frame)
        seconds.append(time.perf_counter() - started)
    np.testing.assert_allclose(scores[: len(same_as)], same_as, atol=1e-6)
    return min(seconds)


def by_hand(frame: pd.DataFrame) -> np.ndarray:
    outputs, expected = frame.output.tolist(), frame.expected.tolist()
    scores = [
        frame.output == frame.expected,
        *_searches(frame),
        list(map(_parses, outputs)),
        _levenshtein(outputs, expected),
    ]
    return np.mean(scores, axis=0)


def with_autoevals(frame: pd.DataFrame) -> np.ndarray:
    import autoevals

    pairs = list(zip(frame.output.tolist(), frame.expected.tolist(), strict=True))
    exact, valid, edits = autoevals.ExactMatch(), autoevals.ValidJSON(), autoevals.Levenshtein()
    scores = [
        [exact(output, expected).score for output, expected in pairs],
        [valid(output).score for output, _ in pairs],
        [edits(output, expected).score for output, expected in pairs],
    ]
    return np.mean([*scores, *_searches(frame)], axis=0)


def with_evidently(frame: pd.DataFrame) -> np.ndarray:
    os.environ["DO_NOT_TRACK"] = "1"
    from evidently import DataDefinition, Dataset, descriptors

    checks = [
        descriptors.ExactMatch(["output", "expected"], alias="a"),
        descriptors.Contains("output", [TEXT], alias="b"),
        descriptors.RegExp("output", f".*{PATTERN}.*", alias="c"),
        descriptors.IsValidJSON("output", alias="d"),
    ]
    definition = DataDefinition(text_columns=["output", "expected"])
    scored = Dataset.from_pandas(frame, definition, checks).as_dataframe()
    edits = _levenshtein(frame.output.tolist(), frame.expected.tolist())
    return np.mean([*(scored[name].astype(float) for name in "abcd"), edits], axis=0)


def _searches(frame: pd.DataFrame) -> list[pd.Series]:
    return [frame.output.str.contains(TEXT, regex=False), frame.output.str.contains(PATTERN)]


def _levenshtein(outputs: list[str], expected: list[str]) -> np.ndarray:
    return cpdist(outputs, expected, scorer=Levenshtein.normalized_similarity, dtype=np.float64)


def _parses(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


PEERS = {"autoevals": with_autoevals, "evidently": with_evidently}

if __name__ == "__main__":
    rows = text_pairs(int(sys.argv[2]))
    print(best_of_three(PEERS[sys.argv[1]], rows, by_hand(rows)))
