"""Applies when, in a child's settings, and the rows that it leaves out."""

import pandas as pd
import pytest

import composite_widget as cw
from tests.support.widget_client import Client
from tests.support.widget_forms import child_ids, new_composite, try_row

ROWS = pd.DataFrame({"output": ["{}", "no", "no", "{}"], "n": [0, 1, None, 5]})


def test_a_condition_is_typed_counted_and_tested():
    builder = cw.Builder(ROWS)
    ask = new_composite(builder, "is_json")
    (child,) = child_ids(ask)
    ask("composite.set_condition", child=child, column="n")
    assert ask("composite.rows_met", child=child) == "Applies to 3 of 4 rows, where n has a value."
    # Alone, this row's 0 would be a flag that is false.
    assert try_row(ask)["overall"]["verdict"] == "passed"
    ask("composite.set_condition", child=child, column="n", values=[])
    assert "at least one value" in ask.state("shell")["faults"][f"{child}.when"]
    ask("composite.set_condition", child=child, column="n", values=["1", " 5"])
    assert "where n is 1 or 5. On 1 more that is unknown." in ask("composite.rows_met", child=child)
    assert try_row(ask)["overall"]["verdict"] == "not_applicable"
    ask("composite.set_condition", child=child, column="m")
    with pytest.raises(Exception, match="does not have"):
        ask("composite.rows_met", child=child)
    ask("composite.set_condition", child=child, column="")
    assert ask.state("composite")["children"][0]["summary"] == ""


def test_a_result_shows_and_filters_the_rows_left_out():
    composite = cw.Composite(
        "quality", [cw.Child("is_json", when={"n": [0, 1], "output": ["{}", "no"]})]
    )
    builder = cw.Builder(composite.run(ROWS))
    ask = Client(builder)
    assert builder.composite == composite
    headline = ask.state("scores")["headline"]
    assert (headline["overall"]["notApplicable"], headline["unscoredCells"]) == (1, 1)
    for name, numbers in (
        ("not_applicable", [4]),
        ("unscored", [3]),
        ("undecided", [3]),
        ("failed", [2]),
    ):
        ask("rows.set_filter", name=name)
        assert [line["number"] for line in ask("rows.page")["rows"]] == numbers
    assert ask("rows.detail", number=4)["overall"] == {"score": "n/a", "verdict": "not_applicable"}
