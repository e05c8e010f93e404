"""The embedded judge against QAGS's crowd workers, on whether a summary keeps to its article.

    python -m benchmarks.embedded_qags [--data FOLDER] [--rows N] [--quick]

A row takes about 30 seconds of one core. Undecided rows rank between passes and failures.
"""

import sys
from pathlib import Path

import pandas as pd

import composite_widget as cw
from benchmarks.support import harness
from benchmarks.support.embedded_cases import DATA, judge_named, model_to_measure, token_count
from composite_widget.catalog.measured import max_input_tokens

MADE_UP = pd.DataFrame(
    {
        "subset": "made up",
        "source": "The bridge opened in May.",
        "summary": ["It opened in May.", "It closed in June."],
        "consistency": [1.0, 0.0],
    }
)


def main() -> int:
    parser = harness.parser(__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--rows", type=int, default=12, help="from each subset; 0 only counts")
    options = parser.parse_args()
    options.rows = options.size.pick(full=options.rows, quick=0, tiny=2)
    is_tiny = options.size is harness.Size.TINY
    rated = MADE_UP if is_tiny else pd.read_csv(options.data / "ratings" / "qags.csv.gz")
    rated = rated.rename(columns={"source": "context", "summary": "output"})
    judge, model = judge_named("groundedness"), model_to_measure(options.size)
    rated["tokens"] = [token_count(model, row) for row in rated[["context", "output"]].to_numpy()]
    print("| Subset | Rows | Median tokens | Within the limit | Sampled | Decided | Spearman |")
    print("|---|---|---|---|---|---|---|")
    for subset, rows in rated.groupby("subset"):
        fitting = (rows["tokens"] <= max_input_tokens(judge)).sum()
        line = f"| {subset} | {len(rows)} | {rows['tokens'].median():.0f} | {fitting} |"
        if options.rows:
            sample = rows.sample(frac=1, random_state=0).head(options.rows)
            scores = (
                cw.Composite("qags", [judge.name])
                .run(sample, model=model, progress=False)
                .children.squeeze()
            )
            agreement = scores.fillna(0.5).corr(sample["consistency"], method="spearman")
            line += f" {len(sample)} | {scores.count()} | {agreement:.2f} |"
        print(line, flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
