"""The builder in JupyterLab, by the labels on screen."""

from playwright.sync_api import expect

import composite_widget as cw
from tests.support.accessibility import serious_findings
from tests.support.scripted_server import ScriptedServer, verdict
from tests.support.widget_forms import ESCALATION, TASK, build_composite, button, field

SET_UP = "import composite_widget as cw\ndf = cw.examples.support_conversations()"


def task_passes_and_escalation_fails(seen):
    is_task = "<agent_prompt" in seen.text
    return verdict("pass" if is_task else "fail", "<b>As scripted.</b>")


def test_the_walk_then_run_all_and_a_weight_moves_with_no_new_call(open_notebook):
    with ScriptedServer(task_passes_and_escalation_fails) as server:
        notebook = open_notebook(SET_UP, "builder = cw.Builder(df)\nbuilder")
        widget, page = notebook.widget, notebook.page

        expect(widget.get_by_role("heading", name="Evals")).to_be_visible()
        field(widget, "Search").fill("human escalation")
        expect(widget.get_by_role("row").nth(1)).to_contain_text(ESCALATION)
        assert serious_findings(page) == []
        button(widget, "Create evals").click()
        expect(widget.get_by_role("radio", name="Single")).to_be_checked()
        widget.get_by_role("radio", name="Composite").click()
        expect(widget.get_by_role("heading", name="Composite Configuration")).to_be_visible()

        field(widget, "Name").fill("Customer Evals")
        expect(widget.get_by_role("alert")).to_contain_text("only lowercase letters")
        field(widget, "Name").clear()
        field(widget, "Name").press_sequentially("customer_evals_composite")
        field(widget, "Description").fill("Was the job done, and handed over well?")
        child_type = field(widget, "Child evaluation type")
        expect(child_type.get_by_role("radio", name="Pass / Fail")).to_be_checked()
        expect(field(widget, "Aggregate child eval scores")).to_be_checked()
        expect(field(widget, "Aggregation function")).to_have_value("weighted_avg")
        expect(field(widget, "Pass threshold")).to_have_value("0.5")

        button(widget, "Add evaluation").click()
        drawer = widget.get_by_role("dialog", name="Select Evaluation")
        for name in (TASK, ESCALATION):
            field(drawer, "Search").fill(name)
            button(drawer.get_by_role("listitem", name=name), "Add").click()
            expect(button(drawer, "Added")).to_be_visible()
        expect(drawer).to_be_in_viewport(ratio=0.99)
        button(drawer, "Examples").click()
        expect(drawer).to_contain_text("model-labelled")
        assert serious_findings(page) == []
        page.keyboard.press("Escape")
        expect(drawer).to_have_count(0)
        expect(button(widget, "Add evaluation")).to_be_focused()
        expect(child_type.get_by_role("radio", name="Score")).to_be_disabled()

        first = widget.get_by_role("group", name=TASK)
        field(first, "Weight").fill("11")
        expect(first.get_by_role("alert")).to_contain_text("from 0 to 10")
        field(first, "Weight").fill("2")
        expect(first).to_contain_text("67%")
        field(widget, "Aggregation function").select_option(label="Minimum")
        expect(field(widget, "Weight")).to_have_count(0)
        field(widget, "Aggregation function").select_option(label="Weighted Average")
        expect(field(first, "Weight")).to_have_value("2")
        for variable in ("agent_prompt", "conversation"):
            expect(field(widget, variable).locator(":checked")).to_have_text(variable)
        expect(field(widget, "Row in view")).to_contain_text("Tool call")

        button(widget, "Model").click()
        field(widget, "Provider").select_option("openai")
        field(widget, "Model name").fill("judge")
        field(widget, "Own endpoint").check()
        field(widget, "Endpoint address").fill(server.base_url)
        button(widget, "Use this model").click()
        button(widget, "Test Evaluation").click()
        outcome = field(widget, "Test result")
        for text in ("(2 × 1 + 1 × 0) / 3 = 0.667", "Passed", "Failed", "<b>As scripted.</b>"):
            expect(outcome).to_contain_text(text)
        button(widget, "Save Evaluation").click()
        expect(widget.get_by_text("Saved customer_evals_composite as version 1")).to_be_visible()
        saved = cw.Library(notebook.folder / "evals").get("customer_evals_composite")
        assert [(c.name, c.weight) for c in saved.children] == [(TASK, 2), (ESCALATION, 1)]

        button(widget, "Run all").click()
        button(widget, "Start run").click()
        expect(widget.get_by_test_id("run-usage")).to_be_visible()
        expect(widget.get_by_test_id("mean-score")).to_have_text("0.667")
        calls = len(server.requests)
        assert calls == 2 * notebook.value("len(df)")
        first.get_by_role("slider").fill("3")
        expect(widget.get_by_test_id("mean-score")).to_have_text("0.750")
        assert notebook.value("float(builder.result.score.mean())") == 0.75
        assert len(server.requests) == calls

    button(widget, "Copy as Python").click()
    expect(widget.get_by_text("Copied to the clipboard.")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    notebook.run(copied)
    assert notebook.value("composite == builder.composite")
    page.keyboard.press("Escape")

    button(widget, "Edit").click()
    button(first, "Settings").click()
    expect(field(first, "Required")).to_be_visible()
    assert serious_findings(page) == []
    page.emulate_media(color_scheme="dark")
    expect(widget.locator(".app")).to_have_attribute("data-theme", "dark")
    assert serious_findings(page) == []

    button(widget, "Evals").click()
    expect(widget.get_by_role("row").nth(1)).to_contain_text("customer_evals_composite")


def test_keys_pressed_in_the_widget_leave_the_notebook_alone(open_notebook):
    notebook = open_notebook(SET_UP, "builder = cw.Builder(df)\nbuilder", width=700)
    widget, page = notebook.widget, notebook.page
    model_id = notebook.value("builder.model_id")

    def press_shortcuts():
        for key in ("d", "d", "a", "b", "x", "m"):
            page.keyboard.press(key)
        expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(2)
        expect(page.locator(".jp-Notebook .jp-CodeCell")).to_have_count(2)

    build_composite(widget, "keys_", "is_json", "one_line")
    for role in ("slider", "combobox", "switch", "tab"):
        widget.get_by_role(role).first.focus()
        press_shortcuts()
    field(widget, "Name").click()
    press_shortcuts()
    page.keyboard.press("Shift+Enter")
    expect(field(widget, "Name")).to_have_value("keys_ddabxm")

    widget.get_by_role("heading", name="Children").click()
    press_shortcuts()
    # The focused button goes away with its card.
    button(widget, "Settings").first.press("Enter")
    button(widget, "Remove").press("Enter")
    expect(button(widget, "Settings")).to_have_count(1)
    press_shortcuts()
    button(widget, "Evals").press("Enter")
    expect(widget.get_by_role("heading", name="Evals")).to_be_focused()
    press_shortcuts()
    assert notebook.value("builder.model_id") == model_id

    page.locator(".jp-InputPrompt").first.click()
    page.keyboard.press("b")
    expect(page.locator(".jp-Notebook .jp-Cell")).to_have_count(3)


def test_drafts_outlast_a_rerun_and_a_restart_without_mixing(open_notebook):
    both = "one, two = cw.Builder(df), cw.Builder(df)\ndisplay(one, two)"
    notebook = open_notebook(SET_UP, both, "cw.Builder(df)", height=700)
    one, two, three = (notebook.widgets.nth(number) for number in range(3))
    build_composite(one, "first", "is_json")
    build_composite(two, "second", "one_line")

    def expect_drafts():
        expect(one.get_by_text("Your unsaved draft is back")).to_be_visible()
        expect(field(one, "Name")).to_have_value("first")
        expect(field(two, "Name")).to_have_value("second")
        expect(button(three, "Create evals")).to_be_visible()

    notebook.run_all()
    expect_drafts()
    field(one, "Weight").fill("4")
    expect(one.get_by_text("Your unsaved draft is back")).to_have_count(0)
    notebook.page.wait_for_timeout(3000)

    button(one, "Run all").evaluate("button => button.scrollIntoView({block: 'center'})")
    notebook.restart_kernel()
    expect(one.get_by_text("This view has lost its kernel")).to_be_in_viewport()
    button(one, "Copy draft as Python").click()
    assert "weight=4" in field(one, "Python code").input_value()
    notebook.run_all()
    expect_drafts()
    assert notebook.value("one.composite.children[0].weight") == 4
