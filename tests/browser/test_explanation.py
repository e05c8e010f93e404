"""Asking for an explanation of a decision model's verdict, in JupyterLab."""

from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.decision_server import DecisionServer
from tests.support.scripted_server import verdict
from tests.support.widget_forms import button

SET_UP = """
import composite_widget as cw
model = cw.Model("systemone:jev-latest", base_url="{base_url}")
judges = ["customer_agent_human_escalation", "customer_agent_loop_detection"]
composite = cw.Composite("support", judges, child_type="mixed")
cw.Builder(cw.examples.support_conversations().head(3), composite, model=model)
"""


def test_a_chat_model_explains_one_verdict(open_notebook, server):
    server.reply = lambda seen: verdict("fail", "The customer asked for a <b>person</b> twice.")
    with DecisionServer(lambda text, q: "yes" if q.kind == "noul" else None) as decider:
        notebook = open_notebook(SET_UP.format(base_url=decider.base_url), width=1366, height=768)
        button(notebook.widget, "Run all").click()
        button(notebook.widget, "Start run").click()
        notebook.widget.get_by_role("button", name="Open row 1").click()
        row = notebook.page.get_by_role("dialog", name="Row 1")
        button(row, "Explain…").first.click()
    # The keys P and F mark a row, and must not while a name is typed.
    row.get_by_label("Chat model").press_sequentially("openai:gpt-4o-mini")
    row.get_by_text("Own endpoint").click()
    row.get_by_label("Address").fill(server.base_url)
    button(row, "Use this model").click()
    expect(row).to_contain_text("With openai:gpt-4o-mini, at its own endpoint. About $")
    assert server.count == 0
    row.get_by_role("button", name="Explain", exact=True).first.click()
    expect(row).to_contain_text("Explanation by another model, openai:gpt-4o-mini")
    expect(row).to_contain_text("<b>person</b>")
    expect(row).to_contain_text("It would say fail.")
    assert serious_findings(notebook.page) == []
