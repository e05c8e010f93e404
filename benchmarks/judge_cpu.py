"""Judge calls for each second of CPU, beside autoevals and phoenix-evals.

    python -m benchmarks.judge_cpu --peers PYTHON [--quick]

PYTHON is that of an environment with: autoevals arize-phoenix-evals openai pandas. Each contender
runs in its own process against one loopback endpoint with 200 ms latency, after a warm-up of three
rows whose CPU time is shown as loading. Our reply cache is on, and empty.
"""

import json
import subprocess
import sys

from benchmarks.support import harness
from benchmarks.support.judge_endpoint import endpoint

TARGET = 2.0
# Fewer rows for those that would take minutes.
ROWS = {"composite-widget": 3000, "autoevals": 1500, "phoenix-evals": 200}


def measured(python, name, base_url, rows):
    command = [python, "-m", "benchmarks.support.judge_contenders", name, base_url, str(rows)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(printed.splitlines()[-1])


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    arguments = parser.parse_args()
    print(
        "| Library | Calls | Loading, CPU s | CPU ms a call | Calls a CPU second | Calls a second |"
    )
    print("|---|---|---|---|---|---|")
    quarter = {name: rows // 4 for name, rows in ROWS.items()}
    contenders = arguments.size.pick(full=ROWS, quick=quarter, tiny={"composite-widget": 4})
    rates = {}
    with endpoint(latency=0.2) as server:
        for name, rows in contenders.items():
            python = sys.executable if name == "composite-widget" else arguments.peers
            taken = measured(python, name, server["base_url"], rows)
            rates[name] = rows / taken["cpu"]
            print(
                f"| {name} | {rows:,} | {taken['loading']:.1f} | {1000 / rates[name]:.2f} "
                f"| {rates[name]:,.0f} | {rows / taken['wall']:,.0f} |",
                flush=True,
            )
    if "autoevals" not in rates:
        return 0
    ratio = rates["composite-widget"] / rates["autoevals"]
    verdict = "Met" if ratio >= TARGET else "MISSED"
    print(f"\n{ratio:.1f}× autoevals' calls a CPU second. Target: {TARGET:g}×. {verdict}.")
    return arguments.size.exit_code(ratio >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
