from playwright.sync_api import expect

from tests.support.judging import row_of
from tests.support.scripted_server import error, verdict
from tests.support.widget_forms import button, field

NOTEBOOK = """\
import composite_widget as cw

composite = cw.Composite("tone", [cw.Judge("polite", "Is {{output}} polite?")])
b = cw.Builder([{"output": f"row {row}."} for row in range(4)], composite=composite)
b"""


def test_a_cascade_is_built_and_run_and_then_made_a_jury(open_notebook, server):
    server.reply = lambda seen: (
        error(400) if seen.model == "small" and row_of(seen) == 1 else verdict("pass")
    )
    notebook = open_notebook(NOTEBOOK, width=1366, height=768)
    widget = notebook.widget
    picker = widget.get_by_role("dialog")

    def fill_in(name):
        field(picker, "Provider").select_option("openai")
        field(picker, "Model name").fill(name)
        field(picker, "Own endpoint").check()
        field(picker, "Endpoint address").fill(server.base_url)

    button(widget, "Model").click()
    picker.get_by_role("radio", name="Cascade").check()
    fill_in("small")
    button(picker, "Add a step").click()
    fill_in("large")
    button(picker, "Use this cascade").click()
    expect(button(widget, "Model")).to_have_text("cascade(embedded, openai:small, openai:large)")
    button(widget, "Run all").click()
    button(widget, "Start run").click()
    expect(widget.get_by_test_id("run-usage")).to_contain_text("openai:large decided 1 cell")
    expect(widget.get_by_text("openai:small failed 1 call")).to_be_visible()

    button(widget, "Model").click()
    picker.get_by_role("radio", name="Jury").check()
    button(picker, "Remove member 1").click()
    button(picker, "Move member 2 up").click()
    field(picker, "Votes for each member").fill("3")
    button(picker, "Use this jury").click()
    expect(button(widget, "Model")).to_have_text("jury(openai:large, openai:small, samples=3)")
