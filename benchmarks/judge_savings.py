"""What a shared prefix, `verdict_only` and the reply cache save on real support conversations.

    python -m benchmarks.judge_savings [--quick] [--data FILE]

FILE has the columns `conversation`, `agent_prompt` and `expected_tool_calls`. The bill follows the
providers' rules (tests/support/billing.py), at four characters a token. The verdicts come from a
script that passes about two in three, so the calls saved depend on that mix.
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import composite_widget as cw
from benchmarks.support import harness
from tests.support.billing import Bill
from tests.support.scripted_server import ScriptedServer

TARGET = 2.0
DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "support_conversations.jsonl.gz"
TOPICS = ["task_completion", "human_escalation", "loop_detection", "query_handling"]
JUDGES = [f"customer_agent_{topic}" for topic in [*TOPICS, "context_retention"]]
# Task completion also reads the agent's prompt, which none of the other four shares.
MIXES = {
    "With task completion": JUDGES,
    "Conversation only": ["customer_agent_conversation_quality", *JUDGES[1:]],
}
MODELS = {
    "openai:judge": "any message",
    "openai:gpt-6-luna": "a marked breakpoint",
    "anthropic:claude-sonnet-4-5": "a marked breakpoint",
}


def bills(frame):
    print("| Judges | Model | A prefix ends at | Separate, tokens | Billed | Cheaper |")
    print("|---|---|---|---|---|---|")
    ratios = []
    for (mix, judges), (name, ending) in product(MIXES.items(), MODELS.items()):
        composite = cw.Composite("five", judges, child_type="mixed")
        with ScriptedServer(bill := Bill(), record=False) as server:
            model = cw.Model(name, base_url=server.base_url)
            result = composite.run(frame, model=model, cache=False, progress=False)
        assert result.score.notna().all()
        ratios.append(bill.separate / bill.billed)
        print(
            f"| {mix} | {name} | {ending} | {bill.separate:,.0f} | {bill.billed:,.0f} "
            f"| {ratios[-1]:.2f}× |",
            flush=True,
        )
    return min(ratios) >= TARGET


def calls(frame):
    check = cw.Child("trajectory_match", required=True, params={"ignore": ["get_*", "find_*"]})
    five = cw.Composite("five", JUDGES, child_type="mixed")
    six = five.replace(children=[*five.children, cw.Child("customer_agent_termination_handling")])
    gated = five.replace(children=[check, *five.children])
    print("\n| Run | Calls | Saved | Verdicts as in a full run |\n|---|---|---|---|")
    with ScriptedServer(record=False) as server, tempfile.TemporaryDirectory() as cache:
        model = cw.Model("openai:gpt-4o-mini", base_url=server.base_url)

        def run(label, composite, **arguments):
            before = server.count
            result = composite.run(frame, model=model, progress=False, **arguments)
            made = server.count - before
            full = composite.run(frame, model=model, cache=cache, progress=False)
            same = result.passed.equals(full.passed)
            saved = result.usage.calls_saved + result.usage.cache_hits
            print(f"| {label} | {made:,} | {saved:,} | {'yes' if same else 'NO'} |", flush=True)
            return made if same else float("nan")

        first = run("Five judges", five, cache=cache)
        return all(
            [
                run("Again", five, cache=cache) == 0,
                run("With a sixth", six, cache=cache) == first / 5,
                run("Five, verdict_only", five, cache=False, verdict_only=True) < first,
                run("The same behind a required check", gated, cache=False, verdict_only=True)
                < first,
            ]
        )


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--data", default=DATA, metavar="FILE")
    arguments = parser.parse_args()
    tiny = arguments.size is harness.Size.TINY
    frame = cw.examples.support_conversations() if tiny else cw.read_table(arguments.data)
    frame = frame.iloc[:: arguments.size.pick(full=1, quick=10, tiny=6)]
    met = all([bills(frame), calls(frame)])
    print(f"\nTargets: {TARGET:g}× cheaper, no call made twice, the same verdicts.", end=" ")
    print("Met." if met else "MISSED.")
    return arguments.size.exit_code(met)


if __name__ == "__main__":
    sys.exit(main())
