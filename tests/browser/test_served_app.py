"""Visitors to a real Voila app and a real `marimo run`."""

import nbformat
import pandas as pd
from playwright.sync_api import expect

from tests.support.notebook_hosts import serve
from tests.support.widget_forms import button, field

APP = """\
import composite_widget as cw
cw.Library().save(cw.Composite("authors", ["is_json", "one_line"]))
cw.Builder([{"output": "the author's row"}], "authors")
"""

# Makes the page's next request another, as a visitor could from the browser's console.
FORGE = """([method, params]) => {
  const stringify = JSON.stringify;
  JSON.stringify = (value, ...rest) => {
    const request = value?.data?.content ?? value?.content?.data?.content;
    if (request?.method === "shell.show") {
      Object.assign(request, { method, params });
      JSON.stringify = stringify;
    }
    return stringify(value, ...rest);
  };
}"""

FORBIDDEN = {
    "single.write": {"source": "def mine(output):\n    return True\n"},
    "dataset.load": {"name": "private.csv"},
    "export.write": {"path": "written", "suffix": "csv"},
}


def visit(page, address):
    """On a busy machine Voila can miss the kernel's widgets, and a visitor would reload."""
    widget = page.locator(".composite-widget")
    for _ in range(3):
        page.goto(address)
        widget.or_(page.get_by_text("model not found")).first.wait_for()
        if widget.count():
            break
    return widget


def upload_and_run(widget):
    content = b"output,who\n{},first visitor\nplain text,first visitor\n"
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    widget.locator("input[type=file]").set_input_files(file)
    expect(widget).to_contain_text("Showing mine.csv, 2 rows")
    button(widget, "Run all").click()
    expect(widget.get_by_test_id("mean-score")).to_have_text("0.750")
    widget.get_by_role("tab", name="Label").click()


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if "home" not in path.parts)


def test_a_voila_visitor_downloads_their_export_and_reaches_nothing_else(new_page, tmp_path):
    (tmp_path / "private.csv").write_text("output,n\nprivate,1\n")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(APP)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "app.ipynb")
    command = ["voila", "app.ipynb", "--no-browser", "--port={port}", "--Voila.ip=127.0.0.1"]
    with serve(tmp_path, command) as server:
        first, second = new_page(), new_page()
        mine = visit(first, server.address)
        expect(button(mine, "Upload")).to_be_visible()
        before = files_in(tmp_path)
        for hidden in (field(mine, "Dataset path"), button(mine, "Model")):
            expect(hidden).to_have_count(0)
        for request in FORBIDDEN.items():
            first.evaluate(FORGE, list(request))
            button(mine, "Evals").click()
            expect(mine.get_by_role("alert")).to_contain_text("Only this app's author can")
            button(mine, "Dismiss").click()

        field(mine, "Name").fill("first_visitors")
        button(mine, "Save Evaluation").click()
        expect(mine).to_contain_text("Saved first_visitors as version 1, for this visit only")
        upload_and_run(mine)
        button(mine, "Draw 2 random rows").click()
        button(field(mine, "Row to label"), "Pass").click()
        expect(field(mine, "Row to label")).to_contain_text("2 of 2,")
        button(mine, "Export").click()
        field(mine, "File").fill("mine.csv")
        expect(button(mine, "Write file")).to_have_count(0)
        with first.expect_download() as download:
            button(mine, "Download").click()
        exported = pd.read_csv(download.value.path())
        assert exported["who"].tolist() == ["first visitor"] * 2
        assert exported["score"].tolist() == [1, 0.5]

        theirs = visit(second, server.address)
        expect(field(theirs, "Row in view")).to_contain_text("the author's row")
        upload_and_run(theirs)
        expect(button(theirs, "Draw 2 random rows")).to_be_visible()
        expect(theirs).not_to_contain_text("first_visitors")
        button(theirs, "Evals").click()
        expect(button(theirs, "authors")).to_be_visible()
        expect(button(theirs, "first_visitors")).to_have_count(0)
        assert files_in(tmp_path) == before
        for page in (first, second):
            page.context.close()


def test_marimo_run_is_served(new_page, tmp_path):
    cell = APP.replace("\n", "\n    ")
    source = f"import marimo\napp = marimo.App()\n\n@app.cell\ndef _():\n    {cell}"
    (tmp_path / "app.py").write_text(source)
    with serve(tmp_path, ["marimo", "run", "app.py", "--headless", "--port={port}"]) as server:
        page = new_page()
        page.goto(server.address)
        widget = page.locator(".composite-widget")
        button(widget, "Test Evaluation").click()
        expect(field(widget, "Test result")).to_contain_text("= 0.5")
        expect(field(widget, "Dataset path")).to_have_count(0)
        page.context.close()
