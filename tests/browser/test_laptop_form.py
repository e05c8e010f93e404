"""The form on a laptop's screen, under a hand that double-clicks and mistypes."""

from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.widget_forms import button, field

SET_UP = """\
import composite_widget as cw
choices = {"warm": 1, "flat": 0.6, "cold": 0.3, "rude": 0}
mood = cw.Judge("mood", "How is {{output}}?", "choices", choices)
row = {"question": "Why?", "answer": "So.", "generated_answer": "No."}
builder = cw.Builder([row])
"""
ROOM_TO_SCROLL = "print('\\n' * 80)"


def opens_inside_the_window(widget, opener, place):
    opener.evaluate("(element, block) => element.scrollIntoView({ block })", place)
    opener.click()
    expect(widget.get_by_role("dialog")).to_be_in_viewport(ratio=0.99)


def double_click_slowly(page, control, first_click_shows):
    control.click()
    first_click_shows.wait_for()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_the_form_on_a_laptop(open_notebook, tmp_path):
    notebook = open_notebook(SET_UP, "builder", ROOM_TO_SCROLL, width=1366, height=768)
    page, widget = notebook.page, notebook.widget
    expect(button(widget, "Safety")).to_be_visible()
    assert serious_findings(page) == []
    button(widget, "Safety").click()
    button(widget, "Use generated_answer").click()
    expect(field(widget, "output")).to_have_value("=generated_answer")

    for name in ("Model", "Add evaluation", "Copy as Python"):
        for place in ("start", "end"):
            opens_inside_the_window(widget, button(widget, name), place)
            page.keyboard.press("Escape")
    double_click_slowly(page, button(widget, "Model"), widget.get_by_role("dialog"))
    widget.get_by_role("button", name="gpt-6-luna").first.click()
    expect(widget.get_by_role("dialog")).to_contain_text("for 1 row")
    assert serious_findings(page) == []
    assert notebook.value("builder._session.model") is None
    button(widget, "Use this model").click()
    expect(button(widget, "Model")).to_have_text("openai:gpt-6-luna")

    notebook.run("builder.composite = 'word_count_in_range'")
    field(widget, "Maximum").press_sequentially("1-5")
    expect(field(widget, "Maximum")).to_have_attribute("aria-invalid", "true")
    button(widget, "Test Evaluation").click()
    expect(widget).to_contain_text("Not tested")

    notebook.run("builder.composite = cw.Composite('c', ['one_line'])")
    button(widget, "Settings").click()
    field(widget, "Applies when").select_option("answer")
    field(widget, "That column").select_option("values")
    field(widget, "Values").fill("So.")
    expect(field(widget, "Values")).to_have_value("So.")
    expect(widget).to_contain_text("when answer is So.")

    notebook.run("builder.composite = mood")
    button(widget, "Delete choice 2").click()
    button(widget, "Undo").wait_for()
    # The second half of a slow double click, which now lands on the next choice.
    button(widget, "Delete choice 2").dispatch_event("click", {"detail": 2})
    button(widget, "Undo").click()
    expect(field(widget, "Choice 2")).to_have_value("flat")
    assert notebook.value("dict(builder.composite.choices) == choices")

    file = tmp_path / "rows.csv"
    file.write_text("output;n\n" + "a reply of some length;1\n" * 60_000)
    page.evaluate(
        """() => {
          const send = WebSocket.prototype.send;
          window.largestMessage = 0;
          WebSocket.prototype.send = function (data) {
            largestMessage = Math.max(largestMessage, data.byteLength ?? data.length);
            send.call(this, data);
          };
        }"""
    )
    widget.locator("input[type=file]").set_input_files(file)
    expect(widget).to_contain_text("Showing rows.csv, 60,000 rows")
    assert 0 < page.evaluate("largestMessage") * 4 / 3 < 1_000_000
    widget.get_by_text("Reading options").click()
    field(widget, "Delimiter").select_option(label="Semicolon")
    button(widget, "Read again").click()
    file.write_text("output,n\nx,1\n")
    widget.locator("input[type=file]").set_input_files(file)
    expect(widget).to_contain_text("split on commas")
    expect(field(widget, "Delimiter")).to_have_value("")
    file.write_bytes("output;n\nда это так;1\nнет;2\n".encode("koi8-r"))
    widget.locator("input[type=file]").set_input_files(file)
    widget.get_by_role("button", name="koi8-r").click()
    expect(field(widget, "Row in view")).to_contain_text("да это так")

    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
    notebook.command("notebook:run-cell")
    expect(widget).to_contain_text("This builder was replaced")
    expect(field(widget, "Name")).to_have_count(0)
