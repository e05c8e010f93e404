"""A cascade, a jury and a decision model, picked and run. One notebook, as each is slow to open."""

from playwright.sync_api import expect

from composite_widget.scoring.sequential import StoppingRule
from tests.support.accessibility import serious_findings
from tests.support.decision_server import DecisionServer
from tests.support.judging import row_of
from tests.support.scripted_server import error, verdict
from tests.support.widget_forms import button, field

ROWS = 150
NOTEBOOK = f"""\
import composite_widget as cw

composite = cw.Composite("tone", [cw.Judge("polite", "Is {{{{output}}}} polite?")])
cw.Builder([{{"output": f"row {{row}}."}} for row in range({ROWS})], composite=composite)"""


def test_from_a_cascade_run_until_sure_to_a_decision_models_explained_verdict(
    open_notebook, server
):
    widget = open_notebook(NOTEBOOK, width=1366, height=768).widget
    build_a_cascade(widget, server)
    run_until_sure(widget, server)
    make_it_a_jury(widget)
    run_a_decision_model(widget)
    have_a_verdict_explained(widget, server)


def fill_in(picker, provider, name, server):
    field(picker, "Provider").select_option(provider)
    field(picker, "Model name").fill(name)
    field(picker, "Own endpoint").check()
    field(picker, "Endpoint address").fill(server.base_url)


def open_picker(widget, kind):
    button(widget, "Model").click()
    picker = widget.get_by_role("dialog")
    picker.get_by_role("radio", name=kind).check()
    return picker


def build_a_cascade(widget, server):
    picker = open_picker(widget, "Cascade")
    fill_in(picker, "openai", "small", server)
    button(picker, "Add a step").click()
    fill_in(picker, "openai", "large", server)
    button(picker, "Use this cascade").click()
    expect(button(widget, "Model")).to_have_text("cascade(embedded, openai:small, openai:large)")


def run_until_sure(widget, server):
    first = StoppingRule(()).order(ROWS)[0]
    server.reply = lambda seen: (
        error(400) if seen.model == "small" and row_of(seen) == first else verdict("pass")
    )
    button(widget, "Run until sure").click()
    minimum = field(widget, "Minimum pass rate (%)")
    expect(minimum).to_be_focused()
    minimum.fill("700")
    button(widget, "Start").click()
    expect(widget).to_contain_text("The minimum pass rate must be")
    minimum.fill("70")
    button(widget, "Start").click()
    button(widget, "Start run").click()
    expect(widget.get_by_text("The gate holds, after")).to_be_in_viewport()
    expect(minimum).to_have_count(0)
    expect(widget.get_by_test_id("covers")).to_contain_text("on an early-stopped random sample")
    expect(widget).to_contain_text("99% anytime-valid interval")
    expect(widget).not_to_contain_text("95% interval")
    expect(widget.get_by_test_id("run-usage")).to_contain_text("openai:large decided 1 cell")
    expect(widget.get_by_text("openai:small gave no answer to 1 question")).to_be_visible()
    assert serious_findings(widget.page) == []


def make_it_a_jury(widget):
    picker = open_picker(widget, "Jury")
    button(picker, "Remove member 1").click()
    button(picker, "Move member 2 up").click()
    field(picker, "Votes for each member").fill("3")
    button(picker, "Use this jury").click()
    expect(button(widget, "Model")).to_have_text("jury(openai:large, openai:small, samples=3)")


def run_a_decision_model(widget):
    with DecisionServer(lambda text, question: "yes") as decider:
        picker = open_picker(widget, "One model")
        fill_in(picker, "systemone", "jev-latest", decider)
        button(picker, "Use this model").click()
        button(widget, "Run all").click()
        button(widget, "Start run").click()
        expect(widget.get_by_test_id("run-usage")).to_contain_text(f"{ROWS} model calls")


def have_a_verdict_explained(widget, server):
    server.reply = lambda seen: verdict("fail", "The customer asked for a <b>person</b> twice.")
    sent = server.count
    widget.get_by_role("button", name="Open row 1:").click()
    row = widget.page.get_by_role("dialog", name="Row 1")
    button(row, "Explain…").click()
    # The keys P and F mark a row, and must not while a name is typed.
    row.get_by_label("Chat model").press_sequentially("openai:gpt-4o-mini")
    row.get_by_text("Own endpoint").click()
    row.get_by_label("Address").fill(server.base_url)
    button(row, "Use this model").click()
    expect(row).to_contain_text("With openai:gpt-4o-mini, at its own endpoint. About $")
    assert server.count == sent
    button(row, "Explain").click()
    expect(row).to_contain_text("Explanation by another model, openai:gpt-4o-mini")
    expect(row).to_contain_text("<b>person</b>")
    expect(row).to_contain_text("It would say fail.")
    assert serious_findings(widget.page) == []
