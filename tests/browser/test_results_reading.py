"""A result on a laptop's screen: tuning it, reading and marking its rows, and downloading it."""

import pandas as pd
from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.widget_forms import button, field

SET_UP = """
import numpy as np, pandas as pd, composite_widget as cw
task, is_new = np.tile(np.arange(20), 2), np.repeat([False, True], 20)
good = (task >= 10) | (is_new & (task >= 7))
df = pd.DataFrame({
    "task": task,
    "prompt": np.where(is_new, "v2", "v1"),
    "output": [f"Order {n} is <b>{'refunded' if ok else 'lost'}</b>." for n, ok in zip(task, good)],
    "accuracy": good * 1.0,
    "style": 0.5,
    "log": "é" * 40_000,
})
builder = cw.Builder(df, cw.Composite("quality", [cw.Column("accuracy"), cw.Column("style")]))
builder
"""


def test_tune_search_step_mark_compare_and_download_at_1366_by_768(open_notebook):
    notebook = open_notebook(SET_UP, width=1366, height=768)
    page, widget = notebook.page, notebook.widget
    button(widget, "Run all").click()
    expect(widget).to_contain_text("Weighted Average of 2 children · 40 rows from Dataset")
    weight = field(widget.get_by_role("group", name="style", exact=True), "Weight")
    for together in (weight, widget.get_by_test_id("pass-rate"), widget.get_by_role("figure")):
        expect(together).to_be_in_viewport(ratio=0.99)
    weight.fill("0")
    other = field(widget.get_by_role("group", name="accuracy", exact=True), "Weight")
    other.fill("0")
    expect(widget).to_contain_text("Out of date. All weights are 0.")
    other.fill("1")
    expect(widget.get_by_test_id("mean-score")).to_have_text("0.575")

    field(widget, "Failed").check()
    field(widget, "Search rows").fill("order 8 ")
    expect(widget.get_by_text("1 row", exact=True)).to_be_visible()
    field(widget, "Search rows").clear()
    button(widget, "Columns").evaluate("button => button.scrollIntoView({ block: 'start' })")
    button(widget, "Columns").click()
    expect(field(widget, "Columns shown")).to_be_in_viewport(ratio=0.99)
    for column in ("prompt", "task"):
        field(widget, column).check()
    for column in ("prompt", "task"):
        expect(widget.get_by_role("columnheader", name=column)).to_be_visible()
    widget.get_by_role("button", name="Open row 10:").click()
    drawer = widget.get_by_role("dialog")
    expect(drawer).to_contain_text("(1 × 0 + 0 × 0.5) / 1 = 0")
    expect(drawer).to_be_in_viewport(ratio=0.99)
    button(drawer, "Next").click()
    expect(drawer).to_have_accessible_name("Row 21")
    button(drawer, "Fail").click()
    expect(drawer).to_contain_text("You marked fail")
    assert notebook.value("builder.labels.to_dict()") == {20: 0}
    assert serious_findings(page) == []
    page.keyboard.press("u")
    expect(drawer).not_to_contain_text("You marked")
    page.keyboard.press("Escape")

    widget.get_by_role("tab", name="Explore").click()
    field(widget, "Show").select_option("ranking")
    field(widget, "Rank").select_option("prompt")
    expect(widget).to_contain_text("No winner: no difference among the 2 is detectable.")
    field(widget, "Show").select_option("summary")

    widget.get_by_role("tab", name="Compare").click()
    field(widget, "Groups of").select_option("prompt")
    field(widget, "Pair rows on").select_option("task")
    button(widget, "Show 6 rows").click()
    widget.get_by_role("button", name="Open row 28:").click()
    expect(drawer.locator("del")).to_contain_text(["v1", "lost"])
    expect(drawer.locator("ins")).to_contain_text(["v2", "refunded"])
    page.keyboard.press("Escape")

    widget.get_by_role("tab", name="Runs").click()
    field(widget, "Run name").fill("first")
    button(widget, "Record this result").click()
    field(widget, "first").check()
    button(widget, "Compare with this result").click()
    expect(field(widget, "Candidate")).to_contain_text("This result")

    widget.get_by_role("tab", name="Label").click()
    button(widget, "Draw 30 random rows").click()
    expect(field(widget, "Row to label")).to_contain_text("1 of 30,")
    # The next row arrives between the two clicks of a slow double click.
    button(widget, "Pass").click()
    expect(field(widget, "Row to label")).to_contain_text("2 of 30,")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(widget, "Skip this row").click()
    expect(field(widget, "Row to label")).to_contain_text("3 of 30, 29 to go")

    button(widget, "Export").click()
    field(widget, "CSV").check()
    with page.expect_download() as download:
        button(widget, "Download").click()
    assert download.value.suggested_filename == "quality.csv"
    assert pd.read_csv(download.value.path())["log"].tolist() == ["é" * 40_000] * 40
    page.keyboard.press("Escape")

    button(widget, "Edit").click()
    expect(field(widget, "Name")).to_have_value("quality")
    expect(weight).to_have_value("0")
