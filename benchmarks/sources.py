"""Reading tables and traces against a tenth of their size, with pandas' readers beside them.

    python -m benchmarks.sources [--quick]

The peer is pandas: read_csv, read_json, read_parquet, and read_excel with its fastest engine.
Times are CPU seconds over all threads, the best of several runs.
"""

import gzip
import json
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

import composite_widget as cw
from benchmarks.support import harness

# Time for each row or span, at the full size over that at a tenth of it.
GROWTH_TARGET = 1.5
REFUSAL_TARGET = 1.0

WORDS = 'the order refund parcel café said, "soon" we you it\'s late again please thanks'.split()  # noqa: SIM905


def answers(rows: int) -> pd.DataFrame:
    chance = random.Random(0)

    def texts(words: int) -> list[str]:
        return [" ".join(chance.choices(WORDS, k=words)) for _ in range(rows)]

    return pd.DataFrame(
        {
            "id": range(rows),
            "model": chance.choices(["small", "large"], k=rows),
            "input": texts(12),
            "output": texts(50),
            "expected": texts(8),
            "score": [round(chance.random(), 3) for _ in range(rows)],
        }
    )


def ratings(rows: int) -> pd.DataFrame:
    chance = random.Random(0)
    whole = {f"q{n}": chance.choices(range(1, 6), k=rows) for n in range(5)}
    shares = {f"p{n}": [round(chance.random(), 4) for _ in range(rows)] for n in range(5)}
    return pd.DataFrame(whole | shares)


def tables(folder: Path, rows: int) -> Iterator[tuple[str, Path, Callable[[Path], object]]]:
    text = answers(rows)
    text.to_csv(path := folder / "text.csv", index=False)
    yield f"CSV, {rows:,} rows of text", path, pd.read_csv
    text.to_csv(
        path := folder / "text.csv.gz",
        index=False,
        compression={"method": "gzip", "compresslevel": 1},
    )
    yield "The same, gzipped", path, pd.read_csv
    text.to_csv(path := folder / "de.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    yield (
        "The same, Windows-1252 with semicolons",
        path,
        partial(pd.read_csv, sep=";", decimal=",", encoding="cp1252"),
    )
    ratings(3 * rows).to_csv(path := folder / "numbers.csv", index=False)
    yield f"CSV, {3 * rows:,} rows of numbers", path, pd.read_csv
    text.to_json(path := folder / "text.jsonl", orient="records", lines=True)
    yield f"JSON Lines, {rows:,} rows", path, partial(pd.read_json, lines=True)
    text.to_json(path := folder / "text.json", orient="records", indent=1)
    yield f"JSON, {rows:,} rows", path, pd.read_json
    text.to_parquet(path := folder / "text.parquet")
    yield f"Parquet, {rows:,} rows", path, pd.read_parquet
    text[: rows // 10].to_excel(path := folder / "text.xlsx", index=False)
    yield f"XLSX, {rows // 10:,} rows", path, partial(pd.read_excel, engine="calamine")


def otlp_file(path: Path, spans: int, per_trace: int, *, chained: bool) -> Path:
    """Every other span is a model call. `chained` puts each span under the one before it."""
    records = []
    for number in range(spans):
        first = number - number % per_trace
        messages = {
            "gen_ai.operation.name": "chat",
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": f"Where is order {number}?",
            "gen_ai.completion.0.content": f"Order {number} is on its way.",
        }
        attributes = messages if number % 2 else {"http.request.method": "POST"}
        record: dict[str, Any] = {
            "traceId": f"{first + 1:032x}",
            "spanId": f"{number + 1:016x}",
            "name": "step",
            "startTimeUnixNano": str(10**18 + number * 1000),
            "endTimeUnixNano": str(10**18 + number * 1000 + 900),
            "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
        }
        if number > first:
            record["parentSpanId"] = f"{number if chained else first + 1:016x}"
        records.append(record)
    path.write_text(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": records}]}]}))
    return path


def refuse(path: Path) -> None:
    try:
        cw.read_table(path)
    except ValueError:
        return
    raise AssertionError(f"{path.name} was read.")


def main() -> int:
    scale = harness.parser(__doc__).parse_args().size
    size = scale.pick(full=100_000, quick=30_000, tiny=200)
    seconds = partial(harness.best_seconds, runs=scale.pick(full=3, tiny=1))
    missed = False

    def report(case: str, ours: float, other: float, target: float) -> None:
        nonlocal missed
        missed |= ours > target * other
        verdict = "missed" if ours > target * other else "met"
        print(f"| {case} | {ours:.3f} | {other:.3f} | {ours / other:.2f} | {target} {verdict} |")

    def heading(first: str, ours: str, other: str) -> None:
        print(f"\n| {first} | {ours} | {other} | Ratio | Target |\n|---|---|---|---|---|")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        heading("Table", "read_table, s", "10 × a tenth of it, s")
        (small := folder / "tenth").mkdir()
        pairs = zip(tables(folder, size), tables(small, size // 10), strict=True)
        for (case, path, peer), (_, tenth, _) in pairs:
            ours, linear = (seconds(partial(cw.read_table, each)) for each in (path, tenth))
            beside = f"{case} (pandas: {seconds(partial(peer, path)):.3f} s)"
            report(beside, ours, 10 * linear, GROWTH_TARGET)

        heading(f"{size:,} spans", "read_traces, s", "10 × a tenth of them, s")
        for case, per_trace, chained, level in (
            ("Traces of 10", 10, False, "trace"),
            ("Traces of 10, a row a span", 10, False, "span"),
            ("One flat trace", size, False, "trace"),
            ("One chain", size, True, "trace"),
        ):
            whole, tenth = (
                otlp_file(folder / f"{count}.json", count, per_trace, chained=chained)
                for count in (size, size // 10)
            )
            ours = seconds(partial(cw.read_traces, whole, level), runs=2)  # type: ignore[arg-type]
            linear = 10 * seconds(partial(cw.read_traces, tenth, level))  # type: ignore[arg-type]
            report(case, ours, linear, GROWTH_TARGET)

        megabytes = scale.pick(full=100, tiny=1)
        heading("Refusal", "read_table, s", f"{1000 // megabytes} × unpacking {megabytes} MB, s")
        piece = gzip.compress(b"0" * megabytes * 1_000_000)
        (bomb := folder / "bomb.csv.gz").write_bytes(piece * (10_000 // megabytes))
        tenth_of_it = 1000 // megabytes * seconds(partial(gzip.decompress, piece))
        report("10 GB gzip bomb", seconds(partial(refuse, bomb)), tenth_of_it, REFUSAL_TARGET)
    return scale.exit_code(not missed)


if __name__ == "__main__":
    sys.exit(main())
