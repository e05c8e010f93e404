from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.widget_forms import button, field

SET_UP = """
import pandas as pd, composite_widget as cw
df = pd.DataFrame({"output": ["{}"] * 4750 + ["Sorry."] * 250})
cw.Builder(df, cw.Composite("quality", [cw.Child("is_json", 3), "one_line"]))
"""


def test_a_verdict_on_all_the_rows_from_a_few(open_notebook):
    widget = open_notebook(SET_UP, width=1366, height=768).widget
    button(widget, "Run until sure").click()
    minimum = field(widget, "Minimum pass rate (%)")
    expect(minimum).to_be_focused()
    minimum.fill("850")
    button(widget, "Start").click()
    expect(widget).to_contain_text("The minimum pass rate must be")
    minimum.fill("85")
    button(widget, "Start").click()
    expect(widget.get_by_text("The gate holds, after")).to_be_in_viewport()
    expect(minimum).to_have_count(0)
    expect(widget.get_by_test_id("covers")).to_contain_text("on an early-stopped random sample")
    expect(widget).to_contain_text("99% anytime-valid interval")
    expect(widget).not_to_contain_text("95% interval")
    assert not serious_findings(widget.page)
