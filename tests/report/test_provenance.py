import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import composite_widget as cw
from composite_widget.report.page import report_html
from composite_widget.results.provenance import Coverage, Provenance, Usage
from tests.support.records import scored


@cw.check
def is_short(output: str) -> bool:
    return len(output) < 5


def everywhere(result):
    with pytest.raises(AssertionError) as failed:
        result.assert_passes()
    return repr(result), repr(result.summary()), str(failed.value), report_html(result.record)


def test_columns_are_named_and_children_only_where_they_differ():
    inner = cw.Composite("inner", ["one_line", cw.Child("is_json", mapping={"output": "raw"})])
    result = cw.Composite("outer", [inner, is_short]).run({"answer": ["long\ntext"], "raw": ["x"]})
    said = "output from “answer” (inner/one_line and is_short), output from “raw” (inner/is_json)"
    assert all(said in text for text in everywhere(result))
    assert "Columns read: output from “answer”." in repr(is_short.run({"answer": ["x"]}))


def test_what_the_figures_hide_is_said():
    record = is_short.run({"output": ["a", None], "app_error": [None, "Boom"]}).record
    children = {"is_short": replace(record.children["is_short"], media_omitted=True)}
    usage = Usage(abandoned=3, still_running=1)
    result = cw.Result(replace(record, children=children, usage=usage))
    for said in ("crashed on 1 row", "Media was left out", "3 calls were sent", "still running"):
        assert all(said in text for text in everywhere(result))
    assert "costs are not counted" in repr(result)
    assert "not counted" not in repr(cw.Library().get("one_line").run({"output": ["a"]}))


def test_a_filter_is_named_and_has_no_interval():
    record = is_short.run({"output": ["too long"] * 7}).record
    filtered = cw.Result(replace(record, provenance=Provenance(Coverage("filter", 20, "Failed"))))
    for text in everywhere(filtered):
        assert "7 of the 20 rows, chosen by the filter “Failed”" in text
        assert "95%" not in text
    for text in everywhere(
        cw.Result(replace(record, provenance=Provenance(Coverage("sample", 20))))
    ):
        assert "a random sample of 7 of the 20 rows" in text
        assert "95% interval" in text


def test_the_report_numbers_rows_from_1():
    def names(result, **options):
        return re.findall(r'<th scope="row"[^>]*>(\w+)<', report_html(result.record, **options))

    assert names(scored({"a": [0, 1]})) == ["1", "2"]
    assert names(scored({"a": [0, 1]}, index=["p", "q"])) == ["1", "p", "2", "q"]
    assert names(scored({"a": [0, 1]}, index=[4, 9]), row_numbers=np.array([5, 10])) == ["5", "10"]


@pytest.mark.parametrize(("labels", "leads"), [([1, 0, 1, 1], True), ([1, 0, None, None], False)])
def test_a_column_of_labels_corrects_the_reports_rate(labels, leads):
    page = report_html(scored({"a": [1, 0, 1, 0]}, {"human": labels}).record, labels="human")
    assert "<h2>Corrected pass rate" in page
    assert ('class="lead">Corrected by' in page) == leads


def test_a_nested_verdict_reaches_the_rows_the_findings_and_the_fit():
    inner = cw.Composite("inner", [cw.Column("a"), cw.Column("b")], threshold=0.9)
    outer = cw.Composite("outer", [cw.Child(inner, required=True), cw.Column("c")])
    result = outer.run({"a": [0.2], "b": [np.nan], "c": [1.0]})
    assert '<b class="failed">0.1–0.6</b>' in report_html(result.record)
    frame = pd.DataFrame({"a": [1, 0.6] * 10, "b": 1.0, "c": 1.0, "app_error": None})
    frame.loc[0, "app_error"] = "Boom"
    result = outer.run(frame)
    assert {(f.kind, *f.children) for f in result.findings()} >= {("constant", "c")}
    fit = result.fit([True, False] * 10)
    assert (fit.before, fit.labelled, fit.crashed) == (1, 19, 1)


def test_an_empty_gate_is_no_way_to_pass():
    with pytest.raises(AssertionError, match="row 2: 0, failed"):
        is_short.run({"output": ["a", "too long"]}).assert_passes(per_child={})


def test_a_cell_nested_too_deep_costs_no_report():
    deep = []
    for _ in range(5000):
        deep = [deep]
    cells = pd.Series([deep, "a", "b"], dtype=object)
    result = is_short.run(pd.DataFrame({"input": cells, "output": cells}))
    assert "2 of 3 rows passed" in report_html(result.record)


def test_a_report_without_rows_leaves_out_what_the_reader_quoted():
    frame, note = pd.DataFrame({"output": ["a"]}), "Row 2 has 'secret' above numbers."
    frame.attrs["reading"] = {"sentence": f"Read as CSV. {note}", "notes": [note]}
    record = is_short.run(frame).record
    assert "secret" in report_html(record)
    page = report_html(record, rows=False)
    assert ("secret" in page, "Read as CSV." in page) == (False, True)
