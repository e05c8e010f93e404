"""What a decision model's shared request saves on real support conversations, alone and in a gate.

    python -m benchmarks.decision_models [--quick] [--data FILE]

FILE has the columns `conversation` and `agent_prompt`. A scripted server checks each request with
the official clients' types, and bills its input and questions at four characters a token.
"Separate" is that server's bill for running each judge alone.

The gate's frame repeats the conversations, each with a number of its own, passes first. Its calls
are all sent, those in flight at the verdict included. The separate bill for the whole frame is
scaled up from one round of the conversations.
"""

import re
import statistics
import sys

import numpy as np

import composite_widget as cw
from benchmarks.judge_savings import DATA, MIXES
from benchmarks.support import harness
from composite_widget.catalog.lookup import builtins
from tests.support.decision_server import OPENAI, SYSTEM_ONE, DecisionServer

SHARED_TARGET, GATE_TARGET = 3.5, 100
MINIMUM = 0.9
TARGET_MIX = "Conversation only"
OPTIONS = {"cache": False, "progress": False}


def bill(judges, frame, name):
    """The requests and the input tokens of one run."""
    with DecisionServer(record=False) as server:
        composite = cw.Composite("five", judges, child_type="mixed")
        result = composite.run(frame, model=server.model(name), **OPTIONS)
    assert result.score.notna().all()
    assert (result.usage.calls, result.usage.input_tokens) == (server.count, server.billed)
    return np.array([server.count, server.billed])


def separate_bill(judges, frame, name):
    return sum(bill([judge], frame, name) for judge in judges)


def shared(frame):
    print("| Judges | Model | Requests a row | Separate, tokens | Shared | Less input |")
    print("|---|---|---|---|---|---|")
    met = True
    for mix, judges in MIXES.items():
        for name in (OPENAI, SYSTEM_ONE):
            requests, tokens = bill(judges, frame, name)
            separate = separate_bill(judges, frame, name)[1]
            print(
                f"| {mix} | {name} | {requests / len(frame):.3g} | {separate:,} | {tokens:,} "
                f"| {separate / tokens:.2f}× |",
                flush=True,
            )
            if mix == TARGET_MIX:
                met &= requests <= len(frame) and separate / tokens >= SHARED_TARGET
    return met


def numbered(conversations, total):
    frame = conversations.iloc[np.arange(total) % len(conversations)].reset_index(drop=True)
    frame["conversation"] = [
        [*messages, {"role": "user", "content": f"Ticket #{number:06}#"}]
        for number, messages in enumerate(frame["conversation"])
    ]
    return frame


def gated(conversations, total, seeds):
    judges, frame = MIXES[TARGET_MIX], numbered(conversations, total)
    composite = cw.Composite("five", judges, child_type="mixed")
    one_round = frame.iloc[: len(conversations)]
    separate = separate_bill(judges, one_round, OPENAI)[1] * total / len(one_round)
    scores = {"yes": 1, "no": 0}
    for judge in judges:
        scores |= builtins()[judge].scores
    print(
        "\n| True rate | Runs | Median requests | Separate, tokens | Median billed | Less input |"
    )
    print("|---|---|---|---|---|---|")
    ratios = []
    for rate in (MINIMUM - 0.05, MINIMUM + 0.05):

        def decide(text, question, passing=rate * total):
            passes = int(re.search(r"Ticket #(\d+)#", text)[1]) < passing
            return (max if passes else min)(question.labels, key=scores.get)

        bills = []
        for seed in range(seeds):
            with DecisionServer(decide, latency=0.02, record=False) as server:
                gate = composite.gate(
                    frame, min_pass_rate=MINIMUM, seed=seed, model=server.model(), **OPTIONS
                )
            assert gate.passed == (rate > MINIMUM)
            bills.append((server.count, server.billed))
        requests, tokens = map(statistics.median, zip(*bills, strict=True))
        ratios.append(separate / tokens)
        print(
            f"| {rate:.0%} | {seeds} | {requests:,.0f} | {separate:,.0f} | {tokens:,.0f} "
            f"| {ratios[-1]:.0f}× |",
            flush=True,
        )
    return min(ratios) >= GATE_TARGET


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--data", default=DATA, metavar="FILE")
    arguments = parser.parse_args()
    size = arguments.size
    tiny = size is harness.Size.TINY
    frame = cw.examples.support_conversations() if tiny else cw.read_table(arguments.data)
    frame = frame.iloc[:: size.pick(full=1, quick=10, tiny=12)]
    total, seeds = size.pick(full=(20_000, 11), quick=(20_000, 3), tiny=(20, 1))
    met = all([shared(frame), gated(frame, total, seeds)])
    print(
        f"\nTargets: one request a row and {SHARED_TARGET:g}× less input for judges of the same "
        f"variables, and {GATE_TARGET}× less in a gate. " + ("Met." if met else "MISSED.")
    )
    return size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
