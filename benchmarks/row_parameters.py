"""What a parameter from a column costs, against the same one typed.

Times are the check's own CPU time, its parser's process included, in microseconds a row.
"""

import sys

import pandas as pd

import composite_widget as cw
from benchmarks.support import harness

VALUES = {
    "contains": ("text", "item {}".format),
    "contains_all": ("texts", lambda n: ["item", str(n)]),
    "length_between": ("max", int),
    "regex": ("pattern", r"item {}\b".format),
    "json_schema": ("schema", lambda n: {"type": "object", "maxProperties": n}),
}


def microseconds(name: str, frame: pd.DataFrame, params: dict[str, object]) -> float:
    composite = cw.Composite("timed", [cw.Child(name, params=params)])
    result = composite.run(frame, progress=False)
    assert result.errors.isna().all(axis=None)
    return 1e6 * result.record.children[name].seconds / len(frame)


def main() -> int:
    rows = harness.parser(__doc__).parse_args().size.pick(full=20_000, quick=4_000, tiny=12)
    outputs = [f'{{"answer": "This is item {n} of the order."}}' for n in range(rows)]
    print(f"{rows:,} rows\n{'check':16}{'typed':>10}{'10 values':>12}{'all differ':>12}")
    for name, (parameter, make) in VALUES.items():
        frame = pd.DataFrame({"output": outputs})
        microseconds(name, frame.head(), {parameter: make(1)})  # Pays for the imports.
        typed = microseconds(name, frame, {parameter: make(1)})
        few, distinct = (
            microseconds(
                name,
                frame.assign(given=[make(n % values) for n in range(rows)]),
                {parameter: cw.col("given")},
            )
            for values in (10, rows)
        )
        print(f"{name:16}{typed:10.1f}{few:12.1f}{distinct:12.1f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
