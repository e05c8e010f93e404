"""Five plain checks and ROUGE-L through `composite.run`, beside hand-written code and peers.

    python -m benchmarks.checks [--quick] [--peers PYTHON]

Peers: rouge-score, and with --peers, autoevals and evidently. evidently does not import under
pandas 3.1, so give them an environment of their own: autoevals evidently rapidfuzz 'pandas<3'.
Each figure is the best of three runs.
"""

import subprocess
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from rouge_score.rouge_scorer import RougeScorer

import composite_widget as cw
from benchmarks.support import harness
from benchmarks.support.check_data import text_pairs
from benchmarks.support.check_peers import PATTERN, PEERS, TEXT, best_of_three, by_hand

FIVE = cw.Composite(
    "five_checks",
    [
        "equals",
        cw.Child("contains", params={"text": TEXT}),
        cw.Child("regex", params={"pattern": PATTERN}),
        "is_json",
        "levenshtein_similarity",
    ],
    child_type="code",
)
ROUGE = cw.Composite("rouge", ["rouge_score"])


def ours(frame: pd.DataFrame) -> np.ndarray:
    return FIVE.run(frame).score.to_numpy()


def our_rouge(frame: pd.DataFrame) -> np.ndarray:
    return ROUGE.run(frame).score.to_numpy()


def with_rouge_score(frame: pd.DataFrame) -> np.ndarray:
    score = RougeScorer(["rougeL"]).score
    return np.array(
        [scores["rougeL"].fmeasure for scores in map(score, frame.expected, frame.output)]
    )


def reported(label: str, rows: int, seconds: float) -> float:
    print(f"| {label} | {rows:,} | {seconds:.2f} | {rows / seconds:,.0f} |", flush=True)
    return rows / seconds


def timed(
    label: str,
    score: Callable[[pd.DataFrame], np.ndarray],
    frame: pd.DataFrame,
    same_as: np.ndarray,
) -> float:
    return reported(label, len(frame), best_of_three(score, frame, same_as))


def timed_peer(python: str, peer: str, rows: int) -> float:
    printed = subprocess.check_output(
        [python, "-m", "benchmarks.support.check_peers", peer, str(rows)]
    )
    return reported(f"Five checks, {peer}", rows, float(printed.split()[-1]))


def main() -> int:
    parser = harness.parser(__doc__)
    parser.add_argument("--peers", metavar="PYTHON", help="a Python that has the peers")
    arguments = parser.parse_args()
    rows = arguments.size.pick(full=100_000, quick=20_000, tiny=50)
    large = text_pairs(10 * rows)
    frame = large.head(rows).copy()
    wanted, wanted_rouge = by_hand(frame), with_rouge_score(frame.head(min(500, rows // 25)))

    print("| Job | Rows | Seconds | Rows a second |\n|---|--:|--:|--:|")
    rate = timed("Five checks, `composite.run`", ours, frame, wanted)
    hand_rate = timed("Five checks, vectorised by hand on one thread", by_hand, frame, wanted)
    peer_rates = [timed_peer(arguments.peers, peer, rows) for peer in PEERS if arguments.peers]
    large_rate = timed("Five checks, `composite.run`", ours, large, wanted)
    rouge_rate = timed("ROUGE-L, `composite.run`", our_rouge, frame, wanted_rouge)
    few = frame.head(rows // 25)
    peer_rouge_rate = timed("ROUGE-L, rouge-score", with_rouge_score, few, wanted_rouge)

    targets = [
        ("Speed against the hand-written code", rate / hand_rate, "at least", 1),
        ("ROUGE-L's speed against rouge-score", rouge_rate / peer_rouge_rate, "at least", 10),
        ("Time for ten times the rows", 10 * rate / large_rate, "at most", 12),
    ]
    if peer_rates:
        targets.insert(1, ("Speed against the best peer", rate / max(peer_rates), "at least", 4))
    print("\n| Ratio | Measured | Target | Met |\n|---|--:|---|---|")
    missed = 0
    for label, ratio, bound, target in targets:
        met = ratio >= target if bound == "at least" else ratio <= target
        missed += not met
        print(f"| {label} | {ratio:.2f} | {bound} {target} | {'yes' if met else 'NO'} |")
    return arguments.size.exit_code(not missed)


if __name__ == "__main__":
    sys.exit(main())
