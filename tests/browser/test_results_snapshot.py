"""What a builder leaves behind in a saved notebook."""

import nbformat
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.support.widget_forms import button, field

SET_UP = """
import pandas as pd, composite_widget as cw
df = pd.DataFrame({"output": ["{}", "[]", "text"]}).assign(customer="priv" + "ate")
df.loc[2, "output"] = df.loc[2, "customer"]
composite = cw.Composite("quality", ["is_json", cw.Child("one_line", name="long_name_" * 6)])
"""
SNAPSHOT = "[class*=composite-widget-snapshot]"


def expect_snapshot(within, sentence):
    snapshot = within.locator(SNAPSHOT)
    expect(snapshot).to_be_visible()
    expect(snapshot).to_contain_text(sentence)
    expect(snapshot).to_contain_text("is_json")
    for table in snapshot.locator("table").all():
        assert table.evaluate("table => table.offsetWidth <= table.parentElement.clientWidth")
    assert snapshot.locator("img").evaluate("image => image.decode().then(() => image.width)") > 0


def test_the_snapshot_hides_while_live_and_shows_when_reopened(open_notebook):
    notebook = open_notebook(SET_UP, "cw.Builder(df, composite)", width=800)
    page, widget = notebook.page, notebook.widget
    button(widget, "Run all").click()
    expect(widget.get_by_test_id("pass-rate")).to_have_text("100%")
    threshold = field(widget, "Pass threshold")
    threshold.fill("0.9")
    expect(page.locator(SNAPSHOT)).to_contain_text("2 of 3 rows passed")
    expect(page.locator(SNAPSHOT)).to_be_hidden()
    expect(threshold).to_be_focused()

    # A reloaded page ignores the kernel's updates to an output.
    notebook.command("docmanager:save")
    page.reload()
    threshold.fill("0.4")
    expect(page.locator(SNAPSHOT)).to_contain_text("3 of 3 rows passed")
    threshold.fill("0.95")
    expect(page.locator(SNAPSHOT)).to_contain_text("at least 0.95")
    notebook.command("docmanager:save")
    saved = notebook.path.read_text(encoding="utf-8")
    assert "private" not in saved
    assert "at least 0.95" in saved
    (notebook.folder / "trusted.ipynb").write_text(saved, encoding="utf-8")
    # A notebook is trusted by a signature of its content.
    edited = saved.replace("import pandas", "import  pandas")
    (notebook.folder / "untrusted.ipynb").write_text(edited, encoding="utf-8")
    notebook.command("application:close")
    for name, trusted in (("trusted", True), ("untrusted", False)):
        notebook.command("docmanager:open", path=f"{notebook.folder.name}/{name}.ipynb")
        page.wait_for_function(f"jupyterapp.shell.currentWidget?.title.label == '{name}.ipynb'")
        reopened = page.locator("#" + page.evaluate("jupyterapp.shell.currentWidget.id"))
        expect_snapshot(reopened, "2 of 3 rows passed")
        cell = "jupyterapp.shell.currentWidget.content.model.cells.get(1)"
        assert page.evaluate(f"{cell}.trusted") is trusted


def test_an_executed_notebook_shows_its_last_state_as_html_with_no_network(new_page):
    cells = [
        SET_UP,
        "builder = cw.Builder(composite.run(df))\nbuilder",
        "builder.composite = composite.replace(threshold=0.9)",
    ]
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(document, kernel_name="python3", startup_timeout=120).execute()
    assert "private" not in nbformat.writes(document)

    page = new_page()
    page.route("**/*", lambda route: route.abort())
    page.set_content(HTMLExporter().from_notebook_node(document)[0])
    expect_snapshot(page, "2 of 3 rows passed")
    page.context.close()
