"""Judge calls for each second of CPU, beside autoevals and phoenix-evals.

    python -m benchmarks.judge_cpu --peers PYTHON [--quick]

PYTHON is that of an environment with: autoevals arize-phoenix-evals openai pandas. Each contender
runs in its own process against one loopback endpoint with 200 ms latency, after a warm-up of three
rows whose CPU time is shown as loading. Our reply cache is on, and empty.
"""

import argparse
import json
import subprocess
import sys

from benchmarks.support.judge_endpoint import endpoint

TARGET = 2.0
# Fewer rows for those that would take minutes.
ROWS = {"composite-widget": 3000, "autoevals": 1500, "phoenix-evals": 200}


def measured(python, name, base_url, rows):
    command = [python, "-m", "benchmarks.support.judge_contenders", name, base_url, str(rows)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(printed.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args()
    print(
        "| Library | Calls | Loading, CPU s | CPU ms a call | Calls a CPU second | Calls a second |"
    )
    print("|---|---|---|---|---|---|")
    rates = {}
    with endpoint(latency=0.2) as server:
        for name, rows in ROWS.items():
            rows //= 4 if arguments.quick else 1
            python = sys.executable if name == "composite-widget" else arguments.peers
            taken = measured(python, name, server["base_url"], rows)
            rates[name] = rows / taken["cpu"]
            print(
                f"| {name} | {rows:,} | {taken['loading']:.1f} | {1000 / rates[name]:.2f} "
                f"| {rates[name]:,.0f} | {rows / taken['wall']:,.0f} |",
                flush=True,
            )
    ratio = rates["composite-widget"] / rates["autoevals"]
    verdict = "Met" if ratio >= TARGET else "MISSED"
    print(f"\n{ratio:.1f}× autoevals' calls a CPU second. Target: {TARGET:g}×. {verdict}.")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
