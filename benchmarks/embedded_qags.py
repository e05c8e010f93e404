"""The embedded judge against QAGS's crowd workers, on whether a summary keeps to its article.

    python -m benchmarks.embedded_qags [--data FOLDER] [--rows N] [--quick]

A row takes about 30 seconds of one core. Undecided rows rank between passes and failures.
"""

import argparse
import asyncio
from pathlib import Path

import pandas as pd

import composite_widget as cw
from benchmarks.embedded_cases import DATA, judge_named
from composite_widget.catalog.measured import max_input_tokens
from composite_widget.models.connection import Request
from composite_widget.models.local.backend import EmbeddedBackend


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--rows", type=int, default=12, help="from each subset; 0 only counts")
    parser.add_argument("--quick", action="store_const", dest="rows", const=0)
    options = parser.parse_args()
    rated = pd.read_csv(options.data / "ratings" / "qags.csv.gz")
    rated = rated.rename(columns={"source": "context", "summary": "output"})
    judge, backend = judge_named("groundedness"), EmbeddedBackend(cw.Model("local"))

    async def lengths() -> list[int]:
        rows = rated[["context", "output"]].to_dict("records")
        return [await backend.input_tokens(Request(judge, row)) for row in rows]

    rated["tokens"] = asyncio.run(lengths())
    print("| Subset | Rows | Median tokens | Within the limit | Sampled | Decided | Spearman |")
    print("|---|---|---|---|---|---|---|")
    for subset, rows in rated.groupby("subset"):
        fitting = (rows["tokens"] <= max_input_tokens(judge)).sum()
        line = f"| {subset} | {len(rows)} | {rows['tokens'].median():.0f} | {fitting} |"
        if options.rows:
            sample = rows.sample(frac=1, random_state=0).head(options.rows)
            scores = (
                cw.Composite("qags", [judge.name])
                .run(sample, model="local", progress=False)
                .children.squeeze()
            )
            agreement = scores.fillna(0.5).corr(sample["consistency"], method="spearman")
            line += f" {len(sample)} | {scores.count()} | {agreement:.2f} |"
        print(line, flush=True)


if __name__ == "__main__":
    main()
