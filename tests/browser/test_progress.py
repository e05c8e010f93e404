"""Long work in a notebook's Python shows a progress bar, and nothing that looks like an error."""

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.support.notebook_hosts import Notebook, serve
from tests.support.scripted_server import HANG, ScriptedServer

CELL = """\
import composite_widget as cw
model = cw.Model("openai:judge", base_url={address!r}, concurrency=20)
rows = [{{"output": f"row {{row}}"}} for row in range(100)]
result = cw.Judge("polite", "Is {{{{output}}}} polite?").run(rows, model=model)
"""


@pytest.fixture
def stalling():
    with ScriptedServer(lambda seen: HANG if seen.number >= 40 else None, latency=0.7) as server:
        yield server


def test_jupyterlab(jupyter, new_page, stalling):
    notebook = Notebook(jupyter, new_page(height=500), [CELL.format(address=stalling.base_url)])
    try:
        notebook.open()
        page, output = notebook.page, notebook.page.locator(".jp-OutputArea")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(output).to_contain_text("40 of 100 cells")
        expect(output.locator("progress")).to_have_attribute("value", "40")
        notebook.command("notebook:interrupt-kernel")
        expect(output).to_contain_text("Waiting for 20 calls already sent")
        expect(output).to_contain_text("0 of 20 calls")
        notebook.command("notebook:interrupt-kernel")
        expect(output).to_contain_text("Interrupted. 40 of 100 cells finished. Abandoned 20 calls")
        expect(output.locator("progress")).to_have_count(0)
        assert not output.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
    finally:
        notebook.close()


def test_marimo(new_page, tmp_path, stalling):
    cell = CELL.format(address=stalling.base_url).replace("\n", "\n    ")
    source = f"import marimo\napp = marimo.App()\n\n@app.cell\ndef _():\n    {cell}"
    (tmp_path / "notebook.py").write_text(source)
    (tmp_path / ".marimo.toml").write_text("runtime.auto_instantiate = true\n")
    command = ["marimo", "edit", "notebook.py", "--headless", "--port={port}"]
    with serve(tmp_path, [*command, "--token-password={token}"]) as server:
        page = new_page(height=600)
        page.goto(f"{server.address}?access_token={server.token}")
        expect(page.locator("marimo-progress")).to_contain_text("40 / 100")
        for said in ("Waiting for 20 calls already sent", "Abandoned 20 calls"):
            page.get_by_test_id("interrupt-button").click()
            expect(page.get_by_text(said)).to_be_visible()
        expect(page.locator("marimo-progress")).to_have_count(0)
        assert not page.locator(".stderr").count()
        page.context.close()


def test_a_notebook_run_by_nbconvert_keeps_no_trace_of_the_bar():
    with ScriptedServer(latency=0.4) as server:
        cell = nbformat.v4.new_code_cell(CELL.format(address=server.base_url))
        notebook = NotebookClient(nbformat.v4.new_notebook(cells=[cell])).execute()
    outputs = notebook.cells[0].outputs
    assert [output.data for output in outputs] == [{"text/plain": "", "text/html": ""}]
    assert "<progress" not in HTMLExporter().from_notebook_node(notebook)[0]
